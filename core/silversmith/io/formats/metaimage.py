"""MetaImage: .mha, and .mhd with its data files.

The header is read here, not by ITK, because the data files that it names and the size that it
claims must be checked first, and nothing else is left to do after that.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from silversmith.io.formats import blocks
from silversmith.io.request import Request
from silversmith.io.stored import (
    Stored,
    arrange,
    honour_signature,
    known_steps,
    placement,
    signature,
    volume_layout,
)

_TYPES = {
    "MET_CHAR": "i1",
    "MET_UCHAR": "u1",
    "MET_SHORT": "i2",
    "MET_USHORT": "u2",
    "MET_INT": "i4",
    "MET_UINT": "u4",
    "MET_LONG": "i4",
    "MET_ULONG": "u4",
    "MET_LONG_LONG": "i8",
    "MET_ULONG_LONG": "u8",
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
}
_SYNONYMS = {
    "Position": "Offset",
    "Origin": "Offset",
    "Orientation": "TransformMatrix",
    "Rotation": "TransformMatrix",
    "ElementByteOrderMSB": "BinaryDataByteOrderMSB",
}


def read(request: Request) -> Stored:
    with request.path.open("rb") as attached:
        lines = blocks.header_lines(request, attached)
        header = _read_header(lines)
        sizes = [int(size) for size in header["DimSize"].split()][: int(header["NDims"])]
        if not 2 <= len(sizes) <= 4:
            raise request.refusal(f"has {len(sizes)} axes. Export an image with 2 to 4.")
        order = ">" if _is_true(header.get("BinaryDataByteOrderMSB", "False")) else "<"
        dtype = np.dtype(order + _TYPES[header["ElementType"].removesuffix("_ARRAY")])
        channels = int(header.get("ElementNumberOfChannels", 1))
        values = blocks.allocate(request, [*sizes[::-1], channels], dtype)
        source = header["ElementDataFile"]
        paths = [None] if source.upper() == "LOCAL" else blocks.data_files(request, source, lines)
        for path, part in zip(paths, values.reshape(len(paths), -1), strict=True):
            with ExitStack() as stack:
                file = stack.enter_context(path.open("rb")) if path else attached
                _read_part(request, header, file, part)
    stored = arrange(values, "tzyx"[-len(sizes) :] + "c", **_geometry(header, len(sizes)))
    return honour_signature(stored, header.get("Comment", ""))


def write(stored: Stored, path: Path) -> None:
    grid = stored.grid
    values, axes = volume_layout(stored.values, grid)
    size = len(axes.replace("c", ""))
    packed = io.BytesIO()
    blocks.write_block(packed, values, "zlib")
    directions = np.eye(4)
    directions[:3, :3] = grid.direction.T
    position = {
        "TransformMatrix": _spaced(directions[:size, :size].flat),
        "Offset": _spaced([*grid.origin, grid.start][:size]),
    }
    detached = path.with_suffix(".zraw") if path.suffix.lower() == ".mhd" else None
    fields = {
        "ObjectType": "Image",
        "NDims": size,
        "Comment": signature(grid),
        "BinaryData": True,
        "BinaryDataByteOrderMSB": False,
        "CompressedData": True,
        "CompressedDataSize": packed.tell(),
        **(position if grid.positioned else {}),
        "ElementSpacing": _spaced(grid.spacing[dim] for dim in "xyzt"[:size]),
        "DimSize": _spaced(values.shape[:size][::-1]),
        "ElementNumberOfChannels": values.shape[-1] if "c" in axes else 1,
        "ElementType": next(name for name, code in _TYPES.items() if code == values.dtype.str[1:]),
        "ElementDataFile": detached.name if detached else "LOCAL",
    }
    path.write_bytes("".join(f"{key} = {value}\n" for key, value in fields.items()).encode())
    with (detached or path).open("ab") as file:
        file.write(packed.getbuffer())


def _read_header(lines: Iterator[str]) -> dict[str, str]:
    header = {}
    for line in lines:
        key, _, value = (part.strip() for part in line.partition("="))
        header[_SYNONYMS.get(key, key)] = value
        if key == "ElementDataFile":
            break
    return header


def _read_part(
    request: Request, header: dict[str, str], file: IO[bytes], part: NDArray[Any]
) -> None:
    if not _is_true(header.get("BinaryData", "True")):
        blocks.fill_from_text(request, file, part)
        return
    skip = int(header.get("HeaderSize", 0))
    if skip == -1:  # the data are the last bytes
        file.seek(-part.nbytes, io.SEEK_END)
    elif skip:
        file.seek(skip)
    encoding = "raw"
    if _is_true(header.get("CompressedData", "False")):
        encoding = "gzip" if file.read(2) == b"\x1f\x8b" else "zlib"
        file.seek(-2, io.SEEK_CUR)
    with blocks.decoded(file, encoding) as stream:
        blocks.fill(request, stream, part)


def _geometry(header: dict[str, str], size: int) -> dict[str, Any]:
    def numbers(key: str, default: Any) -> NDArray[np.float64]:
        return np.array(header[key].split() if key in header else default, float)

    steps = numbers("ElementSpacing", numbers("ElementSize", []))[:size]
    if "Offset" not in header and "TransformMatrix" not in header:
        return {"spacing": known_steps(dict(zip("xyzt", steps, strict=False))), "positioned": False}
    steps = np.append(np.where(steps == 0, 1, steps), np.ones(4))
    rows = numbers("TransformMatrix", np.eye(size)).reshape(size, size) * steps[:size, None]
    origin = numbers("Offset", np.zeros(size))[:size]
    return placement(rows[:3, :3], origin[:3], time_step=steps[3], start=origin[3:].sum())


def _is_true(text: str) -> bool:
    return text[:1] in ("T", "t", "1")


def _spaced(numbers: Iterable[Any]) -> str:
    return " ".join(map(str, numbers))
