"""The sampling error of an AUC, from each row's placement in the other set."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri, owens_t

from ..data import RowSet
from ..types import Array
from .ranks import placements

# DeLong's variance and the Gaussian model's count equally at this many wrong rows.
_MODEL_ROWS = 10.0  # set by hand


def row_aucs(scores: Array, higher: RowSet, lower: RowSet) -> tuple[Array, Array]:
    """Each row's own AUC against the other set. Either set's mean is the AUC."""
    sides = higher, lower
    orders = [scores[rows.rows].argsort() for rows in sides]
    ranked = [
        scores[rows.rows[order]] for rows, order in zip(sides, orders, strict=True)
    ]
    wins = np.empty(len(higher)), np.empty(len(lower))
    for side, other in (0, 1), (1, 0):
        shares = (
            None if sides[other].weights is None else sides[other].shares[orders[other]]
        )
        wins[side][orders[side]] = placements(ranked[side], ranked[other], shares)
    return wins[0], 1 - wins[1]


def delong_variance(
    values: tuple[Array, Array], higher: RowSet, lower: RowSet
) -> float:
    """The variance of the mean of `row_aucs`, or of two models' differences."""
    variance = 0.0
    for aucs, rows in zip(values, (higher, lower), strict=True):
        squares = np.square(aucs - rows.shares @ aucs)
        variance += (rows.shares * rows.copy_weights) @ squares / (rows.mass.sum() - 1)
    return float(variance)


def score_interval(
    auc: float, variance: float, n: float, m: float, z: float
) -> tuple[float, float]:
    """The range of true AUCs that lie within z standard errors of the one seen.

    Near 1 few rows are out of order, so DeLong's variance is noisy, and least when
    the estimate is too high. So the variance follows a Gaussian model's curve,
    scaled toward DeLong's as far as the data can tell.
    """

    def model(theta: float) -> float:
        pair = theta * (1 - theta)
        shared = max(pair - 2 * owens_t(ndtri(theta), 3**-0.5), 0)
        return (pair + (n + m - 2) * shared) / (n * m)

    auc = float(np.clip(auc, 1e-12, 1 - 1e-12))
    wrong = min(n, m) * min(auc, 1 - auc)
    scale = (wrong * variance / model(auc) + _MODEL_ROWS) / (wrong + _MODEL_ROWS)

    def excess(theta: float) -> float:
        return (auc - theta) ** 2 - z**2 * scale * model(theta)

    return round(brentq(excess, 0, auc, xtol=1e-14), 10), round(
        brentq(excess, auc, 1, xtol=1e-14), 10
    )


def grouped_variance(
    values: tuple[Array, Array], higher: RowSet, lower: RowSet, groups: Array
) -> tuple[float, Array]:
    """`delong_variance` if only whole groups are independent, and each side's groups.

    It sums each group's part of the mean, as Obuchowski (1997) does. A large group
    pulls the mean towards itself, so its part is enlarged to make up for that.
    """
    size, counts = groups.max() + 1, []
    parts = np.zeros(size)
    for aucs, rows in zip(values, (higher, lower), strict=True):
        shares = np.bincount(groups[rows.rows], rows.shares, size)
        pulls = rows.shares * (aucs - rows.shares @ aucs)
        parts += np.bincount(groups[rows.rows], pulls, size) / np.sqrt(
            1 + 1e-9 - shares
        )
        counts.append(1 / (shares @ shares))
    return float(parts @ parts), np.array(counts)
