"""Draw a chart as a vector figure."""

import io
import math
import threading
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from silversmith.reports import palette
from silversmith.reports.charts import Band, Bars, Chart, Heatmap, Layout, Line, Mark, Points, Rule

_STYLE: Any = {
    "axes.formatter.useoffset": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "silversmith",  # equal charts give equal files
    "text.parse_math": False,  # a dollar sign in a user's text is a dollar sign
}
_MOST_TICKS = 40
_MOST_LETTERS_ACROSS = 60
_MOST_CELLS_WITH_TEXT = 100
_PLOT_INCHES = (4.2, 2.6)
_LETTER_INCHES = 0.08
# Matplotlib keeps its style in a global.
_drawing = threading.Lock()


def to_svg(chart: Chart) -> str:
    """The chart as an ``<svg>`` element."""
    layout = chart.layout()
    names = [name for name in layout.colors if name]
    across = max(1, _MOST_LETTERS_ACROSS // (8 + max(map(len, names), default=0)))
    with _drawing, matplotlib.rc_context(_STYLE):
        figure, axes = _frame(layout, legend_rows=math.ceil(len(names) / across))
        axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label)
        legend = {}
        for mark in layout.marks:
            name = "" if isinstance(mark, Rule | Heatmap) else mark.name
            handle = _draw(axes, mark, layout.colors[name])
            if name and not (name in legend and isinstance(mark, Band)):
                legend[name] = handle
        if legend:
            figure.legend(legend.values(), legend, loc="lower center", ncols=across, frameon=False)
        _scale_axes(axes, chart)
        _name_ticks(axes, layout)
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Type"]))
    document = file.getvalue()
    return document[document.index("<svg") :]


def _frame(layout: Layout, *, legend_rows: int) -> tuple[Figure, Axes]:
    """Make room for the labels by their letters. Having them measured would double the time."""
    slanted = max(map(len, layout.x_ticks)) * _LETTER_INCHES * 0.7 if _is_crowded(layout) else 0
    letters = max(map(len, layout.y_ticks), default=len("0.9999"))
    left = max(0.4 + letters * _LETTER_INCHES, slanted)
    bottom = 0.5 + slanted + 0.21 * legend_rows
    size = np.add(_PLOT_INCHES, (left + 0.2, bottom + 0.3))
    figure = Figure(figsize=tuple(size))
    return figure, figure.add_axes((*np.divide((left, bottom), size), *(_PLOT_INCHES / size)))


def _is_crowded(layout: Layout) -> bool:
    return sum(map(len, layout.x_ticks)) > _MOST_LETTERS_ACROSS


def _draw(axes: Axes, mark: Mark, color: str) -> Any:
    if isinstance(mark, Points | Bars) and mark.low is not None and mark.high is not None:
        ink = "#333333" if isinstance(mark, Bars) else color
        axes.vlines(mark.x, mark.low, mark.high, color=ink, linewidth=1, zorder=3)
    match mark:
        case Points():
            return axes.plot(mark.x, mark.y, "o", color=color, markersize=4, alpha=0.8)[0]
        case Bars():
            return axes.bar(mark.x, mark.y, mark.width * 0.92, color=color)
        case Line():
            return axes.plot(mark.x, mark.y, "--" if mark.dashed else "-", color=color)[0]
        case Band():
            return axes.fill_between(mark.x, mark.low, mark.high, color=color, alpha=0.2, lw=0)
        case Rule():
            draw = axes.axvline if mark.vertical else axes.axhline
            return draw(mark.value, color=palette.NEUTRAL, linestyle="--", linewidth=1)
        case Heatmap():
            return _draw_heatmap(axes, mark)


def _draw_heatmap(axes: Axes, mark: Heatmap) -> Any:
    values = np.asarray(mark.values, float)
    low, high = mark.limits or (None, None)
    columns, rows = (np.arange(length + 1) - 0.5 for length in values.shape[::-1])
    mesh = axes.pcolormesh(columns, rows, values, cmap=palette.SEQUENTIAL, vmin=low, vmax=high)
    axes.invert_yaxis()
    axes.figure.colorbar(mesh, label=mark.name)
    if values.size <= _MOST_CELLS_WITH_TEXT:
        for row, column in np.argwhere(np.isfinite(values)):
            value = float(values[row, column])
            ink = "black" if np.asarray(mesh.norm(values))[row, column] > 0.6 else "white"
            axes.text(column, row, f"{value:.2f}", color=ink, ha="center", va="center", size=7)
    return mesh


def _scale_axes(axes: Axes, chart: Chart) -> None:
    for axis, logarithmic in ((axes.xaxis, chart.log_x), (axes.yaxis, chart.log_y)):
        if logarithmic:
            axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    if chart.x_range:
        axes.set_xlim(chart.x_range)
    if chart.y_range:
        axes.set_ylim(chart.y_range)


def _name_ticks(axes: Axes, layout: Layout) -> None:
    for axis, ticks in ((axes.xaxis, layout.x_ticks), (axes.yaxis, layout.y_ticks)):
        if ticks:
            every = 1 + len(ticks) // _MOST_TICKS
            axis.set_ticks(range(0, len(ticks), every), ticks[::every])
    if _is_crowded(layout):
        for label in axes.get_xticklabels():
            label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
