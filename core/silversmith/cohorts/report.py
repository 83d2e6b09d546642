"""A cohort's results as one HTML file."""

import json
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from silversmith.cohorts.cohort import FindCase
from silversmith.cohorts.digest import (
    charts,
    icc_sentences,
    method_in_words,
    preflight_grid,
    rater_table,
)
from silversmith.cohorts.results import CohortResults
from silversmith.cohorts.view import CaseView, rater_colors
from silversmith.errors import InputError
from silversmith.metrics.scores import OK
from silversmith.reports.document import Report
from silversmith.reports.pictures import Picture

_WORST_SHOWN = 6
_STRUCTURES_CHARTED = 6
_ROWS_SHOWN = 300


def build_report(results: CohortResults, cases: FindCase, *, title: str) -> Report:
    """Gather the tables, the charts and pictures of the worst cases."""
    report = Report(title).text(f"{results.headline()} {method_in_words(results)}")
    grave = results.preflight[results.preflight["level"] != "note"]
    for (level, _), alike in grave.groupby(["level", "kind"], sort=False):
        case, message = alike.iloc[0][["case", "message"]]
        more = f" The pre-flight report has {len(alike) - 1} more of this kind." * (len(alike) > 1)
        report.notice(f"{str(level).capitalize()}{f' in {case}' * bool(case)}: {message}{more}")

    for number, structure in enumerate(results.structures):
        people = f"{results.key.capitalize()}s"
        report.heading(people if len(results.structures) == 1 else f"{people}: {structure}")
        report.text(
            " ".join(["Means over cases, with 95% intervals.", *icc_sentences(results, structure)])
        )
        report.table(rater_table(results, structure))
        if number < _STRUCTURES_CHARTED:
            report.figures(*charts(results, structure))

    report.heading("Cases by disagreement").figures(*_worst_slices(results, cases))
    _add_table(report, results.cases, "cases.csv")
    headings, rows = preflight_grid(results)
    report.heading("Pre-flight report")
    _add_table(report, pd.DataFrame(rows, columns=headings), "preflight.csv")
    if len(results.preflight):
        _add_table(report, results.preflight, "preflight.csv")

    report.heading("Conventions")
    for term, definition in results.conventions["definitions"].items():
        report.text(f"{term}: {definition}")
    return report.listing(
        json.dumps({key: results.conventions[key] for key in ("settings", "versions")}, indent=1)
    )


def _add_table(report: Report, table: pd.DataFrame, file: str) -> None:
    report.table(table.head(_ROWS_SHOWN))
    if len(table) > _ROWS_SHOWN:
        report.text(f"These are the first {_ROWS_SHOWN} of {len(table)} rows; {file} has the rest.")


def _worst_slices(results: CohortResults, cases: FindCase) -> Iterator[Picture]:
    worst = results.cases[results.cases["status"] == OK].head(_WORST_SHOWN)
    for name, structure in zip(worst["case"], worst["structure"], strict=True):
        # Files may have been changed or removed since they were scored.
        with suppress(InputError):
            view = CaseView.of(results, cases(name, structure), structure)
            caption = name if len(results.structures) == 1 else f"{name}, {structure}"
            yield view.picture(rater_colors(results), caption)
