import pandas as pd
import pytest

import silversmith as ss
from silversmith.cohorts.find import find_cohort, pair_predictions
from silversmith.cohorts.layouts import propose_layouts
from silversmith.cohorts.sources import unguarded


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Make empty files in the working folder: finding them reads none."""
    monkeypatch.chdir(tmp_path)

    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()

    return make


def grid(cohort):
    return {
        (case.name, case.structure) if case.structure else case.name: {
            rater: source.name for rater, source in case.masks.items()
        }
        for case in cohort.cases
    }


def test_files_pair_by_name_so_that_a_gap_shifts_nothing(files):
    files("ann/1.png", "ann/2.png", "ann/10.png", "bo/1.png", "bo/10.png", "bo/._2.png")
    assert list(grid(find_cohort("{rater}/{case}.png")).items()) == [
        ("1", {"ann": "ann/1.png", "bo": "bo/1.png"}),
        ("2", {"ann": "ann/2.png"}),
        ("10", {"ann": "ann/10.png", "bo": "bo/10.png"}),
    ]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{case}_{rater}.png", "{case}_{rater}.png"),
        ("{case}/{case}_{rater}.*", "{case}/{case}_{rater}.seg.nrrd"),
        ("**/{case}/seg_{rater}", "site [1]/{case}/seg_{rater}.NII.GZ"),
        ("{patient}/Masks/{reader}_seg.png", "{case}/masks/{rater}_SEG.png"),
        ("{CASE}/*-{Rater}.mhd", "{case}/2020-{rater}.mhd"),
    ],
)
def test_patterns_read_the_names(files, pattern, name):
    cases, raters = ["case_01", "case_02"], ("ann", "bo")
    files(*(name.format(case=case, rater=rater) for case in cases for rater in raters))
    cohort = find_cohort(pattern)
    assert ([case.name for case in cohort.cases], cohort.raters) == (cases, raters)


def test_names_that_split_in_two_ways_are_asked_about(files):
    files(*(f"{c}_{p}_{t}.png" for c in "AB" for p in ("p1", "p2") for t in ("pen", "brush")))
    with pytest.raises(ss.InputError, match=r"in two ways.*\{case\+\}"):
        find_cohort("{case}_{rater}.png")
    assert find_cohort("{case+}_{rater}.png").raters == ("brush", "pen")
    assert len(find_cohort("{case}_{rater+}.png").raters) == 4


def test_what_a_pattern_nearly_takes_is_reported(files):
    files("1/ann.nii", "1/bo.nii", "2/ann.nrrd", "2/bo.nrrd", "3/notes.doc", "01/ann.nii")
    notes = " ".join(find_cohort("{case}/{rater}.nii").notes)
    assert "because of their format: 2/ann.nrrd, 2/bo.nrrd." in notes
    assert "no file that fits the pattern, and are left out: 3/." in notes
    assert "different cases: 01 and 1" in notes


def test_capitals_make_no_second_rater_and_two_formats_no_second_vote(files):
    files("1/Ann.png", "1/bo.png", "2/ann.png", "2/bo.png")
    assert find_cohort("{case}/{rater}.*").raters == ("Ann", "bo")
    files("3/ann.png", "3/BO.png")
    assert find_cohort("{case}/{rater}.*").raters == ("ann", "bo")
    files("1/Dr Mü.png", "2/Dr\u00a0Mu\u0308.png")
    assert len(find_cohort("{case}/{rater}.*").raters) == 3
    files("2/bo.tif")
    with pytest.raises(ss.InputError, match="both the mask of bo for case 2"):
        find_cohort("{case}/{rater}.*")


def test_images_are_no_raters_and_show_cases_without_masks(files):
    files("1/ann.nii", "1/bo.nii", "1/image.nii", "2/image.nii", "1/t1.nii", "2/t1.nii")
    for images in ("t1", "{case}/t1.nii"):
        cohort = find_cohort("{case}/{rater}.nii", images=images)
        assert cohort.raters == ("ann", "bo")
        assert [(len(c.masks), c.image.name) for c in cohort.cases] == [
            (2, "1/t1.nii"),
            (0, "2/t1.nii"),
        ]


def test_several_files_or_a_folder_are_one_case(files):
    files("a/ann.png", "a/bo.png", "b/ann.png", "b/bo.png")
    assert find_cohort("a").raters == find_cohort(["a/bo.png", "a/ann.png"]).raters == ("ann", "bo")
    with pytest.raises(ss.InputError, match="several cases"):
        find_cohort(["a/ann.png", "a/bo.png", "b/ann.png", "b/bo.png"])


@pytest.mark.parametrize(
    ("masks", "options", "message"),
    [
        ("{case}/{person}.png", {}, "stands for nothing"),
        ("{case}/ann.png", {}, "who drew each mask"),
        ("{case}/{rater}.tif", {}, "end the pattern with"),
        ("nowhere/{rater}.png", {}, "No file fits"),
        (".", {}, "no masks of its own"),
        ("{case}/{rater}.png", {"images": "1/bo.png"}, "finds no image for a case such as 1"),
        ("1/ann.png", {}, "is one mask"),
        ("{case}/{rater}.png", {"exclude": ["dee"]}, "no rater or case dee"),
        ("{case}/{rater}.png", {"exclude": ["BO"]}, "Only the rater ann"),
    ],
)
def test_mistakes_are_named(files, masks, options, message):
    files("1/ann.png", "1/bo.png")
    with pytest.raises(ss.InputError, match=message):
        find_cohort(masks, **options)


@pytest.mark.parametrize(
    "text",
    [
        "case,rater,path\n007,ann,m/a.png\n007,bo,m/b.png\n8,ann,m/c.png\n8,bo,\n",
        "\ufeffOur study\r\n\r\nPatient ID;Reader;File\r\n"
        "007;ann;m\\a.png\r\n007; bo;m\\b.png\r\n8;ann;m\\c.png\r\n",
        "Case\tAnn\tBo\tage\n007\tm/a.png\tm/b.png\t61\n8\tm/c.png\tNA\t70\n",
    ],
)
def test_manifests_as_people_save_them(files, tmp_path, text):
    files("study/m/a.png", "study/m/b.png", "study/m/c.png")
    (tmp_path / "study/list.csv").write_bytes(text.encode())
    cohort = find_cohort("study/list.csv")
    assert grid(cohort) == {"007": {"ann": "m/a.png", "bo": "m/b.png"}, "8": {"ann": "m/c.png"}}
    assert not cohort.notes


def test_a_manifest_finds_files_whatever_their_capitals(files, tmp_path):
    files("Masks/Ann.PNG", "Masks/bo.png")
    (tmp_path / "list.csv").write_text("case,ann,bo\n1,masks/ann.png,MASKS/Bo.png")
    found = find_cohort("list.csv").cases[0].sources()
    assert [each.path.as_posix() for each in found] == ["Masks/Ann.PNG", "Masks/bo.png"]


def test_a_manifest_names_what_is_absent_or_listed_twice(files, tmp_path):
    files("a.png", "b.png")
    table = pd.DataFrame({"case": "1", "rater": [*"xyz"], "path": ["a.png", "b.png", "c.png"]})
    ss.write_table(table, "list.xlsx")
    assert find_cohort("list.xlsx").notes == ("list.xlsx lists files that do not exist: c.png.",)
    ss.write_table(table.replace("c.png", "./a.png"), "list.csv")
    with pytest.raises(ss.InputError, match=r"line 4: ./a.png is also on line 2"):
        find_cohort("list.csv")


def test_predictions_pair_with_references_across_formats(files):
    files("p/1.nii.gz", "p/3.nii.gz", "p/plans.json", "r/1.nrrd", "r/2.nrrd")
    assert grid(pair_predictions("p", "r")) == {
        "1": {"prediction": "p/1.nii.gz", "reference": "r/1.nrrd"},
        "2": {"reference": "r/2.nrrd"},
        "3": {"prediction": "p/3.nii.gz"},
    }
    assert pair_predictions("{method}/{case}.*", "r").raters == ("p", "reference")
    files("q/1_pred.nii.gz")
    assert grid(pair_predictions("q", "r"))["1"]["prediction"] == "q/1_pred.nii.gz"
    files("s/pred1.nii.gz", "t/notes.txt")
    with pytest.raises(ss.InputError, match="such as pred1, has the name of a reference"):
        pair_predictions("s", "r")
    with pytest.raises(ss.InputError, match="t holds no masks"):
        pair_predictions("t", "r")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("{}_pred", "{}"), ("unet-v2 {}", "{}_gt"), ("{}/seg", "{}/truth"), ("{}", "GT.{}")],
)
def test_a_word_that_all_of_one_folders_files_carry_is_no_part_of_the_case(files, ours, theirs):
    cases = ["lung_01", "lung_02", "lung_10"]
    files(*(f"p/{ours.format(case)}.nii" for case in cases[1:]))
    files(*(f"r/{theirs.format(case)}.nii" for case in cases))
    cohort = pair_predictions("p", "r")
    assert [(case.name, len(case.masks)) for case in cohort.cases] == [
        *zip(cases, [1, 2, 2], strict=True)
    ]
    assert "were paired without" in cohort.notes[0]


def test_sites_with_raters_of_their_own_keep_their_cases_apart(files):
    files(*(f"{r}/north_{n}.png" for r in ("ann", "bo") for n in "12"))
    files(*(f"{r}/south_{n}.png" for r in ("cy", "dee") for n in "12"))
    assert len(find_cohort("{rater}/{case}.png").cases) == 4


def test_different_cases_are_not_shortened_until_they_meet(files):
    files("p/case_1_left.nii", "p/case_1_right.nii", "r/case_2_left.nii", "r/case_2_right.nii")
    files("q/case_1.nii", "s/case_2.nii")
    for folders in ("pr", "qs"):
        with pytest.raises(ss.InputError, match="No prediction"):
            pair_predictions(*folders)


def test_a_folder_for_each_rater_needs_no_pattern(files):
    files("ann/1.nii", "ann/2.nii", "bo/1.nrrd", "bo/notes.txt", "images/1_0000.nii")
    files("images/2_0000.nii")
    cohort = find_cohort(["ann", "bo", "images"])
    assert grid(cohort) == {"1": {"ann": "ann/1.nii", "bo": "bo/1.nrrd"}, "2": {"ann": "ann/2.nii"}}
    assert cohort.cases[1].image.name == "images/2_0000.nii"


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("study/{case}/{rater}.nii.gz", "study/{case}/{rater}"),
        ("{rater}/{case}.png", "{rater}/{case}"),
        ("{case}/{case}_{rater}.png", "{case}/{case}_{rater}"),
        ("{case}_{rater}.png", "{case}_{rater}.*"),
        ("{rater}.png", "{rater}"),
    ],
)
def test_the_likeliest_layout_comes_first(files, tmp_path, name, layout):
    files(
        *(name.format(case=case, rater=rater) for case in "1234" for rater in ("ann", "bo", "cy"))
    )
    assert propose_layouts(tmp_path, unguarded)[0] == layout
