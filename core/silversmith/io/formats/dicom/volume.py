"""One DICOM series as an image: slices by position, and repeated positions as time points."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.io.formats.dicom import slices
from silversmith.io.formats.dicom.frames import Frame
from silversmith.io.formats.dicom.pixels import stack
from silversmith.io.limits import check_size
from silversmith.io.request import Request
from silversmith.io.stored import Stored, arrange, known_steps, stated_axes


def read(request: Request, frames: list[Frame]) -> Stored:
    groups = slices.group_slices(frames)
    stored = (
        _placed(request, groups) if slices.is_placed(frames[0]) else _unplaced(request, groups[0])
    )
    inverted = frames[0].header.PhotometricInterpretation == "MONOCHROME1"
    notes = ("Low values are meant to be shown white (MONOCHROME1). They are not inverted.",)
    return replace(stored, notes=stored.notes + notes * inverted)


def _placed(request: Request, groups: list[list[Frame]]) -> Stored:
    first = groups[0][0]
    normal = slices.normal(first)
    points = slices.positions([group[0] for group in groups])
    heights = points @ normal
    _check_complete(request, groups, heights)
    _check_aligned(request, groups, points, heights)
    count, notes = _even_count(request, heights)
    single = normal * (first.slice_step or first.thickness or 1)
    step = (points[-1] - points[0]) / (count - 1) if count > 1 else single
    values = stack([frame for phase in zip(*groups, strict=True) for frame in phase], request.name)
    values = values.reshape(-1, len(groups), *values.shape[1:])
    if notes:
        values = _interpolate(request, values, heights, count)
    sizes = dict(zip("tzyxc", values.shape, strict=False))
    sizes = {dim: size for dim, size in sizes.items() if size > 1 or dim in "yx"}
    geometry = slices.geometry(first, step, time_step=_time_step(groups))
    return replace(arrange(values.reshape(*sizes.values()), list(sizes), **geometry), notes=notes)


def _unplaced(request: Request, frames: list[Frame]) -> Stored:
    """Frames without positions are slices only if the file says how far apart they are."""
    first = frames[0]
    values = stack(frames, request.name)
    time_step = _time_step([frames])
    slice_step = None if time_step else first.slice_step or first.thickness
    colour = "c" * (values.ndim == 4)
    if len(frames) == 1:
        values, axes = values[0], "yx" + colour
    else:
        axes = stated_axes(request, values.shape, ("zyx" if slice_step else "tyx") + colour)
    steps = {"t": time_step}
    if first.pixel_size:
        steps |= {"x": first.pixel_size[0], "y": first.pixel_size[1], "z": slice_step or 0}
    spacing = known_steps(steps)
    request.need_slice_step(axes, spacing)
    return arrange(values, axes, spacing=spacing, positioned=False)


def _check_complete(
    request: Request, groups: list[list[Frame]], heights: NDArray[np.float64]
) -> None:
    counts = np.array([len(group) for group in groups])
    if counts.min() < counts.max():
        raise request.refusal(
            f"has {counts.min()} of {counts.max()} time points at {heights[counts.argmin()]:.2f} "
            f"mm and all of them at {heights[counts.argmax()]:.2f} mm. Add the missing files, or "
            "remove those that belong to another acquisition."
        )


def _check_aligned(
    request: Request,
    groups: list[list[Frame]],
    points: NDArray[np.float64],
    heights: NDArray[np.float64],
) -> None:
    """Every frame must start on the line from the first slice to the last."""
    along = (heights - heights[0]) / ((heights[-1] - heights[0]) or 1)
    expected = points[0] + along[:, None] * (points[-1] - points[0])
    found = np.array([slices.positions(group) for group in groups])
    aside = np.linalg.norm(found - expected[:, None], axis=2).max(axis=1)
    if aside.max() > max(0.1, min(groups[0][0].pixel_size or [0]) / 2):
        raise request.refusal(
            f"has a slice at {heights[aside.argmax()]:.2f} mm that lies {aside.max():.3g} mm to "
            "the side of the others. Export each acquisition as its own series."
        )


def _even_count(request: Request, heights: NDArray[np.float64]) -> tuple[int, tuple[str, ...]]:
    """How many evenly spaced slices the image has, and a note if they must be interpolated."""
    gaps = np.diff(heights)
    even = np.linspace(heights[0], heights[-1], len(heights))
    if len(gaps) < 2 or np.abs(heights - even).max() <= slices.ROUNDING * gaps.mean():
        return len(heights), ()
    usual = np.quantile(gaps, 0.5, method="lower")
    count = round(gaps.sum() / usual) + 1
    step, odd = gaps.sum() / (count - 1), np.abs(gaps - usual).argmax()
    if not request.resample:
        raise request.question(
            f"has a gap of {gaps[odd]:.3g} mm between the slices at {heights[odd]:.2f} and "
            f"{heights[odd + 1]:.2f} mm, where {usual:.3g} mm is usual. A slice is missing, or "
            "they were taken unevenly.",
            "resample",
            {f"interpolate to {count} slices, {step:.3g} mm apart": True},
        )
    return count, (
        f"{len(heights)} slices {gaps.min():.3g} to {gaps.max():.3g} mm apart were resampled "
        f"linearly to {count} slices {step:.3g} mm apart.",
    )


def _interpolate(
    request: Request, values: NDArray[Any], heights: NDArray[np.float64], count: int
) -> NDArray[np.float32]:
    shape = (len(values), count, *values.shape[2:])
    check_size(request.name, shape, 4)
    result = np.empty(shape, np.float32)
    wanted = np.linspace(heights[0], heights[-1], count)
    for index, place in enumerate(np.interp(wanted, heights, range(len(heights)))):
        below = min(int(place), len(heights) - 2)
        share = place - below
        result[:, index] = (1 - share) * values[:, below] + share * values[:, below + 1]
    return result


def _time_step(groups: list[list[Frame]]) -> float:
    """Seconds between time points, by the first clock that runs; 0 if none does."""
    spans = np.array([np.subtract(group[-1].seconds, group[0].seconds) for group in groups])
    running = [span for span in np.median(spans, axis=0) if span > 0]
    return float(running[0]) / (len(groups[0]) - 1) if running else 0.0
