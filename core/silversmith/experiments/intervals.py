"""Intervals that know that images from one source scan, or of one shape, are alike."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from silversmith.metrics.agreement import Interval
from silversmith.metrics.summary import CONFIDENCE


def clustered_mean(
    scores: ArrayLike, sources: ArrayLike, shapes: ArrayLike, *, lowest: float = 0
) -> Interval:
    """Return the mean of scores from `lowest` to 1, with a 95% interval for other scans and shapes.

    A jackknife leaves out each source, and each shape. The two variances are added, less the
    part that both contain, and Student's t allows for how few of either there are. With one
    source and one shape there is no interval.

    Examples
    --------
    >>> many = clustered_mean([0.7, 0.8, 0.9] * 100, [0, 1, 2] * 100, [0] * 300)
    >>> round(many.low, 2)  # 300 images of three scans say no more than three
    0.55
    """
    values = np.asarray(scores, float)
    if not values.size:
        return Interval(math.nan, math.nan, math.nan, 0)
    by_source, by_shape = (
        np.unique(np.asarray(each), return_inverse=True)[1] for each in (sources, shapes)
    )
    by_both = np.unique(by_source * (by_shape.max() + 1) + by_shape, return_inverse=True)[1]
    mean = float(values.mean())
    parts = [(_variance(values, each), each.max()) for each in (by_source, by_shape) if each.any()]
    if not parts:
        return Interval(mean, math.nan, math.nan, values.size)
    (larger, freedom), *others = sorted(parts, reverse=True)
    variance = larger
    for smaller, other_freedom in others:
        extra = max(0.0, smaller - _variance(values, by_both))
        variance += extra
        if extra:  # Satterthwaite's approximation
            freedom = variance**2 / (larger**2 / freedom + extra**2 / other_freedom)
    reach = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(variance)
    return Interval(mean, max(lowest, mean - reach), min(1.0, mean + reach), values.size)


def _variance(values: NDArray[np.float64], groups: NDArray[np.intp]) -> float:
    without = (values.sum() - np.bincount(groups, values)) / (values.size - np.bincount(groups))
    return float(without.var() * (len(without) - 1))
