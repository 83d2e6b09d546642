"""Surfaces as binary STL."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from silversmith.io.load import PathLike
from silversmith.io.write import replacing

_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_HEADER = b"Silversmith surface. SPACE=LPS".ljust(80)  # 3D Slicer looks here for the axes


def write_stl(vertices: ArrayLike, triangles: ArrayLike, path: PathLike) -> Path:
    """Write a mesh: positions ``(x, y, z)`` in LPS, and three vertex indices for each triangle.

    Triangles run anticlockwise as seen from outside.
    """
    corners = np.asarray(vertices, dtype=float)[np.asarray(triangles, dtype=np.intp)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    records = np.zeros(len(corners), _TRIANGLE)
    records["corners"] = corners
    records["normal"] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    with replacing(Path(path)) as draft:
        draft.write_bytes(_HEADER + len(records).to_bytes(4, "little") + records.tobytes())
    return Path(path)
