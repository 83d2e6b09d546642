"""Masks and labels, however they were saved."""

import nibabel
import numpy as np
import pytest
from PIL import Image, ImageFilter

import silversmith as ss

SHAPE = np.zeros((24, 32), bool)
SHAPE[4:20, 6:10] = SHAPE[16:20, 6:24] = True
SPACING = {"z": 2, "y": 0.5, "x": 0.5}


def nifti(path, values, affine=None):
    nibabel.Nifti1Image(np.asarray(values).T, np.eye(4) if affine is None else affine).to_filename(
        path
    )
    return path


def test_a_mask_saved_upside_down_with_a_header_to_match_is_the_same(tmp_path):
    values = SHAPE[None].astype("u1")
    reversed_y = np.array([[1, 0, 0, 0], [0, -1, 0, 23], [0, 0, 1, 0], [0, 0, 0, 1]])
    upright = ss.read_mask(nifti(tmp_path / "a.nii", values))
    other = nifti(tmp_path / "b.nii", values[:, ::-1], reversed_y)
    assert ss.compare(ss.read_mask(other), upright).dice == 1
    assert np.array_equal(ss.read_mask(other, like=upright), values)


def test_labels_that_were_rescaled_are_whole_again(tmp_path):
    path = nifti(tmp_path / "a.nii", [[[0, 0.9882, 2.0235, 5.9999999986]]])
    assert ss.read_labels(path).values.ravel().tolist() == [0, 1, 2, 6]


@pytest.mark.parametrize("values", [[0, 0.4, 1], [0.02, 0.05, 0.09], [0.01, 0.93, 0.97]])
def test_a_probability_map_needs_a_threshold(tmp_path, values):
    spread = np.concatenate([np.linspace(each, each * 1.01, 9) for each in values])
    path = nifti(tmp_path / "a.nii", [[spread]])
    with pytest.raises(ss.AmbiguousInputError, match=r"probability map.*--threshold"):
        ss.read_mask(path)
    assert ss.read_mask(path, threshold=0.5).sum() == (spread >= 0.5).sum()


def test_nan_is_outside_a_mask(tmp_path):
    path = nifti(tmp_path / "a.nii", np.where(SHAPE[None], 1, np.nan))
    assert np.array_equal(ss.read_mask(path)[0], SHAPE)


@pytest.mark.parametrize("ending", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P", "1", "I;16"])
def test_black_on_white_is_asked_about_and_white_on_black_is_not(tmp_path, mode, ending):
    path = tmp_path / f"a{ending}"
    Image.fromarray(~SHAPE).convert("L").convert(mode).save(path)
    with pytest.raises(ss.AmbiguousInputError, match="--foreground"):
        ss.read_mask(path)
    assert np.array_equal(ss.read_mask(path, foreground="dark"), SHAPE)
    assert np.array_equal(ss.read_mask(path, foreground="light"), ~SHAPE)
    Image.fromarray(SHAPE).convert("L").convert(mode).save(path)
    assert np.array_equal(ss.read_mask(path), SHAPE)


def test_a_blank_white_sheet_is_an_empty_mask_of_dark_objects(tmp_path):
    Image.new("RGB", (8, 8), "white").save(tmp_path / "a.png")
    assert not ss.read_mask(tmp_path / "a.png", foreground="dark").any()


@pytest.mark.parametrize("ink", [(0, 0, 0), (255, 255, 255), (255, 0, 0)])
def test_paint_on_a_clear_sheet_is_the_object(tmp_path, ink):
    sheet = np.where(SHAPE[..., None], [*ink, 255], [0, 0, 0, 0]).astype("u1")
    Image.fromarray(sheet).save(tmp_path / "a.png")
    assert np.array_equal(ss.read_mask(tmp_path / "a.png"), SHAPE)
    assert np.array_equal(ss.read_mask(tmp_path / "a.png", foreground="dark"), SHAPE)
    picture = Image.fromarray(SHAPE.astype("u1"))
    picture.putpalette([255, 255, 255, *ink])
    picture.save(tmp_path / "b.png", transparency=0)
    assert np.array_equal(ss.read_mask(tmp_path / "b.png"), SHAPE)


def test_a_coloured_mask_on_a_coloured_ground_never_scores_the_ground(tmp_path):
    plotted = np.where(SHAPE[..., None], [253, 231, 36], [68, 1, 84]).astype("u1")
    Image.fromarray(plotted).save(tmp_path / "a.png")
    with pytest.raises(ss.AmbiguousInputError, match="--foreground"):
        ss.read_mask(tmp_path / "a.png")
    assert np.array_equal(ss.read_mask(tmp_path / "a.png", foreground="light"), SHAPE)


def test_colours_are_the_same_labels_in_every_file(tmp_path):
    painted = np.zeros((24, 32, 3), "u1")
    painted[SHAPE], painted[:3, :3] = (255, 0, 0), (0, 0, 255)
    Image.fromarray(painted).save(tmp_path / "a.png")
    assert ss.read_labels(tmp_path / "a.png").attrs["names"] == {
        255: "#0000ff",
        0xFF0000: "#ff0000",
    }
    assert np.array_equal(ss.read_mask(tmp_path / "a.png", label="#FF0000"), SHAPE)


@pytest.mark.parametrize("light", [True, False])
def test_soft_edges_need_a_threshold(tmp_path, light):
    sharp = Image.fromarray(light == SHAPE).convert("L")
    sharp.save(tmp_path / "a.jpg", quality=85)
    sharp.resize((128, 96)).filter(ImageFilter.BoxBlur(1)).resize((32, 24)).save(tmp_path / "a.png")
    for path in tmp_path.iterdir():
        with pytest.raises(ss.AmbiguousInputError, match="--threshold"):
            ss.read_labels(path)
        read = ss.read_mask(path, foreground="light" if light else "dark", threshold=128)
        assert (read.values != SHAPE).sum() <= 6


def test_several_labels_are_never_merged_unasked(tmp_path):
    path = nifti(tmp_path / "a.nii", np.array([[[0, 1, 2, 2]]], "u1"))
    with pytest.raises(ss.AmbiguousInputError, match="--label"):
        ss.read_mask(path)
    assert [ss.read_mask(path, label=each).sum() for each in (2, "1", "all", 7)] == [2, 1, 3, 0]


def test_segmentation_that_is_cropped_layered_or_one_voxel(tmp_path):
    scan = ss.as_image(np.stack([SHAPE * 1] * 3), "zyx", spacing=SPACING, origin=[5, 6, 7])
    box = scan[1:, 4:20, 6:24]
    path = ss.write_segmentation({"L": box > 0, "box": box >= 0}, tmp_path / "a.seg.nrrd")
    masks = ss.read_segments(path, like=scan)
    assert np.array_equal(masks["L"], [SHAPE & False, SHAPE, SHAPE])
    assert masks["box"].sum() == box.size
    with pytest.raises(ss.AmbiguousInputError, match=r"overlap \(L and box\)"):
        ss.read_labels(path)
    nothing = ss.write(ss.as_mask([[[0]]], "zyx"), tmp_path / "b.seg.nrrd")
    assert np.array_equal(ss.read_mask(nothing, like=scan), np.zeros(scan.shape))


def test_a_picture_takes_the_geometry_of_its_image(tmp_path):
    scan = ss.as_image(SHAPE * 1, "yx", spacing={"y": 0.5, "x": 0.25}, origin=[5, 6, 7])
    path = ss.write(scan > 0, tmp_path / "a.png")
    assert ss.Grid.of(ss.read_mask(path, like=scan)).affine == pytest.approx(
        ss.Grid.of(scan).affine
    )
    with pytest.raises(ss.InputError, match="24 x 32"):
        ss.read_mask(path, like=scan[1:])


def test_a_shifted_mask_is_refused_or_resampled_with_a_note(tmp_path):
    scan = ss.as_image(np.stack([SHAPE * 1] * 3), "zyx", spacing=SPACING)
    shifted = ss.as_mask(scan.values, "zyx", spacing=SPACING, origin=[1.5, 0, 0])
    path = ss.write(shifted, tmp_path / "a.nii")
    with pytest.raises(ss.InputError, match=r"a\.nii lies 1\.5 mm"):
        ss.read_mask(path, like=scan)
    read = ss.read_mask(path, like=scan, resample=True)
    assert np.array_equal(read[0], np.roll(SHAPE, 3, axis=1))
    assert "Resampled" in read.attrs["notes"][0]
