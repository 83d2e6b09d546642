"""The block of raw or compressed voxels that follows a NIfTI, NRRD or MetaImage header.

The formats' own libraries inflate without a bound, and through several copies. Here the size
that the header states is all that is ever decoded, by ISA-L, straight into the result.
"""

import bz2
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from isal import igzip, igzip_lib, isal_zlib
from numpy.typing import NDArray

from silversmith.io.limits import MAX_FILES, check_file_count, check_size
from silversmith.io.request import Request

_CHUNK = 2**18  # stays in the processor's cache between decoding and copying
_MAX_HEADER_BYTES = 2**24


@contextmanager
def decoded(file: IO[bytes], encoding: str) -> Iterator[IO[bytes]]:
    """The rest of an open file as plain bytes. `encoding` is raw, gzip, zlib or bzip2."""
    decoders: dict[str, Callable[[IO[bytes]], Any]] = {
        "raw": lambda file: file,
        "gzip": lambda file: igzip.IGzipFile(fileobj=file),
        "zlib": _Inflater,
        "bzip2": bz2.BZ2File,
    }
    with decoders[encoding](file) as stream:
        yield stream


def allocate(request: Request, shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    check_size(request.name, shape, dtype.itemsize)
    return np.empty(shape, dtype)


def fill(request: Request, stream: Any, values: NDArray[Any], *, skip: int = 0) -> None:
    """Read exactly the bytes of `values` from a stream, after `skip` others."""
    for start in range(0, skip, _CHUNK):
        if not stream.read(min(_CHUNK, skip - start)):
            break
    target = values.reshape(-1).view(np.uint8).data
    done = 0
    while done < len(target):
        count = stream.readinto(target[done : done + _CHUNK])
        if not count:
            raise request.refusal(
                f"is cut short: it has {done:,} of the {len(target):,} bytes that its header "
                "promises. Copy or export it again."
            )
        done += count
    stream.read(1)  # reaching the end makes a compressed stream verify its checksum


def fill_from_text(request: Request, file: IO[bytes], values: NDArray[Any]) -> None:
    """Read `values` from numbers that are written out."""
    numbers = np.fromstring(
        file.read().replace(b",", b" "), values.dtype.newbyteorder("="), sep=" "
    )
    if numbers.size < values.size:
        raise request.refusal(
            f"is cut short: it has {numbers.size:,} of the {values.size:,} numbers that its "
            "header promises. Copy or export it again."
        )
    values.flat[:] = numbers[: values.size]


def header_lines(request: Request, file: IO[bytes]) -> Iterator[str]:
    """The lines of a text header. The file stays just after the last line that was taken."""
    while line := file.readline(_MAX_HEADER_BYTES):
        if file.tell() >= _MAX_HEADER_BYTES:
            raise request.refusal("has a header that does not end. Export it again.")
        yield line.decode(errors="replace").strip()


def data_files(request: Request, field: str, listed: Iterator[str]) -> list[Path]:
    """The files that a detached header names: one, a LIST of lines, or a numbered pattern."""
    match field.split():
        case ["LIST", *_]:
            names = [line for line in islice(listed, MAX_FILES + 1) if line]
        case [pattern, first, last, step, *_] if "%" in pattern:
            numbers = range(int(first), int(last) + (1 if int(step) > 0 else -1), int(step))
            names = [_numbered(pattern, number) for number in numbers[: MAX_FILES + 1]]
        case _:
            names = [field]
    check_file_count(request.name, len(names))
    return [request.companion(name) for name in names]


def write_block(file: IO[bytes], values: NDArray[Any], encoding: str, head: bytes = b"") -> None:
    """Encode `head` and the values, in C order and little-endian, with no copy of the whole."""
    window_bits = {"raw": 0, "zlib": 15, "gzip": 31}[encoding]
    packer = isal_zlib.compressobj(2, wbits=window_bits) if window_bits else None
    file.write(packer.compress(head) if packer else head)
    rows = max(1, 16 * _CHUNK // values[0].nbytes)
    for start in range(0, len(values), rows):
        part = np.ascontiguousarray(values[start : start + rows], values.dtype.newbyteorder("<"))
        data = part.reshape(-1).view(np.uint8).data
        file.write(packer.compress(data) if packer else data)
    if packer:
        file.write(packer.flush())


def _numbered(pattern: str, number: int) -> str:
    before, _, rest = pattern.partition("%")
    width, _, after = rest.partition("d")
    return before + format(number, width[:3] + "d") + after


class _Inflater(io.RawIOBase):
    """A zlib stream as a file, which the standard library offers only for gzip."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._state = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self._state.eof:
            hungry = self._state.needs_input
            packed = self._file.read(_CHUNK) if hungry else b""
            data = self._state.decompress(packed, len(buffer))
            if hungry and not packed and not data:
                raise EOFError("its compressed data end early")
        buffer[: len(data)] = data
        return len(data)
