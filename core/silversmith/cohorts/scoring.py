"""Score a case's raters against their consensus, or its predictions against the reference."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from silversmith.cohorts.cohort import REFERENCE
from silversmith.cohorts.fusing import Layer
from silversmith.cohorts.gather import Gathering
from silversmith.cohorts.outcome import Reading, Verdict
from silversmith.consensus.results import LabelConsensus
from silversmith.extent import Box
from silversmith.metrics.agreement import dice_matrix
from silversmith.metrics.compare import USUAL_METRICS, compare_silhouettes
from silversmith.metrics.lesions import match_lesions
from silversmith.metrics.scores import Score, measured, ratio
from silversmith.metrics.silhouette import Silhouette, working_box

_METRICS = (*USUAL_METRICS, "reference_volume")


def score_raters(case: Gathering, layer: Layer, *, tolerance: float) -> Iterator[Verdict]:
    """Yield the verdict on each structure of a layer."""
    fusion, ballot = layer.fusion, layer.fusion.ballot
    rates: dict[tuple[str, str], list[Score]] = defaultdict(list)
    for score in LabelConsensus(fusion).scores():
        rates[score.keys["structure"], score.keys["rater"]].append(score)
    for name, label in layer.labels.items():
        consensus = layer.structure(name)
        won, voted = (each.fusion.winners == consensus.position for each in (layer, layer.by_vote))
        marked = won | (ballot.patterns == consensus.position).any(axis=1)
        box = working_box(ballot.tally.box_of(marked), case.grid, case.part)
        reference = Silhouette(layer.fused.values[box] == label, case.grid, case.part)
        scores = _against(reference, silhouettes(case, name, box), tolerance)
        for rater, dice in zip(scores, layer.by_vote.structure(name).rates.dice, strict=True):
            scores[rater] += [*rates[str(label), rater], measured({}, "dice_vote", dice)]
        pairwise = dice_matrix(case.shared[name])
        facts = {
            "disagreement": 1 - float(np.nanmean(pairwise[np.triu_indices(len(pairwise), 1)])),
            "vote_dice": ratio(
                2 * ballot.counts[won & voted].sum(), ballot.counts @ won + ballot.counts @ voted
            ),
            "iterations": consensus.iterations,
            "converged": consensus.converged,
            "ties": consensus.ties,
            "vote_ties": layer.by_vote.fusion.ties,
        }
        yield _verdict(name, scores, pairwise.tolist(), facts)


def score_predictions(case: Gathering, *, tolerance: float) -> Iterator[Verdict]:
    """Yield the verdict on each structure that the reference or a prediction holds."""
    for name in case.marks:
        drawn = silhouettes(case, name)
        scores = _against(drawn.pop(REFERENCE), drawn, tolerance)
        dice = [score.value for each in scores.values() for score in each if score.metric == "dice"]
        yield _verdict(name, scores, [], {"disagreement": 1 - float(np.nanmean(dice))})


def silhouettes(case: Gathering, name: str, box: Box | None = None) -> dict[str, Silhouette]:
    """Make each rater's structure ready for measuring, within `box` or else one round them all."""
    if box is None:
        marked = case.tally.box_of(case.marks[name].max(axis=0)) if name in case.marks else None
        box = working_box(marked, case.grid, case.part)
    return {
        rater: Silhouette(drawing.holds(name, drawing.labels.values[box]), case.grid, case.part)
        for rater, drawing in case.drawings.items()
    }


def _against(
    reference: Silhouette, drawn: Mapping[str, Silhouette], tolerance: float
) -> dict[str, list[Score]]:
    return {
        rater: compare_silhouettes(own, reference, tolerance=tolerance).scores(_METRICS)
        + match_lesions(own, reference).scores()
        for rater, own in drawn.items()
    }


def _verdict(
    name: str,
    scores: Mapping[str, list[Score]],
    pairwise: list[list[float]],
    facts: Mapping[str, float],
) -> Verdict:
    readings = {
        rater: [Reading(each.metric, each.value, each.unit, each.status) for each in own]
        for rater, own in scores.items()
    }
    return Verdict(name, readings, pairwise, facts)
