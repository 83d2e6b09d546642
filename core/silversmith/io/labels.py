"""From stored values to whole-number labels, however the program that drew them saved them."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.io.request import Request
from silversmith.io.stored import Stored

_NEARLY_WHOLE = 0.1  # labels that went through a scaled integer type are this close to whole
_NOISE = 1e-3
_MANY_SHADES = 4
_MAX_COLOURS = 4096

Labels = NDArray[np.unsignedinteger[Any]]


def to_labels(
    request: Request, stored: Stored, *, foreground: str | None, threshold: float | None
) -> tuple[Labels, dict[int, str]]:
    """The labels of a file that has no segments, with 0 for background, and their names if any."""
    if stored.inverted and foreground is not None:
        foreground = "light" if foreground == "dark" else "dark"
    if threshold is not None:
        clear = stored.clear_ground or _opacity(stored) is not None
        values = _brightness(stored) >= threshold
        stored = replace(stored, values=values, palette=None, alpha=False, clear_ground=clear)
    coloured = False
    if stored.has_channels:
        stored, coloured = _one_channel(request, stored)
    labels = _whole(request, stored.values)
    if not stored.picture and foreground is None:
        return labels, {}
    levels = levels_of(labels)
    if stored.picture and stored.palette is None and not stored.clear_ground:
        _check_sharp(request, labels, levels, coloured=coloured)
    background: int | None = 0
    if not stored.clear_ground:
        background = _background(request, stored, labels, levels, foreground, coloured=coloured)
    if background:
        swapped = np.where(labels == 0, labels.dtype.type(background), labels)
        swapped[labels == background] = 0
        labels = swapped
    elif background is None:  # all of it is object
        labels = np.ones_like(labels)
    names = {level: f"#{level:06x}" for level in levels if level} if coloured else {}
    return labels, names | ({background: "#000000"} if coloured and background else {})


def levels_of(labels: Labels) -> list[int]:
    """The values that occur, in order. Two-valued masks, the usual case, need no sorting."""
    top, used = int(labels.max()), np.count_nonzero(labels)
    zero = [0] * bool(used < labels.size)
    if top <= 1 or np.count_nonzero(labels == top) == used:
        return zero + [top] * (top > 0)
    flat = labels.ravel("K")
    changes = flat[1:][flat[1:] != flat[:-1]]
    return [int(level) for level in np.union1d(changes, flat[:1])]


def _opacity(stored: Stored) -> NDArray[Any] | None:
    """The alpha channel, if there is one that varies."""
    last = stored.values[..., -1]
    return last if stored.alpha and last.min() < last.max() else None


def _brightness(stored: Stored) -> NDArray[Any]:
    values = stored.values if stored.palette is None else stored.palette.mean(axis=1)[stored.values]
    if not stored.has_channels:
        return values
    if (opacity := _opacity(stored)) is not None:
        return opacity
    return np.asarray(
        values[..., : values.shape[-1] - stored.alpha].mean(axis=-1, dtype=np.float32)
    )


def _one_channel(request: Request, stored: Stored) -> tuple[Stored, bool]:
    """Grey as it is, and a colour as the number 0xRRGGBB, which is the same in every file."""
    channels = list(np.moveaxis(stored.values, -1, 0))[: stored.values.shape[-1] - stored.alpha]
    coloured = not all(np.array_equal(channels[0], other) for other in channels[1:])
    values = channels[0]
    if coloured:
        if len(channels) != 3 or values.dtype != np.uint8 or not stored.picture:
            raise request.question(
                f"has {len(channels)} channels, and a mask has one.",
                "channel",
                {str(index): index for index in range(len(channels))},
            )
        values = values.astype(np.uint32) << 16 | channels[1].astype(np.uint32) << 8 | channels[2]
    if (opacity := _opacity(stored)) is not None:
        # Paint on a clear sheet is the object, whatever its colour. Black paint needs a number.
        painted = opacity > opacity.max() // 2
        black = 0x010101 if coloured else 1
        if np.ptp(values[painted]) == 0 or not fills_border(painted, 1):
            values = np.where(painted, np.maximum(values, (values == 0) * black), 0)
            return replace(stored, values=values, clear_ground=True), coloured
    return replace(stored, values=values), coloured


def _whole(request: Request, values: NDArray[Any]) -> Labels:
    if values.dtype == bool:
        return values.view(np.uint8)
    if values.dtype.kind == "u":
        return values
    low, high = values.min(), values.max()
    if np.isnan(low):  # some programs write NaN outside the mask
        return _whole(request, np.where(np.isnan(values), 0, values))
    if low >= -_NEARLY_WHOLE and high < 2**32:
        dtype = np.min_scalar_type(round(float(high)))
        if values.dtype.kind == "i":
            return values.astype(dtype)
        labels, inexact = np.empty(values.shape, dtype), set()
        for plane, target in zip(values, labels, strict=True):  # a plane stays in the cache
            target[...] = rounded = np.rint(plane)
            error = np.abs(rounded - plane).max()
            if error > _NEARLY_WHOLE:
                break
            if error > _NOISE:
                inexact |= set(np.unique(np.rint(plane / _NOISE)))
        else:
            # Rescaling gives each label one value, where a confident network gives it many.
            if len({round(each * _NOISE) for each in inexact}) == len(inexact):
                return labels
    middle = float(f"{(float(low) + float(high)) / 2:.3g}")
    offered = [0.5] * bool(low >= 0 and high <= 1.001) + [middle] * bool(
        not 0.9 < high <= 1.001 or low < 0
    )
    raise request.question(
        f"has values from {low:.4g} to {high:.4g} that are not whole labels, so it is a "
        "probability map or an image.",
        "threshold",
        {f"the mask is {each:g} and above": each for each in offered},
    )


def _check_sharp(request: Request, labels: Labels, levels: list[int], *, coloured: bool) -> None:
    """Refuse a picture whose many shades come from smoothing or JPEG, and are not labels."""
    if len(levels) <= 2:
        return
    if coloured:
        blurred = len(levels) > _MAX_COLOURS or _mostly_specks(labels, levels)
    else:
        blurred = labels.dtype == np.uint8 and levels[-1] == 255 and _mostly_specks(labels, levels)
    if blurred:
        raise request.question(
            f"has {len(levels)} shades, as a smoothed outline, a JPEG or a photograph has.",
            "threshold",
            {"split at mid-grey": 128},
        )


def _mostly_specks(labels: Labels, levels: list[int]) -> bool:
    """Whether most shades never fill a 2 x 2 block, as any drawn region does."""
    corner = labels[..., 1:, 1:]
    filled = corner == labels[..., :-1, 1:]
    filled &= (corner == labels[..., 1:, :-1]) & (corner == labels[..., :-1, :-1])
    return len(levels) > _MANY_SHADES and 2 * len(np.unique(corner[filled])) < len(levels)


def _background(
    request: Request,
    stored: Stored,
    labels: Labels,
    levels: list[int],
    foreground: str | None,
    *,
    coloured: bool,
) -> int | None:
    """The value that stands for background; None if the only value is the object."""

    def colour(level: int) -> list[int]:
        if stored.palette is not None:
            return [int(part) for part in stored.palette[level]]
        return list(level.to_bytes(3)) if coloured else [level] * 3

    darkest, *_, lightest = sorted(levels * 2, key=lambda level: sum(colour(level)))
    if foreground is not None:
        if len(levels) == 1:
            return levels[0] if any(colour(levels[0])) == (foreground == "dark") else None
        return lightest if foreground == "dark" else darkest
    white = len(levels) <= 2 or min(colour(lightest)) >= 255
    on_white = white and any(colour(lightest)) and fills_border(labels, lightest)
    if on_white or (coloured and len(levels) == 2 and darkest):
        dark, light = ("light", "dark") if stored.inverted else ("dark", "light")
        raise request.question(
            f"is {light} along its border, so the object may be the {dark} part."
            if on_white
            else "has two colours, and neither is black, so either may be the object.",
            "foreground",
            {f"the object is {dark}": dark, f"the object is {light}": light},
        )
    # A palette may hold black at any index, and then index 0 is the object or unused.
    return darkest if len(levels) <= 2 and not any(colour(darkest)) else 0


def fills_border(labels: NDArray[Any], level: int) -> bool:
    """Whether most of the border of the slices has this value."""
    edges = [labels[..., 0, :], labels[..., -1, :], labels[..., 0], labels[..., -1]]
    return bool(np.concatenate([edge.ravel() == level for edge in edges]).mean() > 0.5)
