"""The wire format of slices and surfaces: JSON with arrays in it, deflated.

A frame is the header's length as four bytes, the JSON header, and the arrays' bytes. Each array
stands in the header as ``{"$array": type, "length": n, "offset": bytes}``. Its bytes are grouped
by significance, which turns the slowly varying high bytes into runs, and a mask takes one bit a
voxel. ``feed.js`` reads it.
"""

import json
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

_BROWSER_TYPES = {"bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "float32"}


def pack(answer: object) -> bytes:
    """Encode JSON values and NumPy arrays, to be sent with ``Content-Encoding: deflate``."""
    body = bytearray()

    def store(array: NDArray[Any]) -> dict[str, object]:
        name, offset = _browser_type(array.dtype), len(body)
        if name == "bool":
            body.extend(np.packbits(array, bitorder="little").data)
        else:
            values = np.ascontiguousarray(array, np.dtype(name).newbyteorder("<")).reshape(-1)
            body.extend(values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes())
        return {"$array": name, "length": array.size, "offset": offset}

    header = json.dumps(answer, default=store, allow_nan=False).encode()
    return isal_zlib.compress(len(header).to_bytes(4, "little") + header + body, 1)


def _browser_type(dtype: np.dtype[Any]) -> str:
    if dtype.name in _BROWSER_TYPES:
        return dtype.name
    return "uint32" if dtype.kind == "u" else "float32"
