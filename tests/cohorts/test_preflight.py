import numpy as np
import pytest

import silversmith as ss
from support.cohorts import (
    RATERS,
    SHAPE,
    block,
    findings,
    make_cohort,
    rows,
    save,
    save_picture,
    two_labels,
    values,
    volume,
)


@pytest.fixture
def pattern(tmp_path):
    return make_cohort(tmp_path)


def test_a_clean_cohort_has_no_findings(pattern):
    results = ss.fuse_cohort(pattern, check_only=True)
    assert results.preflight.empty
    assert results.headline() == "3 of 3 cases ready."


def test_a_missing_file_is_missing_and_an_empty_mask_is_an_answer(pattern, tmp_path):
    (tmp_path / "2/bo.nii.gz").unlink()
    save(tmp_path / "10/bo.nii.gz", block(value=0))
    results = ss.fuse_cohort(pattern)
    assert rows(results.scores, case="2", rater="bo")["status"].tolist() == ["missing"]
    assert rows(results.scores, case="10", rater="bo", metric="dice")[
        ["value", "status"]
    ].values.tolist() == [[0, "missed"]]
    assert [
        each[:2] for each in findings(results, kind="missing") + findings(results, kind="empty")
    ] == [("2", "bo"), ("10", "bo")]
    dice = rows(results.summary, rater="bo", metric="dice").iloc[0]
    assert (dice["n"], dice["missing"], dice["missed"]) == (2, 1, 1)


def test_bad_cases_are_reported_and_the_rest_go_on(pattern, tmp_path):
    save(tmp_path / "2/ann.nii.gz", block(), origin=(0, 0, 4.2))
    damaged = tmp_path / "10/cy.nii.gz"
    damaged.write_bytes(damaged.read_bytes()[:-40])
    results = ss.fuse_cohort(pattern)
    shifted, unread = findings(results, level="problem")
    assert shifted[:2] == ("2", "ann")
    assert "2/ann.nii.gz lies 4.2 mm from 2/bo.nii.gz along z" in shifted[2]
    assert unread[:2] == ("10", "cy")
    assert set(results.scores.dropna(subset="value")["case"]) == {"007"}
    assert set(rows(results.summary, metric="dice")["failed"]) == {2}

    resampled = ss.fuse_cohort(pattern, resample=True)
    assert resampled.refused == ["10"]
    assert "2/ann.nii.gz was resampled" in findings(resampled, level="warning")[0][2]


def test_a_flipped_cropped_or_brighter_file_changes_nothing(pattern, tmp_path):
    expected = ss.fuse_cohort(pattern).scores
    ss.write(volume(block(0)).isel(y=slice(None, None, -1)), tmp_path / "2/ann.nii.gz")
    ss.write(
        volume(block(2)).isel(z=slice(2, 6), y=slice(6, 14), x=slice(4, 14)),
        tmp_path / "2/bo.nii.gz",
    )
    save(tmp_path / "2/cy.nii.gz", block(4, value=255))
    for place, rater in enumerate(RATERS):
        save(tmp_path / f"10/{rater}.nii.gz", block(3 * place, value=255))
    results = ss.fuse_cohort(pattern)
    np.testing.assert_allclose(results.scores["value"], expected["value"], atol=1e-9)
    assert results.structures == ["object"]
    assert results.preflight.empty


def test_an_answer_on_polarity_leaves_pictures_on_black_alone(tmp_path):
    for place, rater in enumerate(RATERS):
        plane = block(place, value=255)[3]
        save_picture(tmp_path / f"on white/{rater}.png", ~plane)
        save_picture(tmp_path / f"on black/{rater}.png", plane)
        save_picture(tmp_path / f"mixed/{rater}.png", ~plane if place else plane)
    pattern = f"{tmp_path}/{{case}}/{{rater}}.png"
    unanswered = ss.fuse_cohort(pattern)
    assert unanswered.refused == ["mixed", "on white"]
    assert [[each.value for each in asked.finding.answers] for asked in unanswered.questions] == [
        ["dark", "light"]
    ]
    assert values(ss.fuse_cohort(pattern, foreground="dark"), "volume") == [64, 72, 80] * 3
    obeyed = ss.fuse_cohort(pattern, foreground="light")
    assert obeyed.refused == ["mixed"]
    assert findings(obeyed, level="warning", kind="polarity")[0][0] == "on white"


def test_a_threshold_for_a_soft_map_leaves_plain_masks_alone(pattern, tmp_path):
    expected = values(ss.fuse_cohort(pattern), "dice")
    noise = np.random.default_rng(0).integers(0, 100, SHAPE, np.uint8)
    save(tmp_path / "2/bo.nii.gz", block(2, value=150) + noise)
    assert ss.fuse_cohort(pattern).refused == ["2"]
    assert values(ss.fuse_cohort(pattern, threshold=128), "dice") == expected


def test_a_grey_image_is_never_a_rater(pattern, tmp_path):
    expected = values(ss.fuse_cohort(pattern), "dice")
    for case in ("007", "2", "10"):
        save(
            tmp_path / case / "t1.nii.gz",
            np.random.default_rng(0).integers(0, 900, SHAPE, np.uint16),
        )
    with pytest.raises(ss.InputError, match=r"grey image.*--images t1"):
        ss.fuse_cohort(pattern)
    assert values(ss.fuse_cohort(pattern, images="t1"), "dice") == expected


def test_images_give_pictures_their_millimetres_and_never_take_them(tmp_path):
    for place, rater in enumerate(RATERS):
        plane = block(place, value=255)[3]
        save_picture(tmp_path / f"drawn/{rater}.png", plane)
        ss.write(
            ss.as_image(plane, "yx", spacing={"y": 2, "x": 2}), tmp_path / f"shown/{rater}.nrrd"
        )
    ss.write(ss.as_image(plane, "yx", spacing={"y": 2, "x": 2}), tmp_path / "drawn/image.nrrd")
    save_picture(tmp_path / "shown/image.png", plane)
    results = ss.fuse_cohort(f"{tmp_path}/{{case}}/{{rater}}.*")
    assert values(results, "volume", rater="ann") == [256, 256]


def test_labels_that_nobody_shares_are_asked_about(pattern, tmp_path):
    expected = values(ss.fuse_cohort(pattern), "dice")
    save(tmp_path / "2/cy.nii.gz", block(4, value=2))
    results = ss.fuse_cohort(pattern)
    assert [each[:2] for each in findings(results, level="problem", kind="labels")] == [("2", "cy")]
    assert values(ss.fuse_cohort(pattern, label="all"), "dice") == expected
    assert values(ss.fuse_cohort(pattern, mapping={"Cy": {2: 1}}), "dice") == expected
    assert values(
        ss.fuse_cohort(pattern, label="each"), "dice", case="2", rater="cy", structure="1"
    ) == [0]
    with pytest.raises(ss.InputError, match="mapped for si"):
        ss.fuse_cohort(pattern, mapping={"si": {2: 1}})


def test_swapped_labels_are_refused_until_they_are_mapped(tmp_path):
    pattern = make_cohort(tmp_path, ["a"], two_labels)
    expected = ss.fuse_cohort(pattern).scores
    save(tmp_path / "a/bo.nii.gz", two_labels(1, first=2, second=1))
    with pytest.raises(ss.InputError, match=r"1 where others drew 2.*--map bo:1=2,2=1"):
        ss.fuse_cohort(pattern)
    assert ss.fuse_cohort(pattern, mapping={"bo": {1: 2, 2: 1}}).scores.equals(expected)


@pytest.mark.parametrize("overlap", [False, True])
def test_segments_pair_by_name_whatever_their_order(tmp_path, overlap):
    for place, rater in enumerate(RATERS):
        labels = volume(two_labels(place))
        masks = [("Liver", labels > 0 if overlap else labels == 1), ("tumour", labels == 2)]
        ss.write_segmentation(dict(masks[:: 1 if place else -1]), tmp_path / f"in/{rater}.seg.nrrd")
    results = ss.fuse_cohort(tmp_path / "in", tmp_path / "out", report=False)
    assert results.structures == ["liver", "tumour"]
    assert values(results, "volume", structure="tumour") == [60, 70, 80]
    assert values(results, "volume", structure="liver", rater="ann") == [128 + 60 * overlap]
    written = tmp_path / "out/consensus/case" / ("tumour/vote.nrrd" if overlap else "vote.seg.nrrd")
    assert ss.read_mask(written, label=None if overlap else "tumour").sum() == 140


def test_copies_strays_and_lacking_labels_get_a_warning(tmp_path):
    pattern = make_cohort(tmp_path, ["copy", "lack", "stray"], two_labels)
    save(tmp_path / "copy/cy.nii.gz", two_labels(0))
    save(tmp_path / "lack/cy.nii.gz", block(1))
    save(tmp_path / "stray/cy.nii.gz", np.roll(two_labels(0), 4, axis=0))
    found = ss.fuse_cohort(pattern, check_only=True).preflight
    assert set(found["level"]) == {"warning"}
    assert set(zip(found["case"], found["rater"], found["kind"], strict=True)) == {
        ("copy", "cy", "identical"),
        ("lack", "cy", "labels"),
        ("stray", "cy", "stray"),
    }


def test_a_lesion_that_only_one_rater_saw_is_scored(tmp_path):
    pattern, drawn = make_cohort(tmp_path, ["a"]), block(2)
    drawn[3, 8:10, 6:8] = 2
    save(tmp_path / "a/cy.nii.gz", drawn)
    scores = rows(ss.fuse_cohort(pattern, method="vote").scores, structure="2", metric="dice")
    assert scores["status"].tolist() == ["both empty", "both empty", "spurious"]


def test_skipped_slices_are_asked_about(pattern, tmp_path):
    for place, rater in enumerate(RATERS):
        drawn = np.broadcast_to(block(place)[3], SHAPE).copy()
        drawn[1::2] *= rater != "bo"
        save(tmp_path / f"2/{rater}.nii.gz", drawn)
    assert [each[:2] for each in findings(ss.fuse_cohort(pattern), level="problem")] == [
        ("2", "bo")
    ]
    results = ss.fuse_cohort(pattern, drawn="slices", method="vote")
    assert values(results, "dice", case="2", rater="bo") == [1]
    assert "Scored only on 4 of 8 slices" in findings(results, case="2", level="note")[0][2]
    assert (
        values(ss.fuse_cohort(pattern, drawn="all", method="vote"), "dice", case="2", rater="bo")[0]
        < 0.75
    )


def test_a_case_that_nobody_marked_is_counted_and_gets_an_empty_consensus(pattern, tmp_path):
    for rater in RATERS:
        save(tmp_path / f"2/{rater}.nii.gz", block(value=0))
    results = ss.fuse_cohort(pattern, tmp_path / "out", report=False)
    assert set(rows(results.scores, case="2")["status"]) == {"both empty"}
    assert set(rows(results.summary, metric="dice")["both_empty"]) == {1}
    assert not ss.read_mask(tmp_path / "out/consensus/2/staple.nii.gz").any()


def test_one_rater_makes_no_consensus_and_two_get_a_warning(pattern, tmp_path):
    for name in ("2/ann", "2/bo", "10/ann"):
        (tmp_path / f"{name}.nii.gz").unlink()
    results = ss.fuse_cohort(pattern)
    assert results.refused == ["2"]
    assert "Two raters cannot identify" in findings(results, case="10", kind="fit")[0][2]
