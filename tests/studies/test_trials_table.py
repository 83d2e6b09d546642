from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import silversmith as ss
from silversmith.image import with_labelled
from silversmith.studies.reads import CaseData, Outcome, Read, StudyData

HEADER = "reader,case,structure,method,mask"


@pytest.fixture
def table(tmp_path):
    """Write a table of trials beside squares 4.png to 9.png and a label map of two structures."""
    for side in range(4, 10):
        values = np.zeros((14, 14), bool)
        values[2 : 2 + side, 2 : 2 + side] = True
        ss.write(ss.as_mask(values, "yx"), tmp_path / f"{side}.png")
    labels = np.zeros((14, 14), np.uint8)
    labels[2:6, 2:6], labels[8:10, 8:10] = 1, 2
    ss.write(ss.as_labels(labels, "yx"), tmp_path / "both.nii.gz")
    ss.write(ss.as_labels(labels == 1, "yx"), tmp_path / "first.nii.gz")

    def write(*lines, encoding="utf-8"):
        (tmp_path / "trials.csv").write_text("\n".join(lines), encoding=encoding)
        return tmp_path / "trials.csv"

    return write


def test_the_command_writes_the_promised_files(cli, table, tmp_path):
    rows = [
        f"{reader},{case},eye,{method},{side + more}.png,{seconds * side},{side}"
        for reader, side in zip("abcd", range(4, 8), strict=True)
        for case in ("007", "008")
        for method, more, seconds in (("Manual", 2, 30), ("tree", 0, 10))
    ]
    out = tmp_path / "out"
    result = cli("study", "analyze", table(f"{HEADER},seconds,difficulty", *rows), "--out", out)
    assert result.exit_code == 0, result.output
    assert "tree takes 0.333" in result.stdout
    assert "STAPLE of the Manual masks" in result.stdout
    summary = pd.read_csv(out / "summary.csv")
    assert summary.columns.tolist() == ["method", "metric", "mean", "sd", "low", "high"]
    means = summary.set_index(["method", "metric"])["mean"]
    assert means.index.is_unique
    pairs = [2 * a**2 / (a**2 + b**2) for a, b in combinations(range(4, 8), 2)]
    assert means["tree", "precision"] == pytest.approx(np.mean(pairs))
    assert (means["tree", "seconds"], means["Manual", "difficulty"]) == (55, 5.5)
    assert set(pd.read_csv(out / "scores.csv", dtype=str).case) == {"007", "008"}
    assert "<svg" in (out / "report.html").read_text("utf-8")

    cli("study", "analyze", tmp_path / "trials.csv", "--out", out, "--no-report")
    assert not (out / "report.html").exists()
    (tmp_path / "trials.csv").rename(own := tmp_path / "scores.csv")
    assert "would replace" in cli("study", "analyze", own, "--out", tmp_path).stderr


def test_a_table_as_a_spreadsheet_saves_it(table):
    path = table(
        "Our study;;;;;;",
        "",
        "Rater;Patient ID;Structure;Tool;File;Time (min);Answers",
        'Müller;1;Eye;Hand contouring; 4.png ;1,5;"difficulty=3, Ease of use: 7"',
        "müller ;1;eye.;Tree;.\\5.png;0;",
        ";;;;;;",
        encoding="cp1252",
    )
    study = ss.read_trials(path)
    first, second = study.reads
    assert (second.reader, second.structure, study.manual) == ("Müller", "Eye", "Hand contouring")
    assert (first.times.active, second.times, int(second.mask().sum())) == (90, None, 25)
    assert [first.answers[each.name] for each in study.questions] == [3, 7]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b,,eye,hand,5.png,,,", "line 3: There is no case"),
        ("Total,,,,,60,,", "line 3: There is no case or structure or method"),
        ("A,1,eye,hand,5.png,,,", "line 3: The trial of a on 1, eye with hand is also on line 2"),
        ("b,1,eye,hand,gone.png,,,", "line 3: gone.png does not exist"),
        ("b,1,eye,hand,5.png,-4,,", "line 3: The seconds are -4"),
        ("b,1,eye,hand,5.png,1:30,,", "'1:30' for seconds on line 3"),
        ("b,1,eye,hand,5.png,,11,", "11 for confidence on line 3"),
        ("b,1,eye,hand,5.png,,,6.png", "line 3: 1, eye has another reference on line 2"),
        ("b,1,eye,hand,both.nii.gz,,,", r"line 3\) holds 1, 2, and none is called eye"),
        ("b,1,eye,hand,trials.csv,,,", r"line 3\)"),
    ],
)
def test_a_faulty_row_is_refused_by_its_line(table, row, message):
    path = table(f"{HEADER},seconds,confidence,reference", "a,1,eye,hand,4.png,60,5,5.png", row)
    with pytest.raises(ss.InputError, match=message):
        ss.analyze_study(path)


def test_masks_of_other_sizes_are_refused_by_their_lines(table, tmp_path):
    ss.write(ss.as_mask(np.pad(np.ones((3, 3)), 2), "yx"), tmp_path / "small.png")
    with pytest.raises(ss.InputError, match=r"small.png \(trials.csv, line 3\) is 7 x 7"):
        ss.analyze_study(table(HEADER, "a,1,eye,hand,4.png", "b,1,eye,hand,small.png"))


def test_empty_cells_and_absent_rows_are_missing_trials(table):
    rows = [
        "a,1,eye,hand,4.png,",
        "a,2,eye,hand,,",
        "b,1,eye,hand,,absent",
        "c,1,eye,hand,,cannot do",
    ]
    study = ss.read_trials(table(f"{HEADER},outcome", *rows))
    assert [read.outcome for read in study.reads] == list(Outcome)
    assert [(each.reader, each.case) for each in study.missing] == [
        ("a", "2"),
        ("b", "2"),
        ("c", "2"),
    ]


def test_a_label_map_serves_several_structures(table):
    rows = [
        f"{reader},1,{structure},hand,{file}.nii.gz,{label}"
        for reader, file in (("a", "both"), ("b", "first"))
        for structure, label in (("eye", 1), ("nerve", 2))
    ]
    study = ss.read_trials(table(f"{HEADER},label", *rows))
    assert [int(read.mask().sum()) for read in study.reads] == [16, 4, 16, 0]
    unnamed = ss.read_trials(table(HEADER, *(row[:-2] for row in rows)))
    with pytest.raises(ss.InputError, match="none is called eye"):
        unnamed.reads[2].mask()


def test_all_labels_can_be_one_object_and_a_label_must_exist(table, tmp_path):
    ss.write(ss.as_mask(np.zeros((14, 14)), "yx"), tmp_path / "blank.nii.gz")
    path = table(HEADER, "a,1,eye,hand,both.nii.gz", "b,1,eye,hand,blank.nii.gz")
    assert [int(read.mask().sum()) for read in ss.read_trials(path, label="all").reads] == [20, 0]
    with pytest.raises(ss.InputError, match=r"line 2\) holds no label 3"):
        ss.analyze_study(ss.read_trials(path, label=3))


def test_a_column_of_times_in_unknown_units_is_pointed_out(table):
    study = ss.read_trials(table(f"{HEADER},time", "a,1,eye,hand,4.png,5"))
    assert (study.reads[0].times, study.questions) == (None, [])
    assert "call it seconds or minutes" in study.notes[0]


def test_exported_masks_give_the_same_results_again(tmp_path):
    study = ss.simulate_study(readers=3, cases=2, rng=0)
    names = {"simulated 1": "=a/b", "simulated 2": "=a:b", "simulated 3": "../c"}
    lost, *reads = (replace(read, reader=names[read.reader]) for read in study.reads)
    reads.append(replace(reads[0], repeat=1, order=9))
    reads[1] = replace(reads[1], mask=None, outcome=Outcome.CANNOT)
    missing = [replace(lost, mask=None, outcome=Outcome.DRAWN, times=None, answers={})]
    results = ss.analyze_study(replace(study, reads=reads, missing=missing, questionnaires=()))
    again = ss.analyze_study(results.write(tmp_path, report=False, masks=True) / "trials.csv")
    for name in ("summary", "comparisons", "trial_counts", "learning"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(results, name))
    assert 0 < ss.read_image(tmp_path / "masks/blob 1/blob/staple/hand.nii.gz").mean() < 1
    assert "The readers are simulated" in (tmp_path / "notes.csv").read_text("utf-8")
    with pytest.raises(ss.InputError, match="already has a trials"):
        again.write(tmp_path, masks=True)


def test_an_exported_reference_keeps_the_slices_that_were_drawn(tmp_path):
    block = np.pad(np.ones((6, 8, 8), bool), 2)
    whole = ss.as_mask(block, "zyx", spacing={"z": 2, "y": 1, "x": 1})
    partly = with_labelled(whole & whole.z.isin([6, 10]), z=[3, 5])
    trial = {"case": "c", "structure": "s", "method": "hand", "mask": lambda: whole}
    study = StudyData(
        name="Slices",
        methods=["hand"],
        manual="hand",
        reads=[Read(reader=reader, **trial) for reader in "AB"],
        cases={"c": CaseData(references={"s": lambda: partly})},
    )
    results = ss.analyze_study(study)
    again = ss.analyze_study(results.write(tmp_path, report=False, masks=True) / "trials.csv")
    for each in (results, again):
        assert each.summary.set_index("metric").loc["dice", "mean"] == 1


def test_five_experts_with_two_tools(cli, shared, tmp_path):
    files = sorted((shared / "raters/cells_experts").glob("[Pm]*/Person*.png"))
    rows = [(*file.stem.split("_"), file.parent.name, "cell", file) for file in files]
    trials = pd.DataFrame(rows, columns=["reader", "method", "case", "structure", "mask"])
    trials.to_csv(path := tmp_path / "trials.csv", index=False)
    assert "--foreground" in cli("study", "analyze", path).stderr

    cli("study", "analyze", path, "--foreground", "dark", "--out", tmp_path, "--no-report")
    means = pd.read_csv(tmp_path / "summary.csv").set_index(["method", "metric"])["mean"]
    for method, own in trials.groupby("method"):
        overlaps = [
            2 * (one & other).sum() / (one.sum() + other.sum())
            for _, paths in own.groupby("case")["mask"]
            for masks in [[np.asarray(Image.open(each).convert("L")) < 128 for each in paths]]
            for one, other in combinations(masks, 2)
        ]
        assert means[method, "precision"] == pytest.approx(np.mean(overlaps))
