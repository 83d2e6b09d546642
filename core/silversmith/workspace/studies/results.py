"""What a study has produced so far: for its analysis, and as a raw record."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from silversmith.io.tables import write_table
from silversmith.studies.design import Case, Reference
from silversmith.studies.reads import (
    Assignment,
    CaseData,
    Counts,
    Outcome,
    Questionnaire,
    Read,
    StudyData,
)
from silversmith.studies.settings import IDLE_THRESHOLD
from silversmith.studies.timing import Kind, Times, times_of
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.studies.rows import events_of
from silversmith.workspace.studies.store import Studies
from silversmith.workspace.workspace import Workspace

_OF_READERS = "JOIN readers ON readers.id = reader_id WHERE study_id = ? AND consented IS NOT NULL"
_TRIALS = f"""
    SELECT trials.*, pseudonym, (
        SELECT count(*) FROM trial_events
        WHERE trial_id = trials.id AND page = '' AND kind = 'reopen'
    ) AS reopened
    FROM trials {_OF_READERS} ORDER BY reader_id, position
"""
_QUESTIONNAIRES = f"SELECT pseudonym, method, answers FROM questionnaires {_OF_READERS}"
_WITHDRAWN = """
    SELECT pseudonym FROM readers
    WHERE study_id = ? AND withdrawn IS NOT NULL AND consented IS NOT NULL ORDER BY id
"""
_TREE_SECONDS = "SELECT scan_id, tree_seconds FROM study_scans WHERE study_id = ?"


def study_data(
    project: Project, study_id: int, *, idle_threshold: float | None = None
) -> StudyData:
    """Return the results of the readers who have consented. No array is read until it is used.

    Times follow the design's idle threshold, unless another is given.
    """
    with project.read() as db:
        study = Studies(project).get(study_id)
        trials, questionnaires, withdrawn, tree_seconds = (
            db.execute(query, (study_id,)).fetchall()
            for query in (_TRIALS, _QUESTIONNAIRES, _WITHDRAWN, _TREE_SECONDS)
        )
    design, seconds = study.design, dict(tree_seconds)
    idle_threshold = IDLE_THRESHOLD.check(idle_threshold or design.plan["idle_threshold"])
    return StudyData(
        name=study.name,
        methods=[arm.name for arm in design.arms],
        manual=design.manual,
        reads=[_read(project, trial, idle_threshold) for trial in trials if trial["outcome"]],
        missing=[Assignment(**_assignment(trial)) for trial in trials if not trial["outcome"]],
        cases={case.name: _case(project, case, seconds[case.image]) for case in design.cases},
        questions=design.questions,
        questionnaires=_merged(questionnaires),
        withdrawn=[pseudonym for (pseudonym,) in withdrawn],
        layout=design.layout,
        washout=design.washout,
        seed=design.seed,
        idle_threshold=idle_threshold,
        plan=design.plan,
        simulated=study.simulated,
    )


def write_record(project: Project, study_id: int, folder: Path) -> Path:
    """Write the design, the schedule, the raw events and the log, from which times derive."""
    studies = Studies(project)
    folder.mkdir(parents=True, exist_ok=True)
    design = json.dumps(studies.get(study_id).design.to_dict(), indent=2, ensure_ascii=False)
    (folder / "design.json").write_text(design, encoding="utf-8")
    with project.read() as db:
        trials = db.execute(_TRIALS, (study_id,)).fetchall()
    events = []
    for trial in trials:
        with project.read() as db:
            logged = events_of(db, trial["id"])
        events += [(trial["pseudonym"], trial["position"], e.page, e.kind, e.time) for e in logged]
    tables = {
        "schedule": pd.DataFrame(
            _assignment(trial) | {"code": trial["code"], "status": trial["status"]}
            for trial in trials
        ),
        "events": pd.DataFrame(events, columns=["reader", "order", "page", "kind", "time"]),
        "log": pd.DataFrame(map(asdict, studies.log(study_id))),
    }
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    return folder


def _assignment(trial: sqlite3.Row) -> dict[str, Any]:
    return {
        "reader": trial["pseudonym"],
        "order": trial["position"],
        "case": trial["case_name"],
        **{column: trial[column] for column in ("structure", "method", "repeat", "session")},
        "practice": bool(trial["practice"]),
    }


@lru_cache(maxsize=50_000)
def _timed(workspace: Workspace, trial_id: int, submitted: float, idle_threshold: float) -> Times:
    """The times up to one submission. They never change, and live results ask again and again."""
    # One short transaction a trial, since readers at work cannot write during it.
    with workspace.database.read() as db:
        events = events_of(db, trial_id)
    end = max((event.time for event in events if event.kind is Kind.SUBMIT), default=submitted)
    return times_of(events, idle_threshold=idle_threshold, until=end)


def _read(project: Project, trial: sqlite3.Row, idle_threshold: float) -> Read:
    return Read(
        **_assignment(trial),
        mask=trial["mask"] and partial(project.arrays.load, trial["mask"]),
        stamp=trial["mask"] or "",
        outcome=Outcome(trial["outcome"]),
        times=_timed(project.workspace, trial["id"], trial["submitted"], idle_threshold),
        counts=Counts(**json.loads(trial["counts"])),
        answers=json.loads(trial["answers"]),
        reopened=trial["reopened"],
    )


def _case(project: Project, case: Case, tree_seconds: float | None) -> CaseData:
    scans = Scans(project)
    return CaseData(
        image=partial(scans.load, case.image),
        references={
            structure: partial(_reference, scans, reference)
            for structure, reference in case.references.items()
        },
        known_truth=case.known_truth,
        tree_seconds=tree_seconds,
    )


def _reference(scans: Scans, reference: Reference) -> xr.DataArray:
    stored = scans.load(reference.scan)
    return stored if reference.label is None else stored == reference.label


def _merged(found: Iterable[sqlite3.Row]) -> list[Questionnaire]:
    """Join a reader's opening and closing answers on the study."""
    answers: dict[tuple[str, str | None], dict[str, Any]] = {}
    for pseudonym, method, given in found:
        answers.setdefault((pseudonym, method or None), {}).update(json.loads(given))
    return [Questionnaire(*key, given) for key, given in answers.items() if given]
