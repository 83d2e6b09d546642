"""Show the blocks of a section, changing in place what is already on the page."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import panel as pn

from silversmith.reports.blocks import Block, Examples, Exhibit, Notice
from silversmith_dashboard.components.gallery import Card, Gallery
from silversmith_dashboard.components.layout import Part, Slot
from silversmith_dashboard.components.plot import Plot
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import caution, text

Pick = Callable[[Any], object]

_PLOT_HEIGHT = 300
_TALLEST_TABLE = 420


class Blocks:
    """A column of text, tables, plots and pictures. `on_pick` takes the trial that is clicked."""

    def __init__(self, on_pick: Pick | None = None) -> None:
        self.view = Slot()
        self._on_pick = on_pick
        self._made: dict[type, list[Any]] = {}

    def show(self, blocks: Sequence[Block]) -> None:
        spare = {kind: iter(list(parts)) for kind, parts in self._made.items()}
        parts = [self._part(block, spare.get(type(block), iter(()))) for block in blocks]
        if parts != self.view.objects:
            self.view.show(*parts)

    def _part(self, block: Block, spare: Iterator[Any]) -> Part:
        def take(make: Callable[[], Any]) -> Any:
            if (part := next(spare, None)) is None:
                self._made.setdefault(type(block), []).append(part := make())
            return part

        match block:
            case str():
                (part := take(text)).object = block
            case Notice():
                (part := take(caution)).object = block.text
            case Examples():
                cards = [Card(trial, [each]) for trial, each in block.pictures.items()]
                (part := take(partial(Gallery, on_select=self._on_pick, side=190))).show(cards)
            case list():
                (part := take(partial(_Plots, self._on_pick))).draw(block)
            case _:
                part = take(partial(Table, {}, max_height=_TALLEST_TABLE))
                part.show(block.to_dict("records"), {name: name for name in block})
        return part  # type: ignore[no-any-return]


class _Plots(pn.Column):
    """Plots, two to a row."""

    def __init__(self, on_pick: Pick | None) -> None:
        super().__init__(sizing_mode="stretch_width")
        self._on_pick = on_pick
        self._exhibits: Sequence[Exhibit] = ()
        self._plots: list[Plot] = []

    def draw(self, exhibits: Sequence[Exhibit]) -> None:
        self._exhibits = exhibits
        if len(exhibits) == len(self._plots):
            for plot, exhibit in zip(self._plots, exhibits, strict=True):
                plot.show(exhibit.chart)
            return
        self._plots = [
            Plot(exhibit.chart, height=_PLOT_HEIGHT, on_click=partial(self._clicked, place))
            for place, exhibit in enumerate(exhibits)
        ]
        pairs = (self._plots[first : first + 2] for first in range(0, len(exhibits), 2))
        self.objects = [pn.Row(*pair, sizing_mode="stretch_width") for pair in pairs]

    def _clicked(self, place: int, mark: int, point: int) -> None:
        # The plot may have changed since the click.
        for exhibit in self._exhibits[place : place + 1]:
            for trials in exhibit.trials[mark : mark + 1]:
                for trial in trials[point : point + 1]:
                    if self._on_pick:
                        self._on_pick(trial)
