"""Accounts, and who belongs to which project."""

import shlex
from functools import partial

import panel as pn

from silversmith.errors import InputError
from silversmith.workspace.users import Role, User
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import distinct_names, select, text_input
from silversmith_dashboard.components.layout import Slot, card, fields
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import copyable, text
from silversmith_dashboard.pages.admin.state import AdminState, Overview

_ROLES = {role: role.capitalize() for role in (Role.RESEARCHER, Role.READER, Role.ADMINISTRATOR)}
_SHARING = (
    "A colleague sees your data once you add them to a project. "
    "The readers of a study need no account."
)


def people(state: AdminState) -> pn.Column:
    """Invite, reset, revoke and change roles."""
    session, administration = state.session, state.administration
    name, role = text_input("Name", on_enter=lambda: invite()), select("Role", _ROLES)
    form, link = Slot(), Slot()

    def show_link(person: str, token: str) -> None:
        name.value = ""
        link.show(
            text(f"Send {person} this link. It works once, and is not shown again."),
            copyable(session.origin + session.site.url(f"invitation/{token}")),
        )

    def invite() -> None:
        done = partial(show_link, name.value)
        state.change(administration.invite, name.value, role.value, done=done)

    def new_link(row: Row) -> None:
        state.change(administration.reset, row["id"], done=partial(show_link, row["name"]))

    def reset(row: Row) -> None:
        question = f"Sign {row['name']} out, void their password, and make a new link?"
        session.confirm(question, "Reset", partial(new_link, row))

    def revoke(row: Row) -> None:
        session.confirm(
            f"Lock {row['name']} out and cancel their jobs? Their work stays in its projects.",
            "Revoke",
            lambda: state.change(administration.revoke, row["id"]),
        )

    def set_role(new: Role, row: Row) -> None:
        session.confirm(
            f"Change the role of {row['name']} to {new}? They will have to sign in again.",
            "Change role",
            lambda: state.change(administration.set_role, row["id"], new),
        )

    table = Table(
        {"name": "Name", "role": "Role", "status": "Status"},
        actions={
            **{f"Make {new}": partial(set_role, new) for new in _ROLES},
            "Reset": reset,
            "New link": new_link,
            "Revoke": revoke,
            "Reinstate": lambda row: state.change(administration.reinstate, row["id"]),
        },
    )
    inviting = fields(name, role, button("Invite", invite, kind="primary", width=110))
    advice = (
        "This workspace is for one person. To share it, make its first administrator with this "
        "command on the server. From then on, everyone has to sign in."
    )
    root = shlex.quote(str(session.site.workspace.root))
    alone = Slot(
        text(advice, muted=True), copyable(f"silversmith user add NAME --workspace {root}")
    )

    def show(overview: Overview) -> None:
        form.show(inviting if overview.has_accounts else alone)
        table.show(
            _person(user, "you" if user.id == session.user.id else status)
            for user, status in overview.users.items()
        )

    state.watch(show)
    return card("People", text(_SHARING, muted=True), form, link, table)


def _person(user: User, status: str) -> Row:
    others = [f"Make {role}" for role in _ROLES if role is not user.role]
    actions = {"you": [], "revoked": ["Reinstate"], "active": [*others, "Reset", "Revoke"]}.get(
        status, [*others, "New link", "Revoke"]
    )
    return {
        "id": user.id,
        "name": user.name,
        "role": user.role,
        "status": status,
        "actions": actions,
    }


def projects(state: AdminState) -> pn.Column:
    """Add people to any project, and remove them."""
    administration = state.administration
    project, person = select("Project"), select("Person")
    table = Table(
        {"project": "Project", "name": "Member"},
        actions={"Remove": lambda row: state.change(administration.remove_member, *row["ids"])},
    )

    def add() -> None:
        if project.value is None or person.value is None:
            raise InputError("No project or no person is chosen. Choose both.")
        state.change(administration.add_member, project.value, person.value)

    def show(overview: Overview) -> None:
        project.options = distinct_names({each.id: each.name for each in overview.projects})
        person.options = {
            user.name: user.id
            for user in overview.users
            if user.active and user.role is not Role.READER
        }
        table.show(
            {"project": each.name, "name": user.name, "ids": (each.id, user.id)}
            | {"actions": ["Remove"] if len(members) > 1 else []}
            for each, members in overview.projects.items()
            for user in members
        )

    state.watch(show)
    return card(
        "Projects",
        text("Only members see a project's data. That holds for administrators too.", muted=True),
        fields(project, person, button("Add member", add, kind="primary", width=110)),
        table,
    )
