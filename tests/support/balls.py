"""A bright ball on a darker, noisy ground."""

import numpy as np

import silversmith as ss


def noisy_ball(shape, *, seed=0):
    """Return an image of two to four dims and its mask. The ball is the same in every phase."""
    dims = "tzyx"[-len(shape) :]
    axes = np.ogrid[tuple(slice(-1, 1, size * 1j) for size in shape[-3:])]
    inside = np.broadcast_to(sum(axis**2 for axis in axes) < 0.36, shape)
    values = np.where(inside, 170, 70) + np.random.default_rng(seed).normal(0, 12, shape)
    return ss.as_image(values.astype(np.uint8), dims), ss.as_mask(inside.copy(), dims)
