"""Which series each DICOM file belongs to, from its header."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from silversmith.errors import InputError
from silversmith.io.formats.dicom.frames import read_frames


@dataclass(frozen=True)
class Series:
    """The files of one series. Its `title` holds no free text, which could name a patient."""

    title: str
    description: str
    is_segmentation: bool
    paths: list[Path]


def sort_into_series(paths: Sequence[Path]) -> tuple[list[Series], list[Path]]:
    """The series that hold pixels, largest first, and the files that hold none.

    A damaged file joins the largest series of its folder, so that it is never read without it.
    """
    found: dict[str, Series] = {}
    unread: dict[Path, list[Path]] = defaultdict(list)
    pixelless = []
    for path in paths:
        try:
            frames = read_frames(path)
        except InputError:
            unread[path.parent].append(path)
            continue
        if frames:
            header = frames[0].header
            number = header.get("SeriesNumber") or ""
            title = f"{header.get('Modality') or 'DICOM'} series {number}".strip()
            blank = Series(
                title, header.get("SeriesDescription") or "", "SegmentationType" in header, []
            )
            found.setdefault(str(header.get("SeriesInstanceUID")), blank).paths.append(path)
        else:
            pixelless.append(path)
    ranked = sorted(found.values(), key=lambda series: -len(series.paths))
    for folder, damaged in unread.items():
        there = (each for each in ranked if any(path.parent == folder for path in each.paths))
        if (series := next(there, None)) is None:
            ranked.append(series := Series("DICOM series", "", False, []))
        series.paths.extend(damaged)
    return ranked, pixelless
