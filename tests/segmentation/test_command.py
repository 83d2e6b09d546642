import pytest

import silversmith as ss
from support.noisy_objects import imaged, jaccard, lobed

TRUTH = lobed("zyx", (16, 40, 40), spacing={"z": 2.5, "y": 1, "x": 1})


@pytest.fixture
def scan(tmp_path):
    return ss.write(imaged(TRUTH, noise=0.03, blur=0.7), tmp_path / "scan.nii.gz")


def test_without_a_start_it_writes_the_regions(cli, scan, tmp_path):
    out = tmp_path / "regions.nrrd"
    result = cli(
        "watershed", scan, "-o", out, "--preset=cryosection", "--iterations=2", "--depth=0.01"
    )
    tree = ss.build_tree(ss.read_image(scan), iterations=2, conductance=1)
    expected = tree.cut(0.01 * tree.strongest_edge)
    assert (ss.read_labels(out, like=TRUTH).values == expected.values).all()
    assert result.stdout.startswith(f"{int(expected.max()):,} of ")


def test_a_start_in_a_box_gives_a_mask_on_the_whole_grid(cli, scan, tmp_path):
    out = tmp_path / "mask.nii.gz"
    result = cli("watershed", scan, "-o", out, "--start=z=8, Y=20,x=20", "--box=x=3:38,z=1:16")
    assert jaccard(ss.read_mask(out), TRUTH) > 0.9
    assert "mL" in result.stdout


def test_it_segments_a_real_nodule(cli, shared, tmp_path):
    folder = shared / "raters/lidc_ct/LIDC-IDRI-0001/crop"
    reference, out = ss.read_mask(folder / "reader1.nii.gz"), tmp_path / "nodule.nii.gz"
    editor = ss.Editor(reference)
    editor.add_mask(reference)
    start = ",".join(f"{dim}={index}" for dim, index in editor.locate().items())
    cli("watershed", folder / "image.nii.gz", "-o", out, "--start", start)
    assert ss.compare(ss.read_mask(out), reference).dice > 0.8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--start", "8,20,20"], "such as z=3,y=40,x=52"),
        (["--start", "y=20,x=20"], "each of z, y, x"),
        (["--start", "z=8,y=20,x=40"], "lies outside"),
        (["--start", "z=8,y=20,x=2", "--box", "x=3:38"], "outside --box"),
        (["--box", "x=3"], "such as z=10:40"),
        (["--box", "x=3:99"], "region of interest"),
        (["--out", "mask.xyz"], "no known format"),
        (["--depth", "nan"], "depth is nan"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(cli, scan, tmp_path, options, cause):
    result = cli("watershed", scan, "-o", tmp_path / "mask.nii", *options)
    assert result.exit_code == 2
    assert cause in result.output
    assert not (tmp_path / "mask.nii").exists()


def test_the_image_is_never_overwritten(cli, scan):
    before = scan.read_bytes()
    assert "the image itself" in cli("watershed", scan, "-o", scan).output
    assert scan.read_bytes() == before
