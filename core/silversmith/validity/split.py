"""The split test of whether what wins on silver standards also wins on real images."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.progress import Progress, silent
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.library import Outlined, TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.planes import evenly_chosen
from silversmith.synthesis.silver import seed_from
from silversmith.validity.result import Validity
from silversmith.validity.scoring import cases_of, dice_scores
from silversmith.validity.segmenters import SEGMENTERS, Segmenter
from silversmith.validity.settings import CASES, DRAWS, SPLITS

_MOST_CASES = 64
_FEWEST_SEGMENTERS = 3


def check_validity(
    outlines: Iterable[Outlined],
    *,
    options: Options | None = None,
    placement: Placement | None = None,
    cases: str = CASES.default,
    splits: int = SPLITS.default,
    draws: int = DRAWS.default,
    segmenters: Mapping[str, Segmenter] = SEGMENTERS,
    rng: int | np.random.Generator | None = 0,
    progress: Progress = silent,
) -> Validity:
    """Measure how well silver standards predict results on your own labelled images.

    Half of the images give a library and the shapes. Each segmenter setting is then scored on
    their silver standards and on the other half, and the two lists of mean Dice are compared.

    Parameters
    ----------
    outlines
        (image, mask) pairs. The slices of one image stay in one half, unless it is the only one.
    options, placement
        How the silver standards are drawn, as in `Batch`.
    cases
        ``"slices"`` or ``"volumes"``: what the segmenters get. At most 8 are taken from an image.
    splits
        How many splits to average over.
    draws
        The least number of silver standards in each split.
    segmenters
        Functions by name, from an image and its markers (1 inside, 2 outside) to a mask. By
        default 24 settings from scikit-image.
    rng
        A seed or generator.
    progress
        Called after each image.
    """
    splits, draws = SPLITS.check(splits), DRAWS.check(draws)
    if len(segmenters) < _FEWEST_SEGMENTERS:
        raise InputError(f"There are {len(segmenters)} segmenters to rank. Give at least 3.")
    groups = cases_of(outlines, volumes=CASES.check(cases) == "volumes")
    real, owners = _pooled(groups, cases)
    generator = np.random.default_rng(rng)
    halves = split_in_two(owners, splits, generator)
    counts = [math.ceil(draws / half.sum()) * half.sum() for half in halves]
    done, total = 0, len(real) + int(sum(counts))

    def scored(pair: Outlined) -> NDArray[np.float64]:
        nonlocal done
        scores = dice_scores(*pair, segmenters)
        done += 1
        progress(done, total)
        return scores

    progress(0, total)
    silver = []
    for half, count in zip(halves, counts, strict=True):
        known = [real[number] for number in np.flatnonzero(half)]
        batch = Batch(
            TextureLibrary.from_outlines(known, rng=generator),
            [mask for _, mask in known],
            options=options,
            placement=placement,
            seed=seed_from(generator),
        )
        silver.append(silver_scores(batch, count, scored))
    scores = np.array([scored(pair) for pair in real])
    return Validity(
        tuple(segmenters),
        np.array(silver),
        np.array([scores[half].mean(axis=0) for half in halves]),
        np.array([scores[~half].mean(axis=0) for half in halves]),
        cases=len(real),
        independent=sum(map(bool, groups)) > 1,
    )


def silver_scores(
    batch: Batch, count: int, score: Callable[[Outlined], NDArray[np.float64]]
) -> NDArray[np.float64]:
    """Average the scores of a batch's first images."""
    drawn = map(batch.draw, range(count))
    return np.asarray(np.mean([score((silver.image, silver.truth)) for silver in drawn], axis=0))


def split_in_two(
    owners: NDArray[np.intp], splits: int, rng: np.random.Generator
) -> list[NDArray[np.bool_]]:
    """Mark the cases of half of the owners, for each split. Every other split swaps the last."""
    names, halves = np.unique(owners), list[NDArray[np.bool_]]()
    while len(halves) < splits:
        half = np.isin(owners, rng.permutation(names)[: len(names) // 2])
        halves += [half, ~half]
    return halves[:splits]


def _pooled(groups: list[list[Outlined]], kind: str) -> tuple[list[Outlined], NDArray[np.intp]]:
    """List the cases, each with the number of what it must stay with: its image, or itself."""
    numbered = [(owner, case) for owner, group in enumerate(groups) for case in group]
    if len(numbered) < 2:
        remedy = ", or test on slices" if kind == "volumes" else ""
        raise InputError(
            f"The test needs at least 2 labelled {kind} to split, and got {len(numbered)}. "
            f"Label another image{remedy}."
        )
    owners, cases = zip(*evenly_chosen(numbered, _MOST_CASES), strict=True)
    return list(cases), np.array(owners) if len(set(owners)) > 1 else np.arange(len(cases))
