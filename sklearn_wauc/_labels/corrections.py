"""From labels on rows, however they arose, to the sets and terms to learn from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .._core.curves import auc
from .._core.data import RowSet, Terms, join, semi_supervised_terms, with_importance
from .._core.protocols import Comparison
from .._core.types import Array
from .._core.weak import TrustedLabels, with_verdicts
from .codes import POSITIVE, UNLABELED
from .origins import (
    HEDGE_SHARE,
    HeldOutRanker,
    has_unseen_channel,
    relative_chances,
    unbiased_sides,
)

if TYPE_CHECKING:
    from .record import Labels

SUPERVISED_WEIGHT = 0.9  # of P over N, beside the terms with unlabeled rows
# Within one model a term's gap counts for more than a share of the blend does. On the
# twelve design tables a weight near 0.15 ranked best, where that share is 0.3.
_HEDGE_AS_A_TERM = 0.6
_FINDS_PER_KNOWN = 2  # from here on finds join the known positives; set by hand
_SAFER_AUC = 0.42  # of the labelled rows over the others; set by hand


@dataclass
class CorrectedLabels(TrustedLabels):
    """The sets and terms to learn from labels on rows."""

    hedge_share: float = 0.0
    #: Whether the sets were reweighted to allow for how the labels arose.
    is_reweighted: bool = False


def positives_over_the_rest(labeled: Labels) -> Comparison:
    """What a hedge learns, in case the rule that picked the labels knew something."""
    rest = join([with_importance(rows, 1) for rows in labeled.sets[:-1]])
    return Comparison([rest, labeled.sets[-1]], semi_supervised_terms(2))


def with_hedge_as_a_term(labeled: Labels, corrected: CorrectedLabels) -> TrustedLabels:
    """A linear model needs no second fit for its hedge."""
    (low, *others), terms = corrected.sets, corrected.terms
    if not corrected.hedge_share:
        return TrustedLabels(corrected.sets, terms)
    weight = _HEDGE_AS_A_TERM * corrected.hedge_share

    def widened(weights: Array) -> Array:
        return np.insert(np.insert(weights, 1, 0, axis=0), 1, 0, axis=1)

    every = (1 - weight) * widened(terms.weights)
    every[-1, 1] = weight
    return TrustedLabels(
        [low, labeled.sets[1], *others], Terms(every, widened(terms.main.weights))
    )


def corrected_labels(
    labeled: Labels,
    rank: HeldOutRanker | None,
    supervised_weight: float = SUPERVISED_WEIGHT,
    is_text: bool = False,
) -> CorrectedLabels:
    """Without ``rank``, the sets are not corrected for how the labels arose."""
    strata, labeled = _strata(labeled), _with_verdicts_as_labels(labeled)
    sides = unbiased_sides(labeled, rank) if rank else None
    sets: list[RowSet] = sides or labeled.sets
    if rank and sides is None and labeled.given_times is not None:
        chances = relative_chances(labeled, *labeled.outer)
        if np.ptp(chances):  # rows without weights are quicker
            sets = [with_importance(sets[0], chances[sets[0].rows]), *sets[1:]]
    comparison = Comparison(sets, semi_supervised_terms(len(sets), supervised_weight))
    if labeled.verdicts and all(labeled.verdicts):
        have_joined = sides and np.isin(labeled.verdicts[1].rows, sides[1].rows).all()
        if is_text and sides is None and _is_mostly_finds(labeled):
            comparison = _with_finds(comparison, *labeled.verdicts)
        elif not have_joined:
            comparison = with_verdicts(comparison, *labeled.verdicts)
    codes = labeled.codes[0], labeled.codes[-1]
    corrected = CorrectedLabels(*comparison, strata, codes)
    if sides is None or rank is None:
        return corrected
    share = _hedge_share(labeled, sides, rank)
    return replace(corrected, hedge_share=share, is_reweighted=True)


def _with_verdicts_as_labels(labeled: Labels) -> Labels:
    """Where most rows have a label, verdicts are just more labels.

    Picking rows by their columns does not change a row's chance of being positive. A
    term of their own would favour whatever disagrees with the score that picked them.
    """
    given = dict(zip(labeled.codes, labeled.sets, strict=True))
    unlabeled = given.pop(UNLABELED, RowSet(np.zeros(0, int)))
    if not labeled.verdicts or len(given) < 2 or labeled.channels is not None:
        return labeled
    if len(unlabeled) > sum(map(len, given.values())):
        return labeled
    unread = unlabeled[~np.isin(unlabeled.rows, join(labeled.verdicts).rows)]
    low, high = (
        rows + more for rows, more in zip(labeled.outer, labeled.verdicts, strict=True)
    )
    if not unread:
        values = labeled.values[[0, -1]]
        return replace(labeled, values=values, sets=[low, high], verdicts=None)
    return replace(labeled, sets=[low, unread, high], verdicts=None)


def _hedge_share(labeled: Labels, sides: list[RowSet], rank: HeldOutRanker) -> float:
    if not has_unseen_channel(labeled):
        return labeled.pooled_share
    # Only safe-looking rows may have been flagged, as loans that were granted are.
    low, high = sides
    are_safer = auc(rank(low, high), low + high, labeled.sets[1]) < _SAFER_AUC
    return 0.0 if are_safer else HEDGE_SHARE


def _strata(labeled: Labels) -> Array:
    """One number for the rows with the same label, verdict and channel."""
    strata = labeled.row_codes + 1
    for number, rows in enumerate(labeled.verdicts or (), 3):
        strata[rows.rows] = number
    if labeled.channels is not None:
        strata = strata * (labeled.channels.max() + 1) + labeled.channels
    return np.unique(strata, return_inverse=True)[1]


def _is_mostly_finds(labeled: Labels) -> bool:
    if labeled.codes != [UNLABELED, POSITIVE] or labeled.verdicts is None:
        return False
    finds, known = (s.mass.sum() for s in (labeled.verdicts[1], labeled.sets[1]))
    return bool(finds >= _FINDS_PER_KNOWN * known)


def _with_finds(earlier: Comparison, refuted: RowSet, confirmed: RowSet) -> Comparison:
    """Of texts, a few known positives tell less than many finds, however picked.

    On tables of numbers this mostly taught a model its own first mistakes.
    """
    unlabeled, known = earlier.sets
    unread = unlabeled[~np.isin(unlabeled.rows, (refuted + confirmed).rows)]
    if not unread:
        return Comparison([refuted, known + confirmed], semi_supervised_terms(2))
    terms = Terms.of(3, [(0.5, 2, 0), (0.5, 2, 1)])
    return Comparison([unread, refuted, known + confirmed], terms)
