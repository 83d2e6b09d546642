"""Runs the compiled code once on tiny inputs, in the forms in which pages use it."""

import os

import numpy as np
import xarray as xr

import silversmith as ss
from silversmith.compiling import announcing_compilation
from silversmith.metrics.lesions import count_lesions


def run_kernels() -> None:
    """Compile the kernels, or load them from numba's cache."""
    _synthesize()
    values = np.random.default_rng(0).random((6, 8, 8), dtype=np.float32)
    for image in (ss.as_image(values[0], "yx"), ss.as_image(values, "zyx")):
        _edit(image)
        ss.balloon(image)
        masks = [image > level for level in (0.3, 0.5, 0.7)]
        ss.compare(masks[0], ss.staple(masks).mask)
        count_lesions(*masks[:2])


def _synthesize() -> None:
    ball = ss.builtin_shape("blob", ss.Grid.create("zyx", (3, 32, 32)))
    library = ss.TextureLibrary.from_outlines([(ball.astype(np.uint8), ball)], rng=0)
    ss.synthesize(library, ball, rng=0)
    ss.synthesize(library, ball.isel(z=1), zone=True, rng=0)


def _edit(image: xr.DataArray) -> None:
    tree = ss.build_tree(image)
    tree.depth_scale(2)
    tree.plane({"z": 0} if "z" in image.dims else {})
    editor, corner = ss.Editor(tree), dict.fromkeys(map(str, image.dims), 0)
    editor.add(corner, 0.1)
    editor.brush([corner], 1)
    editor.polygon([corner, corner | {"x": 4}, corner | {"y": 4}])
    editor.surface()


if __name__ == "__main__":
    os.nice(10)
    with announcing_compilation():
        run_kernels()
