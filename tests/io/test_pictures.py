"""PNG, JPEG, BMP and TIFF, as the programs that people use write them."""

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import silversmith as ss

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3)).astype(np.uint8)


@pytest.mark.parametrize("ending", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_stand_as_their_orientation_says(tmp_path, ending, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(RGB).save(tmp_path / f"a{ending}", exif=exif)
    with Image.open(tmp_path / f"a{ending}") as saved:
        assert np.array_equal(
            ss.read_image(tmp_path / f"a{ending}"), ImageOps.exif_transpose(saved)
        )


@pytest.mark.parametrize("ending", [".png", ".jpg", ".bmp", ".tif"])
def test_dots_per_inch_are_not_millimetres(tmp_path, ending):
    Image.fromarray(RGB).save(tmp_path / f"a{ending}", dpi=(300, 300))
    assert ss.Grid.of(ss.read_image(tmp_path / f"a{ending}")).unit == "px"


@pytest.mark.parametrize("ending", [".png", ".bmp", ".gif", ".tif"])
def test_a_palette_gives_colours_to_an_image_and_indices_to_labels(tmp_path, ending):
    indices = np.repeat(np.arange(4, dtype=np.uint8), 12).reshape(6, 8)
    colours = np.array([[0, 0, 0], [128, 0, 0], [0, 128, 0], [9, 9, 200]], np.uint8)
    picture = Image.fromarray(indices)
    picture.putpalette(colours.tobytes())
    picture.save(tmp_path / f"a{ending}")
    assert np.array_equal(ss.read_image(tmp_path / f"a{ending}"), colours[indices])
    assert np.array_equal(ss.read_labels(tmp_path / f"a{ending}"), indices)


@pytest.mark.parametrize("ending", [".jpg", ".tif"])
def test_cmyk_comes_as_rgb(tmp_path, ending):
    Image.new("RGB", (8, 6), (200, 30, 90)).convert("CMYK").save(tmp_path / f"a{ending}")
    assert ss.read_image(tmp_path / f"a{ending}").values[0, 0] == pytest.approx(
        [200, 30, 90], abs=2
    )


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("count", [3, 4])
def test_a_few_grey_pages_are_slices_and_not_colours(tmp_path, volume, dtype, count):
    values = volume[:count].astype(dtype)
    first, *others = map(Image.fromarray, values)
    first.save(tmp_path / "pages.tif", save_all=True, append_images=others)
    tifffile.imwrite(tmp_path / "stack.tif", values, photometric="minisblack")
    for plane in values:
        tifffile.imwrite(tmp_path / "appended.tif", plane, append=True)
    for path in tmp_path.iterdir():
        read = ss.read_image(path)
        assert read.dims == tuple("zyx")
        assert np.array_equal(read, values)


def test_three_planes_that_tifffile_took_for_colour(tmp_path, volume):
    options = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite(tmp_path / "deep.tif", volume[:3], **options)
    assert ss.read_image(tmp_path / "deep.tif").dims == tuple("zyx")
    tifffile.imwrite(tmp_path / "bytes.tif", volume[:3].astype("u1"), **options)
    with pytest.raises(ss.AmbiguousInputError, match="--axes"):
        ss.read_image(tmp_path / "bytes.tif")


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "lzw"},
        {"compression": "zstd", "tile": (16, 16)},
        {"bigtiff": True},
        {"byteorder": ">"},
        {"compression": "zlib", "predictor": True},
    ],
)
def test_tiff_encodings(tmp_path, volume, options):
    tifffile.imwrite(tmp_path / "a.tif", volume, photometric="minisblack", **options)
    assert np.array_equal(ss.read_image(tmp_path / "a.tif"), volume)


def test_imagej_hyperstack(tmp_path):
    values = np.random.default_rng(0).integers(0, 999, (2, 4, 3, 5, 6)).astype("u2")
    notes = {"axes": "TZCYX", "unit": "um", "spacing": 2, "finterval": 0.5}
    tifffile.imwrite(tmp_path / "a.tif", values, imagej=True, resolution=(4, 2), metadata=notes)
    read = ss.read_image(tmp_path / "a.tif")
    assert np.array_equal(read, np.moveaxis(values, 2, -1))
    assert ss.Grid.of(read).spacing == pytest.approx({"t": 0.5, "z": 2e-3, "y": 5e-4, "x": 2.5e-4})
    assert np.array_equal(ss.read_image(tmp_path / "a.tif", channel=1), values[:, :, 1])


@pytest.mark.parametrize(("offset", "slope"), [(-32768.0, 1.0), (1000.0, 1.0), (-1.5, 0.5)])
def test_values_are_those_that_imagej_shows(tmp_path, offset, slope):
    stored = np.array([[31744, 32768], [32769, 35839]], np.uint16)
    calibration = {"cf": 0, "c0": offset, "c1": slope, "vunit": "Gray Value"}
    tifffile.imwrite(tmp_path / "ct.tif", stored, imagej=True, metadata=calibration)
    np.testing.assert_array_equal(ss.read_image(tmp_path / "ct.tif"), stored * slope + offset)


def test_ome_tiff_in_another_order_asks_for_a_missing_slice_step(tmp_path):
    values = np.random.default_rng(0).integers(0, 999, (4, 2, 5, 6)).astype("u2")
    notes = {"axes": "ZTYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    tifffile.imwrite(tmp_path / "a.ome.tif", values, metadata=notes)
    with pytest.raises(ss.AmbiguousInputError, match="distance between its slices"):
        ss.read_image(tmp_path / "a.ome.tif")
    read = ss.read_image(tmp_path / "a.ome.tif", spacing={"z": 0.002})
    assert np.array_equal(read, values.swapaxes(0, 1))
    assert ss.Grid.of(read).spacing["x"] == pytest.approx(5e-4)


def test_a_thumbnail_page_is_not_a_second_image(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(RGB)
        tiff.write(RGB[:3, :5], subfiletype=1)
    assert np.array_equal(ss.read_image(tmp_path / "a.tif"), RGB)


def test_numbered_pictures_stack_in_natural_order_on_request(tmp_path):
    for number in (1, 2, 10):
        Image.new("L", (4, 3), number).save(tmp_path / f"slice{number}.png")
    with pytest.raises(ss.AmbiguousInputError, match="--member"):
        ss.read_image(tmp_path)
    assert ss.read_image(tmp_path, member="stack").values[:, 0, 0].tolist() == [1, 2, 10]
    Image.new("L", (5, 3)).save(tmp_path / "slice11.png")
    with pytest.raises(ss.InputError, match=r"slice11\.png differs"):
        ss.read_image(tmp_path, member="stack")
