import inspect

import pytest

from silversmith.errors import InputError
from silversmith.workspace.administration import Administration
from silversmith.workspace.errors import AccessError
from silversmith.workspace.folders import Folders
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.scans import Scans
from silversmith.workspace.settings import Role
from silversmith.workspace.signin import SignIns
from silversmith.workspace.users import Users
from support.job_kinds import double_job, numbered_image
from support.lab import PASSWORD, enrol


def refused(action, *arguments):
    with pytest.raises(AccessError):
        action(*arguments)


@pytest.mark.parametrize("role", list(Role))
def test_every_power_needs_an_active_administrator(workspace, admin, tmp_path, role):
    person = enrol(workspace, role)
    if role is Role.ADMINISTRATOR:
        admin.revoke(person.user.id)
    values = {"name": "B", "password": PASSWORD, "role": Role.ADMINISTRATOR, "path": tmp_path}
    powers = inspect.getmembers(Administration(workspace, person.user), inspect.ismethod)
    powers = [power for name, power in powers if not name.startswith("_")]
    assert len(powers) > 15
    for power in powers:
        refused(power, *(values.get(name, 1) for name in inspect.signature(power).parameters))


def test_a_workspace_always_keeps_an_administrator(workspace, admin):
    command_line, only = Administration(workspace, None), Users(workspace).named("admin")
    with pytest.raises(InputError, match="your own account"):
        admin.revoke(only.id)
    with pytest.raises(InputError, match="last administrator"):
        command_line.revoke(only.id)
    with pytest.raises(InputError, match="last administrator"):
        command_line.set_role(only.id, Role.READER)
    assert Users(workspace).named("admin") == only


def test_two_names_cannot_differ_in_letter_case_alone(admin):
    with pytest.raises(InputError, match="already a user admin"):
        admin.invite("Admin ", Role.READER)


def test_only_members_reach_a_project_and_administrators_are_no_exception(workspace, admin):
    owner = enrol(workspace)
    project = owner.projects.default()
    for outsider in (enrol(workspace, role) for role in Role):
        projects = outsider.projects
        for action in (projects.open, projects.delete, projects.members, projects.candidates):
            refused(action, project.id)
        refused(projects.rename, project.id, "Mine")
        refused(projects.add_member, project.id, outsider.user.id)
        refused(projects.remove_member, project.id, owner.user.id)


def test_a_reader_has_no_projects(workspace, admin):
    reader, owner = enrol(workspace, Role.READER), enrol(workspace)
    refused(reader.projects.default)
    with pytest.raises(InputError, match="is a reader"):
        owner.projects.add_member(owner.projects.default().id, reader.user.id)


@pytest.mark.parametrize("loss", ["removed", "revoked", "made a reader"])
def test_an_open_project_stops_working_when_access_is_lost(workspace, admin, loss):
    owner, member = enrol(workspace), enrol(workspace)
    project_id = owner.projects.default().id
    owner.projects.add_member(project_id, member.user.id)
    scans = Scans(member.projects.open(project_id))
    scan = scans.add("Cells", numbered_image(0))
    {
        "removed": lambda: owner.projects.remove_member(project_id, member.user.id),
        "revoked": lambda: admin.revoke(member.user.id),
        "made a reader": lambda: admin.set_role(member.user.id, Role.READER),
    }[loss]()
    refused(scans.load, scan.id)
    refused(scans.delete, scan.id)
    assert Scans(owner.projects.open(project_id)).all() == [scan]


@pytest.mark.parametrize("other_member", ["none", "revoked", "made a reader"])
def test_a_project_keeps_someone_who_can_open_it(workspace, admin, other_member):
    owner, other = enrol(workspace), enrol(workspace).user
    project_id = owner.projects.default().id
    if other_member != "none":
        owner.projects.add_member(project_id, other.id)
        admin.revoke(other.id) if other_member == "revoked" else admin.set_role(other.id, "reader")
    with pytest.raises(InputError, match="last member"):
        owner.projects.remove_member(project_id, owner.user.id)


def test_revoking_cancels_the_users_jobs_and_no_others(workspace, admin):
    people = enrol(workspace), enrol(workspace)
    jobs = [Jobs(each.projects.default()).submit(double_job, title="Job") for each in people]
    admin.revoke(people[0].user.id)
    assert admin.jobs() == jobs[1:]


def test_deleting_a_project_removes_its_arrays(workspace, admin):
    projects = enrol(workspace).projects
    project = projects.default()
    Scans(project).add("Cells", numbered_image(0))
    projects.delete(project.id)
    assert not list(workspace.arrays.folder.glob("*/*"))


def test_the_audit_log_names_who_did_what_but_no_scan(workspace, admin):
    sign_ins = SignIns(workspace)
    with pytest.raises(AccessError):
        sign_ins.with_password("admin", "a wrong guess", address="192.0.2.1")
    person = enrol(workspace, name="B")
    scans = Scans(person.projects.default())
    scans.delete(scans.add("Identifying name", numbered_image(0)).id)
    sign_ins.sign_out(person.token)
    admin.revoke(person.user.id)
    assert [(e.actor, e.action, e.subject) for e in reversed(admin.audit_log())] == [
        ("(command line)", "enable accounts", "admin"),
        ("admin", "failed sign-in", "192.0.2.1"),
        ("(command line)", "invite", "B as researcher"),
        ("B", "sign in", "https://provider.test"),
        ("B", "delete", "scan 1"),
        ("B", "sign out", ""),
        ("admin", "revoke", "B"),
    ]


def test_only_allowed_folders_can_be_read(workspace, admin, tmp_path):
    folders, allowed = Folders(enrol(workspace).projects.default()), tmp_path / "scans"
    allowed.mkdir()
    (allowed / "link").symlink_to(tmp_path)
    refused(folders.resolve, allowed / "a.nii")
    admin.allow_folder(allowed)
    assert folders.resolve(allowed / "a.nii") == allowed / "a.nii"
    for way_out in ("../a.nii", "link/a.nii", "../scans-of-others/a.nii"):
        refused(folders.resolve, allowed / way_out)
    admin.allow_folder(tmp_path)
    refused(folders.resolve, workspace.database.path)
    admin.forbid_folder(tmp_path)
    refused(folders.resolve, tmp_path / "a.nii")
