"""The design of a reader study: who segments what, with which tools, and what they are asked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from silversmith.errors import InputError
from silversmith.segmentation.editing.structures import checked_name
from silversmith.segmentation.settings import TREE_SETTINGS
from silversmith.settings import Setting
from silversmith.studies.analysis.settings import PLAN
from silversmith.studies.questions import STANDARD_QUESTIONS, Moment, Question
from silversmith.studies.settings import (
    LAYOUT,
    LONGEST_LABEL,
    LONGEST_TEXT,
    MINUTES,
    MOST_ARMS,
    READERS,
    REPEATS,
    SEED,
    TOOLS,
    WASHOUT,
)

FORMAT = 1

CONSENT = (
    "You are invited to outline structures in images, so that ways of doing so can be compared. "
    "We record your outlines, your answers, and the times at which you use the mouse and keys on "
    "the reading page. Results carry a pseudonym and never your name. Taking part is voluntary: "
    "you can withdraw at any time, and have your work deleted."
)


@dataclass(frozen=True)
class Structure:
    """Something to segment."""

    name: str
    instructions: str = ""


@dataclass(frozen=True)
class Arm:
    """A method under test: the `tools` that it allows, from `settings.TOOLS`."""

    name: str
    tools: tuple[str, ...]
    instructions: str = ""
    minutes: float = MINUTES.default

    def __post_init__(self) -> None:
        MINUTES.check(self.minutes)
        if not self.tools or not set(self.tools) <= set(TOOLS):
            raise InputError(
                f"The method {self.name} allows {', '.join(self.tools) or 'no tools'}. "
                f"Choose one or more of {', '.join(TOOLS.values())}."
            )


@dataclass(frozen=True)
class Reference:
    """A stored mask by its id, or one `label` of a stored label map."""

    scan: int
    label: int | None = None


@dataclass(frozen=True)
class Case:
    """A stored image by its id. Readers never learn its name.

    Attributes
    ----------
    practice
        Read first with each method, timed, and left out of the analysis.
    structures
        The names of those that are segmented in it; None for all of the study's.
    references
        By structure, what reads are scored against.
    known_truth
        The image is a silver standard, so its references are exact.
    """

    name: str
    image: int
    practice: bool = False
    structures: tuple[str, ...] | None = None
    references: Mapping[str, Reference] = field(default_factory=dict)
    known_truth: bool = False


@dataclass(frozen=True, kw_only=True)
class Design:
    """A study as planned. It may be incomplete, as `silversmith.studies.outlook.problems` tells.

    The numbers are described in `silversmith.studies.settings`. `tree` holds options of
    `silversmith.build_tree`, and `plan` those of the analysis; what they omit takes its default.
    """

    cases: tuple[Case, ...] = ()
    structures: tuple[Structure, ...] = ()
    arms: tuple[Arm, ...] = (
        Arm("Hand contouring", ("contour",), "Outline or paint the structure, slice by slice."),
        Arm("Watershed", ("watershed",), "Choose a depth, and click the regions that belong."),
    )
    questions: tuple[Question, ...] = STANDARD_QUESTIONS
    consent: str = CONSENT
    layout: str = LAYOUT.default
    readers: int = READERS.default
    washout: float = WASHOUT.default
    repeats: int = REPEATS.default
    seed: int = SEED.default
    tree: Mapping[str, float] = field(default_factory=dict)
    plan: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for setting in (LAYOUT, READERS, WASHOUT, REPEATS, SEED):
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))
        # Defaults are spelt out, so that a later version's cannot change a frozen design.
        object.__setattr__(self, "tree", _complete(TREE_SETTINGS, self.tree))
        object.__setattr__(self, "plan", _complete(PLAN, self.plan))
        _check_names("case", (case.name for case in self.cases))
        _check_names("structure", (structure.name for structure in self.structures))
        for place, structure in enumerate(self.structures):
            checked_name(structure.name, [other.name for other in self.structures[:place]])
        _check_names("method", (arm.name for arm in self.arms))
        _check_names("question", (question.name for question in self.questions))
        texts = [self.consent, *(part.instructions for part in self.structures)]
        texts += [arm.instructions for arm in self.arms]
        texts += [question.text + "".join(question.labels) for question in self.questions]
        if (longest := max(map(len, texts))) > LONGEST_TEXT:
            raise InputError(f"A text has {longest} characters. Use at most {LONGEST_TEXT}.")
        if len(self.arms) > MOST_ARMS:
            raise InputError(f"The study has {len(self.arms)} methods. Use at most {MOST_ARMS}.")

    @property
    def scored_cases(self) -> tuple[Case, ...]:
        """The cases that are not for practice."""
        return tuple(case for case in self.cases if not case.practice)

    @property
    def manual(self) -> str | None:
        """The name of the first arm that allows nothing but hand contouring."""
        return next((arm.name for arm in self.arms if set(arm.tools) == {"contour"}), None)

    @property
    def needs_trees(self) -> bool:
        return any("watershed" in arm.tools for arm in self.arms)

    @property
    def arms_per_reader(self) -> int:
        return len(self.arms) if self.layout == "crossover" else min(1, len(self.arms))

    def structures_of(self, case: Case) -> list[Structure]:
        """Return what is segmented in a case."""
        chosen = case.structures
        return [each for each in self.structures if chosen is None or each.name in chosen]

    def case(self, name: str) -> Case:
        return {case.name: case for case in self.cases}[name]

    def structure(self, name: str) -> Structure:
        return {structure.name: structure for structure in self.structures}[name]

    def arm(self, name: str) -> Arm:
        return {arm.name: arm for arm in self.arms}[name]

    def asked(self, when: Moment) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if question.when == when)

    def to_dict(self) -> dict[str, Any]:
        """Return the design as JSON values."""
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the design that `to_dict` described."""
        fields = dict(stored)
        if (found := fields.pop("format")) > FORMAT:
            raise InputError(
                f"The study has format {found}, and this version reads up to {FORMAT}. "
                "Upgrade Silversmith."
            )
        fields["cases"] = tuple(map(_case, fields["cases"]))
        fields["structures"] = tuple(Structure(**each) for each in fields["structures"])
        fields["arms"] = tuple(Arm(**a | {"tools": tuple(a["tools"])}) for a in fields["arms"])
        fields["questions"] = tuple(
            Question(**each | {"labels": tuple(each["labels"])}) for each in fields["questions"]
        )
        return cls(**fields)


def _case(stored: dict[str, Any]) -> Case:
    references = {name: Reference(**each) for name, each in stored["references"].items()}
    structures = None if stored["structures"] is None else tuple(stored["structures"])
    return replace(Case(**stored), structures=structures, references=references)


def _complete(settings: Sequence[Setting[Any]], given: Mapping[str, Any]) -> dict[str, Any]:
    values = {each.name: each.check(given.get(each.name, each.default)) for each in settings}
    if unknown := given.keys() - values.keys():
        raise InputError(f"There is no setting {min(unknown)}. Use {', '.join(values)}.")
    return values


def _check_names(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.strip().casefold() for name in names).items():
        if not name:
            raise InputError(f"A {what} has no name. Give it one.")
        if len(name) > LONGEST_LABEL:
            raise InputError(
                f"A {what}'s name has {len(name)} characters. Use at most {LONGEST_LABEL}."
            )
        if count > 1:
            raise InputError(f"The study already has a {what} named {name}. Choose another name.")
