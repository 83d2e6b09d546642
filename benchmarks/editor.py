"""What the editor's actions cost on a 512x512x300 CT, before any network or drawing."""

import json
import threading
import time
from collections.abc import Iterator

import numpy as np

import silversmith as ss
from benchmarks.harness import Figure, seconds
from benchmarks.watershed import ORGANS, full_size_tree
from silversmith.segmentation.editing.surface import surface


def milliseconds(work, between=lambda: None):
    times = []
    for _ in range(4):
        times.append(seconds(work, repeat=1, warm=False))
        between()
    return 1000 * min(times)


def depth_of(editor, point, voxels):
    """Step up from a point's basin until its region is most of the organ."""
    depth = 0.0
    while editor.tree.size(editor.tree.region(point, depth)) < 0.9 * voxels:
        depth = editor.coarser(point, depth)
    return depth


def longest_stall(work):
    """The longest that another thread waits for the interpreter while `work` runs."""
    worker, ticks = threading.Thread(target=work), [time.perf_counter()]
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        ticks.append(time.perf_counter())
    return 1000 * np.diff([*ticks, time.perf_counter()]).max()


def organ_figures(editor, centre, radius):
    point = dict(zip("zyx", centre, strict=True))
    depth = depth_of(editor, point, 4 / 3 * np.pi * radius**3)
    click = milliseconds(lambda: editor.add(point, depth), editor.undo)
    editor.redo()
    size = f"{editor.size():,.0f} voxels"
    yield Figure(f"Click, {size}", click, "ms", at_most=50)
    yield Figure(f"Undo, {size}", milliseconds(editor.undo, editor.redo), "ms", at_most=50)
    step = milliseconds(lambda: editor.finer(point, depth))
    yield Figure(f"Step to the child, {size}", step, "ms", at_most=50)

    def mesh():
        surface(editor.snapshot(), editor.grid)

    yield Figure(f"Surface, {size}", milliseconds(mesh), "ms", at_most=500)
    stall = min(longest_stall(mesh) for _ in range(3))
    yield Figure(f"Longest wait of another thread for it, {size}", stall, "ms", at_most=20)


def run() -> Iterator[Figure]:
    tree = full_size_tree()[0]
    for organ in ("lesion", "liver"):
        editor = ss.Editor(tree)
        yield from organ_figures(editor, *ORGANS[organ])
    for name, tool in [("Fill holes", editor.fill_holes), ("Keep largest", editor.keep_largest)]:
        yield Figure(f"{name}, in that structure", milliseconds(tool), "ms")
    yield Figure(
        "A slice's regions for all depths", milliseconds(lambda: tree.plane({"z": 150})), "ms"
    )

    editor = ss.Editor(tree)
    turns = np.linspace(0, 6, 200)
    path = [{"z": 150, "y": 256 + 100 * np.sin(a), "x": 256 + 100 * np.cos(a)} for a in turns]
    for tip, plane in [("disc", "yx"), ("ball", None)]:
        stroke = milliseconds(lambda plane=plane: editor.brush(path, 10, plane=plane), editor.undo)
        yield Figure(f"A stroke of 200 points with a 20 mm {tip}", stroke, "ms", at_most=50)
    for z in range(300):
        editor.brush([point | {"z": z} for point in path[::10]], 10, plane="yx")
    stored = json.dumps(editor.log)
    replay = seconds(lambda: ss.Editor(tree.grid, log=json.loads(stored)))
    yield Figure(f"Replaying {len(editor.log)} edits", 1000 * replay, "ms")
