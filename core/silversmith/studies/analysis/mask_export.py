"""Write a study's masks, with the table of trials from which it can be analysed again."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from silversmith.io.tables import write_table
from silversmith.io.write import file_name, write
from silversmith.studies.analysis.maps import staple_by_method
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.measurements import working_time
from silversmith.studies.analysis.scoring import ballot_of
from silversmith.studies.analysis.targets import Drawn
from silversmith.studies.analysis.trials_table import COLUMNS, KEYS
from silversmith.studies.reads import Assignment, Load, Read
from silversmith.threads import map_threads

TRIALS = "trials.csv"
_SUFFIX = ".nii.gz"


def write_masks(study: MeasuredStudy, folder: Path) -> None:
    """Write trials.csv, and by case and structure the reads, reference and each method's STAPLE."""
    data, names = study.data, _Names()
    files: dict[str, Load] = {}
    rows = []
    for trial in (*data.reads, *data.missing):
        row = _row(trial)
        place = partial(names.path, trial.case, trial.structure)
        if isinstance(trial, Read) and trial.mask:
            repeat = f" repeat {trial.repeat}" * bool(trial.repeat)
            row["mask"] = place("reads", trial.method, trial.reader + repeat)
            files[row["mask"]] = trial.mask
        case = data.cases.get(trial.case)
        if case and trial.structure in case.references:
            row["reference"] = place("reference")
            files[row["reference"]] = case.references[trial.structure]
        rows.append(row)
    map_threads(lambda path: write(files[path](), folder / path), files)
    for target in study.targets:
        ballot = ballot_of(Drawn.of(target, study.options).masks, study.options)
        for method, fused in staple_by_method(target, ballot).items():
            path = names.path(target.case, target.structure, "staple", method)
            write(ballot.paint(fused.chances.astype(np.float32), method), folder / path)
    write_table(pd.DataFrame(rows), folder / TRIALS)


def _row(trial: Assignment) -> dict[str, Any]:
    row = {key: getattr(trial, key) for key in (*KEYS, "repeat", "order", "practice")}
    row["mask"] = ""
    if isinstance(trial, Read):
        row["outcome"] = str(trial.outcome)
        row["seconds"] = trial.times and working_time(trial.times)
        row |= {
            f"{name} (answer)" if name in COLUMNS else name: a for name, a in trial.answers.items()
        }
    return row


class _Names:
    """Turns names into paths that differ, even where a file system would take them for one."""

    def __init__(self) -> None:
        self._given: dict[tuple[str, ...], dict[str, str]] = {}

    def path(self, *names: str) -> str:
        parts = (self._name(names[:depth], name) for depth, name in enumerate(names))
        return "/".join(["masks", *parts]) + _SUFFIX

    def _name(self, folder: tuple[str, ...], name: str) -> str:
        given = self._given.setdefault(folder, {})
        if name not in given:
            plain, taken = file_name(name), set(map(str.casefold, given.values()))
            while plain.casefold() in taken:
                plain += "+"
            given[name] = plain
        return given[name]
