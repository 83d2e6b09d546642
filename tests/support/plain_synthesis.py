"""Silver standards in plain NumPy and SciPy: oracles for the tests, and the benchmark's peer."""

import numpy as np
from scipy import ndimage


def manhattan_ramp(mask, w, axes):
    """Sections 2.3.3 to 2.3.5 of Lehmann et al., with the border between two elements."""
    size = [3 if axis in axes else 1 for axis in range(mask.ndim)]
    contour = ndimage.maximum_filter(mask, size) != ndimage.minimum_filter(mask, size)
    steps = np.zeros([3] * mask.ndim, bool)
    for axis in axes:
        steps[tuple(slice(None) if other == axis else 1 for other in range(mask.ndim))] = True
    distance = ndimage.distance_transform_cdt(~contour, steps) + 0.5
    distance[distance < 0] = np.inf
    return np.clip(0.5 + np.where(mask, distance, -distance) / (2 * w), 0, 1)


def fourier_tile(amplitude_of, phase_of, sigma, rng):
    """Eq. 1 and 5, for two (y, x) patches."""
    first, second = (
        np.fft.fft2(np.pad(patch - patch.mean(), [(0, n) for n in patch.shape], "symmetric"))
        for patch in (amplitude_of, phase_of)
    )
    noise = rng.normal(0, sigma, first.shape)
    noise = (noise - np.roll(noise[::-1, ::-1], 1, (0, 1))) / np.sqrt(2)
    return np.fft.ifft2(np.abs(first) * np.exp(1j * (np.angle(second) + noise))).real


def two_tissue(library, mask, ramp, rng, sigma=np.pi / 10):
    """Eq. 4 for a grey library of whole numbers."""
    textures, means = [], []
    for patches in (library.interior, library.exterior):
        first, second, third = (patches[n].pixels[..., 0] for n in rng.choice(len(patches), 3))
        tile = fourier_tile(first, second, sigma, rng)
        height, width = mask.shape[-2:]
        slices = [
            np.tile(
                np.roll(tile, rng.integers(len(tile), size=2), (0, 1)),
                (height // len(tile) + 1, width // len(tile) + 1),
            )[:height, :width]
            for _ in np.ndindex(mask.shape[:-2])
        ]
        textures.append(np.reshape(slices, mask.shape))
        means.append(third.mean())
    image = np.where(mask, *textures) + ramp * means[0] + (1 - ramp) * means[1]
    limits = np.iinfo(library.dtype)
    return np.clip(np.rint(image), limits.min, limits.max).astype(library.dtype)


def look_up(table, side, distant, scene, places, distance, w, reach=24):
    """The profile model's reading of one slice, at (2, y, x) places in the sample."""

    def mirrored(where):
        last = np.reshape(scene.shape[:2], (2, 1, 1)) - 1
        return last - np.abs(where % (2 * last) - last)

    def at(values, where):
        return ndimage.map_coordinates(values, where, order=1, mode="nearest")

    def shell(d):
        return np.clip(14 + 14 * (10 + reach) / reach * d / (10 + np.abs(d)), 0, 28)

    distance = np.sign(distance) * np.interp(np.abs(distance), [0, w, reach], [0, 2, reach])
    beyond = np.maximum(-places, places + 1 - np.reshape(scene.shape[:2], (2, 1, 1))).max(axis=0)
    faded = np.minimum(beyond / 32, distance / reach).clip(0, 1)
    places = mirrored(places)
    own = at(scene[..., 0], places)
    wanted = own + (1 - np.abs(distance) / reach) * (distance - own)
    for _ in range(2):
        slopes = np.stack([at(scene[..., axis], places) for axis in (1, 2)])
        places = mirrored(places + (wanted - own) * slopes)
        own = at(scene[..., 0], places)
    trust = np.clip(2 - np.abs(shell(own) - shell(distance)) / 3, 0, 1)
    where = [*(places / side), shell(distance)]
    values = np.stack([at(each, where) for each in np.moveaxis(table, -1, 0)], axis=-1)
    channels = scene.shape[-1] - 3
    for channel in range(channels):
        values[..., channel] += trust * at(scene[..., 3 + channel], places)
    values += faded[..., None] * (distant - values)
    return values[..., :channels], values[..., channels:], trust * (1 - faded)
