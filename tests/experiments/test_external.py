import sys

import pandas as pd
import pytest

import silversmith as ss
from silversmith.experiments.installed import installed, installed_names
from support.experiments import THREADS, above, comparable, scan, silver

PROGRAM = """
import os, sys, numpy as np
image, result, level, y, x = sys.argv[1:]
assert os.listdir(os.path.dirname(image)) == ["image.npy"]
values = np.load(image)
assert values[int(y), int(x)] > 125
np.save(result, values > float(level))
"""


def test_a_command_gets_files_a_start_and_settings_without_a_shell(tmp_path):
    (tmp_path / "my tool.py").write_text(PROGRAM)
    words = [
        sys.executable,
        "my tool.py",
        "{image}",
        "{result}",
        "{level}",
        "{start_y}",
        "{start_x}",
    ]
    command = ss.Command(words, format="npy", folder=tmp_path)
    segmenter = ss.Segmenter(command, {"level": [125, "1; touch made"]})
    results = ss.evaluate(ss.Plan(ss.RealImages([scan()]), [segmenter]), workers=THREADS)
    good, bad = results.table.to_dict("records")
    assert good["dice"] == 1
    assert "exit code 1" in bad["message"]
    assert "could not convert string to float" in bad["message"]
    assert not (tmp_path / "made").exists()
    assert segmenter.name == "my tool"
    before = command.fingerprint
    (tmp_path / "helper.py").write_text("")
    assert command.fingerprint != before


def test_a_command_that_hangs_is_ended_and_leaves_no_image_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    command = ss.Command(["tail", "-f", "{image}", "{result}"], format="npy")
    plan = ss.Plan(
        ss.RealImages([scan()]), [ss.Segmenter(command)], failure=ss.FailureRule(time_limit=0.5)
    )
    assert ss.evaluate(plan).table["failure"].tolist() == ["timeout"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("cp {image} out.nii", r"no \{result\}"),
        ("cat {image} > {result}", "no shell"),
        ("no-such-program {image} {result}", "not a program"),
        ("sh gone.sh {image} {result}", "There is no gone.sh"),
        ("cp '{image} {result}", "cannot be split"),
        ("cp {image} {result} {level}", "settings.level: cp has no default"),
    ],
)
def test_a_faulty_command_is_refused_at_once(words, refusal):
    with pytest.raises(ss.InputError, match=refusal):
        ss.Segmenter(ss.Command(words))


def test_exported_images_hide_the_truth_and_their_results_come_back(tmp_path):
    images, exported, masks = silver(count=4), tmp_path / "exported", tmp_path / "masks"
    ss.export_images(ss.Plan(images), exported)
    starts = pd.read_csv(exported / "starts.csv")
    assert list(starts) == ["file", "y", "x"]
    assert starts["file"].str.fullmatch(r"case_[0-9a-f]{12}\.nii\.gz").all()
    assert starts["file"].is_monotonic_increasing
    assert {path.name for path in exported.iterdir()} == {"starts.csv", *starts["file"]}
    for name in starts["file"]:
        ss.write(ss.read_image(exported / name) > 125, masks / name.replace(".nii.gz", "_seg.nrrd"))

    def run(method, images=images):
        return ss.evaluate(ss.Plan(images, [ss.Segmenter(method, name="tool")]), workers=THREADS)

    pd.testing.assert_frame_equal(comparable(run(ss.Imported(masks))), comparable(run(above)))
    next(masks.iterdir()).unlink()
    assert sorted(run(ss.Imported(masks)).table["failure"]) == ["", "", "", "error"]
    with pytest.raises(ss.InputError, match="no result for this plan's images"):
        run(ss.Imported(masks), silver(count=4, seed=1))
    with pytest.raises(ss.InputError, match="holds other files"):
        ss.export_images(ss.Plan(images), exported)


def test_a_plug_in_is_found_by_name_and_offers_only_numbers_and_switches(tmp_path, monkeypatch):
    (tmp_path / "lab_tools.py").write_text(
        "def bright(image, level=125.0, fill=False, weights='a.pt'):\n    return image > level\n"
    )
    (info := tmp_path / "lab_tools-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab-tools\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[silversmith.segmenters]\nbright = lab_tools:bright\nbroken = lab_tools:gone\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert installed_names()[-2:] == ["bright", "broken"]
    assert list(installed("bright").settings) == ["level", "fill"]
    plan = ss.Plan(ss.RealImages([scan()]), [ss.Segmenter("bright", {"level": [10, 125]})])
    assert ss.evaluate(plan, workers=THREADS).best().settings == {"level": 125, "fill": False}
    with pytest.raises(ss.InputError, match="plug-in broken cannot be loaded"):
        ss.Segmenter("broken")
