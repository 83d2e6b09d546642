"""Agreement between raters: pairwise Dice, intraclass correlation and Bland-Altman limits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from silversmith.alignment import common_grid
from silversmith.errors import InputError
from silversmith.extent import bounding_box, joint_box
from silversmith.image import check_mask
from silversmith.metrics.drawn import drawn_by_all, mark_drawn
from silversmith.metrics.settings import DRAWN
from silversmith.metrics.summary import CONFIDENCE, mean_interval

ICC_FORMS = ("1,1", "2,1", "3,1")
_LIMITS_OF_AGREEMENT_SD = 1.96


@dataclass(frozen=True)
class Interval:
    """An estimate, its 95% confidence interval, and the number of cases behind it."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class BlandAltman:
    """The mean of paired differences, and the limits between which 95% of them are expected."""

    bias: Interval
    lower_limit: float
    upper_limit: float


def pairwise_dice(
    masks: Sequence[xr.DataArray], *, drawn: str = DRAWN.default
) -> NDArray[np.float64]:
    """Return the matrix of Dice between masks, on the part that all drew; NaN for two empty ones.

    The mean off the diagonal is the precision of Cates et al. (eq. 5).

    Examples
    --------
    >>> from silversmith.image import as_mask
    >>> pairwise_dice([as_mask([[1, 1, 1]], "yx"), as_mask([[1, 0, 0]], "yx")])
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    aligned = common_grid([mark_drawn(check_mask(mask), drawn) for mask in masks])
    part = drawn_by_all(aligned)
    arrays = [mask.values if part is None else mask.values & part for mask in aligned]
    box = joint_box(map(bounding_box, arrays)) or (slice(0),)
    bits = np.array([np.packbits(array[box]) for array in arrays])
    return dice_matrix(np.array([np.bitwise_count(bits & row).sum(axis=1) for row in bits], float))


def dice_matrix(shared: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn the voxels that each two masks share, with their sizes on the diagonal, into Dice."""
    with np.errstate(invalid="ignore"):
        return np.asarray(2 * shared / np.add.outer(shared.diagonal(), shared.diagonal()))


def icc(ratings: ArrayLike, *, form: str = "2,1", large_sample: bool = False) -> Interval:
    """Return the intraclass correlation of single measurements, with its 95% interval.

    Parameters
    ----------
    ratings : array of shape (cases, raters)
        Cases with a NaN are left out, and `n` counts the rest. Fewer than two give NaN.
    form : {"2,1", "1,1", "3,1"}
        Absolute agreement of raters who stand for others; the same where each case has raters
        of its own; or consistency, which forgives each rater a constant offset.
    large_sample : bool
        For "2,1", give the modified large-sample interval. Shrout and Fleiss' own is too narrow
        where there are many cases and raters have offsets. The other forms are exact.

    References
    ----------
    Shrout and Fleiss, Psychological Bulletin 86:420-428, 1979.

    Examples
    --------
    >>> round(icc([[1, 2], [3, 4], [5, 6]]).value, 3)
    0.889
    """
    table = np.asarray(ratings, dtype=float)
    if form not in ICC_FORMS or table.ndim != 2:
        raise InputError(
            f"The ratings have shape {table.shape} and the form is {form!r}. Give a table of "
            f"cases by raters, and one of {ICC_FORMS}."
        )
    table = table[np.isfinite(table).all(axis=1)]
    n, k = table.shape
    if min(n, k) < 2 or np.ptp(table) == 0:
        return Interval(np.nan, np.nan, np.nan, n)

    from scipy.special import fdtri  # slow to import, and a single case has no use for it

    within = table - table.mean(axis=1, keepdims=True)
    between_cases = k * table.mean(axis=1).var(ddof=1)
    between_raters = n * table.mean(axis=0).var(ddof=1)
    freedom = (n if form == "1,1" else n - 1) * (k - 1)
    error = np.square(within if form == "1,1" else within - within.mean(axis=0)).sum() / freedom
    offsets = k * (between_raters - error) / n if form == "2,1" else 0.0

    def correlation(scale: float) -> float:
        """The estimate, were the variance between cases this many times what was seen."""
        spread = scale * between_cases
        return float((spread - error) / (spread + (k - 1) * error + offsets))

    with np.errstate(divide="ignore", invalid="ignore"):
        value = correlation(1)
        if form == "2,1" and value < 1 and large_sample:
            from silversmith.metrics.variance_components import ratio_interval

            squares = np.array([between_cases, between_raters, error])
            ends = ratio_interval(
                squares * [1, 0, -1],
                squares * [1, k / n, k - 1 - k / n],
                np.array([n - 1, k - 1, freedom], float),
            )
            return Interval(value, *ends, n)
        if form == "2,1" and value < 1:  # Satterthwaite's approximation
            raters = k * value * between_raters
            residual = (n * (1 + (k - 1) * value) - k * value) * error
            freedom = (raters + residual) ** 2 / (raters**2 / (k - 1) + residual**2 / freedom)
        quantile = (1 + CONFIDENCE) / 2
        low = correlation(1 / fdtri(n - 1, freedom, quantile))
        return Interval(value, low, correlation(fdtri(freedom, n - 1, quantile)), n)


def bland_altman(first: ArrayLike, second: ArrayLike) -> BlandAltman:
    """Describe `first` minus `second`, one pair to a case. Pairs with a NaN are left out.

    References
    ----------
    Bland and Altman, Lancet 327:307-310, 1986.

    Examples
    --------
    >>> result = bland_altman([2, 4, 6], [1, 2, 3])
    >>> result.bias.value, result.upper_limit
    (2.0, 3.96)
    """
    if np.shape(first) != np.shape(second):
        raise InputError(
            f"The measurements have shapes {np.shape(first)} and {np.shape(second)}. Pair them."
        )
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    differences = differences[~np.isnan(differences)]
    bias = Interval(*mean_interval(differences), differences.size)
    spread = float(differences.std(ddof=1)) if differences.size > 1 else np.nan
    reach = _LIMITS_OF_AGREEMENT_SD * spread
    return BlandAltman(bias, bias.value - reach, bias.value + reach)
