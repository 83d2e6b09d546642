"""A card that lists one group of a design's parts, and edits them one at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import panel as pn
import panel_material_ui as pmui

from silversmith.studies import revisions
from silversmith.studies.design import Design
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import call_on_enter
from silversmith_dashboard.components.layout import Part, Slot, card
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.studies.state import StudiesState

T = TypeVar("T")


@dataclass(frozen=True)
class Form:
    """Controls, and a function that makes something of their values or raises `InputError`."""

    controls: Sequence[Part]
    result: Callable[[], Any]


@dataclass(frozen=True)
class Listing:
    """How a group is shown and edited.

    Attributes
    ----------
    cells
        Takes a part, and returns its row under the keys of `columns`.
    form
        Takes a part, or None for a new one.
    add
        The label of the button that adds a part, if the card is to have one.
    """

    group: revisions.Group
    title: str
    hint: str
    columns: Mapping[str, str]
    cells: Callable[[Any], Row]
    form: Callable[[Any], Form]
    add: str = ""


class FormSlot(Slot):
    """Shows some buttons, and in their place the form that one of them opens."""

    def __init__(self, state: StudiesState, study: Study, buttons: Sequence[Part]) -> None:
        row = [pn.Row(*buttons)] if buttons and study.state == "draft" else []
        super().__init__(*row)
        self._state, self._study_id, self._buttons = state, study.id, row

    def open(
        self,
        form: Form,
        save: Callable[[Any], T],
        verb: str,
        done: Callable[[T], object] = lambda _: None,
    ) -> None:
        """Show a form whose result is saved on a thread. It stays open if that is refused."""

        def saved(result: T) -> None:
            self.close()
            done(result)

        def submit() -> None:
            self._state.change(partial(save, form.result()), saved)

        buttons = pn.Row(
            button(verb, submit, kind="primary", width=90),
            button("Close", self.close, kind="quiet", width=90),
        )
        self.show(*form.controls, buttons)
        for line in self.select(pmui.TextInput):  # type: ignore[no-untyped-call]
            call_on_enter(line, submit)
        self._state.session.focus(self)

    def revise(
        self, form: Form, change: Callable[[Design, Any], Design], verb: str = "Save"
    ) -> None:
        """Show a form whose result changes the design."""
        revise = partial(self._state.studies.revise, self._study_id)
        self.open(form, lambda result: revise(lambda design: change(design, result)), verb)

    def close(self) -> None:
        self.show(*self._buttons)
        self._state.session.focus(self)


def opener(label: str, clicked: Callable[[], object], icon: str = "add") -> Part:
    """A button that opens a form."""
    return button(label, clicked, icon=icon, sizing_mode="fixed")


class PartsCard:
    """The table of a `Listing`. In a draft it has buttons to edit, and any further `buttons`."""

    def __init__(
        self, state: StudiesState, study: Study, listing: Listing, buttons: Sequence[Part] = ()
    ) -> None:
        self._state, self._study_id, self._listing = state, study.id, listing
        adding = [opener(listing.add, partial(self._edit, None))] if listing.add else []
        self.forms = FormSlot(state, study, [*adding, *buttons])
        actions = {"Edit": lambda row: self._edit(row["part"]), "Remove": self._remove}
        self._table = Table(
            listing.columns,
            actions=actions if study.state == "draft" else None,
            empty="None yet.",
            max_height=300,
        )
        self.card = card(listing.title, text(listing.hint, muted=True), self._table, self.forms)

    def __panel__(self) -> pn.Column:
        return self.card

    def display(self, design: Design) -> None:
        parts = getattr(design, self._listing.group)
        self._table.show({**self._listing.cells(part), "part": part} for part in parts)

    def _edit(self, old: revisions.Part | None) -> None:
        group, name = self._listing.group, old.name if old else None
        form = self._listing.form(old)
        self.forms.revise(form, lambda design, new: revisions.put(design, group, name, new))

    def _remove(self, row: Row) -> None:
        group, name = self._listing.group, row["part"].name
        self._state.revise(self._study_id, lambda design: revisions.put(design, group, name, None))
