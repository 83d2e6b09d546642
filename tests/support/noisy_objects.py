"""Blurred, noisy objects whose true outline is known."""

import numpy as np
from scipy import ndimage

import silversmith as ss


def lobed(dims, shape, *, spacing=None, share=0.28):
    """A three-lobed ball whose radius is `share` of the image's width. In time it beats."""
    steps = {dim: (spacing or {}).get(dim, 1) for dim in dims}
    at = dict(zip(dims, np.indices(shape, sparse=True), strict=True))
    sizes = dict(zip(dims, shape, strict=True))
    z, y, x = ((at[d] - sizes[d] / 2 + 0.3) * steps[d] if d in at else 0 for d in "zyx")
    distance = np.sqrt(z**2 + y**2 + x**2)
    lobes = np.cos(3 * np.arctan2(y, x) + 0.4) * np.hypot(y, x) / distance
    beat = 1 + 0.15 * np.cos(2 * np.pi * at["t"] / sizes["t"]) if "t" in at else 1
    radius = share * shape[-1] * steps["x"] * beat * (1 + 0.18 * lobes)
    return ss.as_mask(distance < radius, dims, spacing=spacing)


def imaged(truth, *, blur=1.5, noise=0.15, colour=None, rng=0):
    """An image of contrast 1, with Gaussian blur (in steps along x) and white noise."""
    spacing = ss.Grid.of(truth).spacing
    widths = [0 if dim == "t" else blur * spacing["x"] / spacing[dim] for dim in truth.dims]
    image = truth.copy(data=ndimage.gaussian_filter(truth.values.astype(float), widths))
    if colour is not None:
        image = image.expand_dims(c=len(colour), axis=-1) * np.array(colour)
    return image + np.random.default_rng(rng).normal(0, noise, image.shape)


def centre(image):
    return {dim: size // 2 for dim, size in image.sizes.items() if dim != "c"}


def jaccard(one, two):
    one, two = np.asarray(one, bool), np.asarray(two, bool)
    return (one & two).sum() / (one | two).sum()
