"""Estimating the unlabeled rows' share of positives, and which labels are wrong."""

import numpy as np
from scipy.special import betaincinv, expit

from .._core.data import RowSet, Size, as_counts, row_counts
from .._core.types import Array
from .._core.weak import Mixture, doubting_mixture, fit_mixture, share_interval
from .._labels import (
    POSITIVE,
    UNLABELED,
    Interval,
    Labels,
    drawn_verdicts,
    prior_after_review,
)


def prior_interval_of(
    labeled: Labels, sets: list[RowSet], held_out: Array, confidence: float = 0.95
) -> Interval:
    """Estimate the share of positives among the rows coded 0, with an interval.

    The rows of ``sets`` index ``held_out``.
    """
    if drawn := drawn_verdicts(labeled):
        return _share_by_verdicts(labeled, drawn, confidence)
    found = share_interval(held_out, sets, labeled.known_shares, confidence)
    estimate, low, high = prior_after_review(labeled, found).tolist()
    if (
        labeled.channels is not None
        or labeled.pooled_share
        or labeled.has_unmarked_finds
    ):
        low, high = 0.0, 1.0  # no data bounds what a rule or a review missed
    return Interval(estimate, low, high)


def _share_by_verdicts(
    labeled: Labels, verdicts: list[RowSet], confidence: float
) -> Interval:
    """Estimate the prior from randomly drawn verdicts, with a Jeffreys interval.

    This needs no assumption about how the earlier labels were obtained.
    """
    assert labeled.chances is not None
    sides = [rows[labeled.chances[rows.rows] < 1] for rows in verdicts]
    both = sides[0] + sides[1]
    share, count = sides[1].mass.sum() / both.mass.sum(), row_counts([Size.of(both)])[0]
    levels = np.array([1 - confidence, 1 + confidence]) / 2
    ends = betaincinv(count * share + 0.5, count * (1 - share) + 0.5, levels)
    return Interval(float(share), *ends.tolist())


def suspicion(labeled: Labels, mixture: Mixture) -> Array:
    """Return the probability of a wrong label or, if unlabeled, of a positive."""
    chances = np.zeros(labeled.n_rows)
    for index, (code, rows) in enumerate(zip(labeled.codes, labeled.sets, strict=True)):
        odds = mixture.log_odds(index, rows)
        chances[rows.rows] = expit(-odds if code == POSITIVE else odds)
    for rows in labeled.verdicts or ():
        chances[rows.rows] = 0
    if labeled.open_rows is not None:
        chances[labeled.open_rows] = np.nan
    return chances


def label_suspicion(labels: Labels, scores: Array) -> Array:
    """Compute `suspicion` from out-of-fold scores, or NaN if there is no AUC."""
    if labels.no_auc_reason:
        return np.full(labels.n_rows, np.nan)
    sets = as_counts(labels.sets)
    if UNLABELED in (labels.codes[0], labels.codes[-1]):
        return suspicion(labels, fit_mixture(scores, sets, ["auto", "auto"]))
    return suspicion(labels, doubting_mixture(scores, sets))
