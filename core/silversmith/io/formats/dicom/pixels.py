"""Decode DICOM frames, a file on each thread, into the values that they stand for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_dtype

from silversmith.errors import InputError
from silversmith.io.formats.dicom.codecs import PLUGIN, SYNTAXES
from silversmith.io.formats.dicom.frames import PIXEL_DATA, Frame, is_palette, plane_shape
from silversmith.io.limits import check_size
from silversmith.threads import map_threads


def each_plane(frames: Sequence[Frame], use: Callable[[int, NDArray[Any]], None]) -> None:
    """Call `use` with each frame's place in `frames` and its stored values, on several threads."""
    by_file: dict[int, dict[int, int]] = defaultdict(dict)
    for place, frame in enumerate(frames):
        by_file[id(frame.header)][frame.index] = place

    def decode(places: dict[int, int]) -> None:
        header = frames[next(iter(places.values()))].header
        name, syntax = Path(str(header.filename)).name, header.file_meta.TransferSyntaxUID
        try:
            decoder = get_decoder(syntax)
        except NotImplementedError:
            raise InputError(
                f"{name} is encoded as {syntax.name}. Export it uncompressed."
            ) from None
        indices = sorted(places)
        every = len(indices) == int(header.get("NumberOfFrames") or 1)
        plugin = PLUGIN if syntax in SYNTAXES else ""
        planes = decoder.iter_array(
            header, indices=None if every else indices, decoding_plugin=plugin
        )
        bits = header.BitsAllocated == 1 and not syntax.is_encapsulated
        try:
            for index in indices:
                use(places[index], _bit_plane(header, index) if bits else next(planes)[0])
        except (ValueError, RuntimeError, EOFError, OSError, StopIteration) as error:
            raise InputError(
                f"{name} has pixels that are damaged or cut short. Copy or export it again."
            ) from error
        for keyword in PIXEL_DATA:
            header.pop(keyword, None)  # or every file's bytes would stay in memory

    map_threads(decode, by_file.values())


def stack(frames: Sequence[Frame], name: str) -> NDArray[Any]:
    """The frames' values after rescaling: whole numbers if they are, and else float32."""
    header = frames[0].header
    stored = np.result_type(*{pixel_dtype(frame.header) for frame in frames}).newbyteorder("=")
    rescales = {(frame.slope, frame.intercept) for frame in frames}
    looked_up = is_palette(header) or "ModalityLUTSequence" in header
    dtype: np.dtype[Any]
    if looked_up:
        dtype = np.dtype(np.uint16)
    elif rescales == {(1, 0)}:
        dtype = stored
    elif stored.itemsize <= 2 and all(s == 1 and i % 1 == 0 for s, i in rescales):
        dtype = np.dtype(np.int16)
    else:
        dtype = np.result_type(stored, np.float32)
    shape = (len(frames), *plane_shape(header))
    check_size(name, shape, dtype.itemsize)
    values = np.empty(shape, dtype)
    too_wide: dict[int, NDArray[Any]] = {}

    def place(index: int, plane: NDArray[Any]) -> None:
        frame = frames[index]
        if looked_up:
            values[index] = _look_up(plane, frame.header)
        elif dtype.kind == "f":
            values[index] = plane * frame.slope + frame.intercept
        elif rescales == {(1, 0)}:
            values[index] = plane
        else:
            values[index] = shifted = np.add(plane, int(frame.intercept), dtype=np.int32)
            if shifted.min() < -(2**15) or shifted.max() >= 2**15:
                too_wide[index] = shifted

    each_plane(frames, place)
    if too_wide:
        values = values.astype(np.int32)
        for index, plane in too_wide.items():
            values[index] = plane
    return values


def _bit_plane(header: Dataset, index: int) -> NDArray[np.uint8]:
    """A frame of one bit a pixel. It may start inside a byte, where pydicom loses its place."""
    count = header.Rows * header.Columns
    first, skip = divmod(index * count, 8)
    packed = np.frombuffer(header.PixelData, np.uint8, (skip + count + 7) // 8, first)
    return np.unpackbits(packed, bitorder="little")[skip : skip + count].reshape(header.Rows, -1)


def _look_up(plane: NDArray[Any], header: Dataset) -> NDArray[Any]:
    return (
        apply_color_lut(plane, header) if is_palette(header) else apply_modality_lut(plane, header)
    )
