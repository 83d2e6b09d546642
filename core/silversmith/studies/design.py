"""The design of a reader study: who segments what, with which tools, and what they are asked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from silversmith.errors import InputError
from silversmith.segmentation.editing.structures import checked_name
from silversmith.segmentation.settings import TREE_SETTINGS
from silversmith.studies.questions import STANDARD_QUESTIONS, Moment, Question
from silversmith.studies.settings import (
    LAYOUT,
    LONGEST_LABEL,
    LONGEST_TEXT,
    MINUTES,
    MOST_ARMS,
    MOST_TRIALS,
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
    """Something to segment in every case."""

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
    references
        By structure, what reads are scored against.
    known_truth
        The image is a silver standard, so its references are exact.
    """

    name: str
    image: int
    practice: bool = False
    references: Mapping[str, Reference] = field(default_factory=dict)
    known_truth: bool = False


@dataclass(frozen=True, kw_only=True)
class Design:
    """A study as planned. It may be incomplete: `problems` says what keeps it from opening.

    The numbers are described in `silversmith.studies.settings`, and `tree` holds options of
    `silversmith.build_tree`.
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
    tree: Mapping[str, float] = field(
        default_factory=lambda: {setting.name: setting.default for setting in TREE_SETTINGS}
    )

    def __post_init__(self) -> None:
        for setting in (LAYOUT, READERS, WASHOUT, REPEATS, SEED):
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))
        for tree_setting in TREE_SETTINGS:
            tree_setting.check(self.tree.get(tree_setting.name, tree_setting.default))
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

    @property
    def trials_per_arm(self) -> int:
        """How many trials a reader has with each method that they use."""
        return (len(self.cases) + self.repeats) * len(self.structures)

    def case(self, name: str) -> Case:
        return {case.name: case for case in self.cases}[name]

    def structure(self, name: str) -> Structure:
        return {structure.name: structure for structure in self.structures}[name]

    def arm(self, name: str) -> Arm:
        return {arm.name: arm for arm in self.arms}[name]

    def asked(self, when: Moment) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if question.when == when)

    def problems(self) -> list[str]:
        """Return what has to be mended before the study can open."""
        scored, trials = len(self.scored_cases), self.trials_per_arm * self.arms_per_reader
        structures = {structure.name for structure in self.structures}
        stray = {name for case in self.cases for name in case.references} - structures
        checks = {
            "There is no structure. Add what readers are to segment.": not self.structures,
            "There is no case to score. Add one that is not for practice.": not scored,
            "There is no method. Add one.": not self.arms,
            "There is no consent text. Write what readers agree to.": not self.consent.strip(),
            f"References are given for {', '.join(sorted(stray))}, which the study does not "
            "segment. Add the structure, or remove them.": bool(stray),
            "A silver standard shows one structure. Remove the other structures, or the silver "
            "cases.": len(structures) > 1 and any(case.known_truth for case in self.cases),
            f"{self.repeats} cases are to be read twice, but only {scored} are scored. "
            "Add cases, or repeat fewer.": self.repeats > scored > 0,
            f"Each reader would have {trials} trials. Use at most {MOST_TRIALS}.": (
                trials > MOST_TRIALS
            ),
        }
        return [message for message, found in checks.items() if found]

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
    return replace(Case(**stored), references=references)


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
