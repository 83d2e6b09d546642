"""The options that settle how an ambiguous file is read."""

from collections.abc import Mapping
from typing import TypedDict

from silversmith.settings import Choice, Flag, Number

FOREGROUND: Choice[str | None] = Choice(
    "foreground",
    "Object",
    "Whether the object in a mask is the dark or the light part.",
    default=None,
    options={None: "Ask if unclear", "dark": "Dark on light", "light": "Light on dark"},
)
THRESHOLD = Number(
    "threshold",
    "Threshold",
    "Read a probability map or a soft-edged picture as the mask of values from this one up.",
    default=0.5,
    minimum=-1e12,
    maximum=1e12,
)
TRANSFORM: Choice[str | None] = Choice(
    "transform",
    "NIfTI position",
    "Which position to believe where a NIfTI file holds two that disagree.",
    default=None,
    options={None: "Ask if they differ", "sform": "sform", "qform": "qform"},
)
RESAMPLE = Flag(
    "resample",
    "Resample",
    "Interpolate where slices are unevenly spaced or grids do not match. This is lossy.",
    default=False,
)

ALL_LABELS = "all"
"""The `label` that stands for every label together."""

STACK = "stack"
"""The `member` that stands for all of a folder's pictures, as slices in order of their names."""

DICOM_FILES = "dicom"
"""The `member` that stands for a folder's DICOM files."""


class ReadOptions(TypedDict, total=False):
    """The options that every reader takes. A file ignores those that do not concern it.

    Attributes
    ----------
    name
        What messages call the file, and the result's name. By default the file's own name.
    member
        Which file of a folder or zip archive to read, or ``"stack"`` for all as slices.
    series
        Which DICOM series, TIFF series or netCDF variable to read.
    axes
        A letter from ``tzyxc`` for each stored axis, slowest first, where the file does not say.
    spacing
        Steps by dim, in mm and seconds, in place of the file's own.
    channel
        The index of the only channel to keep.
    transform
        ``"sform"`` or ``"qform"``, for a NIfTI file in which they disagree.
    resample
        Whether to interpolate uneven DICOM slices, and a mask that does not fit `like`.
    """

    name: str | None
    member: str | None
    series: str | int | None
    axes: str | None
    spacing: Mapping[str, float] | None
    channel: int | None
    transform: str | None
    resample: bool
