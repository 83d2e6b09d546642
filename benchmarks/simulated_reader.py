"""Dice against clicks for a simulated reader, who knows the outline and only clicks on regions.

The reader points at the middle of some of the largest errors, steps through the regions there as
the wheel does, and adds or subtracts the one that helps most. So the curves say what the tree
allows, not what a person achieves. The plot goes to build/dice-against-clicks.svg.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage

import silversmith as ss
from benchmarks.harness import SHARED, Figure
from benchmarks.labelled_sets import SLICES, VOLUMES
from silversmith.extent import padded_box
from silversmith.reports.charts import Chart, Line
from silversmith.reports.svg import to_svg

CLICKS = 40
LOOKS = 20
PLOT = Path("build/dice-against-clicks.svg")


def dice(shared, size, true_size):
    return 2 * shared / (size + true_size)


def points_in_errors(wrong, grid):
    """Yield the wrong voxels, the deepest first."""
    spacing = [grid.spacing[dim] for dim in grid.dims]
    box = padded_box(wrong, [1] * wrong.ndim)
    depths = ndimage.distance_transform_edt(wrong[box], spacing)[wrong[box]]
    for flat in np.flatnonzero(wrong)[np.argsort(-depths, kind="stable")]:
        yield np.unravel_index(flat, wrong.shape)


def best_click(editor, truth):
    """Return the Dice after the best click that the reader finds, and that click."""
    tree, mask = editor.tree, editor.mask.values

    def by_range(voxels):
        counts = np.bincount(tree.labels[voxels], minlength=len(tree.parent))
        return np.concatenate([[0], counts.cumsum()])

    # Each tool, with the right and the wrong voxels that it would invert.
    tools = {
        False: (editor.add, 1, by_range(truth & ~mask), by_range(~truth & ~mask)),
        True: (editor.subtract, -1, by_range(truth & mask), by_range(~truth & mask)),
    }
    shared, size, true_size = (mask & truth).sum(), mask.sum(), truth.sum()
    now = dice(shared, size, true_size)
    best, seen = (now, None), set()
    for index in points_in_errors(mask != truth, editor.grid):
        if len(seen) >= LOOKS and best[0] > now:
            break
        if tree.labels[index] in seen:
            continue
        seen.add(tree.labels[index])
        tool, sign, true, false = tools[bool(mask[index])]
        point, depth, former = dict(zip(editor.grid.dims, index, strict=True)), 0.0, -1
        while depth > former:
            region = tree.region(point, depth)
            hits, others = (sums[region.stop] - sums[region.start] for sums in (true, false))
            score = dice(shared + sign * hits, size + sign * (hits + others), true_size)
            if score > best[0]:
                best = score, (tool, point, depth)
            if hits + others > 3 * true_size:
                break
            former, depth = depth, editor.coarser(point, depth)
    return best


def curve(image, truth):
    editor, scores = ss.Editor(ss.build_tree(image)), [0.0]
    while len(scores) <= CLICKS:
        score, click = best_click(editor, truth.values)
        if click is None:
            break
        tool, *where = click
        tool(*where)
        scores.append(score)
    assert np.isclose(ss.compare(editor.mask, truth).dice, scores[-1])
    return np.pad(scores, (0, CLICKS + 1 - len(scores)), mode="edge")


def run() -> Iterator[Figure]:
    if not SHARED.is_dir():
        return
    sets = {
        "Lung nodule": VOLUMES["nodule 3D"](),
        "Brain tumour": VOLUMES["tumour 3D"](),
        "Cells": SLICES["cells"]()[::2],
    }
    curves = {name: np.mean([curve(*pair) for pair in sets[name]], axis=0) for name in sets}
    lines = [Line(np.arange(CLICKS + 1), scores, name) for name, scores in curves.items()]
    chart = Chart(
        lines, title="A simulated reader", x_label="Clicks", y_label="Dice", y_range=(0, 1)
    )
    PLOT.parent.mkdir(exist_ok=True)
    PLOT.write_text(to_svg(chart), encoding="utf-8")
    for name, scores in curves.items():
        for clicks in (1, 5, 20, CLICKS):
            yield Figure(f"{name}, Dice after click {clicks}", scores[clicks], "")
