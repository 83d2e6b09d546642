"""``silversmith info``, and the reading options that all commands share."""

import json

import numpy as np

import silversmith as ss
from support.dicom import write_series


def test_geometry_and_values_of_a_series(cli, tmp_path, volume):
    folder = write_series(tmp_path / "ct", volume, heights=[0, 2, 4, 6])
    assert "Spacing   2 × 0.5 × 0.5 mm" in cli("info", folder).stdout
    found = json.loads(cli("info", folder, "--json").stdout)
    assert (found["dims"], found["shape"], found["max"]) == (list("zyx"), [4, 5, 6], volume.max())
    assert (found["origin"], found["structures"]) == ([10, 20, 30], [])


def test_structures_are_listed_with_their_volumes(cli, tmp_path):
    mask = ss.as_mask(np.pad(np.ones((2, 4, 4)), 1), "zyx", spacing={"z": 5, "y": 10, "x": 10})
    path = ss.write_segmentation({"liver": mask, "all": mask | True}, tmp_path / "a.seg.nrrd")
    assert "Label 1   liver, 16.0 mL\n  Label 2   all, 72.0 mL" in cli("info", path).stdout


def test_an_unclear_file_names_its_option_and_the_others_are_still_shown(cli, tmp_path, volume):
    np.save(tmp_path / "a.npy", volume)
    np.save(tmp_path / "b.npy", volume[0])
    result = cli("info", tmp_path / "a.npy", tmp_path / "b.npy")
    assert result.exit_code == 2
    assert "--axes" in result.stderr
    assert "5 × 6 (y, x)" in result.stdout
    settled = cli("info", tmp_path / "a.npy", "--axes", "xyz", "--spacing", "z=2, y=1, x=0.5")
    assert "12 × 5 × 2 mm" in settled.stdout
    assert "z=2,y=0.5,x=0.5" in cli("info", tmp_path / "a.npy", "--spacing", "2").stderr


def test_black_on_white_is_noted_until_it_is_settled(cli, tmp_path):
    path = ss.write(
        ss.as_mask(np.pad(np.zeros((2, 3)), 2, constant_values=1), "yx"), tmp_path / "a.png"
    )
    assert "--foreground" in cli("info", path).stdout
    assert "6 pixels" in cli("info", path, "--foreground", "dark").stdout
