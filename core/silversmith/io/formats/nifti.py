"""NIfTI-1, NIfTI-2 and Analyze, as single files or as .hdr with .img, plain or gzipped."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import IO, Any

import numpy as np
from nibabel.nifti1 import Nifti1Extension, Nifti1Header
from nibabel.nifti2 import Nifti2Header
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from numpy.typing import NDArray

from silversmith.grid import ROUNDING, WORLD_ORDER, Grid
from silversmith.io.drawn_part import KEY, describe_drawn, honour_drawn
from silversmith.io.formats.blocks import allocate, decoded, fill, write_block
from silversmith.io.request import Request
from silversmith.io.stored import (
    RAS_TO_LPS,
    Stored,
    arrange,
    honour_signature,
    known_steps,
    placement,
    signature,
    volume_layout,
)

_MILLIMETRES = {1: 1e3, 3: 1e-3}  # by the codes in xyzt_units
_SECONDS = {16: 1e-3, 24: 1e-6}
_RGB = np.dtype([("R", "u1"), ("G", "u1"), ("B", "u1")])
_QUATERNION = ("quatern_b", "quatern_c", "quatern_d")
_DRAWN_COMMENT = re.compile(f"{KEY}: ({{.*?}})".encode())
_SEARCHED_BYTES = 1 << 20


def read(request: Request) -> Stored:
    with _opened(request.path) as stream:
        header = _read_header(stream)
        sizes = _sizes(request, header)
        geometry = _geometry(request, header, sizes)
        values = allocate(request, list(sizes.values()), header.get_data_dtype())
        offset = int(header["vox_offset"])
        if header["magic"].item()[:3] in (b"n+1", b"n+2"):
            # Some writers leave the offset at 0, which stands for just after the header.
            gap = max(offset - header.sizeof_hdr, 4)
            extensions = stream.read(min(gap, _SEARCHED_BYTES))
            fill(request, stream, values, skip=gap - len(extensions))
        else:
            extensions = b""
            with _opened(_image_file(request)) as data:
                fill(request, data, values, skip=offset)
    axes = "".join(sizes)
    colours = values.dtype.names
    if colours:
        values, axes = structured_to_unstructured(values), axes + "c"
    else:
        values = _scaled(values, float(header["scl_slope"]), float(header["scl_inter"]))
    stored = replace(arrange(values, axes, **geometry), alpha=len(colours or ()) == 4)
    stored = honour_signature(stored, header["descrip"].item().decode(errors="replace"))
    drawn = _DRAWN_COMMENT.search(extensions)
    return honour_drawn(stored, drawn[1].decode(errors="replace")) if drawn else stored


def write(stored: Stored, path: Path) -> None:
    grid = stored.grid
    values, axes = volume_layout(stored.values, grid)
    header = Nifti2Header() if max(values.shape) >= 2**15 else Nifti1Header()
    if "c" in axes and values.shape[-1] == 3 and values.dtype == np.uint8:
        values = unstructured_to_structured(values, _RGB)
    elif "c" in axes:
        values = np.moveaxis(values.reshape(*grid.full_shape, -1), -1, 0)
        header.set_intent("vector")
    header.set_data_dtype(values.dtype)
    header.set_data_shape(values.shape[::-1])
    header["pixdim"][1:5] = [grid.spacing[dim] for dim in "xyzt"]
    header["toffset"] = grid.start
    header["descrip"] = signature(grid)
    header.set_xyzt_units("mm" if grid.unit == "mm" else "unknown", "sec")
    if grid.positioned:
        _set_position(header, grid)
    if drawn := describe_drawn(stored):
        header.extensions.append(Nifti1Extension("comment", f"{KEY}: {drawn}".encode()))
    head = io.BytesIO()
    header.write_to(head)
    with path.open("wb") as file:
        encoding = "gzip" if path.suffix.lower() == ".gz" else "raw"
        write_block(file, values, encoding, head.getvalue())


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        # Raw voxels could begin with gzip's mark by chance.
        zipped = file.peek(2)[:2] == b"\x1f\x8b" and path.suffix.lower() != ".img"
        with decoded(file, "gzip" if zipped else "raw") as stream:
            yield stream


def _read_header(stream: IO[bytes]) -> Any:
    start = stream.read(4)
    second = Nifti2Header.sizeof_hdr in (int.from_bytes(start, "little"), int.from_bytes(start))
    kind: Any = Nifti2Header if second else Nifti1Header
    return kind(start + stream.read(kind.sizeof_hdr - 4), check=False)


def _image_file(request: Request) -> Path:
    name = re.sub(r"\.hdr(\.gz)?$", "", request.path.name, flags=re.IGNORECASE)
    names = [name + suffix for suffix in (".img", ".img.gz", ".IMG")]
    return request.companion(
        next(filter(lambda n: request.path.with_name(n).exists(), names), names[0])
    )


def _sizes(request: Request, header: Any) -> dict[str, int]:
    """The lengths of the stored axes, slowest first."""
    shape = header.get_data_shape()
    if len(shape) < 2 or any(size != 1 for size in shape[5:]):
        raise request.refusal(f"has the shape {shape}, which is no image. Export one image.")
    named = zip("xyztc", shape, strict=False)
    return dict(reversed([(dim, size) for dim, size in named if size != 1 or dim in "xyz"]))


def _scaled(values: NDArray[Any], slope: float, intercept: float) -> NDArray[Any]:
    intercept = intercept if np.isfinite(intercept) else 0.0
    if slope == 0 or not np.isfinite(slope) or (slope, intercept) == (1, 0):
        return values
    scaled = values.astype(np.result_type(values.dtype, np.float32))
    scaled *= slope
    scaled += intercept
    return scaled


def _geometry(request: Request, header: Any, sizes: dict[str, int]) -> dict[str, Any]:
    is_nifti = header["magic"].item().startswith(b"n")  # Analyze has other fields in these places
    units = int(header["xyzt_units"]) if is_nifti else 0
    millimetres, seconds = _MILLIMETRES.get(units & 7, 1.0), _SECONDS.get(units & 56, 1.0)
    steps = header["pixdim"][1:5].astype(float) * [millimetres, millimetres, millimetres, seconds]
    time_step = steps[3] if "t" in sizes else 1.0
    start = float(np.nan_to_num(header["toffset"])) * seconds if is_nifti else 0.0
    affine = _choose_affine(request, header, sizes) if is_nifti else None
    if affine is None:
        spacing = known_steps(dict(zip("xyzt", [*steps[:3], time_step], strict=True)))
        return {"spacing": spacing, "start": start, "positioned": False}
    columns = affine[:3].T * RAS_TO_LPS * millimetres
    return placement(columns[:3], columns[3], time_step=time_step, start=start)


def _choose_affine(request: Request, header: Any, sizes: dict[str, int]) -> Any:
    sform = header.get_sform() if header["sform_code"] > 0 else None
    if header["qform_code"] <= 0 or (sform is not None and request.transform == "sform"):
        return sform
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = [abs(step) or 1 for step in header["pixdim"][1:4]]
    # Rounding can make a half turn's quaternion longer than 1, which the standard's own code mends.
    length = max(1.0, np.linalg.norm([float(header[key]) for key in _QUATERNION]))
    for key in _QUATERNION:
        header[key] = header[key] / length
    qform = header.get_qform()
    if sform is None or request.transform == "qform":
        return qform
    corners = np.array(list(product(*[(0, sizes.get(dim, 1) - 1) for dim in WORLD_ORDER], [1])))
    apart = np.linalg.norm(corners @ (sform - qform).T, axis=1).max()
    # A quaternion in single precision is coarse, and it cannot hold shear at all.
    diagonal = np.linalg.norm(sform[:3, :3] @ corners[-1, :3])
    if apart <= header["pixdim"][1:4].max() / 2 + 2 * _shear(sform[:3, :3]) * diagonal:
        return sform
    mirrored = np.linalg.det(sform) * np.linalg.det(qform) < 0
    raise request.question(
        f"holds two positions that are {'mirrored and ' * bool(mirrored)}up to {apart:.3g} mm "
        "apart, and programs differ in which they use.",
        "transform",
        {"as nibabel, SPM and FSL read it": "sform", "as the scanner placed it": "qform"},
    )


def _shear(columns: NDArray[np.float64]) -> float:
    unit = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-30)
    return float(np.abs(np.triu(unit.T @ unit, 1)).max())


def _set_position(header: Any, grid: Grid) -> None:
    affine = np.diag([*RAS_TO_LPS, 1]) @ grid.affine
    header.set_sform(affine, code="scanner")
    if _shear(grid.direction) <= ROUNDING**2:
        header.set_qform(affine, code="scanner")
