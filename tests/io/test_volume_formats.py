"""Corners of the NIfTI, NRRD, MetaImage, .npy and netCDF specifications."""

import bz2
import gzip
import zlib

import nibabel
import nrrd
import numpy as np
import pytest
import xarray as xr

import silversmith as ss

RAS = np.array([[0, -0.5, 0, 10], [0.75, 0, 0, -20], [0, 0, 3, 30], [0, 0, 0, 1]])
LPS = np.diag([-1, -1, 1, 1]) @ RAS


def spacing(image):
    return [pytest.approx(ss.Grid.of(image).spacing[dim]) for dim in image.dims if dim != "c"]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("kind", "written", "opened"),
    [
        (nibabel.Nifti1Image, "a.nii", "a.nii"),
        (nibabel.Nifti2Image, "a.nii.gz", "a.nii.gz"),
        (nibabel.Nifti1Pair, "a.img", "a.hdr"),
        (nibabel.Nifti1Pair, "a.img.gz", "a.img.gz"),
        (nibabel.Nifti2Pair, "a.img", "a.img"),
    ],
)
def test_nifti_in_each_container_and_byte_order(tmp_path, volume, order, kind, written, opened):
    image = kind(volume.T, RAS, kind.header_class(endianness=order), dtype=np.int16)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"x" * 100))
    image.to_filename(tmp_path / written)
    read = ss.read_image(tmp_path / opened)
    assert np.array_equal(read, volume)
    assert read.dtype.isnative
    assert ss.Grid.of(read).affine == pytest.approx(LPS)


def test_analyze_has_a_spacing_but_no_position(tmp_path, volume):
    nibabel.AnalyzeImage(volume.T, np.diag([0.5, 0.75, 3, 1])).to_filename(tmp_path / "a.hdr")
    read = ss.read_image(tmp_path / "a.hdr")
    assert np.array_equal(read, volume)
    assert spacing(read) == [3, 0.75, 0.5]
    assert not ss.Grid.of(read).positioned


def test_nifti_units_scaling_and_nan(tmp_path, volume):
    image = nibabel.Nifti1Image(np.stack([volume.T] * 2, -1), np.diag([500, 500, 2000, 1]))
    image.header.set_xyzt_units("micron", "msec")
    image.header["pixdim"][4] = 40
    image.header.set_slope_inter(0.5, -100)
    image.to_filename(tmp_path / "a.nii")
    read = ss.read_image(tmp_path / "a.nii")
    assert spacing(read) == [0.04, 2, 0.5, 0.5]
    assert np.array_equal(read[1], volume * 0.5 - 100)
    nibabel.Nifti1Image(np.full((2, 2, 2), np.nan, "f4"), RAS).to_filename(tmp_path / "a.nii")
    assert np.isnan(ss.read_image(tmp_path / "a.nii")).all()


def test_nifti_with_only_a_mirrored_qform(tmp_path, volume):
    image = nibabel.Nifti1Image(volume.T, None)
    image.set_qform(RAS @ np.diag([1, 1, -1, 1]), code=1)
    image.to_filename(tmp_path / "a.nii")
    affine = ss.Grid.of(ss.read_image(tmp_path / "a.nii")).affine
    assert affine == pytest.approx(LPS @ np.diag([1, 1, -1, 1]), abs=1e-5)


def test_a_nifti_half_turn_whose_quaternion_was_rounded_up(tmp_path):
    header = nibabel.Nifti1Image(np.zeros((4, 5, 6), np.uint8), None).header
    header["qform_code"], header["quatern_c"], header["quatern_d"] = 1, 0.6, 0.800001
    (tmp_path / "a.nii").write_bytes(header.binaryblock + bytes(4 + 120))
    direction = ss.Grid.of(ss.read_image(tmp_path / "a.nii")).direction
    np.testing.assert_allclose(direction, [[1, 0, 0], [0, 0.28, -0.96], [0, 0.96, 0.28]], atol=1e-5)


def test_slightly_sheared_nifti_opens_and_is_exported_unchanged(tmp_path, volume):
    sheared = RAS.copy()
    sheared[0, 2] = 0.003
    image = nibabel.Nifti1Image(volume.T, sheared)
    image.set_qform(sheared, code=1, update_affine=False)
    image.to_filename(tmp_path / "a.nii")
    exported = ss.write(ss.read_image(tmp_path / "a.nii"), tmp_path / "b.nii.gz")
    assert nibabel.load(exported).affine == pytest.approx(sheared, abs=1e-6)


def test_shear_does_not_hide_a_qform_that_is_mirrored(tmp_path, volume):
    sheared = RAS.copy()
    sheared[0, 2] = 0.003
    image = nibabel.Nifti1Image(volume.T, sheared)
    image.set_qform(np.diag([-1, 1, 1, 1]) @ RAS, code=1, update_affine=False)
    image.to_filename(tmp_path / "a.nii")
    with pytest.raises(ss.AmbiguousInputError, match="mirrored"):
        ss.read_image(tmp_path / "a.nii")


def test_format_is_told_from_content(tmp_path, volume):
    written = ss.write(ss.as_image(volume, "zyx"), tmp_path / "a.nii.gz")
    assert np.array_equal(ss.read_image(written.rename(tmp_path / "scan.NII")), volume)


def nrrd_file(path, *fields, data=b"", newline="\n"):
    lines = ["NRRD0005", "# a comment", "dimension: 3", "sizes: 6 5 4", *fields, "", ""]
    path.write_bytes(newline.join(lines).encode() + data)
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("fields", "encode"),
    [
        (["encoding: raw"], lambda v: v.tobytes()),
        (["encoding: gz"], lambda v: gzip.compress(v.tobytes())),
        (["encoding: bzip2"], lambda v: bz2.compress(v.tobytes())),
        (["encoding: hex"], lambda v: v.tobytes().hex("\n", 16).encode()),
        (["encoding: ASCII"], lambda v: "\n".join(map(str, v.flat)).encode()),
        (["encoding: raw", "byte skip: -1"], lambda v: b"junk" + v.tobytes()),
        (["encoding: raw", "lineskip: 2", "byteskip: 3"], lambda v: b"a\nb\nxyz" + v.tobytes()),
        (["encoding: gzip", "byte skip: 2"], lambda v: gzip.compress(b"xy" + v.tobytes())),
    ],
)
def test_nrrd_encodings(tmp_path, volume, fields, encode, newline):
    common = ["type: signed short int", "endian: big", "spacings: 0.5 0.75 3"]
    data = encode(volume.astype(">i2"))
    read = ss.read_image(
        nrrd_file(tmp_path / "a.nrrd", *common, *fields, data=data, newline=newline)
    )
    assert np.array_equal(read, volume)
    assert spacing(read) == [3, 0.75, 0.5]


@pytest.mark.parametrize(
    ("spelling", "dtype"),
    [
        ("uchar", "u1"),
        ("signed char", "i1"),
        ("unsigned short int", "u2"),
        ("uint32_t", "u4"),
        ("long long int", "i8"),
        ("ulonglong", "u8"),
        ("float", "f4"),
        ("double", "f8"),
    ],
)
def test_nrrd_type_names(tmp_path, volume, spelling, dtype):
    fields = [f"type: {spelling}", "endian: little", "encoding: raw"]
    path = nrrd_file(tmp_path / "a.nrrd", *fields, data=volume.astype(dtype).tobytes())
    assert ss.read_image(path).dtype == dtype


@pytest.mark.parametrize("source", ["s%02d.raw 1 4 1", "LIST\ns01.raw\ns02.raw\ns03.raw\ns04.raw"])
def test_a_file_for_each_slice(tmp_path, volume, source):
    for number, plane in enumerate(volume, 1):
        plane.astype("<i2").tofile(tmp_path / f"s{number:02}.raw")
    fields = ["type: short", "endian: little", "encoding: raw", f"data file: {source}"]
    assert np.array_equal(ss.read_image(nrrd_file(tmp_path / "a.nhdr", *fields)), volume)
    meta = f"NDims = 3\nDimSize = 6 5 4\nElementType = MET_SHORT\nElementDataFile = {source}\n"
    (tmp_path / "a.mhd").write_text(meta)
    assert np.array_equal(ss.read_image(tmp_path / "a.mhd"), volume)


@pytest.mark.parametrize("space", ["RAS", "right-anterior-superior"])
def test_nrrd_in_ras_and_microns(tmp_path, volume, space):
    header = {
        "space": space,
        "space directions": RAS[:3, :3].T * 1000,
        "space origin": RAS[:3, 3] * 1000,
        "space units": ["um"] * 3,
    }
    nrrd.write(str(tmp_path / "a.nrrd"), volume.T, header)
    assert ss.Grid.of(ss.read_image(tmp_path / "a.nrrd")).affine == pytest.approx(LPS)


def test_slicer_sequence_has_time_first(tmp_path, volume):
    header = {
        "space": "LPS",
        "kinds": ["list", "domain", "domain", "domain"],
        "space directions": [[np.nan] * 3, *LPS[:3, :3].T],
    }
    nrrd.write(str(tmp_path / "a.seq.nrrd"), np.stack([volume.T, volume.T + 1]), header)
    read = ss.read_image(tmp_path / "a.seq.nrrd")
    assert read.dims == tuple("tzyx")
    assert np.array_equal(read[1], volume + 1)


@pytest.mark.parametrize(
    ("fields", "encode"),
    [
        ("ElementByteOrderMSB = True", lambda v: v.astype(">i2").tobytes()),
        ("HeaderSize = 5", lambda v: b"12345" + v.tobytes()),
        ("HeaderSize = -1", lambda v: b"123" + v.tobytes()),
        ("CompressedData = True", lambda v: zlib.compress(v.tobytes())),
        ("BinaryData = False", lambda v: " ".join(map(str, v.flat)).encode()),
    ],
)
def test_metaimage_encodings(tmp_path, volume, fields, encode):
    (tmp_path / "my scan.raw").write_bytes(encode(volume))
    lines = [
        "ObjectType = Image",
        "NDims = 3",
        "DimSize = 6 5 4",
        "ElementSize = 0.5 0.75 3",
        fields,
    ]
    lines += ["Position = 1 2 3", "ElementType = MET_SHORT", "ElementDataFile = my scan.raw"]
    (tmp_path / "my scan.mhd").write_bytes("\r\n".join(lines).encode())
    read = ss.read_image(tmp_path / "my scan.raw")
    assert np.array_equal(read, volume)
    assert spacing(read) == [3, 0.75, 0.5]
    assert ss.Grid.of(read).origin.tolist() == [1, 2, 3]


def test_npy_needs_its_axes_stated(tmp_path, volume):
    np.save(tmp_path / "a.npy", np.asfortranarray(volume.T.astype(">i2")))
    with pytest.raises(ss.AmbiguousInputError, match="--axes") as asked:
        ss.read_image(tmp_path / "a.npy")
    assert "xyz" in asked.value.choices.values()
    read = ss.read_image(tmp_path / "a.npy", axes="xyz", spacing={"z": 3, "y": 1, "x": 1})
    assert np.array_equal(read, volume)
    assert (spacing(read), ss.Grid.of(read).unit) == ([3, 1, 1], "mm")
    with pytest.raises(ss.InputError, match="each of z, y, x"):
        ss.read_image(tmp_path / "a.npy", axes="xyz", spacing={"z": 3})


def test_npy_of_objects_is_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}, {}]]), allow_pickle=True)
    with pytest.raises(ss.InputError, match="holds object values"):
        ss.read_image(tmp_path / "a.npy")


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
def test_netcdf_from_plain_xarray(tmp_path, volume, engine):
    coords = {
        dim: (dim, np.arange(size) * step, {"units": "um"})
        for dim, size, step in zip("ZYX", volume.shape, (3000, 750, 500), strict=True)
    }
    scan = xr.DataArray(volume, coords).transpose("X", "Z", "Y")
    xr.Dataset({"scan": scan, "twice": scan * 2}).to_netcdf(tmp_path / "a.nc", engine=engine)
    with pytest.raises(ss.AmbiguousInputError, match="scan; twice"):
        ss.read_image(tmp_path / "a.nc")
    read = ss.read_image(tmp_path / "a.nc", series="twice")
    assert np.array_equal(read, volume * 2)
    assert spacing(read) == [3, 0.75, 0.5]


def test_nrrd_fields_are_read_whatever_their_case(tmp_path):
    header = (
        "NRRD0004\nType: Short\nDIMENSION: 2\nSizes: 3 2\nEndian: Big\nEncoding: RAW\n"
        "Space Dimension: 2\nSpace Directions: (2,0) (0,5)\nKinds: Domain Domain\n\n"
    )
    (tmp_path / "a.nrrd").write_bytes(header.encode() + np.arange(6, dtype=">i2").tobytes())
    image = ss.read_image(tmp_path / "a.nrrd")
    assert image.values.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert [ss.Grid.of(image).spacing[dim] for dim in "yx"] == [5, 2]
