import json
import os
import re

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, stats

import silversmith as ss
from silversmith.cohorts.digest import charts, icc_sentences
from silversmith.errors import CancelledError
from silversmith.metrics.agreement import icc
from silversmith.metrics.lesions import count_lesions
from support.cohorts import (
    RATERS,
    SHAPE,
    block,
    findings,
    make_cohort,
    rows,
    save,
    two_labels,
    values,
    volume,
)

MEASURES = ("dice", "jaccard", "hausdorff", "hd95", "assd", "surface_dice", "volume")


def noisy_labels(rng):
    """Label maps that touch the border, have specks, and differ by rater."""
    field = ndimage.gaussian_filter(rng.normal(size=SHAPE), 2)
    field[:, :5] = -1
    return {
        rater: np.digitize(field + rng.normal(0, 0.015, SHAPE), [0.02, 0.07]).astype(np.uint8) * 3
        for rater in RATERS
    }


@pytest.mark.parametrize(
    ("region", "separately", "drawn"),
    [("image", False, "phases"), ("box", True, "phases"), ("disputed", False, "slices")],
)
def test_every_score_equals_that_of_the_plain_functions(tmp_path, region, separately, drawn):
    arrays = noisy_labels(np.random.default_rng(1))
    arrays["bo"][3] = 0
    maps = {r: ss.read_labels(save(tmp_path / f"in/{r}.nii.gz", a)) for r, a in arrays.items()}
    options = {"region": region, "drawn": drawn}
    results = ss.fuse_cohort(
        tmp_path / "in", tmp_path / "out", separately=separately, report=False, **options
    )
    assert results.structures == ["3", "6"]
    for label in (3, 6):
        masks = {rater: labels == label for rater, labels in maps.items()}
        fused = (
            ss.staple(masks, **options)
            if separately
            else ss.staple_labels(maps, **options).structure(label)
        )
        voted = ss.vote(masks) if separately else ss.vote_labels(maps, drawn=drawn).structure(label)
        comparisons = [ss.compare(mask, fused.mask) for mask in masks.values()]
        lesions = [count_lesions(mask, fused.mask) for mask in masks.values()]
        expected = {name: [getattr(each, name) for each in comparisons] for name in MEASURES}
        expected |= vars(fused.rates) | {"dice_vote": voted.rates.dice}
        expected |= {f"{name}_loo": rates for name, rates in vars(fused.leave_one_out()).items()}
        expected |= {
            f"lesions_{name}": [getattr(each, name) for each in lesions]
            for name in vars(lesions[0])
        }
        for metric, wanted in expected.items():
            np.testing.assert_allclose(
                values(results, metric, structure=str(label)), wanted, atol=1e-9, err_msg=metric
            )
        written = (
            tmp_path
            / "out/consensus/case"
            / (f"{label}/staple.nii.gz" if separately else "staple.nii.gz")
        )
        np.testing.assert_array_equal(
            ss.read_mask(written, label=1 if separately else label), fused.mask
        )


def test_a_file_for_each_structure_scores_like_separate_labels(tmp_path):
    pattern = make_cohort(tmp_path / "maps", ["a", "b"], two_labels)
    for path in (tmp_path / "maps").glob("*/*"):
        for label in (1, 2):
            ss.write(
                ss.read_mask(path, label=label),
                tmp_path / f"split/{path.parent.name}/{path.name[:-7]}/{label}.nrrd",
            )
    split = f"{tmp_path}/split/{{case}}/{{rater}}/{{structure}}.nrrd"
    pd.testing.assert_frame_equal(
        ss.fuse_cohort(split).scores, ss.fuse_cohort(pattern, separately=True).scores
    )
    (tmp_path / "split/b/bo/2.nrrd").unlink()
    assert rows(ss.fuse_cohort(split).scores, status="missing")[
        ["case", "rater", "structure"]
    ].values.tolist() == [["b", "bo", "2"]]


@pytest.mark.parametrize("rules", [{}, {"label": "2"}, {"label": "all"}, {"mapping": {"": {1: 0}}}])
def test_label_maps_are_scored_against_structures_that_were_fused_apart(tmp_path, rules):
    pattern = make_cohort(tmp_path / "maps", ["a", "b"], two_labels)
    for case in "ab":
        save(tmp_path / f"net/{case}.nii.gz", two_labels(5))
    scores = []
    for name, separately in [("apart", True), ("together", False)]:
        ss.fuse_cohort(pattern, tmp_path / name, method="vote", separately=separately, report=False)
        scores.append(ss.compare_cohort(tmp_path / "net", tmp_path / name, **rules).scores)
    assert set(scores[0]["status"]) == {"ok"}
    pd.testing.assert_frame_equal(*scores)


def test_overlapping_files_of_structures_are_scored_against_label_maps(tmp_path):
    save(tmp_path / "truth/a.nii.gz", two_labels())
    save(tmp_path / "net/a/liver.nii.gz", block(2))
    save(tmp_path / "net/a/tumour.nii.gz", two_labels() > 0)
    sides = f"{tmp_path}/net/{{case}}/{{structure}}.nii.gz", tmp_path / "truth"
    with pytest.raises(ss.InputError, match="--map"):
        ss.compare_cohort(*sides)
    mapping = {"": {1: "liver", 2: "tumour"}}
    results = ss.compare_cohort(*sides, mapping=mapping)
    assert values(results, "dice") == pytest.approx([16 / 18, 60 / 124])
    save(tmp_path / "net/a/tumour.nii.gz", two_labels())
    with pytest.raises(ss.InputError, match="several labels"):
        ss.compare_cohort(*sides, mapping=mapping)


def test_a_structure_that_was_not_fused_is_no_empty_reference(tmp_path):
    for case in ("whole", "lacking", "empty"):
        save(tmp_path / f"net/{case}.nii.gz", two_labels())
        second = (two_labels() == 2) * np.uint8(case != "empty")
        for rater in RATERS:
            save(
                tmp_path / f"maps/{case}/{rater}.nii.gz",
                two_labels() if case == "whole" else block(),
            )
            save(tmp_path / f"files/{case}/{rater}/1.nii.gz", block())
            if case != "lacking":
                save(tmp_path / f"files/{case}/{rater}/2.nii.gz", second)

    def scored(pattern, **options):
        out = tmp_path / f"fused {pattern[:4]}"
        ss.fuse_cohort(f"{tmp_path}/{pattern}.nii.gz", out, method="vote", report=False, **options)
        results = ss.compare_cohort(tmp_path / "net", out)
        dice = rows(results.scores, metric="dice", structure="2")
        return results.refused, sorted(dice["case"][dice["status"] == "spurious"])

    assert scored("files/{case}/{rater}/{structure}") == (["lacking"], ["empty"])
    assert scored("maps/{case}/{rater}", separately=True) == ([], ["empty", "lacking"])


def test_the_tables_of_agreement(tmp_path):
    results = ss.fuse_cohort(make_cohort(tmp_path), method="vote")
    widths = np.array([[8 + number * place for place in range(3)] for number in (1, 2, 3)])
    assert results.cases["case"].tolist() == ["10", "2", "007"]
    pair = rows(results.pairwise, rater="ann", other="cy").set_index("case")["value"]
    np.testing.assert_allclose(pair[["007", "2", "10"]], 16 / (8 + widths[:, 2]))
    assert rows(results.icc, form="ICC(2,1)")["value"].item() == pytest.approx(icc(widths).value)
    percent = 100 * (widths[:, 2] / widths[:, 1] - 1)
    bias = rows(results.bias, rater="cy").iloc[0]
    assert (bias["mean"], bias["unit"]) == (pytest.approx(32), "mm^3")
    assert bias["percent_low"] == pytest.approx(
        stats.ttest_1samp(percent, 0).confidence_interval().low
    )
    matrix, rates, _ = charts(results, "object")
    assert matrix.marks[0].values[2, 0] == pytest.approx(pair.mean())
    np.testing.assert_allclose(
        sorted(rates.marks[0].y), sorted(values(results, "sensitivity", rater="ann"))
    )


def test_a_case_with_one_of_two_labels_keeps_its_number(tmp_path):
    pattern = make_cohort(tmp_path / "in", ["both"], two_labels)
    make_cohort(tmp_path / "in", ["second"], lambda grown: block(grown, value=2))
    results = ss.fuse_cohort(pattern, tmp_path / "out", report=False)
    assert set(rows(results.scores, case="second", structure="1")["status"]) == {"both empty"}
    assert ss.read_labels(tmp_path / "out/consensus/second/staple.nii.gz").max() == 2
    assert ss.fuse_cohort(pattern, label=1).structures == ["1"]
    with pytest.raises(ss.InputError, match="No file holds the label 5"):
        ss.fuse_cohort(pattern, label=5)


def test_priors_ties_and_convergence_reach_the_fit(tmp_path):
    pattern = make_cohort(tmp_path, ["a"])
    pair = {"exclude": ["cy"], "method": "vote"}
    low, high = (ss.fuse_cohort(pattern, ties=rule, **pair) for rule in ("lowest", "highest"))
    assert (values(low, "reference_volume"), values(high, "reference_volume")) == (
        [128] * 2,
        [144] * 2,
    )
    assert low.cases["ties"].item() == 32
    assert ss.fuse_cohort(pattern, max_iterations=1).cases["converged"].tolist() == [False]
    expected = ss.staple([volume(block(n)) for n in range(3)], prior=0.9).sensitivity
    np.testing.assert_allclose(values(ss.fuse_cohort(pattern, prior=0.9), "sensitivity"), expected)


def test_predictions_are_scored_and_their_absences_counted(tmp_path):
    for case in "abcd":
        save(tmp_path / f"truth/{case}.nii.gz", two_labels())
    save(tmp_path / "net/a.nrrd", two_labels(2))
    save(tmp_path / "net/b.nrrd", block(value=0))
    save(tmp_path / "net/c.nrrd", block(1))
    save(tmp_path / "net/e.nrrd", block(1))
    results = ss.compare_cohort(tmp_path / "net", tmp_path / "truth", tmp_path / "out")
    assert values(results, "dice", structure="2") == [pytest.approx(12 / 14), 0, 0]
    assert values(results, "hausdorff", structure="1") == [1, np.inf, 0.5]
    counted = rows(results.summary, structure="2", metric="dice").iloc[0]
    assert counted[["n", "missed", "missing", "failed"]].tolist() == [3, 2, 1, 1]
    assert findings(results, level="problem") == [
        ("e", "", "e has no reference. Add it, or exclude the case.")
    ]
    assert "data:image/png" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_folder_of_results_stands_for_its_consensus_and_keeps_its_names(tmp_path):
    names = {"mapping": {"": {1: "tumour", 2: "liver"}}, "report": False}
    drawn = {"a&b": two_labels, "c": block}
    for case, draw in drawn.items():
        pattern = make_cohort(tmp_path / "in", [case], draw)
        save(tmp_path / f"net/{case}_pred.nii.gz", draw(1))
    ss.fuse_cohort(pattern, tmp_path / "fused", method="vote", drawn="slices", **names)
    assert list(ss.read_segments(tmp_path / "fused/consensus/c/vote.seg.nrrd")) == ["tumour"]
    for folder in ("fused", "fused/consensus"):
        results = ss.compare_cohort(tmp_path / "net", tmp_path / folder, **names)
        assert results.case_names == list(drawn)
        assert values(results, "dice", status="ok") == [1, 1, 1]
        assert "Scored only on 4 of 8 slices" in findings(results, kind="partly drawn")[0][2]


def test_a_stray_file_is_pointed_out_as_no_rater(tmp_path):
    pattern = make_cohort(tmp_path, "abcde", lambda grown: block(grown % 7))
    save(tmp_path / "a/ann old.nii.gz", block(3))
    results = ss.fuse_cohort(pattern)
    assert "only 1 of 5 cases" in findings(results, kind="files", rater="ann old")[0][2]
    assert "fewer than two cases have every rater" in icc_sentences(results, "object")[0]


def test_exports_keep_names_as_text_and_say_how_they_were_made(tmp_path):
    pattern = make_cohort(tmp_path / "in", ["007", "=1+1", "<b>x"])
    ss.fuse_cohort(pattern, tmp_path / "out", region="box")
    scores = (tmp_path / "out/scores.csv").read_text("utf-8")
    assert scores.startswith("case,rater,structure,metric,value,unit,status\n007,ann,object,")
    assert "\n'=1+1," in scores
    conventions = json.loads((tmp_path / "out/conventions.json").read_text("utf-8"))
    assert conventions["settings"]["region"] == "box"
    assert conventions["versions"]["numpy"] == np.__version__
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "<b>x" not in report
    assert (report.count("<svg"), report.count("<img")) == (3, 3)
    assert "box round all raters" in report
    assert not re.search(r"(src|href)=\"(?!data:|#)", report)


def run_counting(pattern, out, stop_after=None, **options):
    """Return the results, and how many cases an earlier run had left to do."""
    before = {path: path.stat().st_ino for path in out.glob("consensus/*/vote.nii.gz")}
    kept = [path.open("rb") for path in before]  # so that no new file gets an old one's inode

    def progress(done, total):
        if stop_after and done >= stop_after:
            raise CancelledError

    try:
        results = ss.fuse_cohort(
            pattern, out, workers=1, report=False, progress=progress, **options
        )
    finally:
        for file in kept:
            file.close()
    return results, {
        p.parent.name
        for p in out.glob("consensus/*/vote.nii.gz")
        if before.get(p) != p.stat().st_ino
    }


def test_an_interrupted_run_resumes_and_gives_the_same_tables(tmp_path):
    pattern, out = make_cohort(tmp_path / "in", list("abcde")), tmp_path / "out"
    with pytest.raises(CancelledError):
        run_counting(pattern, out, stop_after=2)
    assert not (out / "scores.csv").exists()
    _, redone = run_counting(pattern, out)
    assert "e" in redone
    assert redone.isdisjoint("ab")
    run_counting(pattern, tmp_path / "whole")
    for table in out.glob("*.csv"):
        assert table.read_bytes() == (tmp_path / "whole" / table.name).read_bytes()


def test_processes_give_what_threads_give(tmp_path, monkeypatch):
    pattern = make_cohort(tmp_path, ["a"])
    expected = ss.fuse_cohort(pattern).scores
    monkeypatch.setattr("silversmith.cohorts.run._CASES_WORTH_PROCESSES", 1)
    assert ss.fuse_cohort(pattern, workers=3).scores.equals(expected)


def test_nothing_stale_survives_a_change(tmp_path):
    pattern, out = make_cohort(tmp_path / "in", list("abcd")), tmp_path / "out"
    run_counting(pattern, out)
    edited = tmp_path / "in/a/ann.nii.gz"
    dates = edited.stat()
    save(edited, block(0, shift=1))
    os.utime(edited, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    (out / "consensus/b/staple.nii.gz").unlink()
    save(tmp_path / "in/c/ann.nii.gz", block(), origin=(9, 0, 0))
    results, redone = run_counting(pattern, out)
    assert redone == {"a", "b"}
    assert results.scores.equals(ss.fuse_cohort(pattern).scores)
    assert not (out / "consensus/c").exists()
    assert run_counting(pattern, out, method="vote", exclude=["b"])[1] == {"a", "d"}
    assert not [*out.glob("consensus/*/staple*"), *out.glob("consensus/b")]


def test_results_never_replace_other_files_nor_become_input(tmp_path):
    make_cohort(tmp_path, ["a"])
    (tmp_path / "scores.csv").write_text("mine")
    pattern = f"{tmp_path}/**/{{case}}/{{rater}}.nii.gz"
    with pytest.raises(ss.InputError, match="not from an earlier run"):
        ss.fuse_cohort(pattern, tmp_path)
    for _ in range(2):
        assert ss.fuse_cohort(pattern, tmp_path / "out", report=False).raters == list(RATERS)
    fused = f"{tmp_path}/out/consensus/{{case}}/staple.nii.gz"
    for reference, why in [
        (fused, "one of the inputs"),
        (tmp_path / "a/bo.nii.gz", "another command"),
    ]:
        prediction = f"{tmp_path}/{{case}}/ann.nii.gz" if reference == fused else reference
        with pytest.raises(ss.InputError, match=why):
            ss.compare_cohort(prediction, reference, tmp_path / "out")
    assert (tmp_path / "out/scores.csv").exists()


def test_a_manifest_maps_labels_by_row_and_its_names_stay_inside_the_folder(tmp_path):
    save(tmp_path / "a.nii", block(0, value=4))
    save(tmp_path / "b.nii", two_labels(1))
    (tmp_path / "list.csv").write_text(
        "case,rater,path,labels\n../up,ann,a.nii,4=kidney\n../up,bo,b.nii,1=Kidney;2=0\n"
    )
    results = ss.fuse_cohort(tmp_path / "list.csv", tmp_path / "out", report=False)
    assert values(results, "volume", structure="kidney") == [128, 144]
    assert [each.name for each in (tmp_path / "out/consensus").iterdir()] == ["%2E.%2Fup"]
