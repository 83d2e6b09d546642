"""What a study has produced: everything that its analysis needs, wherever the study was run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import xarray as xr

from silversmith.studies.questions import Answer, Question
from silversmith.studies.timing import Times

Load = Callable[[], xr.DataArray]
"""Reads an array when it is needed, so that a study never has to fit in memory."""


class Outcome(StrEnum):
    """How a reader ended a trial."""

    DRAWN = "drawn"
    #: The reader found no such structure. The mask is empty, and is scored like any other.
    ABSENT = "absent"
    #: The reader could not do it. There is no mask.
    CANNOT = "cannot do"


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """One structure of one case, for one reader to segment with one method.

    Attributes
    ----------
    reader
        A pseudonym.
    repeat
        0 for the first read, and 1 for the second.
    order
        Its place among the reader's trials, from 0, practice included.
    session
        The reader's session, from 0. A washout lies between sessions.
    practice
        Timed, but left out of the analysis.
    """

    reader: str
    case: str
    structure: str
    method: str
    repeat: int = 0
    order: int = 0
    session: int = 0
    practice: bool = False


@dataclass(frozen=True)
class Counts:
    """Presses of a mouse button on the image, finished strokes or outlines, and undos."""

    clicks: int = 0
    strokes: int = 0
    undos: int = 0


@dataclass(frozen=True, kw_only=True)
class Read(Assignment):
    """A submitted trial.

    Attributes
    ----------
    mask
        None if the outcome is `Outcome.CANNOT`; for `Outcome.ABSENT`, None means empty.
    stamp
        Changes whenever the mask does; empty if there is no mask, or no way to tell.
    times, counts
        None if they were not recorded.
    answers
        By the question's name. Empty until the reader has answered.
    reopened
        How often the trial was reopened after a submission.
    """

    mask: Load | None
    stamp: str = ""
    outcome: Outcome = Outcome.DRAWN
    times: Times | None = None
    counts: Counts | None = None
    answers: Mapping[str, Answer] = field(default_factory=dict)
    reopened: int = 0


@dataclass(frozen=True, kw_only=True)
class CaseData:
    """A case's image, and what its reads can be scored against.

    Attributes
    ----------
    references
        By structure, a mask that owes nothing to the readers. It may cover only some slices:
        see `silversmith.image.labelled_part`.
    known_truth
        The case is a silver standard, so its references are exact.
    tree_seconds
        How long its watershed tree took to compute. No reader's time includes this.
    """

    image: Load | None = None
    references: Mapping[str, Load] = field(default_factory=dict)
    known_truth: bool = False
    tree_seconds: float | None = None


@dataclass(frozen=True)
class Questionnaire:
    """A reader's answers outside any trial: on one `method`, or with None on anything else."""

    reader: str
    method: str | None
    answers: Mapping[str, Answer]


@dataclass(frozen=True, kw_only=True)
class StudyData:
    """A study's results so far.

    Attributes
    ----------
    methods
        The names of the arms.
    manual
        The arm of hand contouring alone, if there is one.
    reads
        Practice included.
    missing
        The trials that readers were given and have not submitted, practice included.
    cases
        By name.
    withdrawn
        The readers who withdrew. Whatever they allowed to be kept is among the reads.
    layout, washout, seed, idle_threshold
        For the methods paragraph, with the washout in days; None if unknown.
    plan
        The settings of the analysis that were fixed beforehand, by name.
    simulated
        The readers are simulated, which every result has to say.
    notes
        What came to light when the study was read from a table.
    """

    name: str
    methods: Sequence[str]
    manual: str | None
    reads: Sequence[Read]
    missing: Sequence[Assignment] = ()
    cases: Mapping[str, CaseData] = field(default_factory=dict)
    questions: Sequence[Question] = ()
    questionnaires: Sequence[Questionnaire] = ()
    withdrawn: Sequence[str] = ()
    layout: str | None = None
    washout: float | None = None
    seed: int | None = None
    idle_threshold: float | None = None
    plan: Mapping[str, object] = field(default_factory=dict)
    simulated: bool = False
    notes: Sequence[str] = ()
