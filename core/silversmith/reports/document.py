"""A report as one HTML file that needs no script, server or network."""

import base64
from dataclasses import dataclass, field
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Self

import jinja2
import pandas as pd
from pandas.api.types import is_numeric_dtype

from silversmith.reports.charts import Chart
from silversmith.reports.pictures import Picture

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("silversmith.reports", "."), autoescape=True, trim_blocks=True
)
_templates.filters["svg"] = Chart._repr_svg_  # It imports Matplotlib only when a chart is drawn.
_templates.filters["base64"] = lambda data: base64.b64encode(data).decode()


@dataclass
class Report:
    """A document that is built block by block. All text is escaped.

    Examples
    --------
    >>> report = Report("Five raters").heading("Methods").text("STAPLE, with p < 0.05.")
    >>> "p &lt; 0.05" in report.html()
    True
    """

    title: str
    blocks: list[tuple[str, object]] = field(default_factory=list)

    def heading(self, text: str) -> Self:
        return self._add("heading", text)

    def text(self, text: str) -> Self:
        return self._add("text", text)

    def notice(self, text: str) -> Self:
        """Add a paragraph that the reader must not miss."""
        return self._add("notice", text)

    def listing(self, text: str) -> Self:
        """Add text whose layout matters, such as a plan."""
        return self._add("listing", text)

    def table(self, table: pd.DataFrame) -> Self:
        """Add a table without its index."""
        return self._add("table", table_html(table))

    def figures(self, *figures: Chart | Picture) -> Self:
        """Add charts and pictures side by side."""
        return self._add("figures", figures)

    def html(self) -> str:
        template = _templates.get_template("report.html")
        return template.render(report=self, version=version("silversmith"))

    def write(self, path: Path) -> None:
        path.write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles out of the notebook.
        frame = f'title="{escape(self.title)}" sandbox style="width:100%;height:34rem;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.html())}"></iframe>'

    def _add(self, kind: str, content: object) -> Self:
        self.blocks.append((kind, content))
        return self


def table_html(table: pd.DataFrame) -> str:
    """Write a table without its index, with numbers on the right and words on the left."""
    sides = ["right" if is_numeric_dtype(kind) else "left" for kind in table.dtypes]
    rows = (map(_cell, row) for row in table.itertuples(index=False))
    return _templates.get_template("table.html").render(names=table.columns, sides=sides, rows=rows)


def _cell(value: object) -> object:
    if value is None or value is pd.NA or value != value:
        return "–"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return value
