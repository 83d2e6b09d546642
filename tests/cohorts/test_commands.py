import json

import numpy as np
import pandas as pd
import pytest

import silversmith as ss
from support.cohorts import block, make_cohort, rows, save, two_labels, values


def test_compare_prints_one_object(cli, tmp_path):
    files = save(tmp_path / "p.nrrd", block(2, value=255)), save(tmp_path / "r.nii.gz", block())
    expected = ss.compare(*map(ss.read_mask, files)).to_dict()
    assert json.loads(cli("compare", *files, "--json").stdout).items() > expected.items()
    assert "Hausdorff distance        1 mm" in cli("compare", *files).stdout


@pytest.mark.parametrize(("value", "status"), [(1, "missed"), (0, "both empty")])
def test_compare_gives_empty_masks_a_status(cli, tmp_path, value, status):
    files = save(tmp_path / "p.nii", block(value=0)), save(tmp_path / "r.nii", block(value=value))
    result = json.loads(cli("compare", *files, "--json").stdout)
    assert (result["status"], result["hausdorff"]) == (status, None)


def test_compare_scores_each_label_or_the_chosen_one(cli, tmp_path):
    files = save(tmp_path / "p.nii", two_labels(2)), save(tmp_path / "r.nii", two_labels())
    each = json.loads(cli("compare", *files, "--json").stdout)["structures"]
    assert (
        each["2"].items()
        < json.loads(cli("compare", *files, "--json", "--label", 2).stdout).items()
    )
    assert each["1"]["dice"] == pytest.approx(16 / 18)
    assert "No file holds the label 7" in cli("compare", *files, "--label", 7).stderr


def test_compare_refuses_a_shift_unless_told_to_resample(cli, tmp_path):
    files = (
        save(tmp_path / "p.nii", block(), origin=(0.5, 0, 0)),
        save(tmp_path / "r.nii", block(shift=1)),
    )
    refusal = cli("compare", *files)
    assert refusal.exit_code == 2
    assert "lies 0.5 mm from" in refusal.stderr
    result = json.loads(cli("compare", *files, "--json", "--resample").stdout)
    assert result["dice"] == 1
    assert "was resampled" in result["notes"][0]


def test_compare_takes_folders(cli, tmp_path):
    make_cohort(tmp_path)
    result = cli("compare", tmp_path / "2", tmp_path / "10", "--json")
    dice = rows(pd.DataFrame(json.loads(result.stdout)["scores"]), metric="dice")
    np.testing.assert_allclose(dice["value"], [1, 20 / 21, 24 / 26])


def test_consensus_tells_of_a_bad_case_by_its_exit_status(cli, tmp_path):
    pattern, out = make_cohort(tmp_path / "in"), tmp_path / "out"
    save(tmp_path / "in/2/bo.nii.gz", block(2, value=3))
    checked = cli("consensus", pattern, "--check", "--out", out)
    assert (checked.exit_code, out.exists()) == (1, False)
    assert "Problem in 2: 2/bo.nii.gz has the labels 3" in checked.stdout
    result = cli("consensus", pattern, "--out", out, "--no-report")
    assert result.exit_code == 1
    assert "2 of 3 cases scored, 1 with a problem." in result.stdout
    options = ("--map", "bo:3=1", "--prior", "0.3", "--region", "disputed", "--no-report")
    assert cli("consensus", pattern, "--out", out, *options).exit_code == 0
    assert set(ss.read_table(out / "scores.csv")["status"]) == {"ok"}


def test_the_cells_need_one_answer_and_then_give_simpleitks_rates(cli, shared, tmp_path):
    cells = shared / "raters/cells_experts"
    asked = cli("consensus", f"{cells}/{{case}}/{{rater}}.png", "--out", tmp_path)
    assert (asked.exit_code, asked.stderr.count("--foreground")) == (2, 1)
    assert not (tmp_path / "scores.csv").exists()
    pattern = f"{cells}/{{case}}/{{rater}}_Amira.png"
    assert (
        cli(
            "consensus", pattern, "--foreground", "dark", "--out", tmp_path, "--no-report"
        ).exit_code
        == 0
    )
    scores = ss.read_table(tmp_path / "scores.csv", numbers=["value"])
    published = [0.897939, 0.786626, 0.925418, 0.827808, 0.989749]
    np.testing.assert_allclose(
        rows(scores, case="B01", metric="sensitivity")["value"], published, atol=2e-6
    )
    assert ss.read_mask(tmp_path / "consensus/B01/staple.png").sum() == 26411


def test_the_published_gold_is_found_to_be_a_copy(cli, shared):
    result = cli(
        "consensus", shared / "raters/cells_experts/P02", "--foreground", "dark", "--check"
    )
    assert "Person2_ImageJ and published_gold are identical" in result.stdout


def test_the_nodule_gives_simpleitks_rates_and_lies_on_its_dicom(shared):
    folder = shared / "raters/lidc_ct"
    crop = ss.fuse_cohort(f"{folder}/{{case}}/crop/{{rater}}.nii.gz")
    np.testing.assert_allclose(
        values(crop, "sensitivity"), [0.968703, 0.832116, 0.896991, 0.956874], atol=2e-6
    )
    np.testing.assert_allclose(
        values(crop, "specificity"), [0.997697, 0.999666, 0.999703, 0.998924], atol=2e-6
    )
    whole = ss.fuse_cohort(f"{folder}/{{case}}/{{rater}}.nii.gz", images=f"{folder}/{{case}}/dicom")
    np.testing.assert_allclose(values(whole, "volume"), values(crop, "volume"), rtol=1e-5)


@pytest.mark.parametrize(
    ("pattern", "options", "headline"),
    [
        ("lidc_masks/{case}/{rater}.*", {}, "10 of 10 cases scored."),
        ("cells_crowd/{case}/{rater}.png", {"foreground": "dark"}, "3 of 3 cases scored."),
    ],
)
def test_real_cohorts_raise_no_false_alarm(shared, pattern, options, headline):
    assert ss.fuse_cohort(f"{shared}/raters/{pattern}", **options).headline() == headline


def test_the_itk_shapes_give_the_published_map(shared, tmp_path):
    folder = shared / "raters/itk_staple"
    ss.fuse_cohort(f"{folder}/{{rater}}-binary.png", tmp_path, report=False)
    expected = ss.read_image(folder / "BasicFilters_STAPLEImageFilter_basic.nrrd")
    np.testing.assert_allclose(
        ss.read_image(tmp_path / "consensus/case/probability.tif"), expected, atol=1e-5
    )


def test_the_heart_is_scored_on_its_drawn_phases(cli, shared):
    heart = shared / "images/cardiac_4d/SCD0000301"
    result = json.loads(
        cli("compare", heart / "lv_epi.nii.gz", heart / "lv_endo.nii.gz", "--json").stdout
    )
    assert [each["t"] for each in result["time_points"]] == [6, 19]
    assert "Scored only on 2 of 20 time points (t = 6, 19)." in result["notes"]


def test_a_mask_with_flipped_rows_lies_on_its_organs(shared):
    folder = shared / "images/ct/abdomen"
    image = ss.read_image(folder / "dicom")
    stored = ss.read_mask(folder / "example_seg_dicom.nii.gz", label=5)
    liver = ss.match(stored, image)
    assert ss.compare(stored, liver).dice == 1
    assert 40 < np.median(image.values[liver.values]) < 150
