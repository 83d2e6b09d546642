"""Silver standards: the time of a draw, a plain NumPy and SciPy version, and memory."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import ndimage

import silversmith as ss
from benchmarks.harness import Figure, peak_bytes, seconds
from silversmith import samples
from silversmith.cohorts.silver_folder import write_batch
from silversmith.synthesis.appearance import Appearance
from support import plain_synthesis as plain

PEER = "NumPy and SciPy"
SIZES = {(512, 512): 0.02, (38, 512, 512): 0.3, (11, 20, 256, 256): 0.5}
MODELS = {"profile": "Profile model", "fourier": "Two-tissue model"}


def run() -> Iterator[Figure]:
    scans = {2: samples.cell(), 3: samples.chest(), 4: samples.brain()}
    rng = np.random.default_rng(0)
    for size, limit in SIZES.items():
        library = ss.TextureLibrary.from_outlines([scans[len(size)]], rng=0)
        shape = ss.builtin_shape("blob", ss.Grid.create("tzyx"[-len(size) :], size))
        name = "x".join(map(str, size[::-1]))
        for model, title in MODELS.items():
            synthesizer = ss.Synthesizer(library, shape)

            draw = partial(synthesizer.draw, model=model, rng=rng)
            ours = seconds(draw, repeat=15 if len(size) == 2 else 4)
            yield Figure(f"{title}, {name}, each further draw", ours, at_most=limit)
            peer = _plain_seconds(library, shape.values, model)
            yield Figure(f"{title}, {name}", ours, peer=PEER, peer_value=peer, at_least=5)
            first = _once(partial(ss.synthesize, library, shape, model=model, rng=0))
            yield Figure(f"{title}, {name}, first draw of a shape", first)
    yield from _previews(scans[3])
    yield _batch_memory(scans[2])


def _once(work):
    return seconds(work, repeat=1, warm=False)


def _plain_seconds(library, mask, model):
    """Time a further draw. The distances are measured beforehand, as they are for Silversmith."""
    rng = np.random.default_rng(0)
    if model == "fourier":
        ramp = plain.manhattan_ramp(mask, 2, range(mask.ndim)[-3:])
        return seconds(lambda: plain.two_tissue(library, mask, ramp, rng), warm=False)
    planes = mask.reshape(-1, *mask.shape[-2:])
    inside = planes[planes.sum(axis=(1, 2)).argmax()]
    distance = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
    look = Appearance.of(library.samples[0], across_slices=False)
    table, scene = look.layout.table[0], look.scene[len(look.scene) // 2]
    side, distant = look.layout.cell[1], look.layout.distant
    tile = rng.normal(size=inside.shape)

    def paint():
        places = np.indices(inside.shape) * 0.7
        grey, spread, _ = plain.look_up(table, side, distant, scene, places, distance, 2)
        return np.rint(grey[..., 0] + spread[..., 0] * np.where(inside, tile, tile.T))

    # Every slice costs it the same, and its textures come free.
    return len(planes) * seconds(paint, warm=False)


def _previews(scan) -> Iterator[Figure]:
    library = ss.TextureLibrary.from_outlines([scan], rng=0)
    shape = ss.builtin_shape("blob", ss.Grid.create("zyx", (300, 512, 512)))
    for model, title in MODELS.items():
        synthesizer, widths = ss.Synthesizer(library, shape), (w / 4 for w in count(1))

        def preview(source=synthesizer, model=model, widths=widths):
            return source.preview({"z": 150}, model=model, w=next(widths), rng=0)

        yield Figure(f"{title}, one slice of 512x512x300, first", _once(preview))
        yield Figure(f"{title}, that slice with another w", seconds(preview), at_most=0.15)


def _batch_memory(scan) -> Figure:
    library = ss.TextureLibrary.from_outlines([scan], rng=0)
    batch = ss.Batch(library, [scan.mask], placement=ss.Placement())
    with TemporaryDirectory() as folder:
        peaks = [
            peak_bytes(lambda n=n: write_batch(batch, n, Path(folder, str(n))))
            for n in (1, 10, 100)
        ]
    return Figure(
        "Peak memory of 100 images beyond that of 10",
        (peaks[2] - peaks[1]) / 2**20,
        "MB",
        at_most=10,
    )
