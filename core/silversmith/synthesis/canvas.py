"""What painting needs to know about one shape. It is measured on demand, and kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from silversmith.contour.polygon import Polygon
from silversmith.extent import Box, padded_box
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.synthesis.distance import (
    Field,
    extend_distance,
    manhattan_distance,
    planar_distance,
    reach,
)
from silversmith.synthesis.layout import REACH
from silversmith.synthesis.planes import pixel_grid, slice_step
from silversmith.synthesis.pose import Pose
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.strips import Wrapping, in_pixels, smooth_outline
from silversmith.threads import cached_property, map_threads

Index = tuple[int, int]
"""A slice, as (t, z)."""

Method = TypeVar("Method", bound=Callable[..., Any])

_CROSSED_AXES = {8: (), 26: (1,), 80: (1, 0)}


@dataclass(frozen=True)
class Distances:
    """Signed distances within a (t, z, y, x) box. Whatever lies beyond it is far outside."""

    box: Box
    values: Field

    def on(self, index: Index) -> tuple[Box, Field]:
        """The (y, x) window of one slice that has distances, which may be empty, and those."""
        t, z = (at - span.start for at, span in zip(index, self.box, strict=False))
        if t in range(self.values.shape[0]) and z in range(self.values.shape[1]):
            return self.box[2:], self.values[t, z]
        return (slice(0, 0), slice(0, 0)), np.empty((0, 0), np.float32)


def _remembered(measure: Method) -> Method:
    """Keep a canvas's last three results. An `lru_cache` would keep the canvas itself alive."""

    @wraps(measure)
    def recall(canvas: "Canvas", *arguments: Hashable) -> Any:
        key = measure, arguments
        value = canvas.measured.get(key) or measure(canvas, *arguments)
        canvas.measured = dict([*canvas.measured.items()][-2:]) | {key: value}
        return value

    return cast("Method", recall)


class Canvas:
    """A shape as (t, z, y, x), with its distance maps. Given `only`, a map covers that slice."""

    def __init__(self, shape: Shape) -> None:
        self.grid = Grid.of(shape.mask)
        self.mask: NDArray[np.bool_] = shape.mask.values.reshape(self.grid.full_shape).copy()
        self.mask.flags.writeable = False
        self.shape = Shape(on_grid(self.mask.reshape(self.grid.shape), self.grid), shape.contour)
        self.step = slice_step(self.grid)
        self.is_flat = self.mask.shape[:2] == (1, 1)
        self.measured: dict[Hashable, Any] = {}
        self._planar: dict[Index, Field] = {}

    @cached_property
    def box(self) -> Box:
        return padded_box(self.mask, (0, 0, 0, 0))

    @cached_property
    def pose(self) -> Pose:
        return Pose.of(self.mask[self.box], [span.start for span in self.box[1:]])

    @cached_property
    def polygon(self) -> Polygon:
        """A flat shape's outline, in indices."""
        contour = self.shape.contour
        if isinstance(contour, Polygon):
            return in_pixels(contour, self.grid)
        return smooth_outline(self.mask[0, 0])

    @_remembered
    def ramp_distances(self, neighborhood: int, limit: int, only: Index | None) -> Distances:
        """The paper's distances: Euclidean to the outline in 2D, and else Manhattan."""
        if self.is_flat:
            whole = tuple(slice(0, size) for size in self.mask.shape)
            return Distances(whole, self._flat_distance(limit)[None, None])
        axes = _CROSSED_AXES[neighborhood]
        margins = [limit * (0 in axes), limit * (1 in axes), limit, limit]
        _, needed = self._boxes(margins, only)
        if not self.mask[needed].size:
            return Distances(needed, np.empty((0, 0, 0, 0), np.float32))
        values = manhattan_distance(self.mask[needed], limit, (3, 2, *axes))
        return Distances(needed, np.ascontiguousarray(values))

    @_remembered
    def shell_distances(self, neighborhood: int, only: Index | None) -> Distances:
        """The profile model's distances, which are Euclidean. A time step counts as a pixel."""
        axes, steps = _CROSSED_AXES[neighborhood], (1.0, self.step)
        margins = [reach(REACH, steps[axis]) * (axis in axes) for axis in (0, 1)]
        wanted, needed = self._boxes([*margins, REACH + 2, REACH + 2], only)
        shape = self.mask[needed].shape
        if not self.mask[wanted].size:
            return Distances(wanted, np.empty((0, 0, 0, 0), np.float32))
        slices = [(t + needed[0].start, z + needed[1].start) for t, z in np.ndindex(shape[:2])]
        values = np.stack(map_threads(lambda at: self._planar_on(at, needed[2:]), slices))
        values = values.reshape(shape)
        for axis in axes:
            first = needed[axis].start
            keep = slice(wanted[axis].start - first, wanted[axis].stop - first)
            values = extend_distance(values, REACH, axis=axis, step=steps[axis], keep=keep)
        if only is None:
            self._planar.clear()
        return Distances(wanted, values)

    @_remembered
    def wrapping(self, limit: int) -> Wrapping:
        return Wrapping.of(self.polygon, self._flat_distance(limit), limit)

    def _flat_distance(self, limit: int) -> Field:
        """Exact for a polygon. A mask's outline is not taken to run along the image's border."""
        if isinstance(self.shape.contour, Polygon):
            grid = pixel_grid(self.mask.shape[2:])
            return np.asarray(self.polygon.signed_distance(grid, within=limit).values)
        return np.ascontiguousarray(planar_distance(self.mask[0, 0], limit + 2))

    def _planar_on(self, index: Index, window: Box) -> Field:
        distance = self._planar.get(index)
        if distance is None:
            inside = self.mask[index][window]
            if isinstance(self.shape.contour, Polygon):
                distance = self._flat_distance(REACH)[window]
            elif inside.any():
                distance = planar_distance(inside, REACH)
            else:
                distance = np.broadcast_to(np.float32(REACH), inside.shape)
            self._planar[index] = distance
        return distance

    def _boxes(self, margins: list[int], only: Index | None) -> tuple[Box, Box]:
        """The part of the padded shape that is wanted, and the part that decides its distances."""
        whole = _padded(self.box, margins, tuple(slice(0, size) for size in self.mask.shape))
        if only is None:
            return whole, whole
        one = (*(slice(at, at + 1) for at in only), *whole[2:])
        return _padded(one, [0] * 4, whole), _padded(one, margins, whole)


def _padded(box: Box, margins: list[int], within: Box) -> Box:
    starts = [max(s.start - m, w.start) for s, m, w in zip(box, margins, within, strict=True)]
    stops = [min(s.stop + m, w.stop) for s, m, w in zip(box, margins, within, strict=True)]
    return tuple(slice(start, max(start, stop)) for start, stop in zip(starts, stops, strict=True))
