"""Real and synthetic images side by side: histograms, spectra and the border's profile."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from silversmith.errors import InputError
from silversmith.extent import padded_box
from silversmith.reports.charts import Band, Chart, Line, Mark, Rule
from silversmith.synthesis.distance import Field, planar_distance
from silversmith.synthesis.edges import edge_offset, mean_profile
from silversmith.synthesis.library import Outlined
from silversmith.synthesis.planes import evenly_chosen, outlined_planes

_DEPTH = 16
"""Pixels on each side of the border that the profile shows."""
_AROUND = 32
"""Pixels beyond the border that count as the exterior."""
_MOST_SLICES = 8
_BINS = 48
_DISTANCES = np.arange(-_DEPTH, _DEPTH + 0.25, 0.5)
_FREQUENCIES = np.geomspace(1 / 32, 0.5, 17)
_HALF_RING = 2**0.125


@dataclass(frozen=True)
class Realism:
    """Charts that compare silver standards with real images. Colour is shown as its mean.

    Attributes
    ----------
    histograms, spectra
        Of the interior, and of the exterior near it.
    profile
        The mean value against the distance to the outline, with a band of one standard deviation.
    real_edge, synthetic_edge
        How far outside the outline the profile is steepest, in pixels; NaN without an edge.
    """

    histograms: Chart
    spectra: Chart
    profile: Chart
    real_edge: float
    synthetic_edge: float

    @property
    def charts(self) -> tuple[Chart, Chart, Chart]:
        return self.histograms, self.spectra, self.profile

    def _repr_html_(self) -> str:
        cells = "".join(f'<div style="flex:1 1 20em">{c._repr_svg_()}</div>' for c in self.charts)
        return f'<div style="display:flex;flex-wrap:wrap">{cells}</div>'


def realism(real: Iterable[Outlined], synthetic: Iterable[Outlined]) -> Realism:
    """Compare two lists of (image, mask) pairs near their objects, on up to 8 slices of each.

    Examples
    --------
    >>> import silversmith as ss
    >>> disc = ss.as_mask(np.hypot(*np.ogrid[-32:32, -32:32]) < 20, "yx")
    >>> silver = ss.synthesize(ss.TextureLibrary.from_outlines([(disc * 100.0, disc)]), disc)
    >>> abs(realism([(disc * 100.0, disc)], [(silver.image, silver.truth)]).synthetic_edge) < 0.25
    True
    """
    sides = {"Real": _Tissue.of(real, "real"), "Synthetic": _Tissue.of(synthetic, "synthetic")}
    low, high = np.percentile(np.concatenate([side.grey for side in sides.values()]), [0.2, 99.8])
    # Bins of whole numbers that differed in how many they hold would draw a comb.
    whole = all((side.pixels % 1 == 0).all() for side in sides.values())
    width = max(np.ceil((high - low) / _BINS), 1) if whole else (high - low) / _BINS or 1
    edges = np.arange(low - 1.5 * width, high + 2 * width, width)
    histograms, spectra, profile = list[Mark](), list[Mark](), list[Mark]()
    for number, tissue in enumerate(("Interior", "Exterior")):
        for kind, side in sides.items():
            name, dashed = f"{tissue}, {kind.lower()}", kind == "Synthetic"
            values = side.grey[(side.level >= 0) == number]
            shares = np.histogram(values, edges)[0] / max(len(values), 1)
            histograms.append(Line(edges[:-1] + width / 2, shares, name, dashed=dashed))
            power = np.where(side.power[number] > 0, side.power[number], np.nan)
            spectra.append(Line(_FREQUENCIES, power, name, dashed=dashed))
    for kind, side in sides.items():
        moments = np.stack([side.grey, side.grey**2], axis=-1)
        mean, square = mean_profile(moments, side.level, _DISTANCES).T
        spread, seen = np.sqrt(np.maximum(square - mean**2, 0)), side.level.min() <= _DISTANCES
        x, mean, spread = _DISTANCES[seen], mean[seen], spread[seen]
        profile.append(Band(x, mean - spread, mean + spread, kind))
        profile.append(Line(x, mean, kind, dashed=kind == "Synthetic"))
    profile.append(Rule(0, vertical=True))
    return Realism(
        Chart(histograms, title="Histograms", x_label="Value", y_label="Share of pixels"),
        Chart(
            spectra,
            title="Radial spectra",
            x_label="Cycles per pixel",
            y_label="Power",
            log_x=True,
            log_y=any(side.power.any() for side in sides.values()),
        ),
        Chart(profile, title="Across the border", x_label="Pixels outside", y_label="Value"),
        *(edge_offset(side.pixels, side.level) for side in sides.values()),
    )


@dataclass(frozen=True)
class _Tissue:
    """The (pixel, channel) values near some objects, their distances, and each side's spectrum."""

    pixels: NDArray[np.float64]
    level: Field
    power: NDArray[np.float64]

    @classmethod
    def of(cls, pairs: Iterable[Outlined], kind: str) -> Self:
        slices = []
        for image, mask in pairs:
            planes, inside, drawn = outlined_planes(image, mask)
            shown = np.argwhere(drawn & inside.any(axis=(2, 3)))
            slices += [(planes[t, z], inside[t, z]) for t, z in evenly_chosen(shown, _MOST_SLICES)]
        if not slices:
            raise InputError(f"There is no {kind} image to compare. Give one with its mask.")
        pixels, levels, powers, weights = [], [], [], []
        for plane, inside in evenly_chosen(slices, _MOST_SLICES):
            box = padded_box(inside, (_AROUND, _AROUND))
            values, level = plane[box].astype(float), planar_distance(inside[box], _AROUND)
            near = level < _AROUND - 1
            pixels.append(values[near])
            levels.append(level[near])
            # The window fades before the border, whose step would otherwise fill the spectrum.
            depths = -level - 1, np.minimum(level - 1, _AROUND - level)
            fades = [np.clip(depth / 4, 0, 1) for depth in depths]
            powers.append([_radial_power(values.mean(axis=-1), fade) for fade in fades])
            weights.append([[np.square(fade).sum()] for fade in fades])
        power = np.sum(powers, axis=0) / np.maximum(np.sum(weights, axis=0), 1e-9)
        return cls(np.concatenate(pixels), np.concatenate(levels), power)

    @property
    def grey(self) -> NDArray[np.float64]:
        return np.asarray(self.pixels.mean(axis=-1))


def _radial_power(grey: NDArray[np.float64], window: NDArray[Any]) -> NDArray[np.float64]:
    if not window.any():
        return np.zeros(len(_FREQUENCIES))
    shape = [fft.next_fast_len(max(size, 128), real=True) for size in grey.shape]
    power = np.abs(fft.rfft2((grey - np.average(grey, weights=window)) * window, shape)) ** 2
    radius = np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1]))
    edges = np.append(_FREQUENCIES / _HALF_RING, _FREQUENCIES[-1] * _HALF_RING)
    rings = np.digitize(radius, edges)
    return np.asarray(ndimage.mean(power, rings, np.arange(1, len(edges))))
