"""A table whose headings and cells stay text."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import param

from silversmith_dashboard.components.scripted import Scripted

Row = Mapping[Any, Any]


class Table(Scripted):
    """Rows that sort by a click on a heading, and that can be chosen.

    It is as tall as its rows; give it a ``max_height``, or ``sizing_mode="stretch_both"``, to have
    it scroll. For a DataFrame, pass ``frame.to_dict("records")``.

    Parameters
    ----------
    columns : mapping
        The keys to show, with their headings. No other key of a row is sent to the browser.
    on_select : callable, optional
        Takes the row that is clicked.
    actions : mapping, optional
        Buttons at the end of every row: by label, a function that takes the row. A row with the
        key ``"actions"`` has only the labels listed there.
    empty : str
        What to say when there are no rows.
    """

    content = param.Dict(doc="The headings, cells and buttons, as the browser gets them.")
    selected = param.Integer(default=None, allow_None=True, doc="The index of the marked row.")

    _script = "table.js"
    _styles = ("table.css",)

    def __init__(
        self,
        columns: Mapping[Any, str],
        rows: Iterable[Row] = (),
        *,
        on_select: Callable[[Row], object] | None = None,
        actions: Mapping[str, Callable[[Row], object]] | None = None,
        empty: str = "Nothing here yet.",
        **params: Any,
    ) -> None:
        super().__init__(**params)
        self._columns, self._empty = columns, empty
        self._on_select, self._actions = on_select, actions or {}
        self._rows: list[Row] = []
        self._version = 0
        self.show(rows)

    def show(  # type: ignore[override]
        self, rows: Iterable[Row], columns: Mapping[Any, str] | None = None
    ) -> None:
        """Replace the rows, and optionally the columns."""
        self._rows = list(rows)
        self._columns = columns or self._columns
        content = {
            "headings": list(self._columns.values()),
            "rows": [[_cell(row.get(key)) for key in self._columns] for row in self._rows],
            "actions": [self._offered(row) for row in self._rows],
            "selectable": self._on_select is not None,
            "empty": self._empty,
        }
        if self.content != {**content, "version": self._version}:
            self._version += 1
            self.param.update(content={**content, "version": self._version}, selected=None)

    def _offered(self, row: Row) -> list[str]:
        return list(row.get("actions", self._actions))

    def _handle_msg(self, data: Any) -> None:
        # A click that was meant for earlier rows must not fall on whichever row is there now.
        if data["version"] != self._version:
            return
        row, action = self._rows[data["row"]], data.get("action")
        if action in self._offered(row):
            self._actions[action](row)
        elif action is None and self._on_select is not None:
            self.selected = data["row"]
            self._on_select(row)


def _cell(value: object) -> str | float | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and not math.isinf(value):
        return None if math.isnan(value) else float(value)
    return None if value is None else str(value)
