import io
import pickle
import zipfile

import numpy as np
import pytest

import silversmith as ss
from silversmith.synthesis import storage
from support.phantoms import flat_library, library_of, phantom, shape_of


def saved(library):
    file = io.BytesIO()
    ss.save_library(library, file)
    return file.getvalue()


def test_picked_patches_lie_in_their_tissue_and_know_their_place():
    image, mask = phantom((20, 64, 64), 9)
    library = library_of((image.rename("scan"), mask))
    for patch in library.patches:
        (z, y, x), side = patch.position.values(), len(patch.pixels)
        square = z, slice(y, y + side), slice(x, x + side)
        assert (mask.values[square] == (patch.tissue == "interior")).all()
        np.testing.assert_array_equal(patch.pixels[..., 0], image.values[square])
        assert patch.source == "scan"
    assert len(library.interior) == len(library.exterior) == 6


def test_a_mask_stored_upside_down_gives_the_same_library():
    image = ss.as_image(phantom()[0].values[:70], "yx", spacing={"y": 1, "x": 1})
    mask = image.copy(data=phantom()[1].values[:70])
    assert library_of((image, mask[::-1])).fingerprint == library_of((image, mask)).fingerprint


def test_time_points_that_were_not_drawn_are_not_taken_for_background():
    image, mask = (each.expand_dims(t=np.arange(4.0)).copy() for each in phantom())
    mask[1:] = False
    library = library_of((image, ss.with_labelled(mask, t=[0])))
    assert {item.position["t"] for item in library.items} == {0}
    assert library.samples[0].persistence == pytest.approx(1)


def test_images_without_names_get_sources_of_their_own():
    library = library_of(phantom(), phantom(seed=1)).add_outlines([phantom(seed=2)])
    assert [sample.source for sample in library.samples] == [f"Image ({n})" for n in (1, 2, 3)]


def test_a_library_does_not_change_with_its_image():
    image, mask = phantom()
    library = library_of((image, mask))
    before = saved(library)
    image.values[:] = 0
    assert saved(library) == before


def test_a_library_survives_its_file_and_pickle():
    library, shape = library_of(phantom((16, 48, 48), 7)), shape_of((6, 32, 32))
    for copy in (ss.load_library(io.BytesIO(saved(library))), pickle.loads(pickle.dumps(library))):
        assert saved(copy) == saved(library)
        assert ss.synthesize(copy, shape, rng=1).image.equals(
            ss.synthesize(library, shape, rng=1).image
        )


def test_a_bad_library_file_is_named(tmp_path, monkeypatch):
    whole, path = saved(library_of()), tmp_path / "liver.sslib"
    with pytest.raises(ss.InputError, match=r"liver\.sslib cannot be read"):
        ss.load_library(path)
    for content in (b"", b"text", whole[: len(whole) // 2], whole[:200] + bytes(50) + whole[250:]):
        path.write_bytes(content)
        with pytest.raises(ss.InputError, match=r"liver\.sslib is not a texture library"):
            ss.load_library(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("library.json", '{"version": 99}')
    with pytest.raises(ss.InputError, match="format version 99"):
        ss.load_library(path)
    monkeypatch.setattr(storage, "LARGEST_LIBRARY", 1000)
    with pytest.raises(ss.InputError, match="unpacks to"):
        ss.load_library(io.BytesIO(whole))


IMAGE, MASK = phantom()
LINE = ss.as_mask(np.pad(np.ones((2, 80), bool), ((47, 47), (8, 8))), "yx", name="vessel")


def cut(y=40, x=40, size=16, **options):
    return ss.cut_patch(IMAGE, "interior", corner={"y": y, "x": x}, size=size, **options)


def whole(values, dims, tissue="interior"):
    return ss.whole_patch(ss.as_image(values, dims, name="a.png"), tissue)


def draw(size, **options):
    return ss.synthesize(flat_library(), shape_of(size), **options)


REFUSALS = {
    "16 x 16 pixels, but the other interior patches are 8 x 8": lambda: flat_library().add(cut()),
    "a.png has 3 channels, but the library has 1": lambda: flat_library().add(
        whole(np.ones((8, 8, 3)), "yxc")
    ),
    "crosses the border of the image, which is 96 x 96": lambda: cut(x=88),
    "at y = -1, x = 40 crosses the border": lambda: cut(y=-1),
    "crosses the object's border": lambda: cut(x=60, mask=MASK),
    "lies outside the object. Mark it as exterior": lambda: cut(y=0, x=0, mask=MASK),
    "is 0 x 0 pixels": lambda: cut(size=0),
    "a.png has 3 slices": lambda: whole(np.ones((3, 8, 8)), "zyx"),
    "NaN": lambda: whole(np.full((8, 8), np.nan), "yx"),
    "Use 'interior' or 'exterior'": lambda: whole(np.ones((8, 8)), "yx", "inside"),
    "interior of vessel is too thin for a patch of 4 x 4": lambda: library_of((IMAGE, LINE)),
    "too thin for a patch of 64 x 64 pixels. Use smaller": lambda: ss.TextureLibrary.from_outlines(
        [(IMAGE, MASK)], patch_size=64
    ),
    "No outlines": lambda: ss.TextureLibrary.from_outlines([]),
    "Give a list of": lambda: ss.TextureLibrary.from_outlines((IMAGE, MASK)),
    "mask is empty": lambda: library_of((IMAGE, MASK & False)),
    "shape is empty": lambda: ss.synthesize(flat_library(), MASK & False),
    "fills its image": lambda: ss.synthesize(flat_library(), MASK | True),
    "is a ndarray": lambda: ss.synthesize(flat_library(), MASK.values),
    "needs y and x": lambda: ss.synthesize(flat_library(), ss.as_mask(MASK.values, "zx")),
    "outline has no grid": lambda: ss.synthesize(flat_library(), ss.trace(MASK)),
    "26-neighbourhood needs several slices": lambda: draw((32, 32), neighborhood=26),
    "80-neighbourhood needs several slices and time": lambda: draw((4, 32, 32), neighborhood=80),
    "neighborhood is 6": lambda: draw((4, 32, 32), neighborhood=6),
    "w is -1": lambda: draw((32, 32), w=-1),
    "sigma is nan": lambda: draw((32, 32), sigma=np.nan),
    "seed is -1": lambda: draw((32, 32), rng=-1),
    "learns from outlined images": lambda: draw((32, 32), model="profile"),
    "no exterior patches": lambda: ss.synthesize(ss.TextureLibrary([cut()]), MASK),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_input_is_refused_with_its_cause(cause):
    with pytest.raises(ss.InputError) as refusal:
        REFUSALS[cause]()
    assert cause in str(refusal.value)


def test_an_object_too_small_for_the_patches_so_far_still_gives_its_sample():
    library = library_of(phantom((160, 160), 60))
    small = [phantom((64, 64), 6)]
    grown = library.add_outlines(small, rng=0)
    assert (len(grown.samples), grown.interior) == (2, library.interior)
    with pytest.raises(ss.InputError, match="too thin for a patch of 32 x 32"):
        library.add_outlines(small, patch_size=32)
