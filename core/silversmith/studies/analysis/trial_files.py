"""The masks and images that a table of trials names."""

import os
from collections import defaultdict
from functools import partial
from pathlib import Path

import xarray as xr

from silversmith.cohorts.drawings import OBJECT, read_drawing
from silversmith.cohorts.manifest import NO_FILE
from silversmith.cohorts.settings import Rules, structure_name
from silversmith.cohorts.sources import File
from silversmith.errors import InputError
from silversmith.io.read import read_image
from silversmith.io.settings import ALL_LABELS
from silversmith.phrases import listed
from silversmith.studies.reads import Load


class TrialFiles:
    """Finds files from the table's folder, and reads them when they are needed."""

    def __init__(self, table: Path, rules: Rules) -> None:
        self._table, self._rules = table, rules
        self._asked: dict[str, set[str]] = defaultdict(set)

    def locate(self, cell: str) -> Path | None:
        """Return the file that a cell names, or None if it is empty."""
        if cell.casefold() in NO_FILE:
            return None
        path = self._table.parent / Path(cell.replace("\\", "/")).expanduser()
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
            raise InputError(
                f"{cell} does not exist (looked for {path}). Correct the path, or leave the cell "
                "empty if there is no such file."
            )
        return path

    def mask(self, cell: str, line: int, structure: str, label: str) -> Load | None:
        """Return a way to read one structure, by its `label` if given, or else by its name."""
        path = self.locate(cell)
        if path is None:
            return None
        wanted = structure_name(label or structure)
        self._asked[os.path.realpath(path)].add(wanted)
        file = File(path, f"{cell} ({self._table.name}, line {line})")
        return partial(self._read_mask, file, wanted, labelled=bool(label))

    def image(self, cell: str) -> xr.DataArray:
        return read_image(self.locate(cell) or cell, **self._rules.reading)

    def _read_mask(self, file: File, wanted: str, *, labelled: bool) -> xr.DataArray:
        drawing = read_drawing(file, "", self._rules, None)
        held, asked = set(drawing.structures), self._asked[os.path.realpath(file.path)]
        if len(held) == 1 and not labelled and (len(asked) == 1 or self._rules.label):
            (wanted,) = held
        elif not held and self._rules.label not in (None, ALL_LABELS):
            raise InputError(
                f"{file.name} holds no label {self._rules.label}. Choose one that was drawn, or "
                "give each row its own in a column label."
            )
        # A label map lacks what its reader found absent, but then it has other labels of the study.
        elif (
            wanted not in held and held and held.isdisjoint(set[str]().union(*self._asked.values()))
        ):
            raise InputError(
                f"{file.name} holds {listed(sorted(held))}, and none is called {wanted}. Say which "
                f"is meant in a column label, or take them all as one {OBJECT} (--label all)."
            )
        return drawing.mask(wanted).rename(file.name).assign_attrs(notes=drawing.notes)
