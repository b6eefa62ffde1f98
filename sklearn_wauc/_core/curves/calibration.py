"""From held-out scores on mixed sets to odds of the true class, and to cuts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from ..data import RowSet, join
from ..types import Array

_SLOPE_VARIANCE = 100.0  # keeps the slope finite when the sets do not overlap


def fit_log_ratio(
    scores: Array, sets: Sequence[RowSet], purities: Sequence[float]
) -> tuple[float, float]:
    """Slope and offset of the log density ratio, positive to negative, of a score.

    They maximise the likelihood of each row's set, given the sets' shares of true
    positives. On clean labels that is Platt's scaling.
    """
    everyone = join(sets)
    centre = float(everyone.mean(scores))
    unit = float(np.sqrt(everyone.mean(np.square(scores - centre))))
    if unit <= 1e-14 * abs(centre):
        return 0.0, 0.0
    values, mass = (scores[everyone.rows] - centre) / unit, everyone.mass
    shares, sizes = np.array(purities), np.array([rows.mass.sum() for rows in sets])
    row_shares = shares.repeat([len(rows) for rows in sets])
    pooled = sizes @ shares / sizes.sum()

    def mixed(log_ratio: Array, share: Array | float) -> tuple[Array, Array]:
        """The log of ``share * ratio + 1 - share``, and its slope."""
        with np.errstate(divide="ignore"):
            positive = np.log(share) + log_ratio
            total = np.logaddexp(positive, np.log1p(-share))
        return total, np.exp(positive - total)

    def objective(point: Array) -> tuple[float, Array]:
        log_ratio = point[0] * values + point[1]
        (above, rise), (below, fall) = (
            mixed(log_ratio, pooled),
            mixed(log_ratio, row_shares),
        )
        slopes = mass * (rise - fall)
        value = mass @ (above - below) + point @ point / (2 * _SLOPE_VARIANCE)
        gradient = np.array([slopes @ values, slopes.sum()]) + point / _SLOPE_VARIANCE
        return value / mass.sum(), gradient / mass.sum()

    options = {"ftol": 1e-14, "gtol": 1e-10}
    bounds = [(1e-6, None), (None, None)]
    slope, offset = minimize(
        objective, [1.0, 0.0], jac=True, bounds=bounds, options=options
    ).x
    return float(slope / unit), float(offset - slope * centre / unit)


def cuts_between(scores: Array) -> Array:
    """Falling thresholds: above all the scores, between each two, and below all."""
    values = np.unique(scores)[::-1].astype(float)
    return np.r_[
        values[0], values[:-1] / 2 + values[1:] / 2, np.nextafter(values[-1], -np.inf)
    ]
