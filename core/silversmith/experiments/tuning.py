"""Choose a segmenter's best setting, and score that choice on scans that had no say in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.experiments.images import Origin
from silversmith.experiments.intervals import clustered_mean
from silversmith.experiments.plan import Plan, Segmenter, Variant, is_numeric, shown
from silversmith.metrics.agreement import Interval
from silversmith.threads import cached_property

_TIE = 1e-9


def best_variant(segmenter: Segmenter, means: NDArray[np.float64]) -> int:
    """Return the place of the highest mean; among equals, the one nearest the grid's middle."""
    tied = np.flatnonzero(means >= means.max() - _TIE)
    sizes = np.array([len(values) for values in segmenter.grid.values()] or [1])
    offsets = (np.column_stack(np.unravel_index(tied, tuple(sizes))) + 0.5) / sizes - 0.5
    return int(tied[np.square(offsets).sum(axis=1).argmin()])


@dataclass(frozen=True, eq=False)
class Tuning:
    """One segmenter's variants, compared on the images that all of them have seen.

    Attributes
    ----------
    images, origins
        The numbers of those images, and where each came from.
    scores
        The plan's metric by variant and image; 0 where a variant gave no mask.
    """

    plan: Plan
    segmenter: Segmenter
    images: NDArray[np.intp]
    origins: Sequence[Origin]
    scores: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Tuning: {self.best}, {self.plan.metric} {self.score.value:.3f}>"

    @cached_property
    def means(self) -> NDArray[np.float64]:
        return np.asarray(self.scores.mean(axis=1))

    @cached_property
    def place(self) -> int:
        """Where the best variant stands in the plan's."""
        return self.places[best_variant(self.segmenter, self.means)]

    @property
    def places(self) -> range:
        return self.plan.variants_of(self.segmenter)

    @property
    def best(self) -> Variant:
        """The variant with the highest mean over all images."""
        return self.plan.variants[self.place]

    @property
    def settings(self) -> dict[str, Any]:
        """The best variant's settings."""
        return self.best.settings

    @cached_property
    def held_out_by(self) -> str:
        """What is held out: "source", or for want of several, "shape" or "case"; else nothing."""
        fields = ("source", "shape", "case") if self.segmenter.swept else ()
        return next((name for name in fields if self._groups[name].any()), "")

    @cached_property
    def held_out_scores(self) -> NDArray[np.float64]:
        """Each image's score under the variant that is best without the image's own group."""
        if not self.held_out_by:
            return np.asarray(self.scores[self.place - self.places.start])
        groups = self._groups[self.held_out_by]
        sums = np.array([np.bincount(groups, row) for row in self.scores])
        means = (sums.sum(axis=1, keepdims=True) - sums) / (len(groups) - np.bincount(groups))
        chosen = np.array([best_variant(self.segmenter, column) for column in means.T])
        return np.asarray(self.scores[chosen[groups], np.arange(len(groups))])

    @cached_property
    def score(self) -> Interval:
        """What to expect of the tuned segmenter on new scans."""
        return self.interval(self.held_out_scores)

    def interval(self, scores: NDArray[np.float64]) -> Interval:
        """Give the mean of one score for each of `images`, with its interval."""
        return clustered_mean(scores, self._groups["source"], self._groups["shape"])

    def lead_over(self, other: "Tuning") -> Interval:
        """The mean difference of held-out scores, on the images that both have seen."""
        _, ours, theirs = np.intersect1d(self.images, other.images, return_indices=True)
        differences = self.held_out_scores[ours] - other.held_out_scores[theirs]
        sources, shapes = (self._groups[name][ours] for name in ("source", "shape"))
        return clustered_mean(differences, sources, shapes, lowest=-1)

    @cached_property
    def near_equal(self) -> dict[str, list[Any]]:
        """Each swept setting's values within the margin, while the others stay at their best."""
        enough = self.means >= self.means.max() - self.plan.margin - _TIE
        return {
            name: [value for value, at in zip(values, self.along(name), strict=True) if enough[at]]
            for name, values in self.segmenter.swept.items()
        }

    @property
    def on_edge(self) -> list[str]:
        """The settings whose best value is the first or last one tried, and could go further."""
        edges = []
        for name, values in self.segmenter.swept.items():
            declared, value = self.segmenter.method.settings.get(name), self.settings[name]
            bounds = [getattr(declared, end, None) for end in ("minimum", "maximum")]
            if is_numeric(values) and value in (values[0], values[-1]) and value not in bounds:
                edges.append(name)
        return edges

    def along(self, *names: str) -> NDArray[np.intp]:
        """The rows of `scores` through the best variant, with an axis for each setting named."""
        grid = self.segmenter.grid
        rows = np.arange(self.segmenter.size).reshape([len(values) for values in grid.values()])
        best = np.unravel_index(self.place - self.places.start, rows.shape)
        index = (slice(None) if name in names else at for name, at in zip(grid, best, strict=True))
        return np.asarray(rows[tuple(index)])

    def describe_near_equal(self) -> str:
        """Name the settings that have a near-equal value besides the best."""
        phrases = []
        for name, values in self.near_equal.items():
            tried = self.segmenter.grid[name]
            unbroken = tried.index(values[-1]) - tried.index(values[0]) + 1 == len(values)
            if len(values) > 2 and is_numeric(values) and unbroken:
                phrases.append(f"{name}={shown(values[0])} to {shown(values[-1])}")
            elif len(values) > 1:
                phrases.append(f"{name}={' or '.join(map(shown, values))}")
        return ", ".join(phrases)

    @cached_property
    def _groups(self) -> dict[str, NDArray[np.intp]]:
        columns = zip(Origin._fields, zip(*self.origins, strict=True), strict=True)
        return {name: np.unique(column, return_inverse=True)[1] for name, column in columns}
