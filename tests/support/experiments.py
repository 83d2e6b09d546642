"""Small scans and plans whose right results are known."""

import numpy as np

import silversmith as ss
from silversmith.batches.run import Workers

THREADS = Workers(count=2, isolated=False)


def disc(radius=12, side=48, name=None):
    distance = np.hypot(*np.ogrid[-side // 2 : side // 2, -side // 2 : side // 2])
    return ss.as_mask(distance < radius, "yx", name=name)


def scan(number=0, *, inside=200, noise=5, radius=12):
    """A bright disc on a ground of 50, and its mask."""
    mask = disc(radius)
    values = np.where(mask, inside, 50) + np.random.default_rng(number).normal(0, noise, mask.shape)
    return ss.as_image(values.clip(0, 255).astype(np.uint8), "yx", name=f"scan{number}"), mask


def library(sources=3):
    return ss.TextureLibrary.from_outlines(map(scan, range(sources)), rng=0)


def silver(count=6, **settings):
    shapes = [disc(9, name="small"), disc(14, name="large")]
    return ss.SilverImages(library(), shapes, count=count, **settings)


def above(image, level=125.0):
    return image.values > level


def write_scans(folder, count=2):
    """Write scans as ``scans/{case}.png`` and ``scans/{case}_mask.png``, and return their TOML."""
    for number in range(count):
        image, mask = scan(number, radius=10 + number)
        ss.write(image, folder / f"scans/{number:02}.png")
        ss.write(mask, folder / f"scans/{number:02}_mask.png")
    return '[[scans]]\nimage = "scans/{case}.png"\nmask = "scans/{case}_mask.png"\n'


def comparable(results):
    """The score table without the time, which alone may differ between runs."""
    scores = results.scores()
    return scores[scores["metric"] != "seconds"].reset_index(drop=True)
