"""Signing in and out, invitations, and changing one's password."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from silversmith.errors import InputError
from silversmith.workspace.signin import SignIns
from silversmith_dashboard.routes.base import PUBLIC, Handler, Route, status_of
from silversmith_dashboard.site import EVERYONE

# A password hash takes much memory on purpose, so a burst of attempts has to queue.
_HASHING = ThreadPoolExecutor(2, thread_name_prefix="sign-in")


class Form(Handler):
    """A page with a form that signs its user in."""

    @property
    def sign_ins(self) -> SignIns:
        """The workspace's sign-ins."""
        return SignIns(self.site.workspace)

    @property
    def destination(self) -> str | None:
        """The page that the caller first asked for, provided that it is one of ours."""
        wanted = self.get_argument("next", "")
        own = re.fullmatch(rf"{self.site.prefix}/\w[\w/?&=%+.~-]*", wanted, re.ASCII)
        return wanted if own else None

    def field(self, name: str) -> str:
        """Return a field of the form exactly as it was typed."""
        return self.get_body_argument(name, "", strip=False)

    def new_password(self) -> str:
        """Return the password that was typed twice."""
        if self.field("password") != self.field("repeated"):
            raise InputError("The two passwords differ. Type the same one twice.")
        return self.field("password")

    async def submit(self, attempt: Callable[[], str]) -> None:
        """Enter with the token that `attempt` returns, or show the form again with the cause."""
        try:
            token = await asyncio.wrap_future(_HASHING.submit(attempt))
        except InputError as error:
            self.set_status(status_of(error))
            await self.show_form(str(error))
        else:
            self.enter(token, self.destination)

    async def get(self, *_: str) -> None:
        """Show the empty form."""
        await self.show_form("")

    async def show_form(self, problem: str) -> None:
        """Show the form, with what went wrong."""
        raise NotImplementedError


class Login(Form):
    """Signs in by password, or through the single-user link."""

    async def get(self, *_: str) -> None:
        """Follow the link with its token, or show the form."""
        token = self.get_query_argument("token", None)
        if token is None:
            await self.show_form("")
        elif sign_in := await self.blocking(self.site.open_link, token):
            project = self.get_query_argument("project", None)
            self.enter(sign_in, project and self.site.url("data", project=project))
        elif await self.blocking(self.site.user, self.sign_in):
            self.redirect(self.site.url(""))
        else:
            self.set_status(403)
            await self.show_form("That link no longer works.")

    async def post(self) -> None:
        """Check a name and a password."""
        name, password = self.field("name").strip(), self.field("password")
        address = self.request.remote_ip or ""
        await self.submit(lambda: self.sign_ins.with_password(name, password, address=address))

    async def show_form(self, problem: str) -> None:
        """Ask for a password, or point to the link where there are no accounts."""
        accounts = await self.blocking(self.site.needs_accounts)
        self.show("login.html", problem=problem, accounts=accounts, name=self.field("name"))


class Invitation(Form):
    """Sets the password of a new or reset account. Merely opening the link does not use it up."""

    async def post(self, invitation: str) -> None:
        """Accept the invitation."""
        await self.submit(lambda: self.sign_ins.with_invitation(invitation, self.new_password()))

    async def show_form(self, problem: str) -> None:
        """Greet the invited person."""
        invitation = self.path_args[0]
        user = await self.blocking(self.sign_ins.invited, invitation)
        self.show("invitation.html", problem=problem, user=user, invitation=invitation)


class Password(Form):
    """Changes the caller's password."""

    async def post(self) -> None:
        """Check the old password and set the new one."""
        token, old, address = self.sign_in or "", self.field("old"), self.request.remote_ip or ""
        await self.submit(
            lambda: self.sign_ins.change_password(token, old, self.new_password(), address=address)
        )

    async def show_form(self, problem: str) -> None:
        """Ask for both passwords."""
        self.show("password.html", problem=problem, user=self.user)


class Logout(Handler):
    """Ends the caller's sign-in, in every tab."""

    async def post(self) -> None:
        """Sign out."""
        await self.blocking(SignIns(self.site.workspace).sign_out, self.sign_in or "")
        self.clear_cookie(self.site.cookie, path=self.site.url(""))
        self.redirect(self.site.url("login"), status=303)


ROUTES = [
    Route("login", Login, PUBLIC),
    Route(r"invitation/([\w-]+)", Invitation, PUBLIC),
    Route("password", Password, EVERYONE),
    Route("logout", Logout, EVERYONE),
]
