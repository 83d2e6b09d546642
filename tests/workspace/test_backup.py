import pytest

from silversmith.workspace.backup import back_up
from silversmith.workspace.errors import AccessError
from silversmith.workspace.integrity import find_damage
from silversmith.workspace.projects import Projects, local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.settings import Role
from silversmith.workspace.signin import SignIns
from silversmith.workspace.workspace import Workspace
from support.job_kinds import numbered_image
from support.lab import PASSWORD


@pytest.fixture
def scans(project):
    scans = Scans(project)
    for number in range(3):
        scans.add(str(number), numbered_image(number))
    return scans


def test_a_restored_workspace_has_the_data_and_accounts_but_no_sign_ins(
    workspace, scans, admin, cli, tmp_path
):
    token = SignIns(workspace).with_password("admin", PASSWORD)
    invitation = admin.invite("B", Role.READER)
    backup, root = tmp_path / "backup", tmp_path / "restored"
    assert cli("backup", backup, "--workspace", workspace.root).exit_code == 0
    assert "is sound" in cli("backup", "--check", backup).stdout
    assert cli("backup", "--restore", backup, "--workspace", root).exit_code == 0
    with Workspace(root) as restored:
        sign_ins = SignIns(restored)
        user = sign_ins.user(sign_ins.with_password("admin", PASSWORD))
        copies = Scans(Projects(restored, user).default())
        assert copies.all() == scans.all()
        assert all(copies.load(scan.id).identical(scans.load(scan.id)) for scan in scans.all())
        assert sign_ins.user(token) is None
        with pytest.raises(AccessError):
            sign_ins.invited(invitation)
    assert backup.stat().st_mode & 0o777 == 0o700
    assert (admin.audit_log()[0].action, admin.audit_log()[0].subject) == ("export", "backup")


def test_a_backup_is_whole_although_scans_come_and_go_meanwhile(workspace, scans, tmp_path):
    numbers = iter(range(3, 1000))

    def replace_a_scan(done, total):
        scans.delete(scans.all()[0].id)
        scans.add(str(number := next(numbers)), numbered_image(number))

    back_up(workspace, tmp_path / "backup", progress=replace_a_scan)
    with Workspace(tmp_path / "backup") as backup:
        assert Scans(local_project(backup)).all() == scans.all()
        assert not find_damage(backup)
        assert len(list(backup.arrays.folder.glob("*/*"))) == len(workspace.arrays.listed())


@pytest.mark.parametrize("fault", ["has changed", "is missing"])
def test_damage_is_found_and_never_copied(workspace, scans, cli, tmp_path, fault):
    path = workspace.arrays.path(scans.all()[1].array)
    path.unlink() if fault == "is missing" else path.write_bytes(b"rot")
    copied = cli("backup", tmp_path / "backup", "--workspace", workspace.root)
    checked = cli("backup", "--check", workspace.root)
    for result in (copied, checked):
        assert result.exit_code
        assert f"{path.name} {fault}" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["workspace"]


def test_nothing_is_overwritten(workspace, scans, cli, tmp_path):
    backup = [tmp_path / "backup", "--workspace", workspace.root]
    cli("backup", *backup)
    assert "never overwritten" in cli("backup", *backup).stderr
    assert "never overwritten" in cli("backup", "--restore", *backup).stderr
    assert "lies inside" in cli("backup", workspace.root / "copy", *backup[1:]).stderr
    assert "no workspace at" in cli("backup", "x", "--workspace", tmp_path / "typo").stderr
    assert len(scans.all()) == 3
