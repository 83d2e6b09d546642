"""From a path to what it stores: find the image, call its format's reader, apply the options."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.detect import FORMATS, detect, header_of
from silversmith.io.folders import survey, unnumbered, unpack
from silversmith.io.limits import check_size
from silversmith.io.request import Request
from silversmith.io.settings import DICOM_FILES, RESAMPLE, STACK, TRANSFORM, ReadOptions
from silversmith.io.stored import Stored, arrange, stated_axes

PathLike = str | os.PathLike[str]


def make_request(path: PathLike, options: ReadOptions) -> Request:
    location = Path(path).expanduser()
    name = options.get("name") or location.name or location.resolve().name
    request = Request(location, **{**options, "name": name})  # type: ignore[arg-type]
    if not location.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not (location.is_file() or location.is_dir()):
        raise request.refusal("is neither a file nor a folder. Save the image to a file first.")
    RESAMPLE.check(request.resample)
    return replace(request, transform=TRANSFORM.check(request.transform))


def load(request: Request) -> Stored:
    """Read a file, folder or archive. Every failure is an `InputError` that names it."""
    stored = _load_any(request)
    if stored.values.dtype.kind not in "buif":
        raise request.refusal(f"holds {stored.values.dtype} values. Export their magnitude.")
    if stored.values.dtype == np.float16:
        stored = replace(stored, values=stored.values.astype(np.float32))
    with _blamed_on(request):
        return _with_spacing(request, _with_channel(request, stored))


@contextmanager
def _blamed_on(request: Request) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if request.name not in str(error):
            error.args = (f"{request.name}: {error}",)
        raise
    except PermissionError as error:
        raise request.refusal("may not be read. Check its permissions.") from error
    except MemoryError as error:
        raise request.refusal("does not fit in this machine's memory. Crop it.") from error
    except Exception as error:  # decoders raise every kind of error on damaged bytes
        cause = f"it lacks or misspells {error}" if isinstance(error, KeyError) else str(error)
        cause = cause.replace(str(request.path), request.name).rstrip(".")
        raise request.refusal(
            f"is damaged or cut short ({cause[:300]}). Copy or export it again."
        ) from error


def _load_any(request: Request) -> Stored:
    with _blamed_on(request):
        if request.path.is_dir():
            return _load_folder(request)
        kind = detect(request.path)
        if kind == "zip":
            with TemporaryDirectory(prefix="silversmith-") as folder:
                unpack(request.path, Path(folder), name=request.name)
                return _load_folder(replace(request, path=Path(folder)))
        if kind == "dicom":
            return _load_dicom(request, [request.path])
        if kind is not None:
            stored: Stored = import_module(f"silversmith.io.formats.{kind}").read(request)
            return stored
        if header := header_of(request.path):
            return _load_any(replace(request, path=header))
        if not request.path.stat().st_size:
            raise request.refusal("is empty. Copy or export it again.")
        raise request.refusal(f"is not an image, or its start is damaged. Use one of {FORMATS}.")


def _load_dicom(request: Request, paths: list[Path]) -> Stored:
    from silversmith.io.formats.dicom.series import read

    return read(request, paths)


def _load_folder(request: Request) -> Stored:
    contents = survey(request.path, name=request.name)
    files = {path.relative_to(request.path).as_posix(): path for path in contents.images}
    choices = {name: name for name in files}
    if contents.dicom:
        choices = {f"{len(contents.dicom)} DICOM files": DICOM_FILES} | choices
    elif could_be_slices(contents.images):
        choices = {f"all {len(files)} pictures as slices": STACK} | choices
    if not choices:
        nested = " Unpack the archives in it first." * bool(contents.archives)
        raise request.refusal(f"holds no image in any of the formats {FORMATS}.{nested}")
    member = request.member
    if member is None and (len(choices) == 1 or (contents.dicom and request.series is not None)):
        member = next(iter(choices.values()))
    if member not in choices.values():
        problem = "holds several images." if member is None else f"has no image {member!r}."
        raise request.question(problem, "member", choices)
    if member in files:
        return _load_any(replace(request, path=files[member], name=f"{request.name}/{member}"))
    return _load_stack(request, files) if member == STACK else _load_dicom(request, contents.dicom)


def could_be_slices(images: list[Path]) -> bool:
    """Whether images are pictures whose names differ only in their numbers."""
    patterns = {unnumbered(path) for path in images}
    return len(images) > 1 and len(patterns) == 1 and detect(images[0]) in ("picture", "tiff")


def _load_stack(request: Request, files: dict[str, Path]) -> Stored:
    slices = (
        _load_any(replace(request, path=path, name=f"{request.name}/{name}", axes=None))
        for name, path in files.items()
    )
    first = next(slices)
    shape = (len(files), *first.values.shape)
    check_size(request.name, shape, first.values.itemsize)
    axes = stated_axes(request, shape, "z" + "".join(first.grid.dims) + "c" * first.has_channels)
    values = np.empty(shape, first.values.dtype)
    values[0] = first.values
    for index, (name, each) in enumerate(zip(list(files)[1:], slices, strict=True), 1):
        same = (each.values.shape, each.values.dtype) == (shape[1:], values.dtype)
        if not same or not np.array_equal(np.asarray(each.palette), np.asarray(first.palette)):
            raise request.refusal(
                f"is no stack: {name} differs from {next(iter(files))} in size, type or palette. "
                "Save all slices alike."
            )
        values[index] = each.values
    stacked = arrange(values, axes)  # in px, since nothing says how far apart the slices are
    return replace(first, values=stacked.values, grid=stacked.grid)


def _with_channel(request: Request, stored: Stored) -> Stored:
    if request.channel is None or not stored.has_channels or stored.segments is not None:
        return stored
    count = stored.values.shape[-1]
    if request.channel not in range(count):
        raise request.refusal(f"has no channel {request.channel!r}. Use 0 to {count - 1}.")
    return replace(stored, values=stored.values[..., request.channel], alpha=False)


def _with_spacing(request: Request, stored: Stored) -> Stored:
    grid, stated = stored.grid, dict(request.spacing or {})
    if not stated:
        return stored
    calibrates = grid.unit == "px" and bool(stated.keys() - {"t"})
    if calibrates and not stated.keys() >= set(grid.spatial_dims):
        raise request.refusal(
            f"has no spacing. Give it for each of {', '.join(grid.spatial_dims)}."
        )
    changes = {"spacing": {**grid.spacing, **stated}, "unit": "mm" if calibrates else grid.unit}
    return replace(stored, grid=Grid.from_dict(grid.to_dict() | changes))
