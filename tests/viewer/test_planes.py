from itertools import permutations, product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith_dashboard.components.planes import describe_planes

SPACING = {"z": 3.0, "y": 0.5, "x": 0.8}
CONVENTION = {"Axial": "RLAP", "Coronal": "RLSI", "Sagittal": "APSI"}
WAYS = dict(zip("LPSRAI", [*np.eye(3), *-np.eye(3)], strict=True))


def volume(direction):
    return Grid.create("zyx", (5, 6, 7), spacing=SPACING, direction=direction)


def steps_of(grid, plane):
    return grid.basis[[grid.dims.index(plane[axis]) for axis in ("columns", "rows")]]


def test_every_storage_order_is_shown_as_radiologists_read_it():
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        grid = volume(np.eye(3)[:, order] * signs)
        planes = describe_planes(grid)
        assert planes[0]["normal"] == "z"
        assert {p["name"]: "".join(p["letters"].values()) for p in planes} == CONVENTION
        for plane in planes:
            screen = np.array([WAYS[plane["letters"][side]] for side in ("right", "bottom")])
            assert np.allclose(plane["toScreen"], (steps_of(grid, plane) @ screen.T).ravel())


@pytest.mark.parametrize("seed", range(10))
def test_oblique_and_sheared_planes_keep_their_lengths_and_angles(seed):
    shear = [[1, 0, 0], [0, 1, 0.3], [0, 0, 1]]
    grid = volume(Rotation.random(rng=seed).as_matrix() @ shear)
    planes = describe_planes(grid)
    assert len({plane["name"].lower().removeprefix("oblique ") for plane in planes}) == 3
    for plane in planes:
        steps, shown = steps_of(grid, plane), np.reshape(plane["toScreen"], (2, 2))
        assert np.allclose(shown @ shown.T, steps @ steps.T)


def test_a_tilted_plane_says_so():
    plane = describe_planes(volume(Rotation.from_euler("x", 30, degrees=True).as_matrix()))[0]
    assert (plane["name"], plane["letters"]["bottom"]) == ("Oblique axial", "PS")


@pytest.mark.parametrize("spacing", [None, {"y": 0.001, "x": 0.001}])
def test_a_picture_is_shown_as_stored_without_letters(spacing):
    [plane] = describe_planes(Grid.create("yx", (4, 6), spacing=spacing))
    assert plane["letters"] == {}
    assert np.sign(plane["toScreen"]).tolist() == [1, 0, 0, 1]


def test_a_volume_of_one_slice_has_one_plane():
    assert [p["normal"] for p in describe_planes(Grid.create("zyx", (1, 4, 6)))] == ["z"]


def test_a_line_is_refused():
    with pytest.raises(InputError, match="Two of z, y and x"):
        describe_planes(Grid.create("x", (4,)))


@pytest.mark.parametrize("shape", [(10, 20_000), (9000, 9000)])
def test_a_slice_too_large_for_a_canvas_is_refused(shape):
    with pytest.raises(InputError, match="Crop the image"):
        describe_planes(Grid.create("yx", shape))
