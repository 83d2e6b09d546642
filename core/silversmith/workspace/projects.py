"""A user's projects, and who else belongs to them."""

from dataclasses import dataclass

from silversmith.errors import InputError
from silversmith.workspace.database import Transaction
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project
from silversmith.workspace.settings import LONGEST_NAME
from silversmith.workspace.users import Role, User, Users
from silversmith.workspace.workspace import Workspace


@dataclass(frozen=True)
class ProjectInfo:
    """A project in a list."""

    id: int
    name: str


class Projects:
    """The projects of one user. All members of a project have the same rights in it."""

    def __init__(self, workspace: Workspace, user: User) -> None:
        self._workspace = workspace
        self._user = user

    def all(self) -> list[ProjectInfo]:
        """Return the projects of which the user is a member, oldest first."""
        query = """
            SELECT id, name FROM projects JOIN members ON project_id = id
            WHERE user_id = ? ORDER BY id
        """
        with self._workspace.database.read() as db:
            self._require_researcher()
            return [ProjectInfo(*row) for row in db.execute(query, (self._user.id,))]

    def open(self, project_id: int) -> Project:
        """Return a project, if the user is a member."""
        project = Project(self._workspace, self._user, project_id)
        with project.read():
            return project

    def default(self) -> Project:
        """Return the user's oldest project, which is made if they have none."""
        if projects := self.all():
            return self.open(projects[0].id)
        with self._workspace.database.write():
            if self.all():  # Another tab has made it in the meantime.
                return self.default()
            # Colleagues who join each other's projects have to tell them apart.
            shared = Users(self._workspace).have_accounts()
            own = f"{self._user.name}'s project"[:LONGEST_NAME]
            return self.create(own if shared else "First project")

    def create(self, name: str) -> Project:
        """Make a project with the user as its only member."""
        with self._workspace.database.write() as db:
            self._require_researcher()
            project_id = db.insert("projects", name=clean_name(name, "project"))
            db.insert("members", project_id=project_id, user_id=self._user.id)
        return self.open(project_id)

    def rename(self, project_id: int, name: str) -> None:
        """Give a project another name."""
        with self.open(project_id).write() as db:
            query = "UPDATE projects SET name = ? WHERE id = ?"
            db.execute(query, (clean_name(name, "project"), project_id))

    def delete(self, project_id: int) -> None:
        """Delete a project with everything in it."""
        project = self.open(project_id)
        with project.write() as db:
            project.audit("delete", f"project {project_id}")
            db.execute("DELETE FROM projects WHERE id = ?", (project_id,))

    def members(self, project_id: int) -> list[User]:
        """Return a project's members by name."""
        with self.open(project_id).read() as db:
            return members_of(db, project_id)

    def candidates(self, project_id: int) -> list[User]:
        """Return, by name, the users who could be added to a project."""
        query = """
            SELECT * FROM users WHERE active AND role != 'reader'
            AND id NOT IN (SELECT user_id FROM members WHERE project_id = ?) ORDER BY folded_name
        """
        with self.open(project_id).read() as db:
            return [User.from_row(row) for row in db.execute(query, (project_id,))]

    def add_member(self, project_id: int, user_id: int) -> None:
        """Give another researcher or administrator access to a project."""
        project = self.open(project_id)
        with project.write() as db:
            user = Users(self._workspace).get(user_id)
            admit(db, project_id, user)
            project.audit("add member", user.name)

    def remove_member(self, project_id: int, user_id: int) -> None:
        """Take a member's access away, at once."""
        project = self.open(project_id)
        with project.write() as db:
            project.audit("remove member", Users(self._workspace).get(user_id).name)
            dismiss(db, project_id, user_id)

    def _require_researcher(self) -> None:
        Users(self._workspace).require(self._user, Role.ADMINISTRATOR, Role.RESEARCHER)


def members_of(db: Transaction, project_id: int) -> list[User]:
    """Return a project's members by name, without checking who asks."""
    query = """
        SELECT users.* FROM users JOIN members ON user_id = id
        WHERE project_id = ? ORDER BY folded_name
    """
    return [User.from_row(row) for row in db.execute(query, (project_id,))]


def admit(db: Transaction, project_id: int, user: User) -> None:
    """Make `user` a member of a project, without checking who asks."""
    if user.role is Role.READER:
        raise InputError(f"{user.name} is a reader, and readers see only their own trials.")
    db.execute("INSERT OR IGNORE INTO members VALUES (?, ?)", (project_id, user.id))


def dismiss(db: Transaction, project_id: int, user_id: int) -> None:
    """End a user's membership of a project, without checking who asks."""
    others = [user for user in members_of(db, project_id) if user.id != user_id]
    if not any(user.active and user.role is not Role.READER for user in others):
        raise InputError(
            "This is the project's last member. Add another first, or delete the project."
        )
    db.execute("DELETE FROM members WHERE project_id = ? AND user_id = ?", (project_id, user_id))


def local_project(workspace: Workspace) -> Project:
    """Return the first project of a workspace that has no accounts."""
    return Projects(workspace, Users(workspace).local()).default()
