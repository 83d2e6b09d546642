"""The slice viewer that every page shows images in."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import count
from typing import Any, Literal

import numpy as np
import param
import xarray as xr
from numpy.typing import NDArray

from silversmith.alignment import match
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.reports import palette
from silversmith_dashboard.components.feed import FedComponent, OutdatedError, Request
from silversmith_dashboard.components.slices import (
    Index,
    LazyImage,
    check_index,
    cut,
    describe_grid,
    spanned_dims,
    sparse_tile,
    tile,
)
from silversmith_dashboard.session import Session

Region = Mapping[str, int | slice]
"""A box, as `xarray.DataArray.isel` takes it. A dim that is left out is taken whole."""

_KINDS = {"b": "mask", "u": "labels", "i": "labels", "f": "probability"}
_VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]


@dataclass(frozen=True, eq=False)
class Overlay:
    """A mask (bool), label map (integers) or probability map (floats) to draw over the image.

    A `LazyImage` is taken to be a mask. Without a `color` (``#rrggbb``), each overlay gets its own.
    """

    array: xr.DataArray | LazyImage
    name: str
    _: KW_ONLY
    color: str | None = None
    style: Literal["fill", "outline"] = "fill"


@dataclass(frozen=True)
class Mark:
    """A box to outline in every slice that cuts it."""

    region: Region
    label: str = ""
    color: str = "#ffffff"


@dataclass(frozen=True)
class DrawnPolygon:
    """An outline in the slice at `index`. Its `vertices` are fractional indices along `dims`."""

    index: Index
    dims: tuple[str, ...]
    vertices: NDArray[np.float64]


_versions = count()


@dataclass(frozen=True)
class _Layer:
    source: xr.DataArray | LazyImage
    look: dict[str, Any]
    version: int = field(default_factory=lambda: next(_versions))


@dataclass(frozen=True)
class _Shown:
    """All that worker threads read, so that it is replaced in one step."""

    grid: Grid
    geometry: dict[str, Any]
    image: _Layer
    overlays: tuple[_Layer, ...]

    @property
    def layers(self) -> dict[str, _Layer]:
        numbered = enumerate(self.overlays)
        return {"image": self.image} | {f"{o.look['kind']} {n}": o for n, o in numbered}


class SliceViewer(FedComponent):
    """Shows an image of two to four dimensions, with overlays, in any of its planes.

    It fills its container, unless it is given a `height`. In a notebook, `session` is None.
    """

    position = param.Dict(default={}, doc="The voxel that the slices pass through, by dim.")
    tool: Any = param.Selector(default=None, objects=[None, "square", "polygon"])
    square_sides = param.List(default=[8, 256], doc="The smallest and largest square to drag.")
    placeholder = param.String(default="No image is chosen.", doc="Shown in place of an image.")

    feed = param.String()
    content = param.Dict(default={})
    focus = param.Dict(default=None)
    marks = param.List(default=[])
    group = param.String()

    def __init__(self, session: Session | None, **params: Any) -> None:
        self._shown: _Shown | None = None
        self._on_square: list[Callable[[Region], object]] = []
        self._on_polygon: list[Callable[[DrawnPolygon], object]] = []
        super().__init__(session, "viewer/viewer.js", group=secrets.token_hex(4), **params)
        self.feed = self._serve({"slice": self._slice})

    def show(  # type: ignore[override]
        self,
        image: xr.DataArray | LazyImage | None,
        overlays: Sequence[Overlay] = (),
        *,
        reset: bool = False,
    ) -> None:
        """Show an image, or nothing.

        On the same grid as before, the position, zoom and window stay, unless `reset` is set.
        """
        if image is None:
            self._shown = None
            self.content = {}
            return
        lazy = isinstance(image, LazyImage)
        grid = image.grid if isinstance(image, LazyImage) else Grid.of(image)
        geometry = describe_grid(grid, all_planes=not lazy)
        layer = _Layer(image, {"kind": "image"})
        position = {dim: 0 if dim == "t" else size // 2 for dim, size in grid.sizes.items()}
        before = self._shown
        if before and not reset and before.geometry == geometry | {"key": before.geometry["key"]}:
            geometry, position = before.geometry, self.position
            layer = before.image if before.image.source is image else layer
        else:
            self.focus = None
        self._publish(_Shown(grid, geometry, layer, _overlay_layers(overlays, grid)), position)

    def set_overlays(self, overlays: Sequence[Overlay]) -> None:
        """Replace the overlays of the image that is shown."""
        if self._shown:
            self.show(self._shown.image.source, overlays)

    def set_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = [
            {"region": spans(mark.region), "label": mark.label, "color": mark.color}
            for mark in marks
        ]

    def go_to(self, index: Mapping[str, int]) -> None:
        """Move to the given indices. The other dims stay where they are."""
        self.position = self.position | {dim: int(at) for dim, at in index.items()}

    def zoom_to(self, region: Region) -> None:
        """Zoom in on a box, with room round it. Use `go_to` to choose the slice."""
        self.focus = {"region": spans(region), "request": next(_versions)}

    def link(self, other: "SliceViewer") -> None:  # type: ignore[override]
        """Share the window with another viewer; on images of one size, position and zoom too."""
        other.group = self.group

    def on_square(self, callback: Callable[[Region], object]) -> None:
        """Call back with each square that is dragged while `tool` is ``"square"``."""
        self._on_square.append(callback)

    def on_polygon(self, callback: Callable[[DrawnPolygon], object]) -> None:
        """Call back with each outline that is closed while `tool` is ``"polygon"``."""
        self._on_polygon.append(callback)

    def _publish(self, shown: _Shown, position: Index) -> None:
        self._shown = shown
        layers = [
            {"name": name, "version": layer.version, **layer.look}
            for name, layer in shown.layers.items()
        ]
        self.param.update(position=position, content={"geometry": shown.geometry, "layers": layers})

    def _slice(self, request: Request) -> dict[str, Any]:
        shown = self._shown
        if shown is None or request["grid"] != shown.geometry["key"]:
            raise OutdatedError("Another image is shown now.")
        index = check_index(shown.grid, request["index"])
        return {
            name: (tile if name == "image" else sparse_tile)(cut(layer.source, index))
            for name, layer in shown.layers.items()
            if name in request["layers"]
        }

    def _receive(self, data: dict[str, Any]) -> None:
        if self._shown is None:
            return
        index = check_index(self._shown.grid, data["index"])
        dims = spanned_dims(self._shown.grid, index)
        if "side" in data:
            starts = zip(dims, (int(data["top"]), int(data["left"])), strict=True)
            sides = {dim: slice(at, at + int(data["side"])) for dim, at in starts}
            square: Region = {**index, **sides}
            for on_square in self._on_square:
                on_square(square)
        else:
            polygon = DrawnPolygon(index, dims, np.array(data["vertices"], float).reshape(-1, 2))
            for on_polygon in self._on_polygon:
                on_polygon(polygon)


def spans(region: Region) -> dict[str, list[int]]:
    """A region as the browser takes it: a start and a stop for each dim."""
    boxes = {dim: at if isinstance(at, slice) else slice(at, at + 1) for dim, at in region.items()}
    return {dim: [int(box.start), int(box.stop)] for dim, box in boxes.items()}


def _overlay_layers(overlays: Sequence[Overlay], grid: Grid) -> tuple[_Layer, ...]:
    like = on_grid(np.broadcast_to(False, grid.shape), grid)
    layers = []
    for number, overlay in enumerate(overlays):
        source, kind = overlay.array, "mask"
        if not isinstance(source, LazyImage):
            source, kind = match(source, like), _KINDS[source.dtype.kind]
        look = {"kind": kind, "label": overlay.name, "style": overlay.style}
        colors = {"color": overlay.color or palette.color(number), "stops": _VIRIDIS}
        layers.append(_Layer(source, look | colors))
    return tuple(layers)
