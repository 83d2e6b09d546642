"""Rename or delete the open project, and choose its members."""

from collections.abc import Callable
from functools import partial

import panel as pn

from silversmith.workspace.projects import Projects
from silversmith.workspace.users import User
from silversmith_dashboard.components.buttons import button, item_actions
from silversmith_dashboard.components.controls import select
from silversmith_dashboard.components.layout import Slot, card, fields, page_layout, section
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import heading, text
from silversmith_dashboard.session import Session


def build(session: Session) -> pn.Row:
    projects, project = Projects(session.site.workspace, session.user), session.project
    title, candidate, adding = heading(), select("Person"), Slot()

    def read() -> tuple[str, list[User], list[User]]:
        return project.name, projects.members(project.id), projects.candidates(project.id)

    def show(found: tuple[str, list[User], list[User]]) -> None:
        title.object, members, candidates = found
        actions = ["Remove"] if len(members) > 1 else []
        table.show(vars(user) | {"actions": actions} for user in members)
        choices = {user.name: user.id for user in candidates}
        candidate.param.update(options=choices, value=next(iter(choices.values()), None))
        adding.show(add_form if candidates else no_candidates)

    def change(work: Callable[[int, int], None], user_id: int) -> None:
        session.run(partial(work, project.id, user_id))
        session.run(read, show)

    def leave(work: Callable[[], None]) -> None:
        session.run(work, lambda _: session.shell.send("go", url=session.site.url("")))

    def remove(row: Row) -> None:
        if row["id"] != session.user.id:
            change(projects.remove_member, row["id"])
            return
        depart = partial(leave, partial(projects.remove_member, project.id, row["id"]))
        session.confirm("Leave this project? You will no longer see its data.", "Leave", depart)

    def rename(name: str) -> None:
        session.run(partial(projects.rename, project.id, name), lambda _: session.go("project"))

    def delete() -> None:
        session.confirm(
            f"Delete {title.object} with all its scans, results and studies, for every member? "
            "This cannot be undone.",
            "Delete project",
            partial(leave, partial(projects.delete, project.id)),
        )

    table = Table({"name": "Name", "role": "Role"}, actions={"Remove": remove})
    add = button("Add member", lambda: change(projects.add_member, candidate.value), width=120)
    add_form = fields(candidate, add)
    no_candidates = text("There is no one to add. An administrator can invite people.", muted=True)
    session.run(read, show)
    actions = {
        "Rename": lambda: session.prompt("Project name", "Rename", rename, title.object),
        "Delete": delete,
    }
    controls = section("Project", title, item_actions(actions))
    advice = text("Members see and may change everything in the project.", muted=True)
    return page_layout([controls], card("Members", advice, adding, table, max_width=1040))
