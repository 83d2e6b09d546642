"""The course of a study for one reader, from consent to the closing questions."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from enum import StrEnum

from silversmith.studies.design import Design
from silversmith.studies.questions import Question
from silversmith.studies.trials import Status, Trial, current_trial, opens_at


class Stage(StrEnum):
    """Which page a reader sees."""

    CONSENT = "consent"
    BRIEFING = "briefing"
    READING = "reading"
    PAUSED = "paused"
    QUESTIONS = "questions"
    WASHOUT = "washout"
    CLOSING = "closing"
    END = "end"
    CLOSED = "closed"
    WITHDRAWN = "withdrawn"


_STAGES = {
    Status.AHEAD: Stage.BRIEFING,
    Status.READING: Stage.READING,
    Status.PAUSED: Stage.PAUSED,
    Status.SUBMITTED: Stage.QUESTIONS,
}


@dataclass(frozen=True)
class Step:
    """All that a reader may know at one point. Pages draw from this and from nothing else.

    It leaves out the case's name, and whether the trial is a repeat.

    Attributes
    ----------
    position, total
        The trial's place from 0, and the number of the reader's trials.
    reopened
        The trial was submitted before, and has been handed back.
    texts
        The consent text, or the instructions for the structure and the method.
    resumes
        When the washout ends, in seconds since 1970.
    """

    stage: Stage
    position: int = 0
    total: int = 0
    code: str = ""
    structure: str = ""
    method: str = ""
    practice: bool = False
    reopened: bool = False
    texts: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    resumes: float = 0.0


def next_step(
    design: Design, trials: Sequence[Trial], answered: Container[tuple[str, str]], *, now: float
) -> Step:
    """Return where a reader stands.

    `answered` holds the moment and method of each questionnaire that they have filled in, with an
    empty method for the opening and the last one.
    """
    total = len(trials)
    if ("start", "") not in answered:
        questions = design.asked("start")
        return Step(Stage.CONSENT, total=total, texts=(design.consent,), questions=questions)
    if trial := current_trial(trials):
        resumes = opens_at(trial, trials, design.washout)
        if now < resumes and trial.status is Status.AHEAD:
            return Step(Stage.WASHOUT, trial.position, total, resumes=resumes)
        return _at_trial(design, trial, total)
    for method in dict.fromkeys(trial.method for trial in trials):
        if design.asked("method") and ("method", method) not in answered:
            return Step(Stage.CLOSING, method=method, questions=design.asked("method"))
    if design.asked("end") and ("end", "") not in answered:
        return Step(Stage.CLOSING, questions=design.asked("end"))
    return Step(Stage.END, total=total)


def _at_trial(design: Design, trial: Trial, total: int) -> Step:
    parts = design.structure(trial.structure), design.arm(trial.method)
    return Step(
        _STAGES[trial.status],
        trial.position,
        total,
        code=trial.code,
        structure=trial.structure,
        method=trial.method,
        practice=trial.practice,
        reopened=trial.submitted is not None,
        texts=tuple(part.instructions for part in parts if part.instructions.strip()),
        questions=design.asked("trial") if trial.status is Status.SUBMITTED else (),
    )
