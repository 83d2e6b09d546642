"""Whether silver standards predict real results: the split test on public labelled images."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

import silversmith as ss
from benchmarks.harness import SHARED, Figure
from benchmarks.labelled_sets import HELD_OUT, HELD_OUT_VOLUMES, PATIENTS, SLICES, VOLUMES, Pair
from silversmith.synthesis.distance import planar_distance
from silversmith.synthesis.edges import edge_offset, settle_on_edge
from silversmith.synthesis.planes import outlined_planes
from silversmith.synthesis.pose import Pose
from silversmith.validity.result import Prediction
from silversmith.validity.scoring import dice_scores
from silversmith.validity.segmenters import SEGMENTERS
from silversmith.validity.split import silver_scores, split_in_two

SEED = 2002
SPLITS = 8
DRAWS_PER_CASE = 4
SOURCE_LAPS = 4
"""The figures on the source rest on one library and not on eight, so it draws more images."""
PROFILE, PAPER, ZONE, REAL = "profile", "two tissues", "two tissues with zone", "real half"
ROUGH, MOVED = "profile from rough outlines", "profile on moved shapes"
PREDICTORS = {
    PAPER: {"options": ss.Options(model="fourier")},
    ZONE: {"options": ss.Options(model="fourier", zone=True)},
    PROFILE: {},
    ROUGH: {},
    MOVED: {"placement": ss.Placement(deformation=0.1)},
}


def run() -> Iterator[Figure]:
    if not SHARED.is_dir():
        return
    groups = {
        "five sets": (SLICES, list(PREDICTORS)),
        "volumes": (VOLUMES, [PAPER, PROFILE, ROUGH]),
        "held-out sets": (HELD_OUT, [PAPER, PROFILE]),
        "held-out volumes": (HELD_OUT_VOLUMES, [PAPER, PROFILE]),
    }
    for group, (sets, predictors) in groups.items():
        found = defaultdict(list)
        for name, load in sets.items():
            for measure, value in _measure(name, load(), predictors):
                found[measure].append(value)
                yield Figure(f"{name}: {measure}", value, "")
        means = {measure: float(np.nanmean(values)) for measure, values in found.items()}
        for measure, value in means.items():
            yield Figure(f"Mean of {group}: {measure}", value, "", **_target(measure, means))


def _target(measure: str, means: dict[str, float]) -> dict[str, float]:
    predictor, _, quantity = measure.partition(", ")
    match quantity if predictor in (PROFILE, ROUGH) else None:
        case "ρ on unseen":
            return {"at_least": round(means[f"{REAL}, ρ on unseen"] - 0.02, 3)}
        case "gap on unseen":
            return {"at_most": round(means[f"{PAPER}, gap on unseen"] / 2, 4)}
        case "ρ on source":
            return {"at_least": 0.95}
        case "edge offset in px":
            return {"at_most": 0.25}
    return {}


def _measure(name: str, pairs: list[Pair], predictors: list[str]) -> Iterator[tuple[str, float]]:
    rng = np.random.default_rng(SEED)
    real = np.array([_score(pair) for pair in pairs])
    # A single volume cannot be split, and so is judged only against itself.
    owners = PATIENTS.get(name, np.arange(len(pairs)))
    halves = split_in_two(owners, SPLITS, rng) if len(pairs) > 1 else []
    unseen = np.array([real[~half].mean(axis=0) for half in halves])
    if halves:
        baseline = Prediction.of(np.array([real[half].mean(axis=0) for half in halves]), unseen)
        yield f"{REAL}, ρ on unseen", baseline.rho
        yield f"{REAL}, gap on unseen", baseline.gap
    source = real.mean(axis=0, keepdims=True)
    settled = np.mean([_score(_settled(*pair)) for pair in pairs], axis=0, keepdims=True)
    yield "real images, edge offset in px", float(np.nanmean([abs(_offset(*p)) for p in pairs]))
    yield "real images with settled outlines, ρ on source", Prediction.of(settled, source).rho
    for predictor in predictors:
        known = [_roughened(*pair, rng) for pair in pairs] if predictor == ROUGH else pairs
        if halves:
            parts = ([known[number] for number in np.flatnonzero(half)] for half in halves)
            silver = np.array([_silver(part, predictor, rng)[0] for part in parts])
            prediction = Prediction.of(silver, unseen)
            yield f"{predictor}, ρ on unseen", prediction.rho
            yield f"{predictor}, gap on unseen", prediction.gap
        silver, batch = _silver(known, predictor, rng, SOURCE_LAPS)
        yield f"{predictor}, ρ on source", Prediction.of(silver[None], source).rho
        if predictor in (PROFILE, ROUGH):
            drawn = [batch.draw(index) for index in range(_count(known))]
            offsets = [_offset(each.image, each.truth) for each in drawn]
            yield f"{predictor}, edge offset in px", float(np.nanmean(np.abs(offsets)))
            yield f"{predictor}, share with an edge", float(np.isfinite(offsets).mean())
        if predictor == PROFILE:
            yield f"{PROFILE}, ρ on settled source", Prediction.of(silver[None], settled).rho
            likeness = [_likeness(s.image, pairs[n % len(pairs)][0]) for n, s in enumerate(drawn)]
            yield f"{PROFILE}, correlation of detail with the source", float(np.mean(likeness))


def _silver(pairs: list[Pair], predictor: str, rng: np.random.Generator, laps: int = 1):
    library, shapes = ss.TextureLibrary.from_outlines(pairs, rng=rng), [mask for _, mask in pairs]
    batch = ss.Batch(library, shapes, seed=int(rng.integers(2**32)), **PREDICTORS[predictor])
    return silver_scores(batch, laps * _count(pairs), _score), batch


def _count(pairs: list[Pair]) -> int:
    return len(pairs) * max(DRAWS_PER_CASE, 12 // len(pairs))


def _score(pair: Pair):
    return dice_scores(*pair, SEGMENTERS)


def _roughened(image, mask, rng: np.random.Generator) -> Pair:
    """Grow, shrink or shift an outline by 1 to 2 pixels, but leave a thin object its core."""
    level, amount = planar_distance(mask.values, 8), rng.uniform(1, 2)
    if rng.random() < 0.5:
        heading = rng.uniform(0, 2 * np.pi)
        move = [0] * (mask.ndim - 2) + [amount * np.sin(heading), amount * np.cos(heading)]
        return image, mask.copy(data=ndimage.shift(level, move, order=1, mode="nearest") < 0)
    return image, mask.copy(data=level < max(amount * rng.choice([-1, 1]), level.min() / 2))


def _settled(image, mask) -> Pair:
    planes, inside, _ = outlined_planes(image, mask)
    level = settle_on_edge(
        planes[0].astype(np.float32), inside[0], 24, radius=Pose.of(inside).radius
    )
    return image, mask.copy(data=level.reshape(mask.shape) < 0)


def _offset(image, mask) -> float:
    planes, inside, _ = outlined_planes(image, mask)
    return edge_offset(planes, planar_distance(inside, 12))


def _likeness(first, second) -> float:
    details = (
        (values - ndimage.gaussian_filter(values, 1.5, axes=image.get_axis_num(("y", "x")))).ravel()
        for image in (first, second)
        for values in [image.values.astype(float)]
    )
    return float(np.corrcoef(*details)[0, 1])
