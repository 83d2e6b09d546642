"""What becomes of one case: plain values, which workers return and journals keep."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple, Self

from silversmith.errors import AmbiguousInputError, InputError

Level = Literal["problem", "warning", "note"]
"""A problem keeps the case from being scored; a warning may make its scores mislead."""

LEVELS: tuple[Level, ...] = ("problem", "warning", "note")


class Answer(NamedTuple):
    """A way to settle a finding: in words, and as the value of an option."""

    words: str
    option: str
    value: Any


@dataclass(frozen=True)
class Finding:
    """One line of the pre-flight report. Without a `rater` it concerns the whole case."""

    level: Level
    kind: str
    rater: str
    message: str
    answers: Sequence[Answer] = ()

    @classmethod
    def refusal(cls, error: InputError, kind: str, rater: str, *answers: Answer) -> Self:
        """Make the problem that an error stands for, with the choices that it offers."""
        if isinstance(error, AmbiguousInputError):
            offered = [Answer(words, error.option, value) for words, value in error.choices.items()]
            answers = (*offered, *answers)
        return cls("problem", kind, rater, str(error), answers)


class Reading(NamedTuple):
    """A score without its keys."""

    metric: str
    value: float
    unit: str
    status: str


@dataclass(frozen=True)
class Verdict:
    """The scores of one structure in one case.

    Attributes
    ----------
    scores
        By rater.
    pairwise
        Dice between the case's raters, in their order.
    facts
        The structure's columns of the table of cases.
    """

    structure: str
    scores: Mapping[str, Sequence[Reading]]
    pairwise: Sequence[Sequence[float]]
    facts: Mapping[str, Any]


@dataclass(frozen=True)
class Outcome:
    """One case's findings and, unless it was only checked or has a problem, its verdicts.

    Attributes
    ----------
    raters
        Those who have a file.
    structures
        Those that someone drew.
    files
        The stamp of each file that was written, by its path within the folder of results.
    stamp, fingerprint
        Those of the case's files, and of the work that was done on them.
    """

    case: str
    structure: str
    raters: Sequence[str]
    findings: Sequence[Finding] = ()
    structures: Sequence[str] = ()
    verdicts: Sequence[Verdict] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    stamp: str = ""
    fingerprint: str = ""

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level == "problem"]

    def to_dict(self) -> dict[str, Any]:
        """Return the outcome as JSON values; `from_dict` reverses it."""
        findings = [asdict(finding) for finding in self.findings]
        return vars(self) | {"findings": findings, "verdicts": [vars(v) for v in self.verdicts]}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        findings = [
            Finding(**each | {"answers": [Answer(*answer) for answer in each["answers"]]})
            for each in values["findings"]
        ]
        return cls(
            **{
                **values,
                "findings": findings,
                "verdicts": [Verdict(**v) for v in values["verdicts"]],
            }
        )
