import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

import silversmith as ss
from silversmith.consensus.tally import tally


def maps_of(arrays):
    return [ss.as_labels(np.atleast_2d(array), "yx") for array in arrays]


def simulate(labels, count=5, shape=(40, 50)):
    rng = np.random.default_rng(0)
    truth = rng.choice(labels, shape)
    slips = np.linspace(0.05, 0.3, count)
    return [np.where(rng.random(shape) < s, rng.choice(labels, shape), truth) for s in slips]


@given(
    seed=st.integers(0, 10**6),
    highest=st.lists(
        st.sampled_from([0, 1, 5, 255, 256, 65535, 2**31 - 1]), min_size=1, max_size=20
    ),
)
def test_a_tally_loses_nothing(seed, highest):
    rng = np.random.default_rng(seed)
    votes = [
        np.pad(rng.choice([0, top // 2, top], (5, 6)), 1).astype(np.min_scalar_type(top))
        for top in highest
    ]
    counted = tally(votes)
    assert len(np.unique(counted.patterns, axis=0)) == len(counted.patterns)
    assert not counted.patterns[0].any()
    for column, array in zip(counted.patterns.T, votes, strict=True):
        np.testing.assert_array_equal(counted.paint(column, outside=0), array)
        assert counted.counts @ column == array.sum()


def test_multi_label_staple_gives_simpleitks_labels():
    arrays = [array.astype(np.uint8) for array in simulate([0, 1, 2, 3, 4])]
    expected = sitk.MultiLabelSTAPLE([sitk.GetImageFromArray(array) for array in arrays])
    result = ss.staple_labels(maps_of(arrays))
    np.testing.assert_array_equal(result.labels, sitk.GetArrayViewFromImage(expected))
    np.testing.assert_allclose(result.confusion.sum("given"), 1)


def test_a_structures_rates_are_those_against_its_probability():
    maps = maps_of(simulate([0, 3, 700]))
    result = ss.staple_labels(maps)
    assert result.structures == (3, 700)
    structure = result.structure(700)
    expected = ss.rate([each == 700 for each in maps], structure.probability)
    np.testing.assert_allclose(structure.sensitivity, expected.sensitivity, atol=1e-6)
    np.testing.assert_allclose(structure.specificity, expected.specificity, atol=1e-6)
    others = ss.staple_labels(maps[1:])
    left_out = result.leave_one_out()[700]
    assert left_out.dice[0] == ss.compare(maps[0] == 700, others.labels == 700).dice
    chances = [result.structure(label).probability for label in result.structures]
    highest = np.max([*chances, 1 - sum(chances)], axis=0)
    np.testing.assert_allclose(result.confidence, highest, atol=1e-6)


@pytest.mark.parametrize("fuse", [ss.vote_labels, ss.staple_labels])
def test_only_labels_that_raters_gave_appear(fuse):
    assert set(fuse(maps_of([[1, 1], [1, 2]])).labels.values.ravel()) <= {1, 2}
    tied = fuse(maps_of(np.array([[0, 255], [255, 0]], np.uint8)))
    assert (tied.labels.values.tolist(), tied.ties) == ([[0, 0]], 2)
    assert "2 voxels were tied, and went to the lowest label." in tied.notes


@pytest.mark.parametrize(
    ("rule", "expected"), [("lowest", [2, 0, 4]), ("highest", [5, 9, 4]), ("first", [5, 0, 4])]
)
def test_ties_follow_the_rule(rule, expected):
    votes = [[1, 3, 1], [5, 0, 4], [2, 9, 4], [2, 0, 4], [5, 9, 1]]
    result = ss.vote_labels(maps_of(votes), ties=rule)
    assert (result.labels.values[0].tolist(), result.ties) == (expected, 2)


def test_priors_move_doubtful_voxels_and_must_be_complete():
    maps = maps_of(simulate([0, 1, 2], count=3))
    rare, common = (ss.staple_labels(maps, prior={1: g, 2: 0.3}) for g in (0.05, 0.65))
    assert (rare.labels == 1).sum() < (common.labels == 1).sum()
    with pytest.raises(ss.InputError, match=r"each of the labels \[1, 2\]"):
        ss.staple_labels(maps, prior={1: 0.2})
    with pytest.raises(ss.InputError, match=r"add up to 1\.2"):
        ss.staple_labels(maps, prior={1: 0.6, 2: 0.6})


def test_a_grey_image_is_refused():
    with pytest.raises(ss.InputError, match="2000 labels"):
        ss.staple_labels(maps_of([np.arange(2000)] * 2))
