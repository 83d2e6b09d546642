"""Damaged, oversized and misleading files, and archives."""

import gzip
import tracemalloc
import zipfile
from contextlib import suppress

import h5py
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

import silversmith as ss
from silversmith.io import folders, limits
from silversmith.io.write import WRITERS
from support.dicom import dataset, save, write_series

NOISE = np.random.default_rng(0).integers(0, 256, (5, 40, 50)).astype(np.uint8)
ENDINGS = [ending for ending in WRITERS if ending not in (".mhd", ".jpeg", ".tiff")] + [".dcm"]


def sample(folder, ending):
    if ending == ".dcm":
        return save(dataset(NOISE, FrameTime=10), folder / "scan.dcm")
    image = ss.as_image(NOISE, "zyx")
    flat = ending in (".png", ".bmp", ".jpg", ".npy")
    return ss.write(image[0] if flat else image, folder / f"scan{ending}")


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_file_that_is_cut_anywhere_is_refused_by_name(tmp_path, ending):
    path = sample(tmp_path, ending)
    whole, values = path.read_bytes(), ss.read_image(path).values
    for share in (0, 0.005, 0.02, 0.3, 0.5, 0.7, 0.9, 0.97):
        path.write_bytes(whole[: int(len(whole) * share)])
        try:
            read = ss.read_image(path)
        except ss.InputError as error:
            assert path.name in str(error)  # noqa: PT017
        else:
            assert np.array_equal(read, values), "only what follows the voxels may be missing"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ending", [ending for ending in ENDINGS if ending != ".nc"])
def test_a_scrambled_header_raises_nothing_but_a_refusal(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(limits, "MAX_VALUES", 10**6)
    path, rng = sample(tmp_path, ending), np.random.default_rng(0)
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    refused = 0
    for _ in range(25):
        scrambled = whole.copy()
        scrambled[rng.integers(0, 400, 6)] = rng.integers(0, 256, 6)
        path.write_bytes(scrambled.tobytes())
        refused += 1
        with suppress(ss.InputError):
            ss.read_image(path)
            ss.read_labels(path, threshold=100, foreground="light")
            refused -= 1
    assert refused


def test_a_flipped_bit_in_compressed_voxels_is_noticed(tmp_path):
    for ending in (".nii.gz", ".nrrd", ".mha", ".png", ".tif"):
        data = bytearray((path := sample(tmp_path, ending)).read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)
        with pytest.raises(ss.InputError, match="damaged"):
            ss.read_image(path)


def claims_of_100_gb(folder):
    header = nibabel.Nifti1Header()
    header.set_data_shape((3000, 3000, 3000))
    (folder / "a.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(1000)))
    sizes = "5000 5000 4000"
    (folder / "a.nrrd").write_text(
        f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: {sizes}\nencoding: raw\n\n"
    )
    (folder / "a.mha").write_text(
        f"NDims = 3\nDimSize = {sizes}\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    )
    with (folder / "a.npy").open("wb") as file:
        layout = {"descr": "|u1", "fortran_order": False, "shape": (10**6, 10**5)}
        np.lib.format.write_array_header_1_0(file, layout)
    save(dataset(NOISE, Rows=50000, Columns=50000, NumberOfFrames=40), folder / "a.dcm")
    tifffile.imwrite(folder / "a.tif", NOISE[0], metadata=None)
    with tifffile.TiffFile(folder / "a.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages[0].tags[tag].overwrite(320_000)
    Image.new("L", (1, 1)).save(folder / "a.bmp")
    data = (folder / "a.bmp").read_bytes()
    (folder / "a.bmp").write_bytes(data[:18] + (320_000).to_bytes(4, "little") * 2 + data[26:])
    with h5py.File(folder / "a.nc", "w") as file:
        file.create_dataset("scan", (10**6, 10**5), "u1", chunks=True)
    return sorted(folder.iterdir())


def test_a_header_that_claims_100_gb_is_refused_before_anything_is_allocated(tmp_path):
    for path in claims_of_100_gb(tmp_path):
        with pytest.raises(ss.InputError, match=rf"{path.name} .*limit"):
            ss.read_image(path)


def test_no_more_is_inflated_than_the_header_states(tmp_path):
    header = b"NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 2\nencoding: gzip\n\n"
    (tmp_path / "a.nrrd").write_bytes(header + gzip.compress(bytes(50 * 2**20), 1))
    ss.read_image(tmp_path / "a.nrrd")
    tracemalloc.start()
    ss.read_image(tmp_path / "a.nrrd")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 2**20


@pytest.mark.parametrize("named", ["../other.raw", "{root}/other.raw", "link.raw"])
def test_a_header_reaches_no_file_outside_its_folder(tmp_path, named):
    (tmp_path / "other.raw").write_bytes(b"abcd")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.raw").symlink_to(tmp_path / "other.raw")
    named = named.format(root=tmp_path)
    headers = {
        "a.mhd": f"NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nElementDataFile = {named}\n",
        "a.nhdr": "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 2\nencoding: raw\n"
        f"data file: {named}\n",
    }
    for name, header in headers.items():
        (tmp_path / "in" / name).write_text(header)
        with pytest.raises(ss.InputError, match="outside its own folder"):
            ss.read_image(tmp_path / "in" / name)
    with h5py.File(tmp_path / "in/a.nc", "w") as file:
        file.create_dataset("scan", (2, 2), "u1", external=[(named, 0, 4)])
    with pytest.raises(ss.InputError, match="data elsewhere"):
        ss.read_image(tmp_path / "in/a.nc")


def test_a_zipped_series_opens_despite_what_a_mac_adds(tmp_path, volume):
    write_series(tmp_path / "ct", volume, heights=[0, 2, 4, 6])
    members = {f"study\\ct\\{path.name}": path.read_bytes() for path in (tmp_path / "ct").iterdir()}
    members |= {
        "__MACOSX/study/._IM0": b"\0\5\26\7",
        "study/.DS_Store": b"",
        "readme.txt": b"Hello",
    }
    assert np.array_equal(ss.read_image(zipped(tmp_path / "a.zip", members)), volume)


def test_an_archive_of_several_images_asks_which(tmp_path):
    members = {name: sample(tmp_path, ".nii").read_bytes() for name in ("a.nii", "b/c.nii")}
    path = zipped(tmp_path / "a.zip", members)
    with pytest.raises(ss.AmbiguousInputError, match=r"a\.nii; b/c\.nii"):
        ss.read_image(path)
    assert ss.read_image(path, member="b/c.nii").name == "a.zip"


@pytest.mark.parametrize(
    "name", ["../a.nii", "b/../../a.nii", "..\\a.nii", "{root}/a.nii", "C:a.nii"]
)
def test_archive_paths_stay_inside(tmp_path, name):
    path = zipped(tmp_path / "a.zip", {"fine.txt": b"", name.format(root=tmp_path): b"x"})
    (tmp_path / "out").mkdir()
    with pytest.raises(ss.InputError, match=r"a\.zip.*outside"):
        folders.unpack(path, tmp_path / "out", name="a.zip")
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["a.zip", "out"]


def test_archive_limits_are_checked_before_unpacking(tmp_path, monkeypatch):
    path = zipped(tmp_path / "a.zip", {f"{number}.raw": bytes(1000) for number in range(5)})
    (tmp_path / "out").mkdir()
    monkeypatch.setattr(folders, "MAX_FOLDER_BYTES", 4999)
    with pytest.raises(ss.InputError, match="expands to"):
        folders.unpack(path, tmp_path / "out", name="a.zip")
    monkeypatch.setattr(limits, "MAX_FILES", 4)
    with pytest.raises(ss.InputError, match="more than 4 files"):
        folders.unpack(path, tmp_path / "out", name="a.zip")
    assert not list((tmp_path / "out").iterdir())


def test_what_is_no_image_is_named(tmp_path):
    with pytest.raises(ss.InputError, match="holds no image"):
        ss.read_image(tmp_path)
    with pytest.raises(ss.InputError, match=r"a\.nii does not exist"):
        ss.read_image(tmp_path / "a.nii")
    (tmp_path / "a.nii").write_text("<html>Please sign in</html>")
    with pytest.raises(ss.InputError, match=r"a\.nii is not an image"):
        ss.read_image(tmp_path / "a.nii")
