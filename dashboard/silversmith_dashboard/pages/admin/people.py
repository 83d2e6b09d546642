"""Accounts, and who belongs to which project."""

import shlex
from functools import partial

import panel as pn

from silversmith.workspace.users import Role, User
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import distinct_names, select, text_input
from silversmith_dashboard.components.layout import Slot, card, fields
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import copyable, text
from silversmith_dashboard.pages.admin.state import AdminState, Overview

_ROLES = {role: role.capitalize() for role in (Role.RESEARCHER, Role.READER, Role.ADMINISTRATOR)}


def people(state: AdminState) -> pn.Column:
    """Invite, reset, revoke and change roles."""
    session, administration = state.session, state.administration
    name, role = text_input("Name"), select("Role", _ROLES)
    form, link = Slot(), Slot()

    def show_link(person: str, token: str) -> None:
        name.value = ""
        link.show(
            text(f"Send this link to {person}. It works once, and is not shown again."),
            copyable(session.origin + session.site.url(f"invitation/{token}")),
        )

    def invite() -> None:
        done = partial(show_link, name.value)
        state.change(administration.invite, name.value, role.value, done=done)

    def reset(row: Row) -> None:
        done = partial(show_link, row["name"])
        session.confirm(
            f"Sign {row['name']} out, void their password, and make a new link?",
            "Reset",
            lambda: state.change(administration.reset, row["id"], done=done),
        )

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
        table.show(_person(user, user.id == session.user.id) for user in overview.users)

    state.watch(show)
    return card("People", form, link, table)


def _person(user: User, is_self: bool) -> Row:
    if is_self:
        status, actions = "you", []
    elif user.active:
        others = [f"Make {role}" for role in _ROLES if role is not user.role]
        status, actions = "active", [*others, "Reset", "Revoke"]
    else:
        status, actions = "revoked", ["Reinstate"]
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
