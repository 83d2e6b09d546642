"""NumPy's .npy, which says nothing of its axes. Pickled objects are never loaded."""

from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from silversmith.io.formats.blocks import allocate, fill
from silversmith.io.request import Request
from silversmith.io.stored import Stored, arrange, stated_axes


def read(request: Request) -> Stored:
    with request.path.open("rb") as file:
        first = npy.read_magic(file) == (1, 0)
        shape, fortran, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
            file
        )
        if dtype.kind not in "buif":
            raise request.refusal(f"holds {dtype} values. Save an array of real numbers.")
        values = allocate(request, shape[::-1] if fortran else shape, dtype)
        axes = stated_axes(request, shape, "yx" if len(shape) == 2 else None)
        fill(request, file, values)
    return arrange(values.T if fortran else values, axes, positioned=False)


def write(stored: Stored, path: Path) -> None:
    with path.open("wb") as file:
        np.save(file, stored.values, allow_pickle=False)
