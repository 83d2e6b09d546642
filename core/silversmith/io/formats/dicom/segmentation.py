"""DICOM-SEG: binary, fractional and label-map segmentations, whose empty frames may be absent."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.io.formats.dicom import slices
from silversmith.io.formats.dicom.frames import Frame, plane_shape
from silversmith.io.formats.dicom.pixels import each_plane
from silversmith.io.limits import check_size
from silversmith.io.request import Request
from silversmith.io.stored import Segment, Stored, arrange, known_steps, pack_layers


def read(request: Request, frames: list[Frame]) -> Stored:
    header = frames[0].header
    names = {
        int(item.SegmentNumber): str(item.get("SegmentLabel") or item.SegmentNumber)
        for item in header.SegmentSequence
        if item.SegmentNumber  # a label map may describe its background
    }
    places, geometry = _lattice(request, frames)
    if len({(place, frame.segment) for place, frame in zip(places, frames, strict=True)}) < len(
        frames
    ):
        raise request.refusal("draws a segment twice on one slice. Export one time point or tile.")
    shape = (max(places) + 1, *plane_shape(header))
    check_size(request.name, shape, 1)
    if header.SegmentationType == "BINARY":
        values, segments = _binary(frames, places, shape, names)
    elif header.SegmentationType == "LABELMAP":
        values = np.zeros((*shape, 1), np.uint16 if header.BitsAllocated > 8 else np.uint8)
        each_plane(frames, lambda index, plane: np.copyto(values[places[index], ..., 0], plane))
        segments = tuple(Segment(name, 0, number) for number, name in names.items())
    else:
        values, segments = _fractional(request, frames, places, shape, names)
    return replace(arrange(values, "zyxc", **geometry), segments=segments)


def _lattice(request: Request, frames: list[Frame]) -> tuple[list[int], dict[str, Any]]:
    """The slice that each frame belongs to, and the geometry of those slices."""
    first = frames[0]
    if not slices.is_placed(first):
        spacing = known_steps(dict(zip("xy", first.pixel_size or (), strict=False)))
        return [0] * len(frames), {"spacing": spacing, "positioned": False}
    lowest, *others = (group[0] for group in slices.group_slices(frames))
    normal = slices.normal(first)
    offsets = slices.positions(frames) - slices.positions([lowest])
    heights = offsets @ normal
    if not others:
        step = normal * (first.slice_step or first.thickness or 1)
        return [0] * len(frames), slices.geometry(lowest, step)
    closest = np.diff(slices.positions([lowest, *others]) @ normal).min()
    for nominal in filter(None, (first.slice_step, closest)):
        count = max(1, round(heights.max() / nominal))
        step = offsets[heights.argmax()] / count
        places = np.rint(heights / heights.max() * count)
        error = np.linalg.norm(offsets - places[:, None] * step, axis=1).max()
        if error <= slices.ROUNDING * min(nominal, closest):
            return [int(place) for place in places], slices.geometry(lowest, step)
    raise request.refusal(
        f"has frames that lie {error:.3g} mm from any even spacing. Export it as a label map on "
        "an evenly spaced volume."
    )


def _binary(
    frames: list[Frame], places: list[int], shape: tuple[int, ...], names: dict[int, str]
) -> tuple[NDArray[Any], tuple[Segment, ...]]:
    parts: dict[int, list[tuple[Any, NDArray[np.bool_]]]] = defaultdict(list)

    def keep(index: int, plane: NDArray[Any]) -> None:
        # Only the box around what is drawn is kept, as there may be thousands of frames.
        rows, columns = np.flatnonzero(plane.any(axis=1)), np.flatnonzero(plane.any(axis=0))
        if rows.size:
            box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            parts[frames[index].segment].append(((places[index], *box), plane[box] != 0))

    each_plane(frames, keep)
    numbers = sorted(names.keys() | parts.keys())
    return pack_layers(shape, {n: (names.get(n, str(n)), parts[n]) for n in numbers})


def _fractional(
    request: Request,
    frames: list[Frame],
    places: list[int],
    shape: tuple[int, ...],
    names: dict[int, str],
) -> tuple[NDArray[Any], tuple[Segment, ...]]:
    """A layer of probabilities for each segment."""
    layers = {number: layer for layer, number in enumerate(names)}
    check_size(request.name, (len(layers), *shape), 4)
    values = np.zeros((len(layers), *shape), np.float32)
    top = int(frames[0].header.MaximumFractionalValue)

    def keep(index: int, plane: NDArray[Any]) -> None:
        values[layers[frames[index].segment], places[index]] = plane / top

    each_plane(frames, keep)
    return np.moveaxis(values, 0, -1), tuple(
        Segment(names[n], layer, 1) for n, layer in layers.items()
    )
