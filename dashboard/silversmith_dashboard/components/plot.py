"""Draw the core's charts live, with HoloViews."""

import re
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
import panel as pn
from bokeh.models.formatters import BasicTickFormatter
from bokeh.models.renderers import GlyphRenderer
from bokeh.models.tools import HoverTool

from silversmith.reports import palette
from silversmith.reports.charts import Band, Bars, Chart, Heatmap, Layout, Line, Mark, Points, Rule

_MOST_TICKS = 30
_MOST_LETTERS_ACROSS = 60
_MOST_NAMES_ON_TOP = 6
_MOST_PLAIN_DIGITS = 8
_LEGEND = {
    "background_fill_alpha": 0,
    "border_line_alpha": 0,
    "location": "top_left",
    "margin": 0,
    "padding": 2,
}
_IDENTITY = ("hint", "mark", "point")

OnClick = Callable[[int, int], object]
"""Called with the mark's place in the chart and the point's in the mark (a heat map's, by row)."""


class Plot:
    """One chart. Showing another of the same form sends only its data, so live plots stay calm."""

    def __init__(
        self, chart: Chart | None = None, *, height: int = 280, on_click: OnClick | None = None
    ) -> None:
        self._on_click, self._height = on_click, height
        self._form: object = None
        self._pipe = hv.streams.Pipe()
        self._pane = pn.pane.HoloViews(
            backend="bokeh", height=height, sizing_mode="stretch_width", linked_axes=False
        )
        self.show(chart)

    def show(self, chart: Chart | None) -> None:
        if chart is None or not chart.marks:
            self._form = self._pane.object = None
            return
        layout = chart.layout()
        elements = list(_elements(layout))
        # HoloViews keeps options in a global, from which a strong reference would keep the page.
        finish = partial(Plot._finish, weakref.proxy(self))
        drawing = hv.Overlay(elements).opts(
            hooks=[finish], height=self._height, **_frame(chart, layout)
        )
        kinds = [(type(element), element.label) for element in elements]
        form = (replace(chart, marks=()), layout.x_ticks, layout.y_ticks, kinds)
        if form == self._form and not layout.y_ticks:
            self._pipe.send(drawing)
            return
        self._form = form
        self._pipe = hv.streams.Pipe(data=drawing)
        self._pane.object = hv.DynamicMap(self._current, streams=[self._pipe])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._pane

    def _current(self, data: Any) -> Any:
        """A method, so that the pane keeps this plot alive."""
        return data

    def _finish(self, plot: Any, _: object) -> None:
        figure = plot.state
        if figure.tags:
            return
        figure.tags = ["finished"]
        # A thousand points need no WebGL, which stalls where the browser has no graphics card.
        figure.output_backend = "canvas"
        for formatter in figure.select(BasicTickFormatter):
            formatter.power_limit_high = _MOST_PLAIN_DIGITS
        figure.toolbar.logo = None
        figure.toolbar.autohide = True
        figure.background_fill_alpha = figure.border_fill_alpha = 0
        hovered = [each for each in figure.select(GlyphRenderer) if "hint" in each.data_source.data]
        figure.add_tools(HoverTool(renderers=hovered, tooltips="@hint", visible=False))
        if self._on_click:
            for source in (each.data_source for each in hovered):
                source.selected.on_change("indices", _reporter(source, self._on_click))


def _reporter(source: Any, on_click: OnClick) -> Callable[[str, object, list[int]], None]:
    def report(attr: str, old: object, new: list[int]) -> None:
        if new:
            source.selected.indices = []  # so that the same point can be clicked again
            on_click(int(source.data["mark"][new[0]]), int(source.data["point"][new[0]]))

    return report


def _elements(layout: Layout) -> Iterator[Any]:
    for place, mark in enumerate(layout.marks):
        name = "" if isinstance(mark, Rule | Heatmap) else mark.name
        color = layout.colors[name]
        yield _element(mark, place, color).relabel(_plain(name)).opts(framewise=True)
        if isinstance(mark, Points | Bars) and mark.low is not None and mark.high is not None:
            intervals = hv.Segments((mark.x, mark.low, mark.x, mark.high), ["x", "y", "x1", "y1"])
            ink = palette.NEUTRAL if isinstance(mark, Bars) else color
            yield intervals.opts(color=ink, line_width=1.5, framewise=True)


def _element(mark: Mark, place: int, color: str) -> Any:
    picked = {"tools": ["tap"], "nonselection_alpha": 0.9}
    match mark:
        case Points():
            x, y = np.asarray(mark.x), np.asarray(mark.y)
            labels = [mark.name] * len(y) if mark.labels is None else mark.labels
            hints = [f"{label} {value:.4g}" for label, value in zip(labels, y, strict=True)]
            points = hv.Scatter({"x": x, "y": y} | _identity(place, hints), "x", ["y", *_IDENTITY])
            return points.opts(color=color, size=7, alpha=0.8, hooks=[_send_identity], **picked)
        case Bars():
            x, y, half = np.asarray(mark.x), np.asarray(mark.y), mark.width * 0.46
            hints = [f"{mark.name} {value:.4g}" for value in y]
            bars = _boxes(x - half, np.zeros_like(y), x + half, y, _identity(place, hints))
            return bars.opts(color=color, line_alpha=0, hooks=[_send_identity], **picked)
        case Line():
            dash = "dashed" if mark.dashed else "solid"
            return hv.Curve((mark.x, mark.y)).opts(color=color, line_dash=dash)
        case Band():
            band = hv.Area((mark.x, mark.low, mark.high), vdims=["y", "y1"])
            return band.opts(color=color, alpha=0.2, line_alpha=0)
        case Rule():
            rule = hv.VLine(mark.value) if mark.vertical else hv.HLine(mark.value)
            return rule.opts(color=palette.NEUTRAL, line_dash="dashed", line_width=1)
        case Heatmap():
            values = np.asarray(mark.values, float)
            y, x = (each.ravel() for each in np.indices(values.shape))
            hints = [
                f"{mark.rows[row]}, {mark.columns[column]}: {value:.4g}"
                for (row, column), value in np.ndenumerate(values)
            ]
            columns = _identity(place, hints) | {"value": values.ravel()}
            return _boxes(x - 0.5, y - 0.5, x + 0.5, y + 0.5, columns).opts(
                color="value",
                cmap=palette.SEQUENTIAL,
                clim=mark.limits or (np.nan, np.nan),
                colorbar=True,
                colorbar_opts={
                    "background_fill_alpha": 0,
                    "width": 12,
                    "title_text_color": palette.NEUTRAL,
                },
                clabel=_plain(mark.name),
                line_alpha=0,
                hooks=[_send_identity],
                **picked,
            )


def _identity(place: int, hints: list[str]) -> dict[str, Any]:
    """The columns that tell a hover or a click which point it met."""
    return {"hint": hints, "mark": np.full(len(hints), place), "point": np.arange(len(hints))}


def _send_identity(plot: Any, element: Any) -> None:
    plot.handles["source"].data.update({name: element[name] for name in _IDENTITY})


def _boxes(left: Any, bottom: Any, right: Any, top: Any, columns: dict[str, Any]) -> Any:
    corners = {"x": left, "y": bottom, "x1": right, "y1": top}
    return hv.Rectangles(corners | columns, list(corners), list(columns))


def _frame(chart: Chart, layout: Layout) -> dict[str, Any]:
    names = sum(map(bool, layout.colors))
    options: dict[str, Any] = {
        "title": _plain(chart.title).replace("{", "{{").replace("}", "}}"),
        "xlabel": _plain(chart.x_label),
        "ylabel": _plain(chart.y_label),
        "logx": chart.log_x,
        "logy": chart.log_y,
        "xlim": chart.x_range or (None, None),
        "ylim": chart.y_range or (None, None),
        "padding": 0 if layout.y_ticks else 0.06,
        "invert_yaxis": bool(layout.y_ticks),
        "responsive": True,
        "show_grid": not layout.y_ticks,
        "gridstyle": {"grid_line_color": palette.NEUTRAL, "grid_line_alpha": 0.2},
        "fontsize": {"title": "10pt", "labels": "9pt", "legend": "8pt"},
        "legend_position": "top" if names <= _MOST_NAMES_ON_TOP else "right",
        "legend_cols": 3 if 3 < names <= _MOST_NAMES_ON_TOP else 0,
        "legend_opts": _LEGEND,
        "toolbar": "right",
        "active_tools": [],
    }
    for axis, ticks in (("xticks", layout.x_ticks), ("yticks", layout.y_ticks)):
        if ticks:
            options[axis] = list(enumerate(map(_plain, ticks)))[:: 1 + len(ticks) // _MOST_TICKS]
    if sum(map(len, layout.x_ticks)) > _MOST_LETTERS_ACROSS:
        options["xrotation"] = 45
    return options


def _plain(text: str) -> str:
    """Break up the delimiters that would make Bokeh typeset a user's text as mathematics."""
    return re.sub(r"[$\\]", "\\g<0>\u200b", text)
