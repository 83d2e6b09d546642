"""The readers tab: invitations, live progress, and what can be done about a reader or a trial."""

import time
from functools import partial

import panel as pn

from silversmith.studies.trials import FINAL, Status, Trial
from silversmith.workspace.studies.roster import Invitation, Reader, Roster
from silversmith.workspace.studies.rows import Study
from silversmith.workspace.users import User
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import select, text_input
from silversmith_dashboard.components.layout import Part, Slot, card, fields
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import copyable, text
from silversmith_dashboard.components.watch import Watch
from silversmith_dashboard.pages.studies.grid import ProgressGrid
from silversmith_dashboard.session import Session

_REFRESH_SECONDS = 1.5


class ReadersTab:
    """Follows the readers of a study that has been opened, until `stop` is called."""

    def __init__(self, session: Session, study: Study) -> None:
        self._session, self._study = session, study
        self._roster = Roster(session.project, study.id)
        self._readers: dict[int, Reader] = {}
        self._name = text_input("Name, known only to the study's staff", on_enter=self._invite)
        self._link, self._accounts, self._trial = Slot(), Slot(), Slot()
        self._grid = ProgressGrid(self._select)
        self._table = Table(
            {"pseudonym": "Reader", "name": "Name", "done": "Trials done", "status": "Status"},
            actions={
                "New link": self._renew,
                "Reinstate": self._renew,
                "Revoke": self._revoke,
                "Withdraw": partial(self._withdraw, erase=False),
                "Delete work": partial(self._withdraw, erase=True),
            },
            empty="No one has been invited yet.",
        )
        watch = Watch(session, _REFRESH_SECONDS, self._roster.all, self._show)
        self._change, self.stop = watch.change, watch.stop
        session.run(self._roster.accounts, self._offer_accounts, key=self)

    def __panel__(self) -> pn.Column:
        inviting = fields(
            self._name,
            button("Invite", self._invite, kind="primary", width=100),
            button("Take part yourself", self._take_part, width=160),
        )
        hint = f"Each reader gets a personal link. The plan is for {self._study.design.readers}."
        site = self._session.site
        if site.on_loopback and not site.public_url:
            hint += " This server listens on this machine only, so links work nowhere else."
        invite = card("Invite", text(hint, muted=True), inviting, self._accounts, self._link)
        return pn.Column(
            *([invite] if self._study.state == "open" else []),
            card("Progress", self._grid, self._trial),
            card("Readers", self._table),
            sizing_mode="stretch_width",
        )

    def _show(self, readers: list[Reader]) -> None:
        self._readers = {reader.id: reader for reader in readers}
        self._grid.display(readers)
        self._table.show(_row(reader, self._study) for reader in readers)

    def _invite(self) -> None:
        self._change(partial(self._roster.invite, self._name.value), self._show_link)

    def _show_link(self, invitation: Invitation) -> None:
        self._name.value = ""
        if invitation.token is None:
            self._link.show(text(f"{invitation.pseudonym} finds the study after signing in."))
            return
        self._link.show(
            text(f"Send this link to {invitation.pseudonym} alone. It is not shown again."),
            copyable(self._session.origin + self._session.site.url(f"read/{invitation.token}")),
        )

    def _take_part(self) -> None:
        def join() -> None:
            self._session.run(
                partial(self._roster.invite_account, self._session.user.id),
                lambda invitation: self._session.go(f"reading/{invitation.reader_id}"),
            )

        if any(reader.user_id == self._session.user.id for reader in self._readers.values()):
            join()
        else:
            question = "Join as a reader? Your trials count in the results, unless you delete them."
            self._session.confirm(question, "Join", join)

    def _offer_accounts(self, users: list[User]) -> None:
        if users:
            user = select("Or a reader with an account", {user.id: user.name for user in users})

            def invite() -> None:
                self._change(partial(self._roster.invite_account, user.value), self._show_link)

            self._accounts.show(fields(user, button("Invite account", invite, width=160)))

    def _renew(self, row: Row) -> None:
        renew = partial(self._change, partial(self._roster.renew, row["id"]), self._show_link)
        question = f"Give {row['pseudonym']} access afresh? Any earlier link stops working."
        self._session.confirm(question, "Renew", renew)

    def _revoke(self, row: Row) -> None:
        revoke = partial(self._change, partial(self._roster.revoke, row["id"]))
        question = f"Lock {row['pseudonym']} out? Their work stays, and you can let them in again."
        self._session.confirm(question, "Revoke", revoke)

    def _withdraw(self, row: Row, *, erase: bool) -> None:
        work = (
            "Their masks, times and answers are deleted" if erase else "Their work so far is kept"
        )
        self._session.confirm(
            f"Withdraw {row['pseudonym']} for good? {work}, and the next reader takes their place.",
            "Delete work" if erase else "Withdraw",
            partial(self._change, partial(self._roster.withdraw, row["id"], erase=erase)),
        )

    def _select(self, reader_id: int, position: int) -> None:
        reader = self._readers[reader_id]
        trial = reader.trials[position]
        parts: list[Part] = [text(_describe(reader, trial))]
        if trial.status in FINAL and not reader.withdrawn:
            parts.append(button("Reopen", partial(self._reopen, reader, trial), width=100))
        self._trial.show(fields(*parts))

    def _reopen(self, reader: Reader, trial: Trial) -> None:
        def reopen(reason: str) -> None:
            work = partial(self._roster.reopen, reader.id, trial.position, reason)
            self._change(work, lambda _: self._trial.show())

        question = (
            f"Why is trial {trial.position + 1} of {reader.pseudonym} reopened? This is logged."
        )
        self._session.prompt(question, "Reopen", reopen)


def _describe(reader: Reader, trial: Trial) -> str:
    kind = ", practice" if trial.practice else ", second read" if trial.repeat else ""
    return (
        f"{reader.pseudonym}, trial {trial.position + 1} (code {trial.code}{kind}): "
        f"{trial.structure} in {trial.case}, by {trial.method}."
    )


def _row(reader: Reader, study: Study) -> Row:
    if reader.withdrawn:
        actions = ["Delete work"] if reader.trials else []
    else:
        access = ["Reinstate"] if reader.revoked else ["Revoke"]
        link = [] if reader.revoked or reader.user_id else ["New link"]
        actions = [*(link + access if study.state == "open" else []), "Withdraw", "Delete work"]
    return {
        "id": reader.id,
        "pseudonym": reader.pseudonym,
        "name": reader.name,
        "done": f"{reader.done} of {len(reader.trials)}" if reader.trials else "",
        "status": _status(reader),
        "actions": actions,
    }


def _status(reader: Reader) -> str:
    states = {trial.status for trial in reader.trials}
    until = time.strftime("%d %b %Y, %H:%M", time.localtime(reader.resumes or 0))
    ranked = {
        "Withdrawn": reader.withdrawn,
        "Revoked": reader.revoked,
        "Invited": not reader.consented,
        "Finished": states == {Status.DONE},
        f"Washout until {until}": reader.resumes,
        "In a trial": Status.READING in states,
        "Paused": Status.PAUSED in states,
    }
    return next((status for status, holds in ranked.items() if holds), "Between trials")
