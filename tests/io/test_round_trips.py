"""What is written reads back the same, here and in other libraries."""

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
import slicerio
import tifffile
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.transform import Rotation

import silversmith as ss
from silversmith.io.stl import write_stl
from silversmith.io.write import file_name

POSITIONED = [".nii.gz", ".nii", ".nrrd", ".mha", ".mhd", ".nc"]
SPACING = {"t": 0.04, "z": 5.0, "y": 0.5, "x": 0.75}
SIZES = {"t": 2, "z": 3, "y": 5, "x": 6, "c": 3}
OBLIQUE = Rotation.from_euler("xyz", [20, -35, 110], degrees=True).as_matrix()
TILTED = np.array([[1, 0, 0], [0, np.cos(0.3), 0], [0, np.sin(0.3), 1]])


def made(dims, dtype=np.int16, **geometry):
    values = np.random.default_rng(1).integers(0, 120, [SIZES[dim] for dim in dims]).astype(dtype)
    geometry = {"spacing": {d: SPACING[d] for d in SPACING if d in dims}} | geometry
    return ss.as_image(values, dims, **geometry)


def assert_same(read, written, *, position=True):
    assert read.dims == written.dims
    assert np.array_equal(read, written)
    grids = ss.Grid.of(read), ss.Grid.of(written)
    assert grids[0].unit == grids[1].unit
    for dim in grids[1].dims:
        assert grids[0].spacing[dim] == pytest.approx(grids[1].spacing[dim], rel=1e-6)
    if position:
        assert grids[0].affine == pytest.approx(grids[1].affine, abs=1e-4)


@given(
    ending=st.sampled_from(POSITIONED),
    dims=st.sampled_from(["yx", "yxc", "zyx", "zyxc", "tyx", "tzyx", "tzyxc"]),
    dtype=st.sampled_from(["u1", "i1", "u2", "i2", "u4", "i4", "i8", "f4", "f8"]),
    direction=st.sampled_from([np.eye(3), OBLIQUE, TILTED, np.diag([-1, 1, 1])]),
)
def test_volume_formats_keep_everything(tmp_path_factory, ending, dims, dtype, direction):
    image = made(dims, dtype, origin=[-120.5, 33, 901], direction=direction)
    read = ss.read_image(ss.write(image, tmp_path_factory.mktemp("written") / f"a{ending}"))
    assert_same(read, image)
    assert read.dtype == image.dtype


@pytest.mark.parametrize("ending", [*POSITIONED, ".tif", ".ome.tif"])
@pytest.mark.parametrize("dims", ["yx", "zyx", "tyx", "tzyx", "zyxc"])
def test_pixels_never_come_back_as_millimetres_nor_the_reverse(tmp_path, ending, dims):
    for image in (made(dims, np.uint8, spacing=None), made(dims, np.uint16)):
        assert_same(ss.read_image(ss.write(image, tmp_path / f"a{ending}")), image, position=False)


@pytest.mark.parametrize("ending", [".nii.gz", ".nrrd", ".mha", ".mhd"])
@pytest.mark.parametrize("dims", ["zyx", "tzyx", "zyxc"])
def test_simpleitk_finds_the_same_geometry(tmp_path, ending, dims):
    image = made(dims, np.uint8, origin=[-120.5, 33, 901], direction=OBLIQUE)
    read = sitk.ReadImage(ss.write(image, tmp_path / f"a{ending}"))
    assert np.array_equal(sitk.GetArrayFromImage(read), image)
    far = read.TransformIndexToPhysicalPoint([5, 4, 2, 0][: read.GetDimension()])
    assert far[:3] == pytest.approx((ss.Grid.of(image).affine @ [5, 4, 2, 1])[:3], abs=1e-3)


@pytest.mark.parametrize("ending", [".nii.gz", ".nrrd", ".mha"])
@pytest.mark.parametrize("dims", ["yx", "zyx", "tzyx", "zyxc"])
def test_what_simpleitk_writes_is_read_in_its_place(tmp_path, ending, dims):
    values = made(dims, np.float32).values
    image = sitk.GetImageFromArray(values, isVector="c" in dims)
    size = image.GetDimension()
    direction = np.eye(4)
    direction[:3, :3] = OBLIQUE if size > 2 else [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    image.SetDirection(direction[:size, :size].ravel().tolist())
    image.SetSpacing([0.75, 0.5, 5, 2][:size])
    image.SetOrigin([7, -8, 9, 0][:size])
    sitk.WriteImage(image, tmp_path / f"a{ending}", useCompression=True)
    read = ss.read_image(tmp_path / f"a{ending}")
    assert read.dims == tuple(dims)
    assert np.array_equal(read, values)
    far = image.TransformIndexToPhysicalPoint([5, 4, 2, 0][:size])[:3]
    assert (ss.Grid.of(read).affine @ [5, 4, 2, 1])[: len(far)] == pytest.approx(far, abs=1e-3)


def test_a_tilted_gantry_is_exported_unchanged(tmp_path):
    image = made("zyx", origin=[1, 2, 3], direction=TILTED)
    affine = ss.Grid.of(image).affine
    in_nifti = nibabel.load(ss.write(image, tmp_path / "a.nii.gz")).affine
    assert np.diag([-1, -1, 1, 1]) @ in_nifti == pytest.approx(affine, abs=1e-6)
    header = nrrd.read_header(str(ss.write(image, tmp_path / "a.nrrd")))
    assert header["space directions"] == pytest.approx(affine[:3, :3].T)


@pytest.mark.parametrize("ending", [*POSITIONED, ".seg.nrrd", ".tif", ".ome.tif"])
@pytest.mark.parametrize("order", ["zyx", "xzy"])
def test_voxels_two_slices_apart_are_10_mm_apart_in_every_format(tmp_path, ending, order):
    masks = []
    for z in (0, 2):
        values = np.zeros((3, 4, 4), bool)
        values[z, 1, 2] = True
        mask = ss.as_mask(values, "zyx", spacing={"z": 5, "y": 0.5, "x": 0.5}).transpose(*order)
        masks.append(ss.read_mask(ss.write(mask, tmp_path / f"{z}{ending}")))
    assert ss.compare(*masks).hausdorff == pytest.approx(10)


def test_a_cropped_flipped_slice_keeps_its_place(tmp_path):
    image = made("zyx", origin=[1, 2, 3], direction=OBLIQUE)
    part = image.isel(z=2, y=slice(3, 0, -1), x=slice(1, 4))
    for ending in POSITIONED:
        assert_same(ss.read_image(ss.write(part, tmp_path / f"a{ending}")), part)


def test_an_array_that_lost_its_position_is_not_given_one(tmp_path):
    lost = made("zyx", origin=[1, 2, 3]).isel(z=1, drop=True)
    header = nibabel.load(ss.write(lost, tmp_path / "a.nii")).header
    assert header["sform_code"] == header["qform_code"] == 0
    for ending in POSITIONED:
        assert not ss.Grid.of(ss.read_image(ss.write(lost, tmp_path / f"a{ending}"))).positioned


@pytest.mark.parametrize("dims", ["yx", "zyx", "tzyx"])
def test_overlapping_and_empty_segments_survive(tmp_path, dims):
    image = made(dims, origin=[1, 2, 3], direction=OBLIQUE)
    masks = {"Läsion: 1": image > 30, "back\\slash": image > 60, "nothing": image > 500}
    path = ss.write_segmentation(masks, tmp_path / "a.seg.nrrd", colors={"nothing": "#ff0000"})
    read = ss.read_segments(path)
    assert list(read) == list(masks)
    for name, mask in masks.items():
        assert_same(read[name], mask)


def test_slicers_library_reads_a_segmentation(tmp_path):
    image = made("zyx", origin=[1, 2, 3], direction=OBLIQUE)
    masks = {"liver": image > 30, "tumour": image > 60}
    path = ss.write_segmentation(masks, tmp_path / "a.seg.nrrd", colors={"tumour": "#ff0000"})
    read = slicerio.read_segmentation(str(path))
    tumour = slicerio.segment_from_name(read, "tumour")
    assert np.array_equal(tumour["labelValue"] == read["voxels"][tumour["layer"]].T, image > 60)
    assert tumour["color"] == [1, 0, 0]
    assert read["ijkToLPS"] == pytest.approx(ss.Grid.of(image).affine)


def test_pictures_and_tiffs_open_in_their_own_libraries(tmp_path):
    mask = made("yx") > 60
    assert np.array_equal(Image.open(ss.write(mask, tmp_path / "a.png")), mask * 255)
    image = made("tzyx", np.uint16)
    with tifffile.TiffFile(ss.write(image, tmp_path / "a.tif")) as tiff:
        assert (tiff.series[0].axes, tiff.imagej_metadata["spacing"]) == ("TZYX", 5)
        assert np.array_equal(tiff.asarray(), image)
    for dims, dtype in [("yx", "u1"), ("yx", "u2"), ("yxc", "u1"), ("yxc", "u2")]:
        picture = made(dims, dtype, spacing=None) * np.dtype(dtype).itemsize ** 8
        assert_same(ss.read_image(ss.write(picture, tmp_path / "a.png")), picture)


def test_netcdf_is_xarrays_own_and_keeps_what_was_drawn(tmp_path):
    mask = ss.with_labelled(made("tzyx", direction=OBLIQUE) > 60, t=[1])
    path = ss.write(mask, tmp_path / "a.nc")
    assert_same(xr.load_dataarray(path), mask)
    assert ss.read_mask(path).labelled.values.tolist() == [False, True]


@pytest.mark.parametrize(
    ("array", "name", "cause"),
    [
        (made("zyx"), "a.png", "one grey or colour slice"),
        (made("yx") - 500, "a.png", "whole numbers from 0"),
        (made("yx") / 7, "a.png", "whole numbers from 0"),
        (made("yx") > 60, "a.jpg", "blur"),
        (made("yx"), "a.pdf", "no known format"),
        (made("yx").values, "a.nii", "as_image"),
    ],
)
def test_a_refused_export_leaves_the_earlier_file(tmp_path, array, name, cause):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(ss.InputError, match=cause):
        ss.write(array, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_stl_holds_each_triangle_with_its_normal(tmp_path):
    data = write_stl(
        [[0, 0, 0], [2, 0, 0], [0, 3, 0]], [[0, 1, 2]], tmp_path / "a.stl"
    ).read_bytes()
    assert int.from_bytes(data[80:84], "little") == 1
    assert np.frombuffer(data[84:-2], "<f4").tolist() == [0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0]


@given(st.text(max_size=400))
def test_any_name_gives_a_plain_file_name(name):
    safe = file_name(name, ".nii.gz")
    assert len(safe.encode()) <= 255
    assert not set(safe) & set('/\\:*?"<>|\0\n')
    assert safe[0] not in ".- "


@pytest.mark.parametrize("ending", [".nii.gz", ".nii", ".nrrd", ".seg.nrrd", ".nc"])
@pytest.mark.parametrize("drawn", [{"z": [1, 4]}, {"t": [0], "z": [1, 2, 4]}])
def test_undrawn_slices_do_not_become_background(tmp_path, ending, drawn):
    values = np.zeros((2, 9, 4, 5), bool)
    values[0, 1, 2] = True
    mask = ss.with_labelled(ss.as_mask(values, "tzyx", spacing=dict.fromkeys("zyx", 1)), **drawn)
    read = ss.read_mask(ss.write(mask, tmp_path / f"a{ending}"))
    np.testing.assert_array_equal(read, values)
    np.testing.assert_array_equal(read.labelled, mask.labelled)
    with pytest.raises(ss.InputError, match="would become background"):
        ss.write(mask, tmp_path / "a.mha")


def test_a_partly_drawn_mask_that_is_completed_elsewhere_counts_whole(tmp_path):
    mask = ss.as_mask(np.eye(3)[:, :, None] * [1, 0], "zyx", spacing=dict.fromkeys("zyx", 1))
    peer = nibabel.load(ss.write(ss.with_labelled(mask, z=[0]), tmp_path / "a.nii.gz"))
    np.testing.assert_array_equal(peer.get_fdata().T, mask)
    completed = nibabel.Nifti1Image(np.ones(peer.shape), peer.affine, peer.header)
    completed.to_filename(tmp_path / "b.nii.gz")
    assert "labelled" not in ss.read_mask(tmp_path / "b.nii.gz").coords
