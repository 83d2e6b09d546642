"""Which slices of a partly drawn mask were drawn, as a line of text for a file's header."""

import json
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import xarray as xr

from silversmith.io.stored import Stored

KEY = "silversmith drawn part"
_FORMAT = 1


def describe_drawn(stored: Stored) -> str | None:
    """Return the text that `honour_drawn` reads, or None if all was drawn."""
    if stored.drawn is None or stored.drawn.values.all():
        return None
    bits = np.packbits(stored.drawn.values).tobytes().hex()
    part = {"dims": stored.drawn.dims, "bits": bits}
    return json.dumps({"format": _FORMAT, **part, "check": _checksum(stored)})


def honour_drawn(stored: Stored, text: str) -> Stored:
    """Mark the drawn part, unless another program has changed the mask and kept the header."""
    with suppress(KeyError, TypeError, ValueError):
        found = json.loads(text)
        if found["format"] == _FORMAT and found["check"] == _checksum(stored):
            shape = [stored.grid.sizes[dim] for dim in found["dims"]]
            packed = np.frombuffer(bytes.fromhex(found["bits"]), np.uint8)
            drawn = np.unpackbits(packed, count=int(np.prod(shape))).view(bool).reshape(shape)
            return replace(stored, drawn=xr.DataArray(drawn, dims=found["dims"]))
    return stored


def _checksum(stored: Stored) -> int:
    return zlib.crc32(np.packbits(stored.values != 0).data)
