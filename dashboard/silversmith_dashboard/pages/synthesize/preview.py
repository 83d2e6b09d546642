"""The real image and the first silver standard of the batch, side by side."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import panel as pn
from numpy.typing import NDArray

from silversmith.grid import Grid
from silversmith.reports import palette
from silversmith.reports.pictures import busiest_slice
from silversmith.synthesis.silver import Preview
from silversmith_dashboard.components.slice_viewer import Overlay, SliceViewer
from silversmith_dashboard.components.slices import Index, LazyImage
from silversmith_dashboard.components.text import caution, text
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.pages.synthesize.design import Subject
from silversmith_dashboard.pages.synthesize.state import Design, SynthesizeState

_LAYERS = {
    "image": "Silver standard",
    "grey_map": "Grey map",
    "texture_map": "Texture map",
    "truth": "Truth",
}
_IN_THE_SCANS_VALUES = ("image", "grey_map")
_SLICES_KEPT = 4


class SideBySide:
    """Computes only the slices that are looked at."""

    def __init__(self, state: SynthesizeState) -> None:
        self._state, self._layer = state, "image"
        self._subject: Subject | None = None
        self._slice: Callable[[Index], Preview] | None = None
        gone = "The library's scans are not in this project."
        self._real = SliceViewer(state.session, placeholder=gone)
        self._silver = SliceViewer(state.session, placeholder="")
        self._own_group = self._silver.group
        self._real.link(self._silver)
        self._source = text(margin=(10, 10, 0, 0))
        self._facts, self._warning = text(muted=True), caution()
        state.param.watch(lambda *_: self._show(), ["design", "problem"])
        self._silver.param.watch(lambda _: self._describe(), "position")

    def __panel__(self) -> pn.Column:
        layers = toggle("What to show", _LAYERS, self._choose, margin=(2, 0, 6, 0))
        halves = [
            pn.Column(pn.Row(head, height=40, sizing_mode="stretch_width"), viewer)
            for head, viewer in [(self._source, self._real), (layers, self._silver)]
        ]
        for half in halves:
            half.param.update(sizing_mode="stretch_both", margin=(0, 4), styles={"min-width": "0"})
        both = pn.Row(*halves, sizing_mode="stretch_both")
        return pn.Column(both, self._facts, self._warning, sizing_mode="stretch_both")

    def _choose(self, layer: str) -> None:
        self._layer, position = layer, self._silver.position
        shared = layer in _IN_THE_SCANS_VALUES
        self._silver.group = self._real.group if shared else self._own_group
        self._show(reset=True)
        self._silver.go_to(position)

    def _show(self, *, reset: bool = False) -> None:
        design = self._state.design
        if design is None:
            self._slice, self._subject, self._facts.object = None, None, ""
            self._silver.placeholder = self._state.problem
            self._silver.show(None)
            return
        is_new = design.subject is not self._subject
        self._subject, self._slice = design.subject, _slices_of(design)
        grid, slice_at = Grid.of(design.batch.shapes[0].mask), self._slice

        def layer(name: str) -> LazyImage:
            def cut(index: Index) -> NDArray[Any]:
                values: NDArray[Any] = getattr(slice_at(index), name)
                return values

            return LazyImage(grid, cut)

        if is_new:
            self._show_real(design.subject)
        truth = Overlay(layer("truth"), "Truth", color=palette.TRUTH, style="outline")
        self._silver.show(layer(self._layer), [truth], reset=reset or is_new)
        if is_new:
            self._silver.go_to(busiest_slice(design.batch.shapes[0].mask))
        self._describe()

    def _show_real(self, subject: Subject) -> None:
        real, mask = subject.real, subject.real_mask
        self._source.object = "" if real is None else f"The real scan: {real.name}"
        if mask is None:
            self._real.show(real, reset=True)
            return
        outline = Overlay(mask, "Outline", color=palette.TRUTH, style="outline")
        self._real.show(real, [outline], reset=True)
        self._real.go_to(busiest_slice(mask))

    def _describe(self) -> None:
        design, slice_at, position = self._state.design, self._slice, self._silver.position
        if design is None or slice_at is None:
            return

        def show(preview: Preview) -> None:
            library, options = design.library.content, preview.options
            facts = [f"{options.neighborhood}-neighbourhood", f"{preview.clipped:.2%} clipped"]
            if options.model == "fourier":
                count = library.combinations(zone=options.zone)
                facts.append(f"{count:,} combinations of patches (eq. 8)")
            model = "Two-tissue model" if options.model == "fourier" else "Profile model"
            self._facts.object = " · ".join([model, *facts])
            self._warning.object = " ".join(library.warnings) * (options.model == "fourier")

        self._state.session.run(lambda: slice_at(position), show, key=self)


def _slices_of(design: Design) -> Callable[[Index], Preview]:
    """The image, its truth and its facts are asked for apart, but made together."""

    @lru_cache(_SLICES_KEPT)
    def made(t: int, z: int) -> Preview:
        return design.batch.preview(0, {"t": t, "z": z})

    return lambda index: made(index.get("t", 0), index.get("z", 0))
