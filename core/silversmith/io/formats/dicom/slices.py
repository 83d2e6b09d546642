"""The positions of parallel DICOM frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from silversmith.io.formats.dicom.frames import Frame
from silversmith.io.stored import placement

ROUNDING = 0.1
"""The share of a slice step that positions may be off by: some are written to 0.1 mm."""

_SAME_POSITION = 0.005  # mm


def is_placed(frame: Frame) -> bool:
    return not (frame.position is None or frame.orientation is None or frame.pixel_size is None)


def normal(frame: Frame) -> NDArray[np.float64]:
    across = np.cross(*np.asarray(frame.orientation))
    return np.asarray(across / np.linalg.norm(across), dtype=float)


def positions(frames: Sequence[Frame]) -> NDArray[np.float64]:
    return np.array([frame.position for frame in frames], dtype=float)


def group_slices(frames: Sequence[Frame]) -> list[list[Frame]]:
    """Frames by position, ascending along the normal, and at each position in order of time."""
    groups = [list(frames)]
    if is_placed(frames[0]):
        heights = positions(frames) @ normal(frames[0])
        order = np.argsort(heights, kind="stable")
        starts = np.flatnonzero(np.diff(heights[order]) > _SAME_POSITION) + 1
        groups = [[frames[index] for index in part] for part in np.split(order, starts)]
    return [sorted(group, key=lambda frame: frame.order) for group in groups]


def geometry(first: Frame, step: ArrayLike, *, time_step: float = 1.0) -> dict[str, Any]:
    """The geometry of slices that start at `first` and move by `step`, which a tilt shears."""
    axes = np.asarray(first.orientation)
    in_plane = (
        axes / np.linalg.norm(axes, axis=1, keepdims=True) * np.asarray(first.pixel_size)[:, None]
    )
    return placement([*in_plane, np.asarray(step)], np.asarray(first.position), time_step=time_step)
