"""Each rater's or method's means, and the charts of agreement."""

from functools import partial

import pandas as pd
import panel as pn

from silversmith.cohorts.digest import charts, icc_sentences, rater_table
from silversmith.cohorts.results import CohortResults
from silversmith.reports.charts import Chart
from silversmith_dashboard.components.controls import select
from silversmith_dashboard.components.layout import Slot, card
from silversmith_dashboard.components.plot import Plot
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.session import Session


def summary_view(session: Session, results: CohortResults) -> pn.Column:
    slot = Slot()

    def gather(structure: str) -> tuple[pd.DataFrame, list[str], list[Chart]]:
        return (
            rater_table(results, structure),
            icc_sentences(results, structure),
            charts(results, structure),
        )

    def show(found: tuple[pd.DataFrame, list[str], list[Chart]]) -> None:
        means, sentences, drawn = found
        caption = " ".join(
            ["Means over cases, with 95% intervals."] * (len(results.case_names) > 1) + sentences
        )
        table = Table(
            {heading: heading for heading in means.columns},
            means.to_dict("records"),
            max_height=420,
        )
        plots = [card("", Plot(chart, height=330).__panel__()) for chart in drawn]
        pair = pn.Row(*plots[:2], sizing_mode="stretch_width")
        slot.show(card("", text(caption, muted=True), table), pair, *plots[2:])

    def choose(structure: str) -> None:
        session.run(partial(gather, structure), show, key=slot)

    choose(results.structures[0])
    if len(results.structures) == 1:
        return slot
    names = {name: name for name in results.structures}
    return Slot(
        select("Structure", names, on_change=choose, value=results.structures[0], max_width=300),
        slot,
    )
