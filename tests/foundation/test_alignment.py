import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import silversmith as ss
from silversmith.alignment import adopt_grid, common_grid
from silversmith.image import labelled_part

SPACING = {"z": 2.0, "y": 0.5, "x": 0.7}


def oblique_mask(seed=0, **changes):
    geometry = {
        "spacing": SPACING,
        "origin": [-31.0, 12.5, 80.0],
        "direction": Rotation.random(rng=seed).as_matrix(),
    }
    values = np.random.default_rng(seed).random((4, 5, 6)) < 0.4
    return ss.as_mask(values, "zyx", **geometry | changes)


def positions(mask):
    """The oracle: where each set voxel lies in the patient."""
    points = np.argwhere(mask.values)[:, ::-1] @ ss.Grid.of(mask).affine[:3, :3].T
    return sorted(map(tuple, (points + ss.Grid.of(mask).origin).round(5)))


def stored_as(mask, order, flips):
    """The same mask in the patient, as another program would lay it out."""
    flipped = mask.isel({dim: slice(None, None, -1) for dim in flips})
    grid = ss.Grid.of(flipped)
    return ss.as_mask(
        flipped.transpose(*order).values,
        "zyx",
        spacing={new: grid.spacing[old] for new, old in zip("zyx", order, strict=True)},
        origin=grid.origin,
        direction=grid.direction[:, ["xyz".index(dim) for dim in reversed(order)]],
    )


@given(st.integers(0, 99), st.permutations("zyx"), st.sets(st.sampled_from("zyx")), st.booleans())
def test_any_layout_and_crop_returns_to_its_place(seed, order, flips, cropped):
    whole = oblique_mask(seed)
    part = whole.isel(z=slice(1, 3), x=slice(2, None)) if cropped else whole
    matched = ss.match(stored_as(part, order, flips), whole)
    assert matched.shape == whole.shape
    assert positions(matched) == positions(part)


def test_header_rounding_is_forgiven():
    mask = oblique_mask()
    rounded = oblique_mask(origin=[-31.00001, 12.5, 80.0])
    assert np.array_equal(ss.match(rounded, mask), mask)


@pytest.mark.parametrize(("shift", "words"), [(4.2, "4.2 mm"), (4.0, "4 mm")])
def test_a_shift_is_refused_with_its_offset_even_by_whole_voxels(shift, words):
    here = oblique_mask(direction=None, origin=[0, 0, 0], name="a.nii")
    there = oblique_mask(direction=None, origin=[0, 0, shift], name="b.nii")
    with pytest.raises(ss.InputError, match=f"b.nii lies {words} from a.nii along z"):
        common_grid([here, there])


def test_another_spacing_is_refused_with_the_offset():
    with pytest.raises(ss.InputError, match=r"2\.5 mm along z .* 1\.5 mm apart"):
        ss.match(oblique_mask(spacing=SPACING | {"z": 2.5}), oblique_mask())


def test_another_direction_is_refused_with_the_angle():
    turned = Rotation.from_euler("z", 5, degrees=True).as_matrix()
    with pytest.raises(ss.InputError, match="turned by 5°"):
        ss.match(oblique_mask(direction=turned), oblique_mask(direction=None))


def test_two_crops_meet_on_their_joint_box():
    whole = oblique_mask()
    crops = [whole.isel(x=slice(0, 4)), whole.isel(x=slice(3, 6), z=slice(1, 4))]
    for crop, placed in zip(crops, common_grid(crops), strict=True):
        assert placed.shape == whole.shape
        assert positions(placed) == positions(crop)


def test_a_slice_returns_into_its_volume():
    whole = oblique_mask()
    placed = ss.match(whole.isel(y=2), whole)
    assert np.array_equal(placed.isel(y=2), whole.isel(y=2))
    assert placed.sum() == whole.isel(y=2).sum()


def test_cropping_never_loses_voxels():
    whole = oblique_mask()
    with pytest.raises(ss.InputError, match="voxels outside"):
        ss.match(whole, whole.isel(x=slice(0, 2)))


def test_an_image_is_cropped_but_never_padded():
    image = oblique_mask().astype("float32")
    part = image.isel(x=slice(1, 3))
    assert np.array_equal(ss.match(image, part), part)
    with pytest.raises(ss.InputError, match="covers only a part"):
        ss.match(part, image)


def test_pictures_of_different_sizes_are_refused():
    with pytest.raises(ss.InputError, match=r"4 x 5 and .* 4 x 6"):
        common_grid([ss.as_mask(np.ones((4, 5)), "yx"), ss.as_mask(np.ones((4, 6)), "yx")])


def test_a_picture_takes_an_images_geometry_only_when_asked():
    image = oblique_mask().isel(z=1)
    picture = ss.as_mask(image.values, "yx")
    with pytest.raises(ss.InputError, match="like="):
        ss.match(picture, image)
    assert np.allclose(ss.Grid.of(adopt_grid(picture, image)).affine, ss.Grid.of(image).affine)


def test_other_time_points_are_refused():
    cine = ss.as_mask(np.ones((6, 3, 3)), "tyx")
    with pytest.raises(ss.InputError, match="2 time points"):
        ss.match(cine[:2], cine)
    with pytest.raises(ss.InputError, match="starts at 3 s"):
        ss.match(cine[3:], cine[:3])


def test_the_drawn_slices_move_with_the_mask():
    whole = oblique_mask()
    flipped = ss.with_labelled(stored_as(whole, "zyx", "z"), z=[0])
    assert labelled_part(ss.match(flipped, whole)).ravel().tolist() == [False, False, False, True]


def test_resampling_follows_the_geometry():
    here = oblique_mask(direction=None, origin=[0, 0, 0])
    there = oblique_mask(direction=None, origin=[0, 0, 2.2])
    resampled = ss.resample(there, here)
    assert resampled.dtype == bool
    assert np.array_equal(resampled.values[1:], there.values[:-1])
    assert not resampled.values[0].any()
