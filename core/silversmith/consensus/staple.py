"""Fuse raters' masks or label maps by STAPLE or by majority vote."""

from collections.abc import Mapping, Sequence

from silversmith.consensus.ballot import Ballot, Raters
from silversmith.consensus.fusion import Fusion
from silversmith.consensus.results import Consensus, LabelConsensus
from silversmith.consensus.settings import MAX_ITERATIONS, REGION, TIES
from silversmith.metrics.settings import DRAWN


def staple(
    masks: Raters,
    *,
    region: str = REGION.default,
    prior: float | None = None,
    ties: str = TIES.default,
    voters: Sequence[str] | None = None,
    drawn: str = DRAWN.default,
    resample: bool = False,
    max_iterations: int = MAX_ITERATIONS.default,
) -> Consensus:
    """Estimate the true object, and each rater's sensitivity and specificity, from their masks.

    Parameters
    ----------
    masks : list of DataArray, or dict of them by rater
        Two or more masks of one scan; it takes three to tell who is right.
    region : {"image", "box", "disputed"}
        The voxels that take part: all (as ITK), those in the box round all masks (as Cates et
        al.), or those on which the masks differ (as CRKIT). The rest keep their unanimous label.
    prior : float, optional
        The chance that a voxel of the region is object. By default the mean vote.
    ties : {"lowest", "highest", "first"}
        A probability of one half gives background, object, or the first rater's vote.
    voters : sequence of str, optional
        The raters who form the consensus; by default all. Other masks widen the region and
        are rated in it, but have no say.
    drawn : {"phases", "slices", "all"}
        Where a mask counts as drawn, as in `compare`. Only what all raters drew takes part.
    resample : bool
        Resample masks on other grids onto the first one's, instead of refusing them.
    max_iterations : int
        Where to give up; the result's `converged` tells.

    References
    ----------
    Warfield, Zou and Wells, IEEE Transactions on Medical Imaging 23:903-921, 2004.

    Examples
    --------
    >>> from silversmith.image import as_mask
    >>> rows = [0, 1, 1, 1, 0, 0], [0, 1, 1, 1, 1, 0], [0, 0, 1, 1, 0, 0]
    >>> result = staple([as_mask([row], "yx") for row in rows])
    >>> result.mask.values.astype(int), result.sensitivity.round(2)
    (array([[0, 1, 1, 1, 0, 0]]), array([1.  , 1.  , 0.67]))
    """
    ballot = Ballot.of(masks, binary=True, region=region, drawn=drawn, resample=resample)
    chances = None if prior is None else {1: prior}
    return Consensus(
        Fusion.of(ballot, voters=voters, prior=chances, ties=ties, max_iterations=max_iterations)
    )


def staple_labels(
    label_maps: Raters,
    *,
    region: str = REGION.default,
    prior: Mapping[int, float] | None = None,
    ties: str = TIES.default,
    voters: Sequence[str] | None = None,
    drawn: str = DRAWN.default,
    resample: bool = False,
    max_iterations: int = MAX_ITERATIONS.default,
) -> LabelConsensus:
    """Estimate the true label map, and each rater's confusion between labels.

    The options are those of `staple`, but `prior` gives a chance for each label other than
    background, which takes the rest. A label must mean the same structure for every rater.

    Examples
    --------
    >>> from silversmith.image import as_labels
    >>> rows = [0, 1, 1, 7, 7], [0, 1, 7, 7, 7], [0, 1, 1, 7, 0]
    >>> staple_labels([as_labels([row], "yx") for row in rows]).labels.values
    array([[0, 1, 1, 7, 7]], dtype=uint8)
    """
    ballot = Ballot.of(label_maps, binary=False, region=region, drawn=drawn, resample=resample)
    return LabelConsensus(
        Fusion.of(ballot, voters=voters, prior=prior, ties=ties, max_iterations=max_iterations)
    )


def vote(
    masks: Raters, *, ties: str = TIES.default, drawn: str = DRAWN.default, resample: bool = False
) -> Consensus:
    """Take the voxels that most raters marked. The options are those of `staple`.

    Examples
    --------
    >>> from silversmith.image import as_mask
    >>> result = vote([as_mask([[1, 1, 0]], "yx"), as_mask([[1, 0, 0]], "yx")])
    >>> result.mask.values.astype(int), result.ties
    (array([[1, 0, 0]]), 1)
    """
    ballot = Ballot.of(masks, binary=True, region="image", drawn=drawn, resample=resample)
    return Consensus(Fusion.of(ballot, method="vote", ties=ties))


def vote_labels(
    label_maps: Raters,
    *,
    ties: str = TIES.default,
    drawn: str = DRAWN.default,
    resample: bool = False,
) -> LabelConsensus:
    """Give each voxel the label that most raters gave it. The options are those of `staple`.

    Examples
    --------
    >>> from silversmith.image import as_labels
    >>> maps = [as_labels([[1, 1]], "yx"), as_labels([[1, 2]], "yx")]
    >>> vote_labels(maps, ties="highest").labels.values
    array([[1, 2]], dtype=uint8)
    """
    ballot = Ballot.of(label_maps, binary=False, region="image", drawn=drawn, resample=resample)
    return LabelConsensus(Fusion.of(ballot, method="vote", ties=ties))
