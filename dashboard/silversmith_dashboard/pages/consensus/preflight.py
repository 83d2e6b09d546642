"""The pre-flight report: what can be settled by a click, the grid, and every finding."""

import re
from functools import partial

import panel as pn

from silversmith.cohorts.digest import preflight_grid
from silversmith.cohorts.results import CohortResults
from silversmith.cohorts.tabulate import Question
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import Slot, card
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import caution, problem, text
from silversmith_dashboard.pages.consensus.state import Following
from silversmith_dashboard.session import Session

_LEGEND = "✓ is in order. ! is a warning: look at it. ✗ is a problem: the case is not scored."
_MOST_ROWS = 2000
_QUESTIONS_SHOWN = 4
_ANSWERS_SHOWN = 8
_OPTION_ADVICE = re.compile(r"(?<=\.) [A-Z][^.]*\(--.*")


def preflight_view(session: Session, state: Following, results: CohortResults) -> pn.Column:
    grid = Table({}, empty="", max_height=320)
    findings = Table(
        {"level": "Level", "case": "Case", "rater": results.key.capitalize(), "message": "Message"},
        results.preflight.head(_MOST_ROWS).to_dict("records"),
        empty="Nothing was found: every file opens, fits the others and holds the same labels.",
        max_height=420,
    )

    def show(found: tuple[list[str], list[list[str]]]) -> None:
        headings, rows = found
        columns = {str(place): heading for place, heading in enumerate(headings)}
        grid.show((dict(zip(columns, row, strict=True)) for row in rows[:_MOST_ROWS]), columns)

    session.run(partial(preflight_grid, results), show, key=grid)
    questions = [_question(state, each) for each in results.questions[:_QUESTIONS_SHOWN]]
    legend = text(_LEGEND, muted=True)
    return Slot(
        *questions, card(f"Cases by {results.key}s", legend, grid), card("Findings", findings)
    )


def _question(state: Following, question: Question) -> pn.Column:
    finding, count = question.finding, len(question.cases)
    where = f"In {count} cases, for example: " * (count > 1)
    answers = [
        button(
            each.words[0].upper() + each.words[1:], partial(state.answer, each), sizing_mode="fixed"
        )
        for each in finding.answers[:_ANSWERS_SHOWN]
    ]
    scope = text("The answer holds for all cases.", muted=True, width=220)
    # The buttons take the place of the sentences that name the command's options.
    found = _OPTION_ADVICE.sub("", finding.message)
    say = problem if finding.level == "problem" else caution
    return card(
        "",
        say(where + found),
        pn.FlexBox(*answers, scope, align_items="center", sizing_mode="stretch_width"),
    )
