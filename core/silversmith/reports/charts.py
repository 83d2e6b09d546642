"""A figure described once, as data. Reports draw it as SVG and the app draws it live.

Marks with one `name` share a colour and an entry in the legend. An `x` may hold category names.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from silversmith.reports import palette

_GROUP_WIDTH = 0.8


@dataclass(frozen=True)
class Points:
    """Markers, with intervals from `low` to `high`. `labels` name each on hover."""

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    _: KW_ONLY
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    labels: Sequence[str] | None = None


@dataclass(frozen=True)
class Bars:
    """A bar for each category, with intervals from `low` to `high`. Several series form groups."""

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    _: KW_ONLY
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    width: float = _GROUP_WIDTH


@dataclass(frozen=True)
class Line:
    """A curve through points."""

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    _: KW_ONLY
    dashed: bool = False


@dataclass(frozen=True)
class Band:
    """The shaded area between two curves."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    name: str = ""


@dataclass(frozen=True)
class Rule:
    """A dashed line across the chart at one value of y, or of x if `vertical`."""

    value: float
    _: KW_ONLY
    vertical: bool = False


@dataclass(frozen=True)
class Heatmap:
    """A matrix, first row on top, as a chart's only mark. `name` says what the values are."""

    columns: Sequence[str]
    rows: Sequence[str]
    values: ArrayLike
    name: str = ""
    _: KW_ONLY
    limits: tuple[float, float] | None = None


Mark = Points | Bars | Line | Band | Rule | Heatmap


@dataclass(frozen=True)
class Chart:
    """Marks on one pair of axes. Values that are not finite are not drawn.

    Examples
    --------
    >>> chart = Chart([Bars(["A", "B"], [0.9, 0.8])], title="Overlap", y_label="Dice")
    >>> chart.layout().x_ticks
    ('A', 'B')
    """

    marks: Sequence[Mark]
    _: KW_ONLY
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    log_x: bool = False
    log_y: bool = False

    def layout(self) -> "Layout":
        """Settle all that the two renderers must agree on."""
        series = [mark for mark in self.marks if not isinstance(mark, Rule | Heatmap)]
        names = dict.fromkeys(mark.name for mark in series if mark.name)
        colors = {name: palette.color(index) for index, name in enumerate(names)}
        colors[""] = palette.NEUTRAL if names else palette.color(0)
        for mark in self.marks:
            if isinstance(mark, Heatmap):
                return Layout([mark], colors, tuple(mark.columns), tuple(mark.rows))
        categorical = [mark for mark in series if _is_categorical(mark)]
        ticks = tuple(dict.fromkeys(str(x) for mark in categorical for x in np.ravel(mark.x)))
        groups = list(dict.fromkeys(m.name for m in categorical if isinstance(m, Bars | Points)))
        return Layout([_numeric(mark, ticks, groups) for mark in self.marks], colors, ticks, ())

    def _repr_svg_(self) -> str:
        from silversmith.reports.svg import to_svg

        return to_svg(self)


@dataclass(frozen=True)
class Layout:
    """A chart's marks as float arrays, in which category number n stands at n."""

    marks: Sequence[Mark]
    colors: dict[str, str]
    x_ticks: tuple[str, ...]
    y_ticks: tuple[str, ...]


def _is_categorical(mark: Points | Bars | Line | Band) -> bool:
    return isinstance(mark, Bars) or any(isinstance(x, str) for x in np.ravel(mark.x)[:1])


def _numeric(mark: Mark, ticks: Sequence[str], groups: list[str]) -> Mark:
    if isinstance(mark, Rule | Heatmap):
        return mark
    fields: dict[str, Any] = {
        field: np.nan_to_num(np.asarray(values, float), nan=np.nan, posinf=np.nan, neginf=np.nan)
        for field in ("y", "low", "high")
        if (values := getattr(mark, field, None)) is not None
    }
    if not _is_categorical(mark):
        return replace(mark, x=np.asarray(mark.x, float), **fields)
    places = {tick: place for place, tick in enumerate(ticks)}
    x = np.array([places[str(category)] for category in np.ravel(mark.x)], float)
    if mark.name in groups:
        width = _GROUP_WIDTH / len(groups)
        x += (groups.index(mark.name) + 0.5) * width - _GROUP_WIDTH / 2
        if isinstance(mark, Bars):
            fields["width"] = width
    return replace(mark, x=x, **fields)
