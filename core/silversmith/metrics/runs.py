"""A mask as runs of voxels along x, in which joined pieces are found without visiting voxels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.extent import Box

Offsets = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Runs:
    """Ascending ranges in the flattened volume, and for each the first run of its piece.

    The volume is taken to have an empty column and an empty row more, so that no run touches one
    on the far side of it.
    """

    starts: Offsets
    stops: Offsets
    pieces: Offsets

    @classmethod
    def of(cls, mask: NDArray[np.bool_], box: Box | None) -> Self:
        """Find the runs of a 3D mask within its box. Faces, edges and corners all join."""
        if box is None:
            return cls(*[np.empty(0, np.int64)] * 3)
        depth, height, width = mask[box].shape
        padded = np.zeros(depth * height * (width + 1) + 1, bool)
        padded[1:].reshape(depth, height, width + 1)[..., :-1] = mask[box]
        z, y, x = np.unravel_index(
            np.flatnonzero(padded[1:] != padded[:-1]), (depth, height, width + 1)
        )
        row = mask.shape[2] + 1
        plane = (mask.shape[1] + 1) * row
        ends = (z + box[0].start) * plane + (y + box[1].start) * row + x + box[2].start
        starts, stops = ends.reshape(-1, 2).T.copy()
        earlier_rows = np.array([row, plane - row, plane, plane + row])
        return cls(starts, stops, _join(starts, stops, earlier_rows))

    @property
    def piece_count(self) -> int:
        return int(np.count_nonzero(self.pieces == np.arange(len(self.pieces))))

    def pieces_touching(self, other: "Runs") -> int:
        """Count the pieces that share a voxel with another mask of the same shape."""
        begun = np.searchsorted(other.starts, self.stops, "left")
        ended = np.searchsorted(other.stops, self.starts, "right")
        return int(np.count_nonzero(np.bincount(self.pieces[begun > ended])))


@njit(cache=True, nogil=True)
def _join(starts: Offsets, stops: Offsets, earlier_rows: Offsets) -> Offsets:
    parents = np.arange(len(starts))
    for back in earlier_rows:
        first = 0
        for run in range(len(starts)):
            while stops[first] < starts[run] - back:
                first += 1
            other = first
            while starts[other] <= stops[run] - back:
                ours, theirs = _root(parents, run), _root(parents, other)
                parents[max(ours, theirs)] = min(ours, theirs)
                other += 1
    for run in range(len(starts)):
        parents[run] = parents[parents[run]]
    return parents


@njit(cache=True, nogil=True)
def _root(parents: Offsets, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run
