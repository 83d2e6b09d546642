"""The answers in a table of trials: a column for each question, or all in one cell."""

import re
from contextlib import suppress

import pandas as pd

from silversmith.errors import InputError
from silversmith.io.numbers import as_numbers
from silversmith.studies.questions import STANDARD_QUESTIONS, Question
from silversmith.studies.settings import SCALE

_IN_ONE_CELL = re.compile(r"""(\w[\w ]*?)["']?\s*[=:]\s*["']?(\d+(?:[.,]\d+)?)""")
_SCALES = {each.name for each in STANDARD_QUESTIONS if each.kind == "scale"}
# Numbers that describe a trial, and that nobody would average.
_NO_ANSWER = re.compile(r"\b(id|index|no|number|row|trial|session|slice)$|^\W*\d*$")
TIME = re.compile(r"time|duration|second|minute")


def read_answers(
    columns: pd.DataFrame, name: str
) -> tuple[dict[int, dict[str, float | str]], list[Question]]:
    """Return the answers by line, and their questions. Numbers from 0 to 10 make a scale."""
    if "answers" in columns:
        pairs = [_IN_ONE_CELL.findall(cell.casefold()) for cell in columns["answers"]]
        spread = pd.DataFrame([dict(each) for each in pairs], columns.index, dtype=str).fillna("")
        columns = columns.assign(**{str(question): spread[question] for question in spread})
    answers: dict[int, dict[str, float | str]] = {line: {} for line in columns.index}
    questions = []
    for column in map(str, columns):
        question = column.replace("_", " ")
        numbers = _scale(columns, column, name, demanded=question in _SCALES)
        given = columns[column][columns[column] != ""] if numbers is None else numbers.dropna()
        for line, answer in zip(given.index, given, strict=True):
            answers[line][question] = answer
        if numbers is not None and not _NO_ANSWER.search(question) and not TIME.search(question):
            questions.append(Question(question, question, labels=(str(SCALE[0]), str(SCALE[-1]))))
    return answers, questions


def _scale(
    columns: pd.DataFrame, column: str, name: str, *, demanded: bool
) -> "pd.Series[float] | None":
    with suppress(*() if demanded else (InputError,)):
        numbers = as_numbers(columns, column, name, typed=False)
        for line, value in numbers[(numbers < SCALE[0]) | (numbers > SCALE[-1])].items():
            raise InputError(
                f"{name} has {value:g} for {column} on line {line}. "
                f"Use a scale from {SCALE[0]} to {SCALE[-1]}, or rename the column."
            )
        return numbers
    return None
