"""Where to cut a ranking, given the odds of the true class."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from ..data import RowSet, join
from ..types import Array
from .calibration import cuts_between
from .roc_box import share_above

# How far new rows may miss the budget, as a share of it, beyond chance. Set by hand.
_BUDGET_TOLERANCE = 0.15


def true_class_rates(
    scores: Array, log_ratios: Array, sets: Sequence[RowSet], purities: Sequence[float]
) -> tuple[Array, Array, Array]:
    """Falling cuts, with the false and the true positive rate at each.

    Counting each row by its chance of either class is exact for pure sets, and far
    steadier for mixed ones than subtracting one set's rates from the other's.
    """
    both = join(sets)
    cuts = cuts_between(scores[both.rows])
    odds = log_ratios[both.rows] + logit(purities).repeat(list(map(len, sets)))
    fpr, tpr = (
        share_above(scores, both.scaled(expit(k * odds)), cuts) for k in (-1, 1)
    )
    return cuts, fpr, tpr


def cut_for(cuts: Array, rates: Array, target: float) -> tuple[float, float]:
    """The lowest cut whose rate is within the target, and that rate."""
    place = np.sum(rates <= target + 1e-12) - 1
    return float(cuts[place]), float(rates[place])


def budget_cut(
    final: Array, held_out: Array, rows: RowSet, share: float
) -> tuple[float, float]:
    """The cut that flags this share of rows like these, and the share that it can.

    The model's own scores meet the budget exactly on these rows. But if it has learnt
    them by heart, only held-out scores tell what new rows will get.
    """
    found = []
    for scores in final, held_out:
        cuts = cuts_between(scores[rows.rows])
        found.append(cut_for(cuts, share_above(scores, rows, cuts), share))
    on_new_rows = rows.mean(held_out > found[0][0])
    chance = 2 * np.sqrt(share / rows.mass.sum())
    is_missed = abs(on_new_rows - found[0][1]) > _BUDGET_TOLERANCE * share + chance
    return found[int(is_missed)]
