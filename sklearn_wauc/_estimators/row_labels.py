"""From labels on rows, however they arose, to the sets and terms to learn from."""

from typing import NamedTuple

import numpy as np

from .._core.curves import auc
from .._core.data import RowSet, Terms, join, semi_supervised_terms, with_importance
from .._core.protocols import Comparison
from .._core.types import Array
from .._core.weak import with_verdicts
from .._labels import (
    HEDGE_SHARE,
    POSITIVE,
    UNLABELED,
    HeldOutRanker,
    Labels,
    has_unseen_channel,
    rate_evening_weights,
    unbiased_sides,
)

SUPERVISED_WEIGHT = 0.9  # of P over N, beside the terms with unlabeled rows
# Within one model a term's gap counts for more than a share of the blend does. On the
# twelve design tables a weight near 0.15 ranked best, where that share is 0.3.
_HEDGE_AS_A_TERM = 0.6
_FINDS_PER_KNOWN = 2  # from here on finds join the known positives; set by hand
_SAFER_AUC = 0.42  # of the labelled rows over the others; set by hand


class Lesson(NamedTuple):
    """What to learn. With a ``hedge_share``, the positives over all others too."""

    comparison: Comparison
    hedge_share: float = 0.0
    #: Whether the comparison allows for how the labels arose.
    is_corrected: bool = False

    def hedge(self, labeled: Labels) -> Comparison:
        """For a model of its own."""
        rest = join([with_importance(rows, 1) for rows in labeled.sets[:-1]])
        return Comparison([rest, labeled.sets[-1]], semi_supervised_terms(2))

    def as_one(self, labeled: Labels) -> Comparison:
        """With the hedge as one more term, which suits a linear model."""
        if not self.hedge_share:
            return self.comparison
        (low, *others), terms = self.comparison
        weight = _HEDGE_AS_A_TERM * self.hedge_share

        def widened(weights: Array) -> Array:
            return np.insert(np.insert(weights, 1, 0, axis=0), 1, 0, axis=1)

        every = (1 - weight) * widened(terms.weights)
        every[-1, 1] = weight
        return Comparison(
            [low, labeled.sets[1], *others], Terms(every, widened(terms.main.weights))
        )


def lesson_of(
    labeled: Labels,
    line: HeldOutRanker | None,
    supervised_weight: float = SUPERVISED_WEIGHT,
    times: Array | None = None,
    is_text: bool = False,
) -> Lesson:
    """Without a ``line``, the sets are taken as they are."""
    sides = unbiased_sides(labeled, line) if line else None
    sets: list[RowSet] = sides or labeled.sets
    if (
        times is not None
        and (weights := rate_evening_weights(times, sets[0], sets[-1])) is not None
    ):
        sets = [with_importance(sets[0], weights[sets[0].rows]), *sets[1:]]
    comparison = Comparison(sets, semi_supervised_terms(len(sets), supervised_weight))
    if labeled.verdicts and all(labeled.verdicts):
        have_joined = sides and np.isin(labeled.verdicts[1].rows, sides[1].rows).all()
        if is_text and sides is None and _is_mostly_finds(labeled):
            comparison = _with_finds(comparison, *labeled.verdicts)
        elif not have_joined:
            comparison = with_verdicts(comparison, *labeled.verdicts)
    if sides is None or line is None:
        return Lesson(comparison)
    share = labeled.pooled_share
    if has_unseen_channel(labeled):
        # Only safe-looking rows may have been flagged, as loans that were granted are.
        low, high = sides
        is_safer = auc(line(low, high), low + high, labeled.sets[1]) < _SAFER_AUC
        share = 0.0 if is_safer else HEDGE_SHARE
    return Lesson(comparison, share, is_corrected=True)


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
