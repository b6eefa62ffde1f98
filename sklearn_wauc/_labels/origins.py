"""What to learn from labels that are no random sample: the sets, reweighted.

Each remedy weighs up the *low* rows where positives are likelier to be known. That
cancels the bias as weighing the positives would, but leaves all of them their say.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from .._core.curves import auc
from .._core.data import (
    Features,
    RowSet,
    Scale,
    Size,
    join,
    row_counts,
    semi_supervised_terms,
    with_importance,
)
from .._core.linear import LinearLearner, LinearSettings, Stopping
from .._core.losses import get_loss
from .._core.types import Array
from .codes import POSITIVE, UNLABELED
from .flagged import low_weights, sides_by_channel
from .reviewed import drawn_verdicts

if TYPE_CHECKING:
    from .record import Labels

#: Held-out scores, for all rows, of a linear model that ranks (low, high) in order.
HeldOutRanker = Callable[[RowSet, RowSet], Array]

# The hedge's share of the score where a rule picked all labels. Of 0, 0.2, 0.33 and
# 0.5, the third ranked best over two shapes of rule on the twelve design tables.
HEDGE_SHARE = 0.3
# A find's weight beside a known positive's 1, if the two clearly differ. On the twelve
# design tables this ranked better than a weight that grows as its chance falls.
_FIND_WEIGHT = 3.0
# The difference counts in full from the second of these z-scores, and not below the
# first. Set by hand.
_FIRST_DOUBT, _NO_DOUBT = 1.0, 2.5


def held_out_linear_scores(features: Features, low: RowSet, high: RowSet) -> Array:
    """A `HeldOutRanker` of these features."""
    settings = LinearSettings(get_loss("square"), None, True, True, Stopping(100, 1e-3))
    learner = LinearLearner(features, [low, high], settings)
    return learner.fit(learner.sets, semi_supervised_terms(2)).held_out


def unbiased_sides(labeled: Labels, rank: HeldOutRanker) -> list[RowSet] | None:
    """The (low, high) rows to learn from; ``None`` if the sets need no change."""
    is_pu = labeled.codes == [UNLABELED, POSITIVE]
    drawn = drawn_verdicts(labeled) if is_pu else None
    finds = drawn[1][~np.isin(drawn[1].rows, labeled.sets[-1].rows)] if drawn else None
    if labeled.channels is not None:
        return _by_channel(labeled, finds)
    if finds:
        return _by_finds(labeled, finds, rank)
    return labeled.outer if labeled.pooled_share else None


def has_unseen_channel(labeled: Labels) -> bool:
    """Whether negatives were labelled, but a channel has no positive to show."""
    if labeled.channels is None or len(labeled.sets) < 3:
        return False
    return any(low and not high for low, high in sides_by_channel(labeled))


def _as_given(finds: RowSet, labeled: Labels) -> RowSet:
    """These unlabeled rows with the user's weights, and not those of their chances."""
    unlabeled = labeled.sets[0]
    return unlabeled[np.isin(unlabeled.rows, finds.rows)]  # both are in rising order


def _by_channel(labeled: Labels, finds: RowSet | None) -> list[RowSet] | None:
    assert labeled.channels is not None
    sides = sides_by_channel(labeled)
    # Channels of positives alone can only be weighed down.
    alone = join(
        [RowSet(np.zeros(0, dtype=int)), *(high for low, high in sides if not low)]
    )
    keeps_unseen = not has_unseen_channel(labeled)
    sides = [(low, high) for low, high in sides if low and (high or keeps_unseen)]
    if not sides:
        return None
    weights, highs = low_weights(sides), [high for _, high in sides]
    if finds:  # these tell what share of each channel's positives is known
        given = _as_given(finds, labeled)
        for k, (low, high) in enumerate(sides):
            seen, hidden = (
                rows.mass[np.isin(rows.rows, low.rows)].sum() for rows in (given, finds)
            )
            weights[k] = (high.mass.sum() + seen + 0.5) / (
                high.mass.sum() + hidden + 0.5
            )
            sides[k] = low[~np.isin(low.rows, finds.rows)], high
        highs.append(with_importance(given, 1))
    if alone:
        others = sum(high.mass.sum() for high in highs)
        highs.append(
            with_importance(alone, min(np.sqrt((others + 1) / alone.mass.sum()), 1))
        )
    lows = [
        with_importance(low, weight)
        for (low, _), weight in zip(sides, weights, strict=True)
    ]
    return [join(lows), join(highs)]


def _by_finds(labeled: Labels, finds: RowSet, rank: HeldOutRanker) -> list[RowSet]:
    """Finds are a random sample of the hidden positives, unlike the known ones.

    Telling the two apart gives the chance that a positive like each row is known.
    """
    unlabeled, known = labeled.sets
    unlabeled = unlabeled[~np.isin(unlabeled.rows, finds.rows)]
    given, known = _as_given(finds, labeled), with_importance(known, 1)
    hedged = with_importance(given, np.sqrt(finds.mass / given.mass))
    unlike_finds = rank(hedged, known)
    noise = np.sum(1 / row_counts([Size.of(hedged), Size.of(known)])) / 12
    z = (auc(unlike_finds, known, hedged) - 0.5) / np.sqrt(noise)
    strength = float(np.clip((z - _FIRST_DOUBT) / (_NO_DOUBT - _FIRST_DOUBT), 0, 1))
    if not strength:
        return [unlabeled, known + with_importance(given, 1)]
    clues = [unlike_finds, rank(unlabeled, known)]
    clues = [Scale.of(scores, unlabeled).standardise(scores) for scores in clues]
    is_known = _chances(np.c_[*clues, np.ones(labeled.n_rows)], finds, known)[
        unlabeled.rows
    ]
    weight = 1 + strength * (_FIND_WEIGHT - 1)
    seen = is_known + (1 - is_known) * weight * given.mass.sum() / finds.mass.sum()
    return [
        with_importance(unlabeled, seen**strength),
        known + with_importance(given, weight),
    ]


def _chances(design: Array, low: RowSet, high: RowSet) -> Array:
    """Logistic regression, with a unit penalty on all columns but the last."""
    both = low + high
    rows, is_high = design[both.rows], np.arange(len(both)) >= len(low)
    mass = both.shares * len(both)

    def objective(coef: Array) -> tuple[float, Array]:
        odds, penalised = rows @ coef, np.r_[coef[:-1], 0]
        loss = (
            mass @ (np.logaddexp(0, odds) - is_high * odds) + penalised @ penalised / 2
        )
        return loss, (mass * (expit(odds) - is_high)) @ rows + penalised

    return expit(design @ minimize(objective, np.zeros(design.shape[1]), jac=True).x)
