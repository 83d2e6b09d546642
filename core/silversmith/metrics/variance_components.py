"""Intervals for a ratio of variances, by the modified large-sample method.

Ting, Burdick, Graybill, Jeyaratnam and Lu (1990) bound a signed sum of mean squares. Cappelleri and
Ting (2003) apply that to the intraclass correlation.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, fdtri

from silversmith.metrics.summary import CONFIDENCE

Floats = NDArray[np.float64]

_TAIL = (1 - CONFIDENCE) / 2
_HALVINGS = 40


def ratio_interval(numerator: Floats, denominator: Floats, freedoms: Floats) -> tuple[float, float]:
    """Return the 95% interval, within -1 and 1, of one sum of mean squares over another.

    Both hold the same independent mean squares, each times its weight.
    """
    value = numerator.sum() / denominator.sum()
    quantiles = fdtri(freedoms[:, None], freedoms, 1 - _TAIL)
    down = 1 - freedoms / chdtri(freedoms, _TAIL)
    up = freedoms / chdtri(freedoms, 1 - _TAIL) - 1
    joint = ((quantiles - 1) ** 2 - (down[:, None] * quantiles) ** 2 - up**2) / quantiles

    def surely_positive(terms: Floats) -> bool:
        gains, losses = terms.clip(0), (-terms).clip(0)
        doubt = np.square(down * gains + up * losses).sum() + gains @ joint @ losses
        return bool(terms.sum() ** 2 > doubt)

    def end(side: int) -> float:
        inside, outside = value, float(side)
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            if surely_positive(side * (middle * denominator - numerator)):
                outside = middle
            else:
                inside = middle
        return float(inside)

    return min(value, end(-1)), end(1)
