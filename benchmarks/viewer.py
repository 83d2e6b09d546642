"""The slice viewer and the editor, timed inside the page in Chromium."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.app import running_app
from benchmarks.harness import Figure
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.trees import Trees
from support import phantom
from support.browser import Tab, new_profile
from support.editing import EditorPage
from support.panes import Pane

TIMERS = Path(__file__).with_suffix(".js")
FRAME = 16.7
CLICK_FIGURES = [
    ("A click shows {}", "shown", 50),
    ("A click on {} is saved and redrawn", "saved", None),
    ("The surface follows {}", "surfaced", 500),
    ("Undo of {}", "undone", 50),
]


def run() -> Iterator[Figure]:
    with running_app() as tab:
        tab.page.add_init_script(path=TIMERS)
        yield from slice_steps(tab)
        for slices, side in [(48, 128), (300, 512)]:
            yield from editing(tab, slices, side)
        assert not tab.faults, tab.faults


def timed(pane, timer, argument):
    return pane.element.evaluate(f"(pane, argument) => timers.{timer}(pane, argument)", argument)


def slice_steps(tab):
    page = tab.mount(phantom.in_dynamic_map)
    page.wait_for_selector("canvas")
    peer = median(page.evaluate("timers.dynamicMapSteps(null, 20)"))
    pane = Pane(tab.mount(phantom.in_viewer))
    step, jump = (median(timed(pane, timer, 40)) for timer in ("sliceSteps", "sliceJumps"))
    job = "Slice step, 512 x 512 with two overlays"
    yield Figure(job, step, "ms", at_most=35)
    yield Figure(job, step, "ms", "hv.DynamicMap", peer, at_least=4)
    yield Figure("Jump to any slice, likewise", jump, "ms", "hv.DynamicMap", peer)


def editing(tab, slices, side):
    def figure(job, times, most=None):
        return Figure(f"{job}, {side} x {side} x {slices}", median(times), "ms", at_most=most)

    def clicking(what, voxels):
        clicks = timed(pane, "clicks", voxels)
        for job, key, most in CLICK_FIGURES:
            yield figure(job.format(what), [each[key] for each in clicks], most)

    scan = Scans(tab.project).add("Chest", phantom.chest(slices, side))
    tree = Trees(tab.project).build(scan.id, {})
    editor = EditorPage(tab, scan=scan.id)
    pane = editor.pane(1)
    turns = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    ring = (side * (0.5 + 0.2 * np.stack([np.sin(turns), np.cos(turns)], axis=1))).tolist()

    yield figure("Editor: slice step with regions", timed(pane, "sliceSteps", 40))
    yield figure("Depth slider", timed(pane, "depthMoves", 40), FRAME)
    yield figure("Hover", timed(pane, "hovers", ring[::3]), FRAME)
    yield from clicking("a small region", ring[::10])
    lung = [side * 0.5, side * 0.3]
    point, litre = {"z": slices // 2, "y": lung[0], "x": lung[1]}, 1e6 / scan.grid.voxel_size
    depths = tree.depth_scale()[0]
    stop = next(n for n, d in enumerate(depths) if tree.size(tree.region(point, d)) > litre)
    editor.page.get_by_label("Depth", exact=True).fill(str(stop))
    litres = tree.size(tree.region(point, depths[stop])) / litre
    yield from clicking(f"a region of {litres:.1f} L", [lung] * 5)

    editor.key("b")
    yield figure("Brush", timed(pane, "strokeMoves", ring), FRAME)
    pane.drag(*ring)
    editor.settle()
    store = Segmentations(tab.project)
    kept = len(store.log(store.all(scan.id)[0].id)[-1]["points"])
    yield Figure(f"Brush: points lost of {len(ring)}", len(ring) - kept, "", at_most=0)

    editor.key("w")
    pane.click(lung)
    editor.settle()
    steps, jumps = neighbour(tab, pane)
    yield figure("Another browser's slice step beside surfaces", steps, 35)
    yield figure("Another browser's jump beside surfaces", jumps)


def neighbour(tab, pane):
    """Times in a browser of its own, while the editor of `pane` asks for surface after surface."""
    with new_profile(tab.page.context.browser) as profile:
        profile.add_cookies(tab.page.context.cookies())
        other = Tab(profile, tab.url, tab.project)
        other.page.add_init_script(path=TIMERS)
        viewer = Pane(other.mount(phantom.in_viewer))
        timed(pane, "askForSurfaces", True)
        times = [timed(viewer, timer, 20) for timer in ("sliceSteps", "sliceJumps")]
        assert timed(pane, "askForSurfaces", False) > 0
    return times
