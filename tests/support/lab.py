"""A workspace with accounts, and people who are signed in to it."""

from dataclasses import dataclass
from itertools import count

from silversmith.workspace.administration import Administration
from silversmith.workspace.projects import Projects
from silversmith.workspace.signin import SignIns
from silversmith.workspace.users import Role, User, Users
from silversmith.workspace.workspace import Workspace
from silversmith_dashboard.site import Site
from support.server import Server

PASSWORD = "correct horse battery"
_NUMBERS = count(1)


@dataclass(frozen=True)
class Person:
    workspace: Workspace
    user: User
    token: str

    @property
    def projects(self):
        return Projects(self.workspace, self.user)

    @property
    def cookies(self):
        return {Site(self.workspace).cookie: self.token}

    def browser_cookies(self, url):
        return [{"name": name, "value": value, "url": url} for name, value in self.cookies.items()]


def enrol(workspace, role=Role.RESEARCHER, name=None):
    """Make an account and sign it in, through an identity: hashing a password is slow."""
    name = name or f"{role} {next(_NUMBERS)}"
    invitation = Administration(workspace, None).invite(name, role)
    token = SignIns(workspace).with_identity("https://provider.test", name, invitation)
    return Person(workspace, Users(workspace).named(name), token)


class Lab(Server):
    """A server with accounts. Its first administrator is "admin", with `PASSWORD`."""

    def __init__(self, root, *options, **settings):
        super().__init__(root, *options, **settings)
        with Workspace(root) as workspace:
            if not Users(workspace).have_accounts():
                Administration(workspace, None).enable_accounts("admin", PASSWORD)

    @property
    def administration(self):
        return Administration(self.workspace, None)

    def enrol(self, role=Role.RESEARCHER, name=None):
        return enrol(self.workspace, role, name)
