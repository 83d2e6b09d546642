"""What readers are asked, and the checks on their answers."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from silversmith.errors import InputError
from silversmith.studies.settings import LONGEST_TEXT, SCALE

Answer = int | str
Kind = Literal["scale", "choice", "text"]
Moment = Literal["start", "trial", "method", "end"]

KINDS: Mapping[Kind, str] = {"scale": "Scale from 0 to 10", "choice": "Choice", "text": "Free text"}
MOMENTS: Mapping[Moment, str] = {
    "start": "Before the first trial",
    "trial": "After each trial",
    "method": "At the end, for each method",
    "end": "At the end",
}


@dataclass(frozen=True)
class Question:
    """One question. All but free text must be answered.

    Attributes
    ----------
    name
        What tables and figures call it.
    labels
        The two ends of a scale, or the options of a choice.
    """

    name: str
    text: str
    _: KW_ONLY
    when: Moment = "trial"
    kind: Kind = "scale"
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.when not in MOMENTS or self.kind not in KINDS:
            raise InputError(
                f"The question {self.name} is a {self.kind!r} asked at {self.when!r}. "
                f"Use a kind from {list(KINDS)} and a moment from {list(MOMENTS)}."
            )
        if not self.text.strip():
            raise InputError(f"The question {self.name} has no text. Write what to ask.")
        distinct = len({label.strip() for label in self.labels} - {""})
        if self.kind == "scale" and not distinct == len(self.labels) == 2:
            raise InputError(f"The scale of {self.name} needs two labels. Name its 0 and its 10.")
        if self.kind == "choice" and not distinct == len(self.labels) >= 2:
            raise InputError(f"The choice of {self.name} needs two or more different options.")

    @property
    def options(self) -> tuple[Answer, ...]:
        """The possible answers; none for free text."""
        if self.kind == "scale":
            return tuple(SCALE)
        return self.labels if self.kind == "choice" else ()

    def check(self, given: object) -> Answer:
        """Return an answer, as typed in a form or given in Python, in its stored form."""
        text = "" if given is None else str(given).strip()
        if self.kind == "text":
            if len(text) > LONGEST_TEXT:
                raise InputError(
                    f"The answer to “{self.text}” has {len(text)} characters. "
                    f"Use at most {LONGEST_TEXT}."
                )
            return text
        for option in self.options:
            if str(option).strip() == text:
                return option
        raise InputError(f"“{self.text}” has not been answered. Choose one of its options.")


def check_answers(questions: Iterable[Question], given: Mapping[str, object]) -> dict[str, Answer]:
    """Return the answer to each question by its name, and leave out whatever was not asked."""
    return {question.name: question.check(given.get(question.name)) for question in questions}


STANDARD_QUESTIONS = (
    Question(
        "experience",
        "For how long have you been segmenting images like these?",
        when="start",
        kind="choice",
        labels=("Never", "Under 1 year", "1 to 5 years", "Over 5 years"),
    ),
    Question(
        "difficulty",
        "How difficult was this structure to segment?",
        labels=("Very easy", "Very difficult"),
    ),
    Question(
        "confidence",
        "How confident are you that your result is accurate?",
        labels=("Not at all", "Completely"),
    ),
    Question(
        "ease of use",
        "How easy was this method to use?",
        when="method",
        labels=("Very hard", "Very easy"),
    ),
)
