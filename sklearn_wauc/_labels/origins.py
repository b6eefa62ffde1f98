"""Propensity weights that correct for which positives were labelled.

The propensity is the probability that a positive row is labelled. It is modelled from
flags, times and verdicts. The *low* rows (negative or unlabeled) are weighted by it.
That removes the selection bias as inverse-propensity weights on the positives would,
but lets every positive keep its full weight.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from .._core.data import (
    Features,
    RowSet,
    Scale,
    as_counts,
    join,
    semi_supervised_terms,
    weighted_quantiles,
    with_importance,
)
from .._core.linear import LinearLearner, LinearSettings, Stopping
from .._core.losses import get_loss
from .._core.types import Array
from .codes import POSITIVE, UNLABELED
from .flagged import sides_by_channel
from .periods import slices_of
from .reviewed import drawn_verdicts

if TYPE_CHECKING:
    from .record import Labels

#: Fits a linear model that ranks the high rows above the low ones, and returns held-out
#: scores for all rows. Its arguments are (low, high).
HeldOutRanker = Callable[[RowSet, RowSet], Array]

# The hedge's ensemble weight if a rule selected all labelled rows. Of 0, 0.2, 0.33 and
# 0.5, 0.33 ranked best over two kinds of rule on the twelve design tables.
HEDGE_SHARE = 0.3
# Some channels and periods have more known positives, partly because they were checked
# more often and partly because they are riskier. Only random verdicts can separate the
# two causes. Without them, if the odds differ by a factor r, we treat a factor of
# min(r, max(1.5, r ** 0.25)) as real risk. On the design tables, treating none of it as
# real cost 0.005 AUC with flags and 0.008 with periods.
_REAL_FACTOR, _REAL_POWER = 1.5, 0.25


def held_out_linear_scores(features: Features, low: RowSet, high: RowSet) -> Array:
    """Return held-out linear scores. With ``features`` bound, a `HeldOutRanker`."""
    settings = LinearSettings(get_loss("square"), None, True, True, Stopping(100, 1e-3))
    learner = LinearLearner(features, [low, high], settings)
    return learner.fit(learner.sets, semi_supervised_terms(2)).held_out


def unbiased_sides(labeled: Labels, rank: HeldOutRanker) -> list[RowSet] | None:
    """Return the (low, high) rows to train on, weighted to remove selection bias.

    The result is ``None`` if nothing is known about which rows were checked.
    """
    is_pu = labeled.codes == [UNLABELED, POSITIVE]
    drawn = drawn_verdicts(labeled) if is_pu else None
    finds = drawn[1][~np.isin(drawn[1].rows, labeled.sets[-1].rows)] if drawn else None
    if labeled.channels is None and not finds and not labeled.pooled_share:
        return None
    low, high, unmatched = _comparable_sides(labeled)
    if not (low and high):
        return None
    if finds:
        low = low[~np.isin(low.rows, finds.rows)]
        given = labeled.sets[0][np.isin(labeled.sets[0].rows, finds.rows)]
        chances = _chances_by_finds(labeled, low, finds, given, rank)
        high = high + with_importance(given, 1)
    else:
        chances = relative_chances(labeled, low, high)
    # These positives have no low rows in their channel to upweight, so they are
    # downweighted instead.
    if unmatched:
        share = np.sqrt((high.mass.sum() + 1) / unmatched.mass.sum())
        high = high + with_importance(unmatched, min(share, 1))
    return [with_importance(low, chances[low.rows]), high]


def has_unseen_channel(labeled: Labels) -> bool:
    """Return whether y has all three labels, and some channel has no positives."""
    if labeled.channels is None or len(labeled.sets) < 3:
        return False
    return any(low and not high for low, high in sides_by_channel(labeled))


def _comparable_sides(labeled: Labels) -> tuple[RowSet, RowSet, RowSet]:
    """Return the low rows, the high rows, and the positives with no low rows.

    The last are those in channels that hold only positives.
    """
    nothing = RowSet(np.zeros(0, dtype=int))
    if labeled.channels is None:
        return labeled.sets[0], with_importance(labeled.sets[-1], 1), nothing
    sides, keeps_unseen = sides_by_channel(labeled), not has_unseen_channel(labeled)
    kept = [(low, high) for low, high in sides if low and (high or keeps_unseen)]
    return (
        join([nothing, *(low for low, _ in kept)]),
        join([nothing, *(high for _, high in kept)]),
        join([nothing, *(high for low, high in sides if not low)]),
    )


def relative_chances(labeled: Labels, low: RowSet, high: RowSet) -> Array:
    """Return each row's propensity given its channel and time, up to a factor.

    It is estimated from the odds of a positive label, after removing the part that is
    attributed to real risk (see `_REAL_FACTOR`).
    """
    contexts, places = _contexts(labeled, low, high)
    if len(contexts) == 1:
        return np.ones(labeled.n_rows)
    masses = [
        np.bincount(places[rows.rows], rows.mass, len(contexts))
        for rows in as_counts([low, high])
    ]
    sides = (RowSet(np.flatnonzero(mass), mass[mass > 0]) for mass in masses)
    steps = _log_odds(contexts, *sides)
    steps -= weighted_quantiles(steps, masses[0], np.array([0.5]))
    real = np.clip(np.log(_REAL_FACTOR), _REAL_POWER * abs(steps), abs(steps))
    return np.exp(steps - np.sign(steps) * real)[places]


def _chances_by_finds(
    labeled: Labels, low: RowSet, finds: RowSet, given: RowSet, rank: HeldOutRanker
) -> Array:
    """Estimate each row's propensity from the positives that a random review found.

    Those ``finds`` are a random sample of the unlabeled positives, so a classifier of
    known positives against finds estimates the propensity. ``finds`` has inverse
    sampling probabilities as weights. ``given`` is the same rows with their original
    weights.
    """
    known = with_importance(labeled.sets[-1], 1)
    hedged = with_importance(given, np.sqrt(finds.mass / given.mass))
    clues = rank(hedged, known), rank(low, known)
    contexts, places = _contexts(labeled, low, known)
    design = np.c_[contexts[places], *(Scale.of(c, low).standardise(c) for c in clues)]
    unit = (finds + known).mass.mean()
    sides = (RowSet(rows.rows, rows.mass / unit) for rows in (finds, known))
    is_known = expit(_log_odds(design, *sides))
    return is_known + (1 - is_known) * given.mass.sum() / finds.mass.sum()


def _contexts(labeled: Labels, low: RowSet, high: RowSet) -> tuple[Array, Array]:
    """Return the distinct (channel, time slice) pairs, one-hot, and row indices."""
    channels = slices = np.zeros(labeled.n_rows, dtype=int)
    if labeled.channels is not None:
        channels = labeled.channels
    if labeled.given_times is not None:
        slices = slices_of(labeled.given_times.values, low, high)
    widths = channels.max() + 1, slices.max() + 1
    pairs, places = np.unique(channels * widths[1] + slices, return_inverse=True)
    parts = zip(widths, np.divmod(pairs, widths[1]), strict=True)
    return np.hstack([np.eye(width)[numbers] for width, numbers in parts]), places


def _log_odds(design: Array, low: RowSet, high: RowSet) -> Array:
    """Return each row's log odds of being high, by logistic regression with C=1."""
    both, model = low + high, LogisticRegression(solver="newton-cholesky", tol=1e-8)
    with config_context(array_api_dispatch=False):
        model.fit(design[both.rows], np.arange(len(both)) >= len(low), both.mass)
        return model.decision_function(design)
