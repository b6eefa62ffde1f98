"""Building the training objective from row labels, corrected for selection bias."""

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

SUPERVISED_WEIGHT = 0.9  # of the term P over N; terms with U get 1 minus this
# Converts the hedge's ensemble weight into the weight of a term in a single model,
# where the same weight has more effect. On the twelve design tables, a term weight near
# 0.15 ranked best for an ensemble weight of 0.3.
_HEDGE_AS_A_TERM = 0.6
# With at least this many confirmed rows per known positive, the two are merged into one
# set. Set by hand.
_FINDS_PER_KNOWN = 2
# The labelled rows look safer than the unlabeled ones if their AUC over them is below
# this. Set by hand.
_SAFER_AUC = 0.42


@dataclass
class CorrectedLabels(TrustedLabels):
    """The sets and terms to train on, after correcting for selection bias."""

    hedge_share: float = 0.0
    #: Whether the sets were reweighted by the propensity to be labelled.
    is_reweighted: bool = False


def positives_over_the_rest(labeled: Labels) -> Comparison:
    """Return the hedge's objective, which ranks the positives above all other rows.

    The hedge helps if the rule that selected the labelled rows was itself predictive.
    """
    rest = join([with_importance(rows, 1) for rows in labeled.sets[:-1]])
    return Comparison([rest, labeled.sets[-1]], semi_supervised_terms(2))


def with_hedge_as_a_term(labeled: Labels, corrected: CorrectedLabels) -> TrustedLabels:
    """Add the hedge as a term P over U, which spares a linear model a second fit."""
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
    """Return the sets and terms to train on.

    The correction for selection bias needs ``rank``, and is skipped without it.
    """
    strata, labeled = _strata(labeled), _with_verdicts_as_labels(labeled)
    sides = unbiased_sides(labeled, rank) if rank else None
    sets: list[RowSet] = sides or labeled.sets
    if rank and sides is None and labeled.given_times is not None:
        chances = relative_chances(labeled, *labeled.outer)
        if np.ptp(chances):  # unweighted rows are faster to fit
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
    """Treat verdicts as ordinary labels if most rows are labelled, in both classes.

    Selecting rows by their features does not change ``P(y | x)``. A separate term for
    the verdicts would favour whatever disagrees with the score that selected them.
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
    # Skip the hedge if only low-risk rows were labelled, as with granted loans.
    low, high = sides
    are_safer = auc(rank(low, high), low + high, labeled.sets[1]) < _SAFER_AUC
    return 0.0 if are_safer else HEDGE_SHARE


def _strata(labeled: Labels) -> Array:
    """Return a stratum number for each combination of label, verdict and channel."""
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
    """Merge the confirmed rows into the known positives. This is only for text.

    On text, many confirmed rows teach more than a few known positives, despite their
    selection bias. On numeric tables, merging mostly reinforced the model's early
    mistakes.
    """
    unlabeled, known = earlier.sets
    unread = unlabeled[~np.isin(unlabeled.rows, (refuted + confirmed).rows)]
    if not unread:
        return Comparison([refuted, known + confirmed], semi_supervised_terms(2))
    terms = Terms.of(3, [(0.5, 2, 0), (0.5, 2, 1)])
    return Comparison([unread, refuted, known + confirmed], terms)
