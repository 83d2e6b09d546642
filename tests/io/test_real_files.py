"""Real files from many programs, against independent readings of them in manifest.json."""

import json
from pathlib import Path

import numpy as np
import pytest

from silversmith import AmbiguousInputError, Grid, read_image, read_labels, read_mask, read_segments

MANIFEST = Path(__file__).resolve().parents[3] / "shared" / "data" / "manifest.json"
FILES = json.loads(MANIFEST.read_text())["files"] if MANIFEST.exists() else {}
AMBIGUOUS = {
    "formats/dicom/gantry_tilt_uneven/": "resample",
    "formats/dicom/several_series/": "series",
    "formats/resaved/qform_differs_from_sform.nii.gz": "transform",
}


def check_values(values, entry):
    lossy = "JPEG Baseline" in entry.get("transfer_syntax", "") or "exif_orientation" in entry
    assert list(values.shape) == entry["shape"]
    assert values.sum(dtype=float) == pytest.approx(entry["sum"], rel=2e-3 if lossy else 1e-7)
    assert values.max() == pytest.approx(entry["max"], rel=1e-6)
    if entry.get("centroid_index"):
        weights = values.astype(float) - values.min()
        for axis, expected in enumerate(entry["centroid_index"]):
            profile = np.moveaxis(weights, axis, 0).reshape(values.shape[axis], -1).sum(axis=1)
            centroid = np.average(range(len(profile)), weights=profile)
            assert centroid == pytest.approx(expected, abs=0.1 if lossy else 1e-3)


def check_geometry(image, axes, entry):
    grid = Grid.of(image)
    for axis, step in zip(axes, entry["spacing"] or (), strict=False):
        if step:
            scale = 1e-3 if entry.get("units") == "um" else 1
            assert grid.spacing[axis] == pytest.approx(
                step * scale, rel=2e-3 if axis == "t" else 1e-4
            )
    if not any(entry["spacing"] or ()):
        assert grid.unit == "px"
    if "affine_ras" in entry:
        assert grid.affine[:3] * [[-1], [-1], [1]] == pytest.approx(
            np.array(entry["affine_ras"]), abs=1e-4
        )
    if "orientation" in entry:
        assert grid.direction.T[:2].ravel() == pytest.approx(entry["orientation"], abs=1e-5)
    if "origin_lps" in entry:
        assert grid.origin[: len(entry["origin_lps"][:3])] == pytest.approx(
            entry["origin_lps"][:3], abs=1e-4
        )
    if "direction_lps" in entry:
        size = int(len(entry["direction_lps"]) ** 0.5)
        expected = np.reshape(entry["direction_lps"], (size, size))[:3, :3]
        assert grid.direction[:size, :size] == pytest.approx(expected, abs=1e-5)


def check_image(image, entry):
    frames = "z" if "z" in image.dims else "t"
    axes = entry["axes"].lower().replace("f", frames)
    values = image.transpose(*[axis for axis in axes if axis in image.dims]).values
    if entry.get("mode") == "RGBA" and values.shape[-1] == 3:  # opaque, so alpha was dropped
        values = np.pad(values, [(0, 0), (0, 0), (0, 1)], constant_values=255)
    check_values(values, entry)
    check_geometry(image, axes, entry)


@pytest.mark.parametrize("name", FILES)
def test_file_opens_as_the_manifest_says(shared, name):
    path, entry = shared / name, FILES[name]
    if name in AMBIGUOUS:
        with pytest.raises(AmbiguousInputError, match=AMBIGUOUS[name]) as asked:
            read_image(path)
        assert asked.value.option == AMBIGUOUS[name]
        for choice in asked.value.choices.values():
            assert read_image(path, **{asked.value.option: choice}).size
    elif "frames" in entry:
        masks = read_segments(path)
        assert list(masks) == list(entry["segments"].values())
        for frame in entry["frames"]:
            mask = masks[entry["segments"][str(frame["segment"])]]
            index = np.linalg.solve(Grid.of(mask).affine, [*frame["position"], 1])[:3]
            assert index == pytest.approx([0, 0, round(index[2])], abs=1e-3)
            assert mask.values[round(index[2])].sum() == frame["sum"]
        assert sum(mask.values.sum() for mask in masks.values()) == entry["sum"]
    elif "L" in entry.get("axes", ""):
        voxels = {name: mask.values.sum() for name, mask in read_segments(path).items()}
        assert voxels == {segment["name"]: segment["voxels"] for segment in entry["segments"]}
    elif entry.get("mode") == "P":
        image = read_image(path)
        assert image.values.sum() * (3 // image.sizes.get("c", 1)) == entry["rgb_sum"]
    else:
        check_image(read_image(path), entry.get("series", [entry])[0])
    if "object_pixels" in entry:
        with pytest.raises(AmbiguousInputError, match="foreground"):
            read_mask(path)
        assert read_mask(path, foreground="dark").values.sum() == entry["object_pixels"]


def test_ambiguous_files_match_the_manifest_once_settled(shared):
    name = "formats/dicom/several_series/"
    volume = next(each for each in FILES[name]["series"] if each["axes"] == "ZYX")
    check_image(read_image(shared / name, series=5), volume)
    check_image(read_image(shared / name, series=volume["series_uid"]), volume)
    name = "formats/resaved/qform_differs_from_sform.nii.gz"
    check_image(read_image(shared / name, transform="sform"), FILES[name])
    by_qform = FILES[name] | {"affine_ras": FILES[name]["qform_ras"]}
    check_image(read_image(shared / name, transform="qform"), by_qform)


def test_uneven_tilted_series_is_resampled_on_request_and_keeps_its_tilt(shared):
    image = read_image(shared / "formats/dicom/gantry_tilt_uneven", resample=True)
    direction = Grid.of(image).direction
    assert np.degrees(np.arcsin(abs(direction[:, 1] @ direction[:, 2]))) == pytest.approx(
        18.5, abs=0.05
    )
    assert "resampled" in image.attrs["notes"][0]


def test_mask_stored_upside_down_lies_on_its_organs(shared):
    ct = read_image(shared / "images/ct/abdomen/dicom")
    vertebra = read_mask(shared / "images/ct/abdomen/example_seg_dicom.nii.gz", like=ct, label=32)
    assert ct.values[vertebra.values].mean() > 200
    assert ct.values[vertebra.values[:, ::-1]].mean() < 100


def test_palette_picture_gives_indices_as_labels_and_colours_as_an_image(shared):
    name = "images/colour/VisibleWomanEyeSlice.png"
    check_values(read_labels(shared / name).values, FILES[name])
    assert read_image(shared / name).sizes["c"] == 3


def test_cropped_segmentation_is_padded_into_place(shared):
    ct = read_image(shared / "images/ct/chest/CTChest4.nrrd")
    cropped = read_labels(shared / "formats/resaved/Segmentation_cropped.seg.nrrd", like=ct)
    whole = read_labels(shared / "images/ct/chest/Segmentation.seg.nrrd")
    assert np.array_equal(cropped.values, whole.values)
    assert cropped.attrs["names"] == whole.attrs["names"]


def test_dicom_segmentation_equals_the_label_map_that_it_was_made_from(shared):
    folder = shared / "formats/dicom_seg"
    ct = read_image(folder / "ct")
    masks = [read_mask(folder / name, like=ct).values for name in ("liver.dcm", "liver_seg.nrrd")]
    assert np.array_equal(*masks)


def test_early_slicer_segmentation_puts_the_bladder_in_the_midline(shared):
    mask = read_mask(shared / "formats/nrrd/EclipseProstate_Bladder_Union_PTV.seg.nrrd")
    centre = Grid.of(mask).affine @ [*np.argwhere(mask.values).mean(axis=0)[::-1], 1]
    assert abs(centre[0]) < 10
