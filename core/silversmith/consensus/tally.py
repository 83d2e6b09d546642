"""Count the distinct patterns of votes, so that later steps never visit voxels again.

Each voxel's votes become the digits of one integer. When no further digit fits, the integers
are renumbered from 0, which makes room for any number of raters and labels.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from silversmith.extent import Box, bounding_box, joint_box
from silversmith.threads import cached_property, map_threads, run_slabs

Codes = NDArray[np.unsignedinteger[Any]]

_WIDEST_CODE = 2**64
# Up to here, counting in a table beats hashing.
_LARGEST_TABLE = 2**18
_VOXELS_WORTH_A_THREAD = 2**20
_VOXELS_IN_CACHE = 2**17


@dataclass(frozen=True, eq=False)
class Tally:
    """The votes of several raters, inside the box round everything that they marked.

    Attributes
    ----------
    patterns : ndarray of shape (patterns, raters)
        The distinct rows of votes. The first is all background, whether it occurs or not.
    counts : ndarray
        The number of voxels in the box that have each pattern.
    codes, pattern_codes : ndarray
        A code for each voxel in the box, and the code that stands for each pattern.
    """

    shape: tuple[int, ...]
    box: Box
    patterns: NDArray[np.uint32]
    counts: NDArray[np.int64]
    codes: Codes
    pattern_codes: NDArray[np.intp]

    def paint(self, values: NDArray[Any], *, outside: Any) -> NDArray[Any]:
        """Give each voxel in the box its pattern's value, and the others `outside`."""
        table = np.zeros(self.pattern_codes.max() + 1, values.dtype)
        table[self.pattern_codes] = values
        painted = (np.empty if outside else np.zeros)(self.shape, values.dtype)
        if outside and self.codes.shape != self.shape:
            _over_chunks(lambda rows: painted[rows].fill(outside), self.shape)
        inside = painted[self.box]
        _over_chunks(
            lambda rows: table.take(self.codes[rows], out=inside[rows], mode="wrap"), inside.shape
        )
        return painted

    def box_of(self, chosen: NDArray[np.bool_]) -> Box | None:
        """Return the box round the voxels of the chosen patterns, or None if there are none."""
        if chosen[0]:
            return tuple(slice(0, size) for size in self.shape)
        if chosen[1:].all():
            return self.box if len(chosen) > 1 else None
        box = joint_box(self._boxes[code - 1] for code in self.pattern_codes[chosen])
        return box and tuple(
            slice(outer.start + side.start, outer.start + side.stop)
            for outer, side in zip(self.box, box, strict=True)
        )

    @cached_property
    def _boxes(self) -> Sequence[Box | None]:
        from scipy.ndimage import find_objects  # slow to import, and only label maps need it

        return find_objects(self.codes)


def tally(votes: Sequence[NDArray[Any]]) -> Tally:
    """Tally masks, or label maps with labels below 2³², of one shape."""
    shape = votes[0].shape
    spread = map_threads if votes[0].size >= _VOXELS_WORTH_A_THREAD else map
    box = joint_box(spread(bounding_box, votes)) or (slice(0, 0),) * len(shape)
    waiting = [
        (each[box].view(np.uint8), 2)
        if each.dtype == bool
        else (each[box], int(each[box].max(initial=0)) + 1)
        for each in votes
    ]
    patterns = np.zeros((1, 0), np.uint32)
    earlier: list[tuple[NDArray[Any], int]] = []
    while True:
        digits = list(earlier)
        while waiting and math.prod(base for _, base in (*digits, waiting[0])) < _WIDEST_CODE:
            digits.append(waiting.pop(0))
        span = math.prod(base for _, base in digits)
        codes, distinct, pattern_codes, counts = _count(_pack(digits, span), span, bool(waiting))
        columns = []
        for _, base in reversed(digits[len(earlier) :]):
            distinct, column = np.divmod(distinct, np.uint64(base))
            columns.append(column.astype(np.uint32))
        patterns = np.column_stack([patterns[distinct], *reversed(columns)])
        if not waiting:
            return Tally(shape, box, patterns, counts, codes, pattern_codes)
        earlier = [(codes, len(patterns))]


def _pack(digits: Sequence[tuple[NDArray[Any], int]], span: int) -> Codes:
    largest = max(span - 1, *(base for _, base in digits))
    codes = np.zeros(digits[0][0].shape, np.min_scalar_type(largest))

    def pack(rows: slice) -> None:
        chunk = codes[rows]
        for votes, base in digits:
            chunk *= base
            np.add(chunk, votes[rows], out=chunk, casting="unsafe")

    _over_chunks(pack, codes.shape)
    return codes


def _count(
    codes: Codes, span: int, renumber: bool
) -> tuple[Codes, NDArray[np.uint64], NDArray[np.intp], NDArray[np.int64]]:
    """Return the codes, their distinct values from 0 on, the code for each, and its count."""
    flat = codes.ravel()
    if span <= _LARGEST_TABLE and not renumber:
        counts = _histogram(flat, span)
        present = np.flatnonzero(np.concatenate([[1], counts[1:]]))
        return codes, present.astype(np.uint64), present, counts[present]
    marked = flat != 0
    numbers, distinct = pd.factorize(flat[marked])
    renumbered = np.zeros(flat.size, np.min_scalar_type(len(distinct)))
    renumbered[marked] = numbers + 1
    distinct = np.concatenate([np.zeros(1, np.uint64), distinct])
    counts = _histogram(renumbered, len(distinct))
    return renumbered.reshape(codes.shape), distinct, np.arange(len(distinct)), counts


def _histogram(codes: Codes, span: int) -> NDArray[np.int64]:
    def count(start: int, stop: int) -> NDArray[np.int64]:
        lanes = np.zeros((span, 4), np.int64)
        _count_in_lanes(codes[start:stop], lanes)
        return np.asarray(lanes.sum(axis=1))

    return np.asarray(sum(run_slabs(count, codes.size, grain=_VOXELS_WORTH_A_THREAD)))


@njit(cache=True, nogil=True)
def _count_in_lanes(codes: Codes, lanes: NDArray[np.int64]) -> None:
    # Neighbours mostly have one code, and would wait for each other at a single counter.
    for i in range(len(codes)):
        lanes[codes[i], i & 3] += 1


def _over_chunks(work: Callable[[slice], object], shape: tuple[int, ...]) -> None:
    """Call `work` on runs of the first axis that fit the cache, on threads if there are many."""
    row_size = max(1, math.prod(shape[1:]))
    step = max(1, _VOXELS_IN_CACHE // row_size)

    def slab(start: int, stop: int) -> None:
        for first in range(start, stop, step):
            work(slice(first, min(first + step, stop)))

    run_slabs(slab, shape[0], grain=_VOXELS_WORTH_A_THREAD // row_size)
