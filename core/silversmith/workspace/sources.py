"""Read one uploaded source as what it seems to be, and picture the result."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import numpy as np
import xarray as xr

from silversmith.errors import AmbiguousInputError, InputError
from silversmith.io.interpret import Drawing, image_of, looks_drawn, place_on, with_note
from silversmith.io.inventory import Source
from silversmith.io.load import load, make_request
from silversmith.io.request import Request
from silversmith.io.settings import ReadOptions
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, Picture, busiest_slice, picture
from silversmith.workspace.scans import Kind, Scans

IMAGE = "image"
"""A source's option that holds the id of the image that it was drawn on, or 0 for none."""

RESAMPLE_MASK = "resample_mask"
"""A source's option that allows it to be interpolated onto that image."""


@dataclass(frozen=True)
class Content:
    """An image, a mask or a label map under the name ``""``, or masks that overlap by theirs."""

    kind: Kind
    arrays: Mapping[str, xr.DataArray]

    @property
    def first(self) -> xr.DataArray:
        return next(iter(self.arrays.values()))


def read_source(source: Source, kind: str | None) -> Content:
    """Read a source as an ``"image"``, a ``"mask"``, or with None as its values suggest."""
    given = source.options
    options = {name: given[name] for name in ReadOptions.__annotations__ if name in given}
    request = make_request(source.path, cast("ReadOptions", {"name": source.name, **options}))
    stored = load(request)
    kind = given.get("kind", kind) or ("mask" if looks_drawn(stored) else "image")
    if kind == "image":
        image = _finite(request, image_of(request, stored), given.get("missing"))
        return Content("image", {"": image})
    drawing = Drawing(
        request, stored, foreground=given.get("foreground"), threshold=given.get("threshold")
    )
    if len(drawing.structures.segments) < 2:
        return Content("mask", {"": drawing.mask(None)})
    with suppress(AmbiguousInputError):
        return Content("labels", {"": drawing.labels(None)})
    return Content("mask", drawing.masks())


def preview(source: Source, kind: str | None, scans: Scans, *, side: int) -> Picture | None:
    """A slice of a source, with the first choice for what is still open; None if it is refused."""
    try:
        content = read_source(source, kind)
    except AmbiguousInputError as question:
        if question.option in source.options:
            return None
        first = {question.option: next(iter(question.choices.values()))}
        return preview(source.with_options(**first), kind, scans, side=side)
    except InputError:
        return None
    if content.kind == "image":
        return picture(content.first, size=side)
    if image_id := source.options.get(IMAGE):
        image = scans.load(image_id)
        mask = place_on(content.first, image, resample=True) > 0
        return picture(
            image, [Outline(mask, "", palette.RESULT)], at=busiest_slice(mask), size=side
        )
    mask = content.first > 0
    ink = xr.DataArray(np.frombuffer(bytes.fromhex(palette.RESULT[1:]), np.uint8), dims="c")
    return picture(mask.isel(busiest_slice(mask)) * ink, size=side)


def _finite(request: Request, image: xr.DataArray, missing: float | None) -> xr.DataArray:
    """Nothing can be computed on NaN, which some programs write outside the body."""
    values = image.values
    if values.dtype.kind != "f" or np.isfinite([values.min(), values.max()]).all():
        return image
    planes = values.reshape(-1, *values.shape[-2:])  # one at a time, to need no second image
    count = f"{sum(np.count_nonzero(~np.isfinite(plane)) for plane in planes):,} values"
    if missing is None:
        lowest = min(float(plane.min(where=np.isfinite(plane), initial=0)) for plane in planes)
        choices = {f"replace them by {each:.6g}": each for each in (0.0, lowest)}
        raise request.question(f"has {count} that are NaN or infinite.", "missing", choices)
    for plane in planes:
        plane[~np.isfinite(plane)] = missing
    return with_note(image, f"{count} that were NaN or infinite were replaced by {missing:.6g}.")
