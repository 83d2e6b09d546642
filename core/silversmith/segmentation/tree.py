"""The hierarchy of watershed regions, as a few plain arrays."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr
from numba import njit
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.extent import Box
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.segmentation.merging import ascending
from silversmith.segmentation.points import Point, section, voxel
from silversmith.threads import cached_property

_NOTICEABLE = 1.1
"""The least change of size that makes a step to a parent or child worth a key press."""


@dataclass(frozen=True)
class Plane:
    """The part of a tree that one slice needs in order to be drawn at any depth.

    Since ``parent[i] <= i``, one ascending pass finds every region:
    ``region[i] = region[parent[i]] if saliency[i] <= depth else i``.

    Attributes
    ----------
    index
        For each pixel, its row in the other three arrays.
    ids
        Each row's number in the whole tree, which a region keeps in every slice and as it grows.
    parent, saliency
        The row that each row joins, and the depth at which.
    """

    index: NDArray[np.uint32]
    ids: NDArray[np.uint32]
    parent: NDArray[np.uint32]
    saliency: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class WatershedTree:
    """Catchment basins, and every merge between them up to one region.

    Basins are numbered from 1 in such an order that each region, at any depth, is a range of
    numbers which starts with its deepest basin. That basin's number is the region's id.

    Attributes
    ----------
    grid
        Where the basins lie.
    labels
        The basin of each voxel.
    parent, saliency
        By basin: the region that the basin's own region joins, and the depth at which. The depth
        is infinite for basin 1, which never ends. Row 0 is unused.
    bounds
        By basin: its lowest and its highest index along each dim.
    sizes
        By basin: its number of voxels.
    peak
        Holds one value, `strongest_edge`.
    """

    grid: Grid
    labels: NDArray[np.uint32]
    parent: NDArray[np.uint32]
    saliency: NDArray[np.float32]
    bounds: NDArray[np.uint16]
    sizes: NDArray[np.uint32]
    peak: NDArray[np.float64]

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return what to store. ``WatershedTree(grid, **arrays)`` takes memory maps too."""
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def __repr__(self) -> str:
        return f"<WatershedTree of {self.grid.sizes} with {len(self.parent) - 1} basins>"

    @property
    def strongest_edge(self) -> float:
        """The edge map's largest value, against which a depth can be compared between images."""
        return float(self.peak.item())

    @property
    def basins(self) -> xr.DataArray:
        """The finest regions, as labels from 1."""
        return on_grid(self.labels, self.grid)

    def cut(self, depth: float) -> xr.DataArray:
        """Return the regions left by all merges of saliency <= `depth`, as labels from 1."""
        return on_grid(self.regions(depth)[self.labels], self.grid)

    def regions(self, depth: float) -> NDArray[np.uint32]:
        """Return, by basin, the label that `cut` gives it."""
        return np.cumsum(self.saliency > _checked(depth), dtype=np.uint32) - np.uint32(1)

    def count(self, depth: float) -> int:
        """Return the number of regions at a depth."""
        return int(np.count_nonzero(self.saliency[1:] > _checked(depth)))

    def depth_scale(self, steps: int = 256) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Return up to `steps` rising depths, with their counts of regions.

        The steps are even in what one sees change, so that a slider over them is useful along
        its whole length. That is mostly the entropy of the regions' sizes, which falls when large
        regions merge, and partly the logarithm of their count, which the specks still get.
        """
        depths = self._sorted_depths
        chosen = np.arange(len(depths))
        if len(depths) > steps:
            losses = _entropy_losses(_read_only(self.parent), _read_only(self.sizes))
            lost = np.cumsum(losses[2:][ascending(np.array(self.saliency[2:]))])
            thinned = 1 - np.log(np.arange(len(lost), 0, -1, dtype=np.float32)) / math.log(
                len(depths)
            )
            places = lost * (0.8 / lost[-1]) + 0.2 * thinned
            chosen = np.searchsorted(places, np.linspace(0, 1, steps)[1:-1]) + 1
        stops = np.unique(depths[[0, *chosen, -1]])
        return stops.astype(float), len(depths) + 1 - np.searchsorted(depths, stops, "right")

    def region(self, point: Point, depth: float) -> range:
        """Return the basins of the region at a point. The first is the region's id."""
        return self.region_of(self._basin(point), depth)

    def region_of(self, basin: int, depth: float) -> range:
        """Return the basins of the region that holds `basin`."""
        return range(*_run_around(_read_only(self.saliency), basin, _checked(depth)))

    def size(self, region: range) -> int:
        """Return a region's number of voxels."""
        return int(self._voxels_before[region.stop] - self._voxels_before[region.start])

    def box(self, region: range) -> Box:
        """Return a region's bounding box."""
        low, high = _joint_bounds(_read_only(self.bounds), region.start, region.stop)
        return tuple(slice(int(a), int(b) + 1) for a, b in zip(low, high, strict=True))

    def voxels(self, region: range, box: Box | None = None) -> tuple[Box, NDArray[np.bool_]]:
        """Return a box, by default the region's own, and which of its voxels are the region's."""
        box = box or self.box(region)
        labels = self.labels[box]
        inside = np.empty(labels.shape, np.bool_)
        rows = max(1, (1 << 18) // max(1, labels[:1].size))
        for start in range(0, len(labels), rows):
            # Numbers below the range wrap round, so that one comparison tests both its ends.
            shifted = labels[start : start + rows] - np.uint32(region.start)
            np.less(shifted, len(region), out=inside[start : start + rows])
        return box, inside

    def coarser(self, point: Point, depth: float) -> float:
        """Return the least depth at which the region at a point is noticeably larger."""
        return self._coarser(self._basin(point), depth)

    def finer(self, point: Point, depth: float) -> float:
        """Return the greatest depth at which the region at a point is noticeably smaller."""
        basin = self._basin(point)
        wanted = self.size(self.region_of(basin, depth)) / _NOTICEABLE
        return float(self._sorted_depths[max(self._first_step(basin, wanted, 0) - 1, 0)])

    def lineage(self, basin: int) -> Iterator[tuple[float, range]]:
        """Yield a basin's ever larger regions up to the whole image, each with its least depth."""
        depth, former = 0.0, -1.0
        while depth > former:
            yield depth, self.region_of(basin, depth)
            former, depth = depth, self._coarser(basin, depth)

    def plane(self, at: Point) -> Plane:
        """Return the slice at the given indices, such as ``{"z": 3}``, with its merges."""
        kept = [size for dim, size in self.grid.sizes.items() if dim not in at]
        labels = self.labels[section(at, self.grid)].reshape(kept)
        rows = np.zeros(len(self.parent), np.uint32)
        ids = _with_ancestors(labels.flatten(), _read_only(self.parent), rows)
        return Plane(rows[labels], ids, rows[self.parent[ids]], self.saliency[ids])

    @cached_property
    def _sorted_depths(self) -> NDArray[np.float32]:
        """Zero, then the depth of each merge."""
        return np.sort(np.append(self.saliency[2:], np.float32(0)))

    @cached_property
    def _voxels_before(self) -> NDArray[np.uint32]:
        return np.cumulative_sum(self.sizes, dtype=np.uint32, include_initial=True)

    def _basin(self, point: Point) -> int:
        return int(self.labels[voxel(point, self.grid)])

    def _coarser(self, basin: int, depth: float) -> float:
        depths = self._sorted_depths
        wanted = self.size(self.region_of(basin, depth)) * _NOTICEABLE
        step = self._first_step(basin, wanted, int(np.searchsorted(depths, _checked(depth))))
        return float(depths[min(step, len(depths) - 1)])

    def _first_step(self, basin: int, size: float, start: int) -> int:
        """Find the first of the sorted depths at which a basin's region reaches a size."""

        def size_at(depth: np.float32) -> int:
            return self.size(self.region_of(basin, float(depth)))

        return bisect_left(self._sorted_depths, size, start, key=size_at)


def _checked(depth: float) -> np.float32:
    if not isinstance(depth, Real) or not depth >= 0:
        raise InputError(f"The depth is {depth!r}. Give 0 or more, in the units of the edge map.")
    return np.float32(min(depth, float(np.finfo(np.float32).max)))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """View an array as a memory map would be, so that one compiled kernel serves both."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


@njit(cache=True, nogil=True)
def _run_around(saliency: NDArray[np.float32], basin: int, depth: np.float32) -> tuple[int, int]:
    """Each basin joins the number before it at its own saliency, so a region is such a run."""
    start, stop = basin, basin + 1
    while saliency[start] <= depth:
        start -= 1
    while stop < saliency.size and saliency[stop] <= depth:
        stop += 1
    return start, stop


@njit(cache=True, nogil=True)
def _joint_bounds(bounds: NDArray[np.uint16], start: int, stop: int) -> NDArray[np.uint16]:
    joint: NDArray[np.uint16] = bounds[start].copy()
    for basin in range(start, stop):
        for axis in range(joint.shape[1]):
            joint[0, axis] = min(joint[0, axis], bounds[basin, 0, axis])
            joint[1, axis] = max(joint[1, axis], bounds[basin, 1, axis])
    return joint


@njit(cache=True, nogil=True)
def _with_ancestors(
    basins: NDArray[np.uint32], parent: NDArray[np.uint32], rows: NDArray[np.uint32]
) -> NDArray[np.uint32]:
    """List the basins and all that they ever join, in order, and write each one's row."""
    seen = np.zeros(parent.size, np.bool_)
    count = 0
    for basin in basins:
        while not seen[basin]:
            seen[basin] = True
            basin = parent[basin]
            count += 1
    ids = np.empty(count, np.uint32)
    count = 0
    for basin in range(seen.size):
        if seen[basin]:
            ids[count], rows[basin] = basin, count
            count += 1
    return ids


@njit(cache=True, nogil=True)
def _entropy_losses(parent: NDArray[np.uint32], sizes: NDArray[np.uint32]) -> NDArray[np.float64]:
    """By basin: the entropy that is lost when its region joins the range of numbers before it."""
    before = np.cumsum(sizes) - sizes
    own = sizes.astype(np.float64)
    losses = np.zeros(parent.size)
    for basin in range(parent.size - 1, 1, -1):
        ending, survivor = own[basin], float(before[basin] - before[parent[basin]])
        losses[basin] = ending * math.log1p(survivor / ending) + survivor * math.log1p(
            ending / survivor
        )
        own[parent[basin]] += ending
    return losses
