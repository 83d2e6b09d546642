"""The parts of an analysis, which a report and the app both know how to show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import Any

import pandas as pd

from silversmith.reports.charts import Chart
from silversmith.reports.document import Report, table_html
from silversmith.reports.pictures import Picture

_COLUMNS = 100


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


def as_text(blocks: Iterable[Block]) -> str:
    """Write the words and tables among the blocks for a terminal."""
    return "\n\n".join(
        fill(block, _COLUMNS) if isinstance(block, str) else _aligned(block)
        for block in _words_and_tables(blocks)
    )


def as_html(blocks: Iterable[Block]) -> str:
    """Write the words and tables among the blocks for a notebook."""
    return "".join(
        f"<p>{escape(block)}</p>" if isinstance(block, str) else table_html(block)
        for block in _words_and_tables(blocks)
    )


def _words_and_tables(blocks: Iterable[Block]) -> Iterator[str | pd.DataFrame]:
    for block in blocks:
        if isinstance(block, Notice):
            yield f"Note: {block.text}"
        elif isinstance(block, str | pd.DataFrame):
            yield block


def _aligned(table: pd.DataFrame) -> str:
    """Align on the left. Pandas aligns on the right, so one long message would hide the rest."""
    rows = [list(map(str, table.columns)), *table.astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
