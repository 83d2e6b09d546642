"""DICOM series and segmentations, made up to follow the standard."""

import shutil

import highdicom
import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate
from pydicom.sr.codedict import codes

import silversmith as ss
from support.dicom import AXIAL, IDENTIFIERS, dataset, save, write_series

SAGITTAL = (0, 1, 0, 0, 0, -1)
EVEN = [0, 2, 4, 6]


def item(**elements):
    made = Dataset()
    made.update(elements)
    return [made]


@pytest.mark.parametrize("orientation", [AXIAL, SAGITTAL])
def test_slices_are_ordered_by_position(tmp_path, volume, orientation):
    write_series(
        tmp_path, volume[[2, 0, 1]], heights=[4, 0, 2], orientation=orientation,
        PixelSpacing=[0.75, 0.5], SliceThickness=5,
    )  # fmt: skip
    read = ss.read_image(tmp_path)
    grid = ss.Grid.of(read)
    assert np.array_equal(read, volume[:3])
    assert [grid.spacing[dim] for dim in "zyx"] == [2, 0.75, 0.5]
    assert grid.origin.tolist() == [10, 20, 30]
    assert grid.direction.T[:2].ravel().tolist() == list(orientation)


def test_repeated_positions_are_time_points_and_copies_are_not(tmp_path, volume):
    write_series(tmp_path, volume[::-1], heights=[2, 0, 2, 0], each={"TriggerTime": [40, 40, 0, 0]})
    shutil.copy(tmp_path / "IM0", tmp_path / "IM0 copy")
    read = ss.read_image(tmp_path)
    assert np.array_equal(read, volume.reshape(2, 2, 5, 6))
    assert read.t.values.tolist() == [0, 0.04]
    (tmp_path / "IM1").unlink()
    with pytest.raises(ss.InputError, match=r"1 of 2 time points at 30\.00 mm"):
        ss.read_image(tmp_path)


def test_a_missing_slice_is_named_and_interpolated_on_request(tmp_path, volume):
    write_series(tmp_path, volume, heights=[0, 2, 6, 8])
    with pytest.raises(
        ss.AmbiguousInputError, match=r"gap of 4 mm .* 32\.00 and 36\.00.*--resample"
    ):
        ss.read_image(tmp_path)
    read = ss.read_image(tmp_path, resample=True)
    assert np.array_equal(read[2], volume[1:3].mean(axis=0))
    assert ss.Grid.of(read).spacing["z"] == 2


def test_rounded_positions_are_not_a_gap(tmp_path, volume):
    write_series(tmp_path, volume, heights=[0, 1.3, 2.5, 3.8])
    assert np.array_equal(ss.read_image(tmp_path), volume)


def test_series_and_echoes_are_chosen_and_never_mixed(tmp_path, volume):
    write_series(tmp_path / "a", volume, heights=[0, 2, 0, 2], each={"EchoNumbers": [1, 1, 2, 2]})
    write_series(
        tmp_path / "b", volume + 1, heights=EVEN, SeriesInstanceUID="1.2.9", SeriesNumber=7
    )
    with pytest.raises(ss.AmbiguousInputError, match="--series") as asked:
        ss.read_image(tmp_path)
    assert list(asked.value.choices.values()) == ["7", "1.1", "1.2"]
    assert np.array_equal(ss.read_image(tmp_path, series=7), volume + 1)
    assert np.array_equal(ss.read_image(tmp_path, series="1.2"), volume[2:])


def test_a_tilted_gantry_shears_the_grid(tmp_path, volume):
    tilted = (1, 0, 0, 0, np.cos(0.3), np.sin(0.3))
    along_table = {"ImagePositionPatient": [[0, 0, z] for z in EVEN]}
    write_series(tmp_path, volume, heights=EVEN, orientation=tilted, each=along_table)
    grid = ss.Grid.of(ss.read_image(tmp_path))
    assert grid.affine @ [0, 0, 3, 1] == pytest.approx([0, 0, 6, 1])
    assert grid.voxel_size == pytest.approx(0.25 * 2 * np.cos(0.3))


@pytest.mark.parametrize(
    ("slopes", "intercept", "dtype"),
    [([1] * 4, -1024, "i2"), ([1] * 4, 32000, "i4"), ([0.5, 1, 2, 4], -3, "f4")],
)
def test_each_slice_is_rescaled_by_its_own_numbers(tmp_path, volume, slopes, intercept, dtype):
    each = {"RescaleSlope": slopes}
    write_series(tmp_path, volume.astype("u2"), heights=EVEN, each=each, RescaleIntercept=intercept)
    read = ss.read_image(tmp_path)
    assert np.array_equal(read, volume * np.reshape(slopes, (-1, 1, 1)) + intercept)
    assert read.dtype == dtype


def test_unused_high_bits_are_ignored(tmp_path):
    stored = np.array([[0x0FFF, 0xF001]], "u2").view("i2")
    path = save(dataset(stored, BitsStored=12, HighBit=11), tmp_path / "a")
    assert ss.read_image(path).values.tolist() == [[-1, 1]]


def test_monochrome1_keeps_its_values_and_says_so(tmp_path, volume):
    read = ss.read_image(
        save(dataset(volume[0], PhotometricInterpretation="MONOCHROME1"), tmp_path / "a")
    )
    assert np.array_equal(read, volume[0])
    assert "MONOCHROME1" in read.attrs["notes"][0]


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda v: imagecodecs.jpeg2k_encode(v, codecformat="J2K")),
        (
            uid.JPEGLosslessSV1,
            lambda v: imagecodecs.jpeg8_encode(v, lossless=True, bitspersample=16),
        ),
    ],
)
def test_compressed_cine(tmp_path, volume, syntax, encode):
    made = dataset(volume.astype("u2"), FrameTime=25)
    made.PixelData = encapsulate([bytes(encode(plane)) for plane in volume.astype("u2")])
    made["PixelData"].VR, made.file_meta.TransferSyntaxUID = "OB", syntax
    read = ss.read_image(save(made, tmp_path / "a"))
    assert read.dims == tuple("tyx")
    assert np.array_equal(read, volume)
    assert read.t.values[1] == pytest.approx(0.025)


def test_deflated_and_bare_files(tmp_path, volume):
    made = dataset(volume[0])
    made.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    assert np.array_equal(ss.read_image(save(made, tmp_path / "deflated")), volume[0])
    bare = dataset(volume[0])
    del bare.file_meta
    bare.save_as(tmp_path / "bare", implicit_vr=True, little_endian=True)
    assert np.array_equal(ss.read_image(tmp_path / "bare"), volume[0])


def test_enhanced_multiframe_in_any_frame_order(tmp_path, volume):
    frames = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=[0, 0, 3 * (index % 2)]),
            FrameContentSequence=item(TemporalPositionIndex=index // 2 + 1),
        )[0]
        for index in (3, 0, 2, 1)
    ]
    shared = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=list(AXIAL)),
        PixelMeasuresSequence=item(PixelSpacing=[0.75, 0.25]),
        PixelValueTransformationSequence=item(RescaleSlope=2, RescaleIntercept=0),
    )
    groups = {"PerFrameFunctionalGroupsSequence": frames, "SharedFunctionalGroupsSequence": shared}
    read = ss.read_image(save(dataset(volume[[3, 0, 2, 1]], **groups), tmp_path / "a"))
    assert np.array_equal(read, volume.reshape(2, 2, 5, 6) * 2)
    assert [ss.Grid.of(read).spacing[dim] for dim in "zyx"] == [3, 0.75, 0.25]


@pytest.mark.parametrize("size", [0, 200, -20])
def test_a_damaged_last_slice_is_not_left_out(tmp_path, volume, size):
    last = write_series(tmp_path, volume, heights=EVEN) / "IM3"
    last.write_bytes(last.read_bytes()[:size])
    with pytest.raises(ss.InputError, match="IM3"):
        ss.read_image(tmp_path)


def segmentation(folder, pixels, kind, names):
    sources = [pydicom.dcmread(path) for path in sorted(folder.iterdir())]
    tissue = codes.SCT.Tissue
    segments = [
        highdicom.seg.SegmentDescription(number, name, tissue, tissue, "MANUAL")
        for number, name in enumerate(names, 1)
    ]
    made = highdicom.seg.Segmentation(
        sources, pixels, kind, segments, uid.generate_uid(), 9, uid.generate_uid(), 1, *"tttt"
    )
    return save(made, folder.parent / "seg.dcm")


@pytest.mark.parametrize("kind", ["BINARY", "LABELMAP", "FRACTIONAL"])
@pytest.mark.parametrize("thickness", [2, 3])
def test_segmentation_without_its_empty_frames_lies_on_its_scan(tmp_path, kind, thickness):
    study = dict.fromkeys(["PatientSex", "StudyID", "StudyDate", "StudyTime"], "")
    study |= {"FrameOfReferenceUID": "1.2.3", "SliceThickness": thickness}
    folder = write_series(
        tmp_path / "ct", np.zeros((7, 5, 6), "i2"), heights=range(0, 14, 2), **study
    )
    labels = np.zeros((7, 5, 6), "u1")
    labels[1, 1:3, 2:5], labels[5, 3:, :2] = 1, 2
    path = segmentation(folder, labels, kind, ["liver", "cyst"])
    masks = ss.read_segments(path, like=ss.read_image(folder))
    assert np.array_equal(masks["liver"], labels == 1)
    assert np.array_equal(masks["cyst"], labels == 2)


def test_no_identifier_reaches_the_image_or_its_exports(tmp_path, volume):
    read = ss.read_image(write_series(tmp_path / "scan", volume, heights=EVEN))
    kept = repr(read.to_dict()).encode()
    kept += b"".join(
        ss.write(read, tmp_path / f"a{e}").read_bytes() for e in (".nii", ".nrrd", ".nc")
    )
    assert not [value for value in IDENTIFIERS.values() if value.encode() in kept]
