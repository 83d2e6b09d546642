"""Sort DICOM files into series, and a series' frames into a volume."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from silversmith.io.formats.dicom import segmentation, volume
from silversmith.io.formats.dicom.frames import Frame, plane_shape, read_frames
from silversmith.io.formats.dicom.slices import group_slices
from silversmith.io.request import Request
from silversmith.io.stored import Stored
from silversmith.phrases import counted

_SAME_PLANE = 1e-3  # scanners round direction cosines and pixel sizes differently in each file


def read(request: Request, paths: Sequence[Path]) -> Stored:
    found = _describe(_read_series(paths))
    if not found:
        raise request.refusal(
            "holds no DICOM image, only reports, plans or contours. Export an RT structure set as "
            "DICOM-SEG or a label map."
        )
    if request.series is not None and str(request.series) not in found:
        uids = [key for key, (_, frames) in found.items() if _uid(frames[0]) == request.series]
        request = replace(request, series=uids[0]) if len(uids) == 1 else request
    frames = request.choose_series(found)
    reader = segmentation.read if "SegmentationType" in frames[0].header else volume.read
    return reader(request, frames)


def _uid(frame: Frame) -> str:
    return str(frame.header.get("SeriesInstanceUID", ""))


def _read_series(paths: Sequence[Path]) -> list[list[Frame]]:
    series: dict[str, dict[object, Frame]] = defaultdict(dict)
    for path in paths:
        for frame in read_frames(path):
            instance = frame.header.get("SOPInstanceUID") or path
            # A second copy of a file is not a second time point.
            copy = (instance, frame.order, frame.kind, str(frame.position))
            whole = "SegmentationType" in frame.header
            series[f"{_uid(frame)} {instance if whole else ''}"][copy] = frame
    return [list(frames.values()) for frames in series.values()]


def _describe(series: list[list[Frame]]) -> dict[str, tuple[str, list[Frame]]]:
    """Each image by a short key: its series number, with a part where that is not enough."""
    by_number: dict[int, list[tuple[str, list[Frame]]]] = defaultdict(list)
    for frames in series:
        by_number[int(frames[0].header.get("SeriesNumber") or 0)] += _split(frames)
    found = {}
    for number, parts in sorted(by_number.items()):
        for part, (kind, frames) in enumerate(parts, 1):
            header = frames[0].header
            key = f"{number}.{part}" if len(parts) > 1 else str(number)
            title = " ".join(
                filter(None, [header.get("Modality"), header.get("SeriesDescription"), kind])
            )
            count = counted(len(frames), "image")
            found[key] = f"{key}: {title}, {count} of {header.Rows} x {header.Columns}", frames
    # The largest comes first, since scouts and screenshots are seldom what is wanted.
    return dict(sorted(found.items(), key=lambda item: -len(item[1][1])))


def _split(frames: list[Frame]) -> list[tuple[str, list[Frame]]]:
    """Part a series where its frames cannot be one image: scouts, other planes, other echoes."""
    stacks: list[tuple[list[float], list[Frame]]] = []
    for frame in sorted(frames, key=lambda frame: frame.order):
        orientation = np.zeros(6) if frame.orientation is None else frame.orientation.ravel()
        shape = plane_shape(frame.header)
        plane = [
            *shape[:2],
            len(shape),
            frame.position is None,
            *orientation,
            *(frame.pixel_size or (0, 0)),
        ]
        alike = (members for known, members in stacks if _close(known, plane))
        if (members := next(alike, None)) is None:
            stacks.append((plane, members := []))
        members.append(frame)
    parts = []
    for _, members in stacks:
        kinds = sorted({frame.kind for frame in members})
        if len(kinds) > 1 and len(group_slices(members)) < len(members):
            parts += [(kind, [frame for frame in members if frame.kind == kind]) for kind in kinds]
        else:
            parts.append(("", members))
    return parts


def _close(first: list[float], second: list[float]) -> bool:
    return all(abs(a - b) <= _SAME_PLANE for a, b in zip(first, second, strict=True))
