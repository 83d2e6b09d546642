"""Read a study that was run in other tools from a table with a row for each trial."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from silversmith.cohorts.drawings import OBJECT
from silversmith.cohorts.manifest import ALIASES
from silversmith.cohorts.settings import Rules
from silversmith.errors import InputError
from silversmith.io.load import PathLike
from silversmith.io.tables import read_table
from silversmith.phrases import listed
from silversmith.studies.analysis.trial_answers import TIME, read_answers
from silversmith.studies.analysis.trial_files import TrialFiles
from silversmith.studies.reads import Assignment, CaseData, Outcome, Read, StudyData
from silversmith.studies.timing import Times

KEYS = ("reader", "case", "structure", "method")
_NUMBERS = ("seconds", "minutes", "repeat", "order")
_OTHERS = ("mask", "image", "reference", "label", "outcome", "practice")
COLUMNS = (*KEYS, *_NUMBERS, *_OTHERS)
"""Any other column holds answers."""

_RENAMED = {"rater": "reader", "path": "mask"}
_ALIASES = {
    **{other: _RENAMED.get(column, column) for other, column in ALIASES.items()},
    **_RENAMED,
    **{column: column for column in (*KEYS, *_OTHERS)},
    "reader_id": "reader",
    "tool": "method",
    "arm": "method",
    **dict.fromkeys(["time (s)", "time_s", "time_seconds", "time (seconds)", "secs"], "seconds"),
    **dict.fromkeys(["time (min)", "time_min", "time_minutes", "time (minutes)"], "minutes"),
}
_MANUAL = re.compile(
    r"(by )?(manual(ly)?|(free)?hand)([ _-]?(contour|draw|segment|trac)\w*)?", re.I
)
_YES, _NO = ("1", "yes", "y", "true", "x"), ("", "0", "no", "n", "false")
_OUTCOMES = {"": Outcome.DRAWN, **{str(outcome): outcome for outcome in Outcome}}


def read_trials(
    path: PathLike, *, manual: str | None = None, simulated: bool = False, **reading: Any
) -> StudyData:
    """Read a table of trials. The masks themselves are read when the study is analysed.

    Parameters
    ----------
    path
        A CSV or .xlsx file with the columns reader, case, structure, method and mask. It may have
        seconds, order, repeat, outcome, practice, label, image and reference; other columns are
        answers. Paths start from the table's folder.
    manual
        The method of hand contouring. By default one that is called "manual", "hand" or the like.
    simulated
        Whether the readers are simulated, which the results then say.
    **reading
        For every file: `foreground`, `threshold`, `label`, and any of `ReadOptions`.
    """
    path = Path(path)
    required = ["reader", "case", "method", "mask"]
    table = read_table(path, required=required, numbers=_NUMBERS, aliases=_ALIASES)
    if table.empty:
        raise InputError(f"{path.name} has a header and no trials. Add a row for each mask.")
    table = _with_keys(table, path.name)
    notes = _notes(table)
    answers, questions = read_answers(table.drop(columns=list(COLUMNS), errors="ignore"), path.name)
    study = _Study(TrialFiles(path, Rules.of(**reading)))
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        try:
            study.add(line, {str(key): cell for key, cell in row.items()}, answers[line])
        except InputError as error:
            raise InputError(f"{path.name}, line {line}: {error}") from None
    if not any(read.mask and not read.practice for read in study.reads):
        raise InputError(f"{path.name} lists no mask outside practice. Fill in the column mask.")
    methods = list(table["method"].unique())
    return StudyData(
        name=path.stem,
        methods=methods,
        manual=_manual(methods, manual),
        reads=study.reads,
        missing=[*study.missing, *_unlisted([*study.reads, *study.missing])],
        cases=study.cases,
        questions=questions,
        simulated=simulated,
        notes=notes,
    )


class _Study:
    def __init__(self, files: TrialFiles) -> None:
        self.reads: list[Read] = []
        self.missing: list[Assignment] = []
        self.cases: dict[str, CaseData] = defaultdict(CaseData)
        self._files = files
        self._lines: dict[tuple[object, ...], int] = {}
        self._shared: dict[tuple[str, ...], tuple[str, int]] = {}

    def add(self, line: int, row: Mapping[str, Any], answers: Mapping[str, Any]) -> None:
        trial = Assignment(
            **{key: row[key] for key in KEYS},
            repeat=_whole(row, "repeat"),
            order=_whole(row, "order"),
            practice=_one_of(
                row, "practice", dict.fromkeys(_NO, False) | dict.fromkeys(_YES, True)
            ),
        )
        key = (*(row[key] for key in KEYS), trial.repeat, trial.practice)
        if self._lines.setdefault(key, line) != line:
            raise InputError(
                f"The trial of {trial.reader} on {trial.case}, {trial.structure} with "
                f"{trial.method} is also on line {self._lines[key]}. Keep one, or number second "
                "reads in a column repeat (0 for the first)."
            )
        self._add_case(line, trial, row)
        outcome = _one_of(row, "outcome", _OUTCOMES)
        mask = self._files.mask(row["mask"], line, trial.structure, row.get("label", ""))
        if mask is None and outcome is Outcome.DRAWN:
            self.missing.append(trial)
            return
        mask = None if outcome is Outcome.CANNOT else mask
        self.reads.append(
            Read(**vars(trial), mask=mask, outcome=outcome, times=_times(row), answers=answers)
        )

    def _add_case(self, line: int, trial: Assignment, row: Mapping[str, Any]) -> None:
        case, files = self.cases[trial.case], self._files
        if image := self._once(line, row, "image", trial.case):
            case = replace(case, image=partial(files.image, image))
        if reference := self._once(line, row, "reference", trial.case, trial.structure):
            load = files.mask(reference, line, trial.structure, row.get("label", ""))
            assert load is not None
            case = replace(case, references={**case.references, trial.structure: load})
        self.cases[trial.case] = case

    def _once(self, line: int, row: Mapping[str, Any], column: str, *owner: str) -> str | None:
        """Return a cell that holds for several rows, on the first of them that has it."""
        path = self._files.locate(row.get(column, ""))
        if path is None:
            return None
        earlier, first = self._shared.setdefault((column, *owner), (os.path.realpath(path), line))
        if earlier != os.path.realpath(path):
            raise InputError(f"{', '.join(owner)} has another {column} on line {first}. Keep one.")
        return row[column] if first == line else None


def _with_keys(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Refuse empty keys, give each name its commonest spelling, and count repeats from 0."""
    if "structure" not in table:
        table = table.assign(structure=OBJECT)
    empty = table[list(KEYS)] == ""
    for line, row in empty[empty.any(axis=1)].iterrows():
        raise InputError(
            f"{name}, line {line}: There is no {' or '.join(row.index[row])}. Fill it in on every "
            "line, and remove lines that are no trials, such as totals."
        )
    for key in KEYS:
        names = table[key].str.split().str.join(" ")
        plain = names.str.normalize("NFKC").str.casefold().str.rstrip(".")
        table[key] = names.groupby(plain).transform(lambda same: Counter(same).most_common(1)[0][0])
    if "repeat" in table and table["repeat"].notna().all() and table["repeat"].min() == 1:
        table["repeat"] -= 1
    return table


def _notes(table: pd.DataFrame) -> list[str]:
    if "seconds" in table or "minutes" in table:
        return []
    return [
        f"The column {column} is not taken for working time. If it is, call it seconds or minutes."
        for column in table
        if TIME.search(str(column))
    ]


def _whole(row: Mapping[str, Any], column: str) -> int:
    value = row.get(column, math.nan)
    if math.isnan(value):
        return 0
    if value < 0 or not value.is_integer():
        raise InputError(f"The {column} is {value:g}. Use a whole number from 0.")
    return int(value)


def _one_of(row: Mapping[str, Any], column: str, meanings: Mapping[str, Any]) -> Any:
    cell = row.get(column, "")
    if cell.casefold() not in meanings:
        raise InputError(f"The {column} is {cell!r}. Use {', '.join(filter(None, meanings))}.")
    return meanings[cell.casefold()]


def _times(row: Mapping[str, Any]) -> Times | None:
    for column, seconds in (("seconds", 1), ("minutes", 60)):
        if not math.isnan(value := row.get(column, math.nan)):
            if not 0 <= value < math.inf:
                raise InputError(f"The {column} are {value:g}. Give the time, or leave it empty.")
            # No trial takes no time: tools write 0 where they did not record it.
            return Times(active=value * seconds) if value else None
    return None


def _manual(methods: list[str], given: str | None) -> str | None:
    if given is None:
        return next(filter(_MANUAL.fullmatch, methods), None)
    for method in methods:
        if method.casefold() == given.casefold():
            return method
    raise InputError(f"No trial has the method {given}. Choose from {listed(methods)}.")


def _unlisted(trials: list[Assignment]) -> list[Assignment]:
    """Find the trials that others did, and that a reader of the same method has no row for."""
    scored = [each for each in trials if not each.practice and not each.repeat]
    present = {(each.reader, each.method, each.case, each.structure) for each in scored}
    sittings = dict.fromkeys((each.reader, each.method) for each in scored)
    readers = dict.fromkeys(reader for reader, _ in sittings)
    methods = dict.fromkeys(method for _, method in sittings)
    if 2 * sum(all((r, m) in sittings for m in methods) for r in readers) > len(readers):
        sittings = dict.fromkeys(product(readers, methods))
    targets = dict.fromkeys((each.case, each.structure) for each in scored)
    return [
        Assignment(reader=reader, method=method, case=case, structure=structure)
        for (reader, method), (case, structure) in product(sittings, targets)
        if (reader, method, case, structure) not in present
    ]
