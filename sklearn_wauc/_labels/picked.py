"""Noticing negatives that came from checking the top of a ranked list."""

import numpy as np

from .._core.curves import auc
from .._core.data import Features, RowSet, pool_moments, thin
from .._core.types import Array
from .._utils.warn import warn
from ..exceptions import BiasedLabelsWarning
from .codes import LabeledSets

# _LEAST_Z, _TOO_FEW_NEGATIVES and _SOUND_AUC come from trials on real tables with
# simulated reviews. The other thresholds were set by hand.
_LEAST_Z = 3.0
_TOO_FEW_NEGATIVES, _ENOUGH_POSITIVES, _ENOUGH_UNLABELED = 5, 10, 50
_SOUND_AUC = 0.6  # of the positives over the unlabeled rows
_SOUND_AUC_ON_FEW = 0.7  # from so few negatives, a middling AUC is luck
_MOST_ROWS, _MOST_ENTRIES, _MOST_CORRELATED = 2000, 2**18, 150
_SHRINKAGE = 0.3  # added to the diagonal of the columns' correlations
# Negatives are few if the unlabeled rows are over this many times more.
FEW_NEGATIVES_RATIO = 4
# Many negatives look picked only if the positives score further from them than this
# share of the way to the unlabeled rows.
_LEAST_POSITIVE_GAP = 0.35


def looks_picked(features: Features, labeled: LabeledSets) -> bool:
    """Whether the negatives are no random sample, and would spoil the ranking.

    Fit a linear score that tells N from U. If labels are random, P scores on U's side;
    if a score picked N, on N's side. P also scores on N's side where only safe-looking
    rows were ever labelled, yet those labels are good. That case is told apart by its
    many negatives, among which the positives lie.
    """
    if len(labeled.sets) < 3:
        return False
    n_negative, n_unlabeled, _ = (rows.mass.sum() for rows in labeled.sets)
    if n_negative >= n_unlabeled or len(labeled.sets[1]) < _ENOUGH_UNLABELED:
        return False
    n_rows, width = features.shape
    per_row = features.source.nnz // n_rows + 1 if features.is_sparse else width
    most = int(np.clip(_MOST_ENTRIES // per_row, 200, _MOST_ROWS))
    N, U, P = (thin(s.rows, at_most=most) for s in labeled.sets)
    picks = N, U[::2], U[1::2], P
    rows = features.source[np.concatenate(picks)]
    if not features.is_sparse:  # heavy tails would hide where most rows lie
        ranked = np.sort(thin(rows, at_most=300), axis=0)
        tail = len(ranked) // 20
        low, high = ranked[tail], ranked[-1 - tail]
        rows = np.where(low < high, rows.clip(low, high), rows)
    sample = Features(rows, 1)
    numbers = np.split(np.arange(sample.shape[0]), np.cumsum([*map(len, picks)])[:-1])
    negatives, _, unseen, positives = sets = list(map(RowSet, numbers))
    towards_n, ordinary = sample.dot(_directions(sample, sets)).T
    auc_by_labels, auc_towards_n = (
        auc(scores, positives, unseen) for scores in (ordinary, towards_n)
    )
    if (
        len(N) < _TOO_FEW_NEGATIVES
        and len(P) >= _ENOUGH_POSITIVES
        and auc_by_labels < _SOUND_AUC_ON_FEW
    ):
        return True
    n_distinct = len(np.unique(towards_n[positives.rows]))  # copies are no evidence
    if auc_towards_n < 0.5 + _LEAST_Z * np.sqrt(
        (1 / n_distinct + 1 / len(unseen)) / 12
    ):
        return False
    if n_negative < n_unlabeled / FEW_NEGATIVES_RATIO:
        return auc_by_labels < max(_SOUND_AUC, auc_towards_n)
    at_n, at_u, at_p = (s.mean(towards_n) for s in (negatives, unseen, positives))
    return bool(
        auc_by_labels < _SOUND_AUC and at_n - at_p > _LEAST_POSITIVE_GAP * (at_n - at_u)
    )


def _directions(sample: Features, sets: list[RowSet]) -> Array:
    """Columns that tell N from half of U, and P from N."""
    diagonal = sample.shape[1] > _MOST_CORRELATED
    moments = [sample.moments(rows, diagonal=diagonal) for rows in sets]
    pooled = pool_moments(moments)
    units = np.where(pooled.variances > 0, pooled.variances, np.inf) ** -0.5
    negative, unlabeled, _, positive = (m.mean * units for m in moments)
    gaps = np.c_[negative - unlabeled, positive - negative]
    if not diagonal:
        correlation = pooled.project(units).covariance
        gaps = np.linalg.solve(correlation + _SHRINKAGE * np.eye(len(units)), gaps)
    return gaps * units[:, None]


def means_look_picked(means: Array, counts: Array) -> bool:
    """`looks_picked` for a stream, from the standardised means of N, U and P."""
    if counts[0] >= counts[1] / FEW_NEGATIVES_RATIO or counts[2] < _ENOUGH_POSITIVES:
        return False
    towards_n = means[0] - means[1]
    noise = (towards_n @ towards_n) * (1 / counts[1] + 1 / counts[2])
    # Stricter, as a stream is tested again and again.
    return bool((means[2] - means[1]) @ towards_n > 2 * _LEAST_Z * np.sqrt(noise))


def could_be_picked(labeled: LabeledSets) -> bool:
    """Whether there are few unmarked negatives, and enough other rows to judge by."""
    if len(labeled.sets) != 3 or labeled.verdicts:
        return False
    N, U, P = map(len, labeled.sets)
    return (
        N < U / FEW_NEGATIVES_RATIO
        and P >= _ENOUGH_POSITIVES
        and U >= _ENOUGH_UNLABELED
    )


def is_inverted(scores: Array, positives: RowSet, unlabeled: RowSet) -> bool:
    """Whether the unlabeled rows outrank the positives by more than chance explains."""
    deviation = np.sqrt((1 / len(positives) + 1 / len(unlabeled)) / 12)
    return bool(auc(scores, positives, unlabeled) < 0.5 - _LEAST_Z * deviation)


def scores_look_picked(held_out: Array, labeled: LabeledSets) -> bool:
    """`looks_picked` from the held-out scores of a model that ranks P over N."""
    if not could_be_picked(labeled):
        return False
    N, U, P = (rows[~np.isnan(held_out[rows.rows])] for rows in labeled.sets)
    return len(N) < _TOO_FEW_NEGATIVES or (bool(U) and is_inverted(held_out, P, U))


def warn_of_picked(pooled: bool) -> None:
    """``pooled`` says whether the estimator then takes the negatives as unlabeled."""
    outcome = (
        "So they are taken as unlabeled here. To learn from the verdicts, pass"
        if pooled
        else "This model is likely to rank badly, or upside down. Code those rows 0, "
        "or fit WSAUC, AutoAUC or BoostedAUC with"
    )
    warn(
        "Ranking the positives over these few negatives would not rank them over the "
        "unlabeled rows. That happens when the negatives come from checking the rows "
        f"that a model ranked highest. {outcome} reviewed=, a mask of those rows.",
        BiasedLabelsWarning,
    )
