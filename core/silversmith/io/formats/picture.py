"""PNG, JPEG, BMP and GIF. A picture is in px: its dpi describes paper, not the specimen."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from silversmith.errors import InputError
from silversmith.io.limits import check_size
from silversmith.io.request import Request
from silversmith.io.stored import Stored, arrange, upright

_FORMATS = ("PNG", "JPEG", "BMP", "GIF")
_CONVERTED = {"CMYK": "RGB", "YCbCr": "RGB", "PA": "RGBA"}
_PNG_DEPTH = 24  # the offset of the bit depth in the file


def read(request: Request) -> Stored:
    try:
        picture = Image.open(request.path, formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise request.refusal(
            f"is too large for a picture. Crop it, or use TIFF. {error}"
        ) from error
    with picture:
        check_size(request.name, [*picture.size, len(picture.getbands())], 2)
        if picture.format != "MPO" and getattr(picture, "is_animated", False):
            raise request.refusal("is an animation. Save its frames as a TIFF stack.")
        values = _decode(request.path, picture)
        palette = _palette(picture) if picture.mode == "P" else None
        clear = palette is not None and picture.info.get("transparency") in (0, b"\0")
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
    stored = upright(arrange(values, "yxc"[: values.ndim]), orientation)
    alpha = values.shape[2:] in ((2,), (4,))
    return replace(stored, picture=True, palette=palette, alpha=alpha, clear_ground=clear)


def write(stored: Stored, path: Path) -> None:
    values, suffix = stored.values, path.suffix.lower()
    channels = values.shape[-1] if stored.has_channels else 1
    planes = [size for size in stored.grid.shape[:-2] if size > 1]
    if planes or len(stored.grid.dims) < 2 or channels not in (1, 3, 4 if suffix == ".png" else 3):
        raise InputError(
            f"{path.name} can hold one grey or colour slice, but the array is "
            f"{' x '.join(map(str, values.shape))}. Select a slice, or write .nii.gz or .tif."
        )
    values = values.reshape(values.shape[len(stored.grid.dims) - 2 :])
    top = 2**16 - 1 if suffix == ".png" else 255
    if not (values.min() >= 0 and values.max() <= top) or (
        values.dtype.kind == "f" and (values % 1).any()
    ):
        raise InputError(
            f"{path.name} can hold whole numbers from 0 to {top}, but the array has {values.dtype} "
            f"values from {values.min():g} to {values.max():g}. Write .tif, .nrrd or .nii.gz."
        )
    deep = suffix == ".png" and (values.dtype == np.uint16 or values.max() > 255)
    values = np.ascontiguousarray(values, np.uint16 if deep else np.uint8)
    if deep and channels > 1:
        from imagecodecs import png_encode

        path.write_bytes(png_encode(values))
    else:
        Image.fromarray(values).save(path, quality=95, compress_level=3)


def _decode(path: Path, picture: Image.Image) -> NDArray[Any]:
    if picture.format == "PNG" and len(picture.getbands()) > 1:
        data = path.read_bytes()
        if data[_PNG_DEPTH] == 16:  # Pillow would cut colour to 8 bits
            from imagecodecs import png_decode

            return np.asarray(png_decode(data))
    if picture.mode == "1":  # Pillow's own array has 255 in its booleans
        return np.asarray(np.asarray(picture.convert("L")) != 0)
    return np.array(
        picture.convert(_CONVERTED[picture.mode]) if picture.mode in _CONVERTED else picture
    )


def _palette(picture: Image.Image) -> NDArray[np.uint8]:
    colours = np.array(picture.getpalette("RGB"), np.uint8).reshape(-1, 3)
    return np.pad(colours, [(0, 256 - len(colours)), (0, 0)])
