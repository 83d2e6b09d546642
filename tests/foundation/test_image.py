import numpy as np
import pytest

import silversmith as ss
from silversmith.image import check_image, check_mask, on_grid

SPACING = {"z": 5.0, "y": 0.5, "x": 0.25}


def volume():
    return ss.as_image(np.zeros((3, 4, 6)), "zyx", spacing=SPACING, origin=[1, 2, 3])


def test_axes_are_put_in_order():
    image = ss.as_image(np.zeros((3, 6, 4)), "cxy")
    assert dict(image.sizes) == {"y": 4, "x": 6, "c": 3}
    assert ss.Grid.of(image).unit == "px"


def test_geometry_follows_slicing_and_flipping():
    grid = ss.Grid.of(volume().isel(z=2, y=slice(None, None, -1), x=slice(2, None, 2)))
    assert grid.dims == ("y", "x")
    assert np.allclose(grid.origin, [1.5, 3.5, 13])
    assert np.allclose(grid.affine[:3, :3], np.diag([0.5, -0.5, 5]))
    assert grid.positioned


def test_geometry_survives_arithmetic_and_json():
    grid = ss.Grid.of((volume() + 1).where(volume() > 0, 0).transpose())
    assert ss.Grid.from_dict(grid.to_dict()).to_dict() == ss.Grid.of(volume()).to_dict()


def test_a_dropped_coordinate_loses_the_position():
    assert not ss.Grid.of(volume().isel(z=1, drop=True)).positioned


def test_voxel_size_is_exact_under_shear():
    tilted = ss.as_image(
        np.zeros((2, 2, 2)), "zyx", spacing=SPACING, direction=[[1, 0, 0], [0, 1, 1], [0, 0, 1]]
    )
    assert ss.Grid.of(tilted).voxel_size == pytest.approx(5 * 0.5 * 0.25 / np.sqrt(2))


def test_masks_may_use_any_one_value():
    assert ss.as_mask([[0, 255]], "yx").values.tolist() == [[False, True]]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ss.as_image(np.zeros((2, 2)), "zyx"), "2 axes"),
        (lambda: ss.as_image(np.zeros((2, 2)), "ab"), "Name them"),
        (lambda: ss.as_image(np.zeros((0, 2)), "yx"), "no elements"),
        (lambda: ss.as_image(np.zeros((2, 2)), "yx", spacing={"x": 0}), "spacing along x"),
        (lambda: ss.as_mask([[0, 1, 2]], "yx"), "not a mask"),
        (lambda: ss.as_mask([[0, -1]], "yx"), "not a mask"),
        (lambda: ss.as_labels([[0, 0.4]], "yx"), "fractional"),
        (lambda: check_image(ss.as_image([[0, np.nan]], "yx")), "NaN"),
        (lambda: check_mask(np.zeros((2, 2))), "as_mask"),
        (lambda: ss.Grid.of(volume().isel(x=[0, 1, 4])), "not evenly spaced"),
        (lambda: ss.with_labelled(volume(), z=[3]), "has no z"),
    ],
)
def test_bad_input_names_its_cause(make, words):
    with pytest.raises(ss.InputError, match=words):
        make()


def test_one_phase_keeps_its_time_on_its_own_grid():
    phase = ss.as_image(np.zeros((8, 4, 4)), "tyx", spacing={"t": 0.5}).isel(t=6)
    again = on_grid(phase.values, ss.Grid.of(phase))
    assert float(again.t) == 3.0
    assert ss.match(again, phase).shape == (4, 4)
