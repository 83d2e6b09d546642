"""From a step of a slider on the Synthesize page to the redrawn preview, timed inside the page."""

from collections.abc import Iterator
from statistics import median

import numpy as np

import silversmith as ss
from benchmarks.app import running_app
from benchmarks.harness import SHARED, Figure
from silversmith import samples
from silversmith.workspace.libraries import Libraries
from silversmith.workspace.scans import Scans
from support.panes import Pane

_STEPS = 9
_LISTEN = """(pane) => {
  const shown = pane.frame;
  let pressed;
  addEventListener("keydown", (event) => (pressed ??= event.timeStamp), true);
  window.redrawn = new Promise((resolve, reject) => {
    setTimeout(reject, 20000, new Error("The preview was not redrawn."));
    pane.addEventListener("drawn", () => {
      if (pane.frame !== shown) resolve(performance.now() - pressed);
    });
  });
}"""


def scans():
    yield "cell, 660 x 550", *samples.cell()
    yield "colour tissue, 512 x 512", *samples.tissue()
    z, y, x = np.ogrid[-1:1:300j, -1:1:512j, -1:1:512j]
    inside = z**2 + y**2 + x**2 < 0.1
    noise = np.random.default_rng(0).integers(0, 60, inside.shape, np.int16)
    yield (
        "512 x 512 x 300",
        ss.as_image(noise + 80 * inside.astype(np.int16), "zyx"),
        ss.as_mask(inside, "zyx"),
    )
    if SHARED.is_dir():
        heart = SHARED / "images/cardiac_4d/SCD0000101"
        image = ss.read_image(heart / "cine.nii.gz")
        yield "4D heart", image, ss.read_mask(heart / "lv_endo.nii.gz", like=image)


def run() -> Iterator[Figure]:
    with running_app() as tab:
        stored, libraries = Scans(tab.project), Libraries(tab.project)
        for name, image, mask in scans():
            library = libraries.create(name)
            mask_id = stored.add("Mask", mask, image_id=stored.add(name, image).id).id
            libraries.add_outline(library.id, mask_id)
            for model in ("profile", "fourier"):
                page = tab.open("synthesize", library=library.id, model=f'"{model}"')
                pane, times = Pane(page, 1), []
                for slider in ("Edge width", "Phase noise") * _STEPS:
                    page.wait_for_timeout(150)
                    pane.element.evaluate(_LISTEN)
                    page.get_by_role("slider", name=slider).press("ArrowRight")
                    times.append(page.evaluate("window.redrawn"))
                yield Figure(
                    f"Slider to preview: {name}, {model}", median(times), "ms", at_most=150
                )
