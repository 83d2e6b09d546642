"""The order in which basins merge, shallowest first.

Only the saddles on a minimum spanning tree of the basins matter. Walking them from the lowest,
the side with the higher minimum ends at a saliency of saddle minus minimum. Sorted by saliency,
those merges are the sequence that Cates et al. obtain from a heap.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.threads import map_threads

# Fixed, so that ties between saddles fall the same way on any number of threads.
_CHUNK = 1 << 19
_CACHE_BITS = 16

Saddles = tuple[NDArray[np.uint32], NDArray[np.float32]]
"""Pairs of basins, and the height of the pass between them."""


def spanning_saddles(
    heights: NDArray[np.float32], labels: NDArray[np.uint32], count: int
) -> Saddles:
    """Return a few saddles that include a minimum spanning tree of the basins."""
    flat_heights, flat_labels = heights.reshape(-1), labels.reshape(-1)
    shape = np.array(heights.shape)
    rows, step = heights.size // shape[3], max(1, _CHUNK // shape[3])

    def of_chunk(start: int) -> Saddles:
        pairs, passes = _collect(flat_heights, flat_labels, shape, start, min(start + step, rows))
        # A saddle that closes a cycle within a chunk does so in the whole image too.
        kept = _forest(pairs, ascending(passes), np.zeros(count, np.int32))
        return pairs.take(kept, axis=0), passes[kept]

    chunks = list(map_threads(of_chunk, range(0, rows, step)))
    return np.concatenate([c[0] for c in chunks]), np.concatenate([c[1] for c in chunks])


def merge_order(
    saddles: Saddles, minima: NDArray[np.float32]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float32]]:
    """Renumber the basins from 1, so that every region of the tree is a range of numbers.

    Returns
    -------
    numbers : ndarray
        The new number of each basin.
    parent, saliency : ndarray
        By new number: the region that the basin's own region joins, and the depth at which.
    """
    pairs, passes = saddles
    order = ascending(passes)
    merges, depths = _drown(pairs.take(order, axis=0), passes[order], minima)
    order = ascending(depths)
    return _renumber(merges.take(order, axis=0), depths[order])


def ascending(values: NDArray[np.float32]) -> NDArray[np.int64]:
    """Sort stably by packing each index under its value, several times faster than argsort."""
    keys = _sort_keys(values.view(np.int32))
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


@njit(cache=True, nogil=True)
def _sort_keys(bits: NDArray[np.int32]) -> NDArray[np.int64]:
    keys = np.empty(bits.size, np.int64)
    for index in range(bits.size):
        value = np.int64(bits[index])
        keys[index] = (value ^ 0x7FFFFFFF if value < 0 else value) << 32 | index
    return keys


@njit(cache=True, nogil=True)
def _collect(
    heights: NDArray[np.float32],
    labels: NDArray[np.uint32],
    shape: NDArray[np.int64],
    start: int,
    stop: int,
) -> Saddles:
    """List touching basins. A small cache folds most repeats of a pair into their lowest pass."""
    width = shape[3]
    capacity = 4 * (stop - start) * width + 1
    pairs = np.empty(capacity, np.uint64)
    passes = np.empty(capacity, np.float32)
    pairs[0], passes[0] = 0, 0  # a basin paired with itself, where unused cache slots point
    cache = np.zeros(1 << _CACHE_BITS, np.uint32)
    borders = np.empty(width, np.uint64)
    count = np.uint32(1)
    for row in range(start * width, stop * width, width):
        stride = 1
        for axis in range(3, -1, -1):
            if axis == 3 or row // stride % shape[axis] < shape[axis] - 1:
                here, there = labels[row:], labels[row + stride :]
                near, far = heights[row:], heights[row + stride :]
                found = np.uint32(0)
                for x in range(width - int(axis == 3)):
                    borders[found] = x
                    found += np.uint32(here[x] != there[x])
                for border in range(found):
                    at = borders[border]
                    one, two = np.uint64(here[at]), np.uint64(there[at])
                    pair = min(one, two) << np.uint64(32) | max(one, two)
                    slot = pair * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _CACHE_BITS)
                    # Hits and misses alternate at random, so neither may cost a branch.
                    cached, height = cache[slot], max(near[at], far[at])
                    new = np.uint32(pairs[cached] != pair)
                    pairs[count], passes[count] = pair, height
                    entry = np.uint32(cached + new * (count - cached))
                    passes[entry] = min(passes[entry], height)
                    cache[slot] = entry
                    count += new
            stride *= shape[axis]
    return pairs[:count].view(np.uint32).reshape(-1, 2), passes[:count]


@njit(cache=True, nogil=True, inline="always")
def _find(links: NDArray[np.int32], basin: int) -> int:
    """Find a set's root. Links count from 1, so that fresh zeroed memory is a set per basin."""
    root = np.uint32(basin)
    while links[root] > 0:
        root = np.uint32(links[root] - 1)
    if root != basin:
        links[np.uint32(basin)] = root + 1
    return int(root)


@njit(cache=True, nogil=True, inline="always")
def _unite(links: NDArray[np.int32], one: int, two: int) -> int:
    """Hang the smaller set under the larger. A root's link is minus its count of other members."""
    if links[one] > links[two]:
        one, two = two, one
    links[one] += links[two] - 1
    links[two] = one + 1
    return one


@njit(cache=True, nogil=True)
def _forest(
    pairs: NDArray[np.uint32], order: NDArray[np.int64], links: NDArray[np.int32]
) -> NDArray[np.int64]:
    kept = 0
    for index in range(order.size):
        saddle = order[index]
        one, two = _find(links, pairs[saddle, 0]), _find(links, pairs[saddle, 1])
        if one != two:
            _unite(links, one, two)
            order[kept] = saddle
            kept += 1
    return order[:kept]


@njit(cache=True, nogil=True)
def _drown(
    pairs: NDArray[np.uint32], passes: NDArray[np.float32], minima: NDArray[np.float32]
) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """Return each merge as (the ending side's deepest basin, the basin across the saddle)."""
    links = np.zeros(minima.size, np.int32)
    deepest = np.arange(minima.size, dtype=np.uint32)
    merges = np.empty((minima.size - 1, 2), np.uint32)
    depths = np.empty(minima.size - 1, np.float32)
    count = 0
    for saddle in range(passes.size):
        across, own = pairs[saddle, 0], pairs[saddle, 1]
        one, two = _find(links, across), _find(links, own)
        if one != two:
            survivor, ending = deepest[one], deepest[two]
            if minima[survivor] > minima[ending]:
                survivor, ending, across = ending, survivor, own
            deepest[_unite(links, one, two)] = survivor
            merges[count, 0], merges[count, 1] = ending, across
            depths[count] = passes[saddle] - minima[ending]
            count += 1
    return merges, depths


@njit(cache=True, nogil=True)
def _renumber(
    merges: NDArray[np.uint32], depths: NDArray[np.float32]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float32]]:
    count = depths.size + 1
    owner = np.arange(count, dtype=np.uint32)
    sizes = np.ones(count, np.uint32)
    numbers = np.ones(count, np.uint32)
    for merge in range(count - 1):
        ending, survivor = merges[merge, 0], merges[merge, 1]
        while owner[survivor] != survivor:
            owner[survivor] = owner[owner[survivor]]
            survivor = owner[survivor]
        owner[ending] = merges[merge, 1] = survivor
        numbers[ending] = sizes[survivor]  # at first, counted from the survivor's own number
        sizes[survivor] += sizes[ending]
    parent = np.zeros(count + 1, np.uint32)
    saliency = np.full(count + 1, np.inf, np.float32)
    parent[1] = 1
    for merge in range(count - 2, -1, -1):
        ending, survivor = merges[merge, 0], merges[merge, 1]
        numbers[ending] += numbers[survivor]
        parent[numbers[ending]] = numbers[survivor]
        saliency[numbers[ending]] = depths[merge]
    return numbers, parent, saliency
