"""What a release stored opens in every later one. If this fails, a change needs a migration."""

import inspect
import json
from pathlib import Path

import pytest

from silversmith.studies.reads import Outcome
from silversmith.workspace.backup import restore
from silversmith.workspace.integrity import find_damage
from silversmith.workspace.jobs.kinds import function_of
from silversmith.workspace.projects import Projects
from silversmith.workspace.signin import SignIns
from silversmith.workspace.studies.access import Pass
from silversmith.workspace.studies.reading import Reading
from silversmith.workspace.workspace import Workspace
from support.lab import PASSWORD
from support.snapshots import of_exports, of_project, unpack

SNAPSHOTS = sorted(path.parent for path in Path(__file__).parent.glob("*/contents.json"))

pytestmark = pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.name)


def schema(workspace):
    with workspace.database.read() as db:
        return dict(db.execute("SELECT name, sql FROM sqlite_master").fetchall())


def test_a_backup_is_restored_whole_and_work_goes_on(snapshot, tmp_path):
    held = unpack(snapshot, tmp_path)
    restore(tmp_path / "backup", tmp_path / "restored")
    with Workspace(tmp_path / "restored") as workspace, Workspace(tmp_path / "new") as new:
        assert schema(workspace) == schema(new)
        assert not find_damage(workspace)
        sign_ins = SignIns(workspace)
        user = sign_ins.user(sign_ins.with_password("admin", PASSWORD))
        assert of_project(Projects(workspace, user).default()) == held["project"]

        reading = Reading(workspace, Pass.of_link(held["link"]))
        reading.submit(reading.step().position, Outcome.DRAWN)
        assert reading.step().stage == "questions"
        with workspace.database.read() as db:
            for kind, arguments in db.execute("SELECT kind, arguments FROM jobs"):
                inspect.signature(function_of(kind)).bind(None, **json.loads(arguments))


def test_exported_files_open_whole(snapshot, tmp_path):
    held = unpack(snapshot, tmp_path)
    assert of_exports(tmp_path) == held["exports"]
