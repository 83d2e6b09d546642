import json

import numpy as np
import pytest

import silversmith as ss
from support.phantoms import phantom


@pytest.fixture
def outline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image, mask = phantom((16, 48, 48), 7)
    spacing = {"z": 2.0, "y": 0.5, "x": 0.5}
    ss.write(ss.as_image(image, "zyx", spacing=spacing), "scan.nii.gz")
    ss.write(ss.as_mask(mask, "zyx", spacing=spacing), "mask.nii.gz")
    return "synthesize", "--outline", "scan.nii.gz", "mask.nii.gz"


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_a_batch_is_written_and_its_recipes_give_it_again(cli, outline, tmp_path):
    result = cli(*outline, "--count", 2, "--shift", 3, "--out", "a", "--save-library", "l.sslib")
    assert "Wrote 2 silver standards to a: profile model" in result.stdout
    kinds = {"images": "nii.gz", "recipes": "json", "truths": "nii.gz"}
    assert names(tmp_path / "a") == [f"{k}/000{n}.{s}" for k, s in kinds.items() for n in (0, 1)]
    image, truth = ss.read_image("a/images/0001.nii.gz"), ss.read_mask("a/truths/0001.nii.gz")
    assert ss.Grid.of(image).spacing["z"] == 2
    assert image.values[truth].mean() > 170
    assert not truth.equals(ss.read_mask("mask.nii.gz"))
    for out, source in {"b": outline, "c": ("synthesize", "--library", "l.sslib")}.items():
        assert cli(*source, "--recipe", "a/recipes/0001.json", "--out", out).exit_code == 0
        np.testing.assert_array_equal(ss.read_image(f"{out}/images/0001.nii.gz"), image)


@pytest.mark.parametrize(("size", "suffix"), [("40x48", "png"), ("2x3x40x48", "nrrd")])
def test_colour_patches_and_a_named_shape_give_maps(cli, tmp_path, monkeypatch, size, suffix):
    monkeypatch.chdir(tmp_path)
    for name, colour in {"in": (200, 0, 50), "out": (10, 90, 50)}.items():
        ss.write(ss.as_image(np.full((8, 8, 3), colour, np.uint8), "yxc"), f"{name}.png")
    patches = "--interior", "in.png", "--exterior", "out.png"
    shape = "--shape", "star", "--size", size
    cli("synthesize", *patches, *shape, "--w", 0, "--maps", "--count", 1, "--out", "a")
    image, truth = ss.read_image(f"a/images/0000.{suffix}"), ss.read_mask(f"a/truths/0000.{suffix}")
    assert (image.values[truth] == (200, 0, 50)).all()
    np.testing.assert_array_equal(ss.read_image(next(tmp_path.glob("a/grey_maps/*"))), image)


def test_a_table_of_points_is_an_exact_shape(cli, outline, tmp_path):
    (tmp_path / "roi.csv").write_text("X;Y\n9,5;9,5\n29,5;9,5\n29,5;19,5\n9,5;19,5\n")
    cli(*outline, "--shape", "roi.csv", "--count", 1, "--out", "a")
    assert ss.read_mask("a/truths/0000.nii.gz").sum() == 200
    assert "polygon" in json.loads((tmp_path / "a/recipes/0000.json").read_text())["shape"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Give --out"),
        (("--out", "."), "not an empty folder"),
        (("--out", "a", "--save-library", "mask.nii.gz"), "mask.nii.gz exists"),
        (("--out", "a", "--shape", "cube"), "'cube' is no file"),
        (("--out", "a", "--size", "12xy"), "--size is '12xy'"),
        (("--out", "a", "--size", "99999x99999"), "at most"),
        (("--out", "a", "--neighborhood", 80), "time points"),
        (("--out", "a", "--format", "png"), "0000.png"),
        (("--out", "a", "--recipe", "mask.nii.gz"), "is not a recipe"),
        (("--out", "a", "--library", "mask.nii.gz"), "is not a texture library"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(cli, outline, tmp_path, arguments, cause):
    result = cli(*outline, *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert names(tmp_path) == ["mask.nii.gz", "scan.nii.gz"]
