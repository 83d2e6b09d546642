"""NRRD, attached or detached, and 3D Slicer's segmentations (.seg.nrrd) with their layers."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import IO, Any

import nrrd
import numpy as np
from numpy.typing import NDArray

from silversmith.grid import Grid
from silversmith.io.drawn_part import KEY, describe_drawn, honour_drawn
from silversmith.io.formats import blocks
from silversmith.io.request import Request
from silversmith.io.stored import (
    MILLIMETRES,
    RAS_TO_LPS,
    SECONDS,
    Segment,
    Stored,
    arrange,
    honour_signature,
    known_steps,
    placement,
    signature,
    stated_axes,
    volume_layout,
)
from silversmith.reports import palette

_C_TYPES = {"char": "int8", "short": "int16", "int": "int32", "longlong": "int64"}
_ENCODINGS = {"gz": "gzip", "bz2": "bzip2", "txt": "text", "ascii": "text"}
_CASELESS = re.compile(r"^(?:endian|kinds): .*|^[a-z ]+: ", re.IGNORECASE)
_DOMAINS = ("domain", "space", "???", "none")
_TO_LPS = {"right-anterior": RAS_TO_LPS, "ras": RAS_TO_LPS} | dict.fromkeys(
    ("left-anterior", "las"), np.array([1.0, -1.0, 1.0])
)

Header = Mapping[str, Any]


def read(request: Request) -> Stored:
    with request.path.open("rb") as file:
        lines = blocks.header_lines(request, file)
        header = nrrd.read_header(_fields(lines))
        axes = _axes(request, header)
        values = _read_values(request, header, file, lines)
    stored = arrange(values, axes[::-1], **_geometry(header, axes))
    stored = honour_signature(stored, header.get("content", ""))
    stored = honour_drawn(stored, header.get(KEY, ""))
    if _is_segmentation(header):
        return replace(stored, segments=_segments(header, stored))
    return replace(stored, alpha="rgba-color" in header.get("kinds", ()))


def write(stored: Stored, path: Path) -> None:
    values, axes = volume_layout(stored.values, stored.grid)
    if stored.segments is not None and axes[0] == "y":  # Slicer reads only volumes
        values, axes = values[None], "z" + axes
    channels = "list" if stored.segments is not None else "vector"
    kinds = [{"c": channels, "t": "time"}.get(axis, "domain") for axis in axes[::-1]]
    fields = {
        "content": signature(stored.grid),
        "type": {"float32": "float", "float64": "double"}.get(values.dtype.name, values.dtype.name),
        "dimension": values.ndim,
        "sizes": " ".join(map(str, values.shape[::-1])),
        **_geometry_fields(stored.grid, axes[::-1]),
        "kinds": " ".join(kinds),
        "endian": "little",
        "encoding": "gzip",
    }
    lines = ["NRRD0005", *(f"{key}: {value}" for key, value in fields.items())]
    lines += _segment_lines(stored)
    if drawn := describe_drawn(stored):
        lines.append(f"{KEY}:={drawn}")
    with path.open("wb") as file:
        file.write("\n".join([*lines, "", ""]).encode())
        blocks.write_block(file, values, "gzip")


def _fields(lines: Iterator[str]) -> Iterator[str]:
    """The header's lines, up to the list of data files that may end it.

    The format ignores the case of fields' names and of their keywords, and pynrrd does not.
    """
    for line in lines:
        yield _CASELESS.sub(lambda found: found[0].lower(), line)
        if re.match(r"(?i:data ?file): *LIST\b", line):
            return


def _field(header: Header, name: str, default: Any = None) -> Any:
    return header.get(name, header.get(name.replace(" ", ""), default))


def _dtype(header: Header) -> np.dtype[Any]:
    """The type for any of C's spellings, such as ``unsigned short int`` or ``uint16_t``."""
    name = re.sub(r"_t$|(?<=short) int|(?<=long) int|^signed | ", "", header["type"].lower())
    unsigned = name.startswith("u")
    name = re.sub("^u(nsigned)?", "", name)
    name = "u" * unsigned + (_C_TYPES | {"float": "float32"}).get(name, name)
    return np.dtype(name).newbyteorder(">" if header.get("endian") == "big" else "<")


def _read_values(
    request: Request, header: Header, attached: IO[bytes], lines: Iterator[str]
) -> NDArray[Any]:
    values = blocks.allocate(request, header["sizes"][::-1], _dtype(header))
    detached = _field(header, "data file")
    paths = blocks.data_files(request, detached, lines) if detached else [None]
    for path, part in zip(paths, values.reshape(len(paths), -1), strict=True):
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb")) if path else attached
            _read_part(request, header, file, part)
    return values


def _read_part(request: Request, header: Header, file: IO[bytes], part: NDArray[Any]) -> None:
    encoding = _ENCODINGS.get(header["encoding"].lower(), header["encoding"].lower())
    for _ in zip(range(_field(header, "line skip", 0)), file, strict=False):
        pass
    skip = _field(header, "byte skip", 0)
    if encoding == "text":
        file.seek(skip, io.SEEK_CUR)
        blocks.fill_from_text(request, file, part)
    elif encoding == "hex":
        blocks.fill(request, io.BytesIO(bytes.fromhex("".join(file.read().decode().split()))), part)
    else:
        with blocks.decoded(file, encoding) as stream:
            if skip == -1:  # the data are the last bytes
                stream.seek(-part.nbytes, io.SEEK_END)
            blocks.fill(request, stream, part, skip=skip)


def _is_segmentation(header: Header) -> bool:
    return any(key.startswith(("Segment0_", "Segmentation_")) for key in header)


def _directions(header: Header) -> NDArray[np.float64]:
    """A row for each axis, of NaN where it has no direction in space."""
    return np.array(header["space directions"], dtype=float)


def _axes(request: Request, header: Header) -> str:
    """A letter for each stored axis, fastest first."""
    sizes = header["sizes"]
    placed = "space directions" in header
    layered = _is_segmentation(header)
    spatial = iter("xyzc" if layered else "xyzt")
    axes = ""
    for index, kind in enumerate(header.get("kinds", ["domain"] * len(sizes))):
        directed = placed and not np.isnan(_directions(header)[index]).any()
        if kind == "time" or (kind == "list" and not layered and "t" not in axes):
            axes += "t"
        elif directed or (kind in _DOMAINS and not placed):
            axes += next(spatial, "?")
        else:
            axes += "c" if layered or kind not in _DOMAINS or index == 0 else "t"
    # Directions say which axes are space, so the user's word counts only for the others.
    fits = not placed or re.sub("[tc]", "", request.axes or "") == re.sub("[tc]", "", axes)[::-1]
    return stated_axes(request if fits else replace(request, axes=None), sizes[::-1], axes[::-1])[
        ::-1
    ]


def _geometry(header: Header, axes: str) -> dict[str, Any]:
    units = header.get("units", [""] * len(axes))
    steps = {
        axis: step * (SECONDS if axis == "t" else MILLIMETRES).get(unit, 1.0)
        for axis, step, unit in zip(axes, header.get("spacings", ()), units, strict=False)
        if axis != "c"
    }
    if "space directions" not in header:
        return {"spacing": known_steps(steps), "positioned": False}
    directions = _directions(header)
    origin = np.nan_to_num(header.get("space origin", np.zeros(directions.shape[1])))
    start = 0.0
    if len(origin) == 4 and "t" in axes:
        seconds = SECONDS.get(header.get("space units", [""])[-1], 1.0)
        steps["t"], start = directions[axes.index("t"), 3] * seconds, origin[3] * seconds
    rows = directions[[axes.index(axis) for axis in "xyz" if axis in axes], :3]
    space = header.get("space", "").lower()
    signs = next((signs for name, signs in _TO_LPS.items() if space.startswith(name)), np.ones(3))
    origin = origin[:3]
    if "Segmentation_Extent" in header and not space:
        # Slicer's first layout is in RAS, and its origin is that of the uncropped volume.
        signs = RAS_TO_LPS
        origin = origin + np.array(header["Segmentation_Extent"].split()[::2], float) @ rows
    scale = signs[: len(origin)] * MILLIMETRES.get(header.get("space units", [""])[0], 1.0)
    return placement(rows * scale, origin * scale, time_step=steps.get("t", 1.0), start=start)


def _segments(header: Header, stored: Stored) -> tuple[Segment, ...]:
    segments = []
    for index in takewhile(lambda index: f"Segment{index}_ID" in header, count()):
        prefix = f"Segment{index}_"
        name = header.get(prefix + "Name", header[prefix + "ID"])
        # Before layers were shared, each segment had its own, with any value in it.
        layer = int(header.get(prefix + "Layer", index if stored.has_channels else 0))
        value = header.get(prefix + "LabelValue") or max(
            1, (stored.values[..., layer] if stored.has_channels else stored.values).max()
        )
        unescaped = re.sub(r"\\([n\\])", lambda found: found[1].replace("n", "\n"), name)
        segments.append(Segment(unescaped, layer, int(value)))
    return tuple(segments)


def _geometry_fields(grid: Grid, axes: str) -> dict[str, Any]:
    if not grid.positioned:
        return {"spacings": " ".join(str(grid.spacing.get(axis, "nan")) for axis in axes)}
    size = len(axes.replace("c", ""))
    steps = np.eye(4) * grid.spacing["t"]
    steps[:3, :3] = grid.affine[:3, :3].T
    space = {2: "2", 3: "left-posterior-superior", 4: "left-posterior-superior-time"}[size]
    return {
        "space dimension" if size == 2 else "space": space,
        "space directions": " ".join(
            "none" if axis == "c" else nrrd.format_vector(steps["xyzt".index(axis), :size])
            for axis in axes
        ),
        "space origin": nrrd.format_vector(np.append(grid.origin, grid.start)[:size]),
    }


def _segment_lines(stored: Stored) -> list[str]:
    if stored.segments is None:
        return []
    lines = [
        "Segmentation_MasterRepresentation:=Binary labelmap",
        "Segmentation_ContainedRepresentationNames:=Binary labelmap|",
        "Segmentation_ReferenceImageExtentOffset:=0 0 0",
    ]
    for index, segment in enumerate(stored.segments):
        color = bytes.fromhex((segment.color or palette.color(index)).removeprefix("#"))
        fields = {
            "ID": f"Segment_{index + 1}",
            "Name": re.sub(r"\r\n?|\n", r"\\n", segment.name.replace("\\", "\\\\")),
            "Color": " ".join(f"{part / 255:.6g}" for part in color),
            "Layer": segment.layer,
            "LabelValue": segment.value,
            "Extent": " ".join(f"0 {size - 1}" for size in stored.grid.full_shape[:0:-1]),
        }
        lines += [f"Segment{index}_{key}:={value}" for key, value in fields.items()]
    return lines
