"""The scan, on which patches are marked and outlines drawn."""

from functools import partial

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.contour.polygon import Polygon
from silversmith.grid import Grid
from silversmith.phrases import counted
from silversmith.reports.pictures import busiest_slice
from silversmith.synthesis.patches import Patch
from silversmith.synthesis.settings import PATCH_SIZE
from silversmith.workspace.libraries import Entry
from silversmith.workspace.outlines import Slice
from silversmith_dashboard.components.slice_viewer import Mark, Overlay, Region, SliceViewer
from silversmith_dashboard.components.slices import Index, LazyImage
from silversmith_dashboard.pages.patches.cards import COLORS
from silversmith_dashboard.pages.patches.state import PatchesState, slice_of

_Loaded = tuple[xr.DataArray | None, xr.DataArray | None]

_SIDES = [side for side in PATCH_SIZE.options if side]


class Canvas:
    """Follows the state's scan, mask and library, and hands it what the user marks."""

    def __init__(self, state: PatchesState) -> None:
        self._state = state
        self._loaded: _Loaded = None, None
        self._shown_scan: object = None
        self.viewer = SliceViewer(state.session)
        self.viewer.on_square(state.add_square)
        self.viewer.on_polygon(state.add_ring)
        state.param.watch(lambda *_: self._load(), ["scan", "mask"])
        state.param.watch(lambda *_: self._draw(), "drawn")
        state.param.watch(lambda *_: self._mark(), ["scan", "library", "tissue"])

    def _load(self) -> None:
        state = self._state
        scan, mask = state.scan, state.mask

        def load() -> tuple[_Loaded, dict[str, int]]:
            image, outline = (state.scans.load(each.id) if each else None for each in (scan, mask))
            return (image, outline), {} if outline is None else busiest_slice(outline)

        def show(found: tuple[_Loaded, dict[str, int]]) -> None:
            self._loaded, position = found
            self._draw(reset=scan != self._shown_scan)
            self.viewer.go_to(position)
            self._shown_scan = scan

        state.session.run(load, show, key=self)

    def _draw(self, *, reset: bool = False) -> None:
        (image, mask), drawn = self._loaded, self._state.drawn
        overlays = []
        if mask is not None:
            overlays.append(Overlay(mask, str(mask.name), color=COLORS["outline"], style="outline"))
        if image is not None and drawn:
            grid = Grid.of(image)
            rings = sum(len(polygon.rings) for polygon in drawn.values())
            name = f"New outline, {counted(rings, 'ring')}"
            filled = LazyImage(grid, partial(_filled, drawn, grid))
            overlays.append(Overlay(filled, name, color=COLORS["interior"]))
        self.viewer.show(image, overlays, reset=reset)

    def _mark(self) -> None:
        library, scan = self._state.library, self._state.scan
        entries = library.entries if library else []
        here = [entry.item for entry in entries if scan and entry.scan_id == scan.id]
        patches = [item for item in here if isinstance(item, Patch)]
        self.viewer.set_marks([Mark(_region(each), color=COLORS[each.tissue]) for each in patches])
        sides = [side] if (side := self._state.square_side) else _SIDES
        self.viewer.square_sides = [min(sides), max(sides)]

    def reveal(self, entry: Entry) -> None:
        """Move to where an item of the scan on show was cut."""
        if self._state.scan and entry.scan_id == self._state.scan.id:
            self.viewer.go_to(entry.item.position)


def _region(patch: Patch) -> Region:
    sides = dict(zip("yx", patch.pixels.shape, strict=False))
    return {dim: slice(at, at + sides.get(dim, 1)) for dim, at in patch.position.items()}


def _filled(polygons: dict[Slice, Polygon], grid: Grid, index: Index) -> NDArray[np.bool_]:
    sizes = {dim: size for dim, size in grid.sizes.items() if dim not in index}
    if list(sizes) != ["y", "x"] or slice_of(index) not in polygons:
        return np.zeros(list(sizes.values()), bool)
    return polygons[slice_of(index)].rasterize(grid.plane).values
