import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from silversmith.errors import InputError
from silversmith.workspace import schema
from silversmith.workspace.errors import DiskFullError
from silversmith.workspace.integrity import find_damage
from silversmith.workspace.projects import local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.workspace import Workspace
from support.job_kinds import numbered_image


@pytest.fixture
def next_version(tmp_path, monkeypatch):
    """Become a later Silversmith, whose one new migration is the given script."""

    def install(script):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        (folder / "999_later.sql").write_text(script)
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return install


def test_every_file_is_private_to_its_owner(tmp_path):
    (root := tmp_path / "open").mkdir()
    root.chmod(0o777)
    with Workspace(root) as workspace, workspace.claim():
        Scans(local_project(workspace)).add("Cells", numbered_image(0))
    assert not [path for path in [root, *root.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 63]


def test_each_workspace_has_its_own_secrets(workspace, tmp_path):
    with Workspace(tmp_path / "other") as other:
        secrets = {each.secret(name) for each in (workspace, other) for name in ("a", "b")}
    assert len(secrets) == 4


def test_the_database_needs_no_shared_memory_as_network_file_systems_have_none(workspace, project):
    with workspace.database.read() as db:
        assert (db.value("PRAGMA journal_mode"), db.value("PRAGMA synchronous")) == ("truncate", 2)
        assert not db.value("PRAGMA mmap_size")
    assert not [*workspace.root.glob("*-wal"), *workspace.root.glob("*-shm")]


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="holds other files"):
        Workspace(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_database_of_garbage_is_refused_with_a_remedy(workspace):
    workspace.database.path.write_bytes(b"garbage" * 1000)
    with pytest.raises(InputError, match="restore a backup"):
        Workspace(workspace.root)


def test_a_workspace_from_a_newer_version_is_refused_and_untouched(
    workspace, next_version, monkeypatch, cli
):
    next_version("CREATE TABLE later (id INTEGER);")
    Workspace(workspace.root)
    monkeypatch.undo()
    before = workspace.database.path.read_bytes()
    result = cli("serve", "--workspace", workspace.root, "--port", 0)
    assert result.exit_code == 2
    assert "has format 999, from a newer Silversmith" in result.stderr
    assert workspace.database.path.read_bytes() == before


def test_an_upgrade_waits_for_the_server_and_keeps_the_data(workspace, project, next_version):
    scan = Scans(project).add("Cells", numbered_image(0))
    next_version("ALTER TABLE scans ADD COLUMN later TEXT;")
    with workspace.claim(), pytest.raises(InputError, match="Stop it before upgrading"):
        Workspace(workspace.root)
    with Workspace(workspace.root) as upgraded:
        assert not schema.pending_migrations(upgraded.database)
        assert Scans(local_project(upgraded)).all() == [scan]


def test_an_upgrade_that_fails_changes_nothing(workspace, project, next_version):
    next_version("DELETE FROM projects;\nNOT SQL;")
    with pytest.raises(InputError) as refusal:
        Workspace(workspace.root)
    assert isinstance(refusal.value.__cause__, sqlite3.OperationalError)
    assert project.name == "First project"


def test_a_starting_server_clears_away_what_a_crash_left(workspace, project):
    scan = Scans(project).add("Cells", numbered_image(0))
    staged = workspace.arrays.stage(b"renamed, but never committed")
    staged.move_to(workspace.arrays.path(staged.key))
    (workspace.scratch / "half an upload").touch()
    with workspace.claim():
        assert not list(workspace.scratch.iterdir())
        assert not workspace.arrays.path(staged.key).exists()
        assert Scans(project).load(scan.id).shape == (64, 64)


def test_a_database_that_cannot_grow_refuses_and_then_recovers(workspace, project):
    def limit_pages(count):
        with workspace.database.read() as db:
            db.execute(f"PRAGMA max_page_count = {count}")

    scans, details = Scans(project), {"note": "x" * 100_000}
    limit_pages(1)
    with pytest.raises(DiskFullError, match="nothing was saved"):
        scans.add("Refused", numbered_image(0), details=details)
    assert not list(workspace.arrays.folder.glob("*/*"))
    limit_pages(10**6)
    assert [scans.add("Kept", numbered_image(0), details=details)] == scans.all()
    assert not find_damage(workspace)


def test_separate_connections_lose_none_of_each_others_writes(workspace):
    def count(_):
        with Workspace(workspace.root) as own:
            for _ in range(10):
                with own.database.write():
                    own.set_setting("count", (own.setting("count") or 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert workspace.setting("count") == 40
