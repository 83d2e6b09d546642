"""TIFF: plain pages, ImageJ hyperstacks and OME-TIFF. A TIFF has a spacing but no position."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import PHOTOMETRIC

from silversmith.io.limits import check_size
from silversmith.io.request import Request
from silversmith.io.stored import (
    MILLIMETRES,
    SECONDS,
    Stored,
    arrange,
    known_steps,
    stated_axes,
    upright,
)
from silversmith.threads import thread_count

_AXES = {"T": "t", "Z": "z", "Y": "y", "X": "x", "C": "c", "S": "c"}
_IMAGEJ_TYPES = ("uint8", "uint16", "float32")
_STRAIGHT_LINE = 0  # among the calibration functions of ImageJ


def read(request: Request) -> Stored:
    with tifffile.TiffFile(request.path) as tiff:
        ome = _ome_images(request, tiff)
        index, run = _choose_series(request, tiff)
        first = run[0]
        page = first.keyframe
        shape, letters = first.shape, first.axes
        if len(run) > 1:
            shape, letters = (len(run), *shape), "I" + letters
        check_size(request.name, shape, first.dtype.itemsize)
        _check_whole(request, tiff, run)
        axes = stated_axes(request, shape, _default_axes(tiff, letters, first.dtype))
        spacing = _ome_spacing(ome[index]) if ome else _imagej_spacing(tiff, page)
        request.need_slice_step(axes, spacing)
        arrays = [series.asarray(maxworkers=thread_count()) for series in run]
        values = np.stack(arrays) if len(run) > 1 else arrays[0]
        stored = arrange(_calibrated(tiff, values), axes, spacing=spacing, positioned=False)
        if page.photometric == PHOTOMETRIC.SEPARATED and stored.values.shape[-1] == 4:
            stored = replace(stored, values=_from_inks(stored.values))
        return replace(
            upright(stored, page.tags.valueof("Orientation", 1)),
            picture=True,
            palette=_palette(tiff, page),
            alpha="c" in axes and tuple(page.extrasamples) in ((1,), (2,)),
            inverted=page.photometric == PHOTOMETRIC.MINISWHITE,
        )


def write(stored: Stored, path: Path) -> None:
    grid = stored.grid
    values = stored.values.reshape(*grid.full_shape, -1)
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:  # OME has no such type
        values = values.astype(np.int32 if np.abs(values).max() < 2**31 else np.float64)
    rgb = values.shape[-1] == 3 and values.dtype == np.uint8
    values = values[:, :, None] if rgb else np.moveaxis(values, -1, 2)
    metadata: dict[str, Any] = {"axes": "TZCYXS"[: values.ndim]}
    steps, calibrated = grid.spacing, grid.unit == "mm"
    ome = ".ome." in path.name.lower() or values.dtype.name not in _IMAGEJ_TYPES
    if ome:
        metadata["TimeIncrement"] = steps["t"]
        for dim in "xyz" if calibrated else "":
            key = f"PhysicalSize{dim.upper()}"
            metadata |= {key: steps[dim], f"{key}Unit": "mm"}
    else:
        metadata["finterval"] = steps["t"]
        metadata |= {"spacing": steps["z"], "unit": "mm"} if calibrated else {}
    tifffile.imwrite(
        path,
        values,
        imagej=not ome,
        ome=ome,
        photometric="rgb" if rgb else "minisblack",
        resolution=(1 / steps["x"], 1 / steps["y"]),
        resolutionunit="NONE",
        compression="zlib",
        metadata=metadata,
    )


def _ome_images(request: Request, tiff: Any) -> list[ElementTree.Element]:
    """The description of each OME image, after checking the other files that they name."""
    if not tiff.is_ome:
        return []
    root = ElementTree.fromstring(tiff.ome_metadata)
    for link in root.iterfind(".//{*}TiffData/{*}UUID[@FileName]"):
        if link.text != root.get("UUID"):
            request.companion(link.attrib["FileName"])
    return root.findall("{*}Image/{*}Pixels")


def _choose_series(request: Request, tiff: Any) -> tuple[int, list[Any]]:
    """The series to read, by its index; or all, where each slice was appended as its own."""
    full = [(i, each) for i, each in enumerate(tiff.series) if not each.keyframe.is_reduced]
    if not full:
        raise request.refusal("holds no image. Copy or export it again.")
    kinds = {(each.shape, each.dtype, each.axes) for _, each in full}
    if len(kinds) == 1 and full[0][1].axes in ("YX", "YXS") and not tiff.is_ome:
        return 0, [each for _, each in full]
    return request.choose_series(
        {
            str(i + 1): (f"image {i + 1}, {' x '.join(map(str, each.shape))}", (i, [each]))
            for i, each in full
        }
    )


def _check_whole(request: Request, tiff: Any, run: list[Any]) -> None:
    """Refuse what tifffile would fill with zeros, or quietly read as fewer pages."""
    size = tiff.filehandle.size
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    whole = not any(tiff.filehandle.read(tiff.tiff.offsetsize))  # the last page points to no other
    stated = (tiff.imagej_metadata or {}).get("images", 0)
    whole &= stated * run[0].keyframe.size <= run[0].size
    for series in run:
        if series.dataoffset is not None:
            whole &= series.dataoffset + series.nbytes <= series.keyframe.parent.filehandle.size
        else:
            whole &= all(page is not None for page in series.pages)
    if not whole:
        raise request.refusal(
            f"is cut short: its {size:,} bytes lack pages that it names. Copy or export it again."
        )


def _default_axes(tiff: Any, letters: str, dtype: np.dtype[Any]) -> str | None:
    # Unless told otherwise, tifffile saves a stack of three or four slices as planes of colour.
    if tiff.is_shaped and letters.endswith("SYX"):
        if dtype == np.uint8:
            return None
        letters = letters.replace("S", "Q")
    unnamed = [letter for letter in letters if letter not in _AXES]
    free = [axis for axis in "tz" if axis.upper() not in letters]
    if len(unnamed) > min(1, len(free)):
        return None
    return "".join(_AXES.get(letter) or free[-1] for letter in letters)


def _ome_spacing(pixels: ElementTree.Element) -> dict[str, float]:
    seconds = SECONDS.get(pixels.get("TimeIncrementUnit", "s"), 1.0)
    steps = {"t": float(pixels.get("TimeIncrement", 0)) * seconds}
    for dim in "xyz":
        key = f"PhysicalSize{dim.upper()}"
        steps[dim] = float(pixels.get(key, 0)) * MILLIMETRES.get(pixels.get(f"{key}Unit", "µm"), 0)
    return known_steps(steps if steps["x"] and steps["y"] else {"t": steps["t"]})


def _imagej_spacing(tiff: Any, page: Any) -> dict[str, float]:
    """ImageJ's calibration. The resolution of any other TIFF is a printer's, like a PNG's dpi."""
    notes = tiff.imagej_metadata or {}
    steps = {"t": notes.get("finterval", 0) * SECONDS.get(notes.get("tunit", "sec"), 1.0)}
    if notes.get("unit") in MILLIMETRES:
        across, down = page.get_resolution()
        sizes = {"x": 1 / across, "y": 1 / down, "z": notes.get("spacing", 1.0)}
        for dim, size in sizes.items():
            steps[dim] = size * MILLIMETRES.get(notes.get(f"{dim}unit", notes["unit"]), 0)
    return known_steps(steps)


def _calibrated(tiff: Any, values: NDArray[Any]) -> NDArray[Any]:
    """Apply ImageJ's straight line, by which it saves signed values, such as CT's, as unsigned."""
    notes = tiff.imagej_metadata or {}
    offset, slope = notes.get("c0", 0), notes.get("c1", 1)
    if notes.get("cf") != _STRAIGHT_LINE or values.dtype.kind != "u" or (offset, slope) == (0, 1):
        return values
    if slope != 1 or offset % 1:
        return np.asarray(values * np.float32(slope) + np.float32(offset))
    fits = int(values.min()) + offset >= -(2**15) and int(values.max()) + offset < 2**15
    return np.asarray(np.add(values, int(offset), dtype=np.int32), np.int16 if fits else np.int32)


def _from_inks(cmyk: NDArray[Any]) -> NDArray[Any]:
    top = np.iinfo(cmyk.dtype).max
    return np.asarray(np.rint((top - cmyk[..., :3]) * (1 - cmyk[..., 3:] / top)), cmyk.dtype)


def _palette(tiff: Any, page: Any) -> Any:
    # ImageJ saves its display table as a palette, although the values are intensities.
    if page.photometric != PHOTOMETRIC.PALETTE or tiff.is_imagej:
        return None
    colours = page.colormap.T
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
