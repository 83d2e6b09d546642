"""The parts of an analysis, which a report and the app both know how to show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from silversmith.reports.charts import Chart
from silversmith.reports.document import Report
from silversmith.reports.pictures import Picture


@dataclass(frozen=True)
class Notice:
    """A sentence that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Examples:
    """Pictures, each under the trial that it shows."""

    pictures: Mapping[Any, Picture]


@dataclass(frozen=True)
class Exhibit:
    """A chart, and for each mark the trial that a click on each of its points leads to."""

    chart: Chart
    trials: Sequence[Sequence[Any]] = ()

    def _repr_svg_(self) -> str:
        return self.chart._repr_svg_()


Block = str | Notice | pd.DataFrame | list[Exhibit] | Examples


def add_blocks(report: Report, blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case str():
                report.text(block)
            case Notice():
                report.notice(block.text)
            case Examples():
                report.figures(*block.pictures.values())
            case list():
                report.figures(*(exhibit.chart for exhibit in block))
            case _:
                report.table(block)
