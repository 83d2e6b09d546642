"""The grid of readers by trials."""

from collections.abc import Callable, Sequence
from typing import Any

import param

from silversmith.workspace.studies.roster import Reader
from silversmith_dashboard.components.scripted import Scripted


class ProgressGrid(Scripted):
    """A row for each reader, and a cell for each trial in the order in which they meet it."""

    rows = param.List(doc="Each reader's id, pseudonym, and the status of each trial by session.")

    _script = "studies/grid.js"
    _styles = ("studies/grid.css",)

    def __init__(self, on_select: Callable[[int, int], object]) -> None:
        """`on_select` takes a reader's id and a trial's position."""
        super().__init__()
        self._on_select = on_select

    def display(self, readers: Sequence[Reader]) -> None:
        rows = [_row(reader) for reader in readers if reader.trials]
        if rows != self.rows:
            self.rows = rows

    def _handle_msg(self, data: Any) -> None:
        self._on_select(data["reader"], data["position"])


def _row(reader: Reader) -> dict[str, Any]:
    sessions: dict[int, dict[str, Any]] = {}
    for trial in reader.trials:
        session = sessions.setdefault(trial.session, {"method": trial.method, "trials": []})
        session["trials"].append([str(trial.status), trial.practice])
    return {"id": reader.id, "pseudonym": reader.pseudonym, "sessions": list(sessions.values())}
