"""Small scans whose edge, means and noise are known."""

import numpy as np
from scipy import ndimage, special

import silversmith as ss


def ball_distance(shape, radius, centre=None):
    centre = (np.array(shape) - 1) / 2 if centre is None else centre
    offsets = np.moveaxis(np.indices(shape), 0, -1) - centre
    return np.linalg.norm(offsets, axis=-1) - radius


def phantom(shape=(96, 96), radius=24, *, noise=8.0, halo=0.0, seed=0, dtype=np.int16):
    """A ball of 200 in 100, with a soft edge, smooth noise, and perhaps a halo 6 pixels out."""
    distance, dims = ball_distance(shape, radius), "tzyx"[-len(shape) :]
    grain = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 0.7)
    values = 100 + 100 * special.ndtr(-distance) + noise * grain / grain.std()
    values += halo * np.exp(-0.5 * ((distance - 6) / 1.5) ** 2)
    return ss.as_image(values.round().astype(dtype), dims), ss.as_mask(distance < 0, dims)


def library_of(*pairs):
    return ss.TextureLibrary.from_outlines(pairs or [phantom()], rng=0)


def flat_library(inside=100.0, outside=0.0, dtype=np.float32):
    """One constant patch of each tissue."""
    tissues = {"interior": inside, "exterior": outside}
    return ss.TextureLibrary(
        tuple(
            ss.whole_patch(ss.as_image(np.full((8, 8), value, dtype), "yx"), tissue)
            for tissue, value in tissues.items()
        )
    )


def shape_of(size, name="blob", **geometry):
    return ss.builtin_shape(name, ss.Grid.create("tzyx"[-len(size) :], size, **geometry))


def correlation(first, second):
    return np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]
