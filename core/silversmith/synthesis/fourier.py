"""Fourier textures: the description of a patch (eq. 1) and new textures from it (eq. 5, 6)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Spectrum = NDArray[np.complex64]
"""The half of a real image's transform with u >= 0, as (v, u, channel)."""


def mirrored(pixels: NDArray[Any], axes: tuple[int, ...]) -> NDArray[np.float64]:
    """Join (y, x, channel) pixels to their mirror image so that they tile, and remove the mean."""
    doubled = pixels - pixels.mean(axis=(0, 1), dtype=np.float64)
    for axis in axes:
        doubled = np.concatenate([doubled, np.flip(doubled, axis)], axis)
    return np.asarray(doubled)


def spectrum_of(tile: NDArray[Any]) -> Spectrum:
    return np.asarray(fft.rfft2(tile, axes=(0, 1)), np.complex64)


def recombine(amplitude_of: Spectrum, phase_of: Spectrum, rng: np.random.Generator) -> Spectrum:
    """Give one spectrum's amplitudes another's phases.

    All channels turn as the strongest does. Turning each alone would invent new colours.
    """
    leading = int(np.abs(amplitude_of).sum(axis=(0, 1)).argmax())
    own, wanted = amplitude_of[..., [leading]], phase_of[..., [leading]]
    # A flat patch has no phases. Taking them as 0 would pile all the energy into one spike.
    arbitrary = _turn(odd_noise(phase_of.shape[:2], np.pi, rng))
    return np.asarray(amplitude_of * _phases(own, 1).conj() * _phases(wanted, arbitrary))


def _phases(spectrum: Spectrum, otherwise: Spectrum | int) -> Spectrum:
    strength = np.abs(spectrum)
    defined = strength > 1e-7 * strength.max()
    return np.where(defined, spectrum / np.where(defined, strength, 1), otherwise)


def texture_of(spectrum: Spectrum, sigma: float, rng: np.random.Generator) -> NDArray[np.float32]:
    """Disturb the phases and transform back. Channels share the noise, and so keep their hue."""
    if sigma:
        spectrum = spectrum * _turn(odd_noise(spectrum.shape[:2], sigma, rng))
    return np.ascontiguousarray(fft.irfft2(spectrum, axes=(0, 1)), np.float32)


def odd_noise(
    shape: tuple[int, ...], sigma: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """Draw phase noise with n(-k) = -n(k), which keeps the texture real and its variance whole."""
    noise = rng.standard_normal(shape, dtype=np.float32) * np.float32(sigma)
    rows = np.arange(shape[0])
    opposite = -rows % shape[0]
    # Only the first and last columns of a half spectrum hold both k and -k.
    for column in (0, -1):
        drawn = noise[np.minimum(rows, opposite), column]
        noise[:, column] = drawn * np.sign(opposite - rows)
    return noise


def _turn(angles: NDArray[np.float32]) -> Spectrum:
    turn = np.empty((*angles.shape, 1), np.complex64)
    turn.real[..., 0], turn.imag[..., 0] = np.cos(angles), np.sin(angles)
    return turn
