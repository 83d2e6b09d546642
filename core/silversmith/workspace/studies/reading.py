"""A study as one reader goes through it. Nothing here tells them a case's name or any result."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from silversmith.errors import InputError
from silversmith.studies.course import Stage, Step, next_step
from silversmith.studies.design import Design
from silversmith.studies.questions import Moment, check_answers
from silversmith.studies.reads import Outcome
from silversmith.studies.timing import Kind, Observed, check_age
from silversmith.studies.trials import FINAL, Status, counts_of
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import AccessError
from silversmith.workspace.jobs.limits import hold_batches
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.studies import rows
from silversmith.workspace.studies.access import Pass, TrialProject
from silversmith.workspace.workspace import Workspace

_SIGNS_OF_WORK = {Kind.VISIBLE, Kind.INPUT, Kind.CLICK}


class Reading:
    """One reader's actions. Each is checked against their pass, and is safe to repeat.

    An `age` says how many seconds ago something happened. Only the server's `clock` tells the
    time, so the browser's may be wrong.
    """

    def __init__(
        self, workspace: Workspace, shown: Pass, *, clock: Callable[[], float] = time.time
    ) -> None:
        self._workspace, self._pass, self._clock = workspace, shown, clock

    def title(self) -> tuple[str, str]:
        """Return the study's name and the reader's pseudonym."""
        with self._workspace.database.read() as db:
            reader = self._pass.holder(db)
        return reader["study"], reader["pseudonym"]

    def step(self) -> Step:
        """Return what the reader is to see now."""
        with self._workspace.database.read() as db:
            reader = self._pass.holder(db)
            if reader["withdrawn"] is not None:
                return Step(Stage.WITHDRAWN)
            query = "SELECT moment, method FROM questionnaires WHERE reader_id = ?"
            answered = {(moment, method) for moment, method in db.execute(query, (reader["id"],))}
            trials = rows.trials_of(db, reader["id"])
            step = next_step(_design(db, reader), trials, answered, now=self._clock())
        return step if reader["state"] == "open" or step.stage is Stage.END else Step(Stage.CLOSED)

    def consent(self, answers: Mapping[str, object]) -> None:
        """Agree to take part, and answer the opening questions."""
        with self._working() as (db, reader):
            if reader["consented"] is None:
                self._keep_answers(db, reader, "start", "", answers)
                query = "UPDATE readers SET consented = ? WHERE id = ?"
                db.execute(query, (self._clock(), reader["id"]))
                rows.note(db, reader["study_id"], reader["pseudonym"], "consented")

    def start(self, position: int) -> None:
        """Ask for the image of the trial whose turn it is: at first, or after a pause."""
        with self._working() as (db, reader):
            trial, step = rows.trial_row(db, reader["id"], position), self.step()
            if trial["status"] in {Status.READING, *FINAL}:
                return
            if step.stage not in {Stage.BRIEFING, Stage.PAUSED} or step.position != position:
                raise InputError("It is not this trial's turn. Reload the page.")
            rows.obey(db, trial, Kind.START, self._clock())
            if trial["segmentation_id"] is None:
                design = _design(db, reader)
                made = Segmentations(self._project(reader, position)).create(
                    design.case(trial["case_name"]).image,
                    trial["code"],
                    structures=[trial["structure"]],
                    hidden=True,
                    tree_settings=design.tree,
                )
                query = "UPDATE trials SET segmentation_id = ? WHERE id = ?"
                db.execute(query, (made.id, trial["id"]))
            hold_batches(self._workspace)

    def editing(self, position: int) -> tuple[TrialProject, int, tuple[str, ...]]:
        """Return the project, segmentation and families of tools of the trial being read."""
        with self._workspace.database.read() as db:
            reader = self._pass.participant(db)
            project = self._project(reader, position)
            with project.read():
                trial = rows.trial_row(db, reader["id"], position)
            tools = _design(db, reader).arm(trial["method"]).tools
        return project, trial["segmentation_id"], tools

    def record(self, position: int, events: Sequence[Observed]) -> bool:
        """Log what a page observed, and return whether the trial is still being read.

        While the reader is at work, batch jobs stand still.
        """
        now = self._clock()
        with self._working() as (db, reader):
            trial = rows.trial_row(db, reader["id"], position)
            if trial["status"] not in {Status.READING, Status.PAUSED}:
                return False
            db.executemany(
                "INSERT OR IGNORE INTO trial_events (trial_id, page, number, kind, time) "
                "VALUES (?, ?, ?, ?, ?)",
                ((trial["id"], e.page, e.number, e.kind, now - e.age) for e in events),
            )
            if any(event.kind in _SIGNS_OF_WORK for event in events):
                hold_batches(self._workspace)
        return Status(trial["status"]) is Status.READING

    def pause(self, position: int, *, age: float = 0) -> None:
        """Stop the clock. The image cannot be fetched until the trial is started again."""
        when = self._clock() - check_age(age)
        with self._working() as (db, reader):
            rows.obey(db, rows.trial_row(db, reader["id"], position), Kind.PAUSE, when)

    def submit(self, position: int, outcome: Outcome, *, age: float = 0) -> None:
        """End a trial for good. Unless the outcome is `DRAWN`, what was drawn does not count."""
        when = self._clock() - check_age(age)
        reader, trial = self._current(position)
        segmentations = Segmentations(self._project(reader, position))
        try:
            edits = segmentations.log(trial["segmentation_id"])
            (mask,) = segmentations.masks(trial["segmentation_id"]).values()
        except AccessError:
            # An earlier submission shuts the trial, and may have done so only just now.
            if self._current(position)[1]["status"] in FINAL:
                return
            raise
        if outcome is Outcome.DRAWN and not mask.values.any():
            raise InputError("Nothing is drawn. Draw the structure, or choose “Structure absent”.")
        arrays = self._workspace.arrays
        kept = mask if outcome is Outcome.DRAWN else mask & False
        staged = None if outcome is Outcome.CANNOT else arrays.stage(kept)
        with self._working() as (db, reader):
            trial = rows.trial_row(db, reader["id"], position)
            if trial["status"] in FINAL:
                return
            if segmentations.revision(trial["segmentation_id"]) != len(edits):
                raise InputError("The mask has changed in another tab. Check it, and submit again.")
            rows.obey(db, trial, Kind.SUBMIT, when)
            counts = json.dumps(asdict(counts_of(rows.events_of(db, trial["id"]), edits)))
            db.execute(
                "UPDATE trials SET submitted = ?, outcome = ?, mask = ?, counts = ?, "
                "answers = '{}' WHERE id = ?",
                (self._clock(), outcome, staged and arrays.keep(db, staged), counts, trial["id"]),
            )
            if not _design(db, reader).asked("trial"):
                self.answer_trial(position, {})

    def answer_trial(self, position: int, answers: Mapping[str, object]) -> None:
        """Answer the questions that follow a submission."""
        with self._working() as (db, reader):
            trial = rows.trial_row(db, reader["id"], position)
            if trial["status"] == Status.SUBMITTED:
                checked = check_answers(_design(db, reader).asked("trial"), answers)
                query = "UPDATE trials SET status = ?, answers = ? WHERE id = ?"
                db.execute(query, (Status.DONE, json.dumps(checked), trial["id"]))

    def answer_closing(self, method: str, answers: Mapping[str, object]) -> None:
        """Answer the closing questions on a method, or with an empty name those on the study."""
        with self._working() as (db, reader):
            step = self.step()
            if step.stage is Stage.CLOSING and step.method == method:
                self._keep_answers(db, reader, "method" if method else "end", method, answers)

    def withdraw(self, *, erase: bool) -> None:
        """Leave the study, even after it has closed, and optionally have all work deleted."""
        with self._workspace.database.write() as db:
            reader = self._pass.holder(db)
            if erase or reader["withdrawn"] is None:
                rows.withdraw(db, reader, reader["pseudonym"], erase=erase)

    @contextmanager
    def _working(self) -> Iterator[tuple[Transaction, sqlite3.Row]]:
        with self._workspace.database.write() as db:
            yield db, self._pass.participant(db)

    def _current(self, position: int) -> tuple[sqlite3.Row, sqlite3.Row]:
        """The reader and one of their trials, as they are now."""
        with self._workspace.database.read() as db:
            reader = self._pass.participant(db)
            return reader, rows.trial_row(db, reader["id"], position)

    def _project(self, reader: sqlite3.Row, position: int) -> TrialProject:
        return TrialProject(self._workspace, self._pass, reader["project_id"], position)

    @staticmethod
    def _keep_answers(
        db: Transaction, reader: sqlite3.Row, when: Moment, method: str, given: Mapping[str, object]
    ) -> None:
        answers = json.dumps(check_answers(_design(db, reader).asked(when), given))
        db.insert(
            "questionnaires", reader_id=reader["id"], moment=when, method=method, answers=answers
        )


def _design(db: Transaction, reader: sqlite3.Row) -> Design:
    row = db.one("study", "SELECT * FROM studies WHERE id = ?", reader["study_id"])
    return rows.Study.from_row(row).design
