"""Detecting selection bias: labels from rows that a score or a rule picked.

There are two cases. After a *review* of the top of a ranking, only the negatives are
biased, and they are pooled with the unlabeled rows. If a *rule* picked both classes,
the labels are kept and a hedge is added.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, expit

from .._core.curves import auc, placements
from .._core.data import Features, RowSet, pool_moments, thin
from .._core.types import Array
from .._utils.findings import Finding, finding
from .._utils.warn import warn
from .._utils.wording import either, setting
from ..exceptions import BiasedLabelsWarning
from .codes import NEGATIVE, POSITIVE, UNLABELED
from .convention import warn_if_swapped
from .origins import HEDGE_SHARE
from .record import AnyLabels, Labels
from .reviewed import pool_negatives

# _LEAST_Z, _TOO_FEW_NEGATIVES and _SOUND_AUC come from trials on real tables with
# simulated reviews. The other thresholds were set by hand.
_LEAST_Z = 3.0
_TOO_FEW_NEGATIVES, _ENOUGH_POSITIVES, _ENOUGH_UNLABELED = 5, 10, 50
_SOUND_AUC = 0.6  # a model of P over N is sound if its AUC of P over U reaches this
_MOST_ROWS, _MOST_ENTRIES, _MOST_CORRELATED = 2000, 2**18, 150
_MOST_SCORED = 500  # rows of each set
_SHRINKAGE = 0.3  # added to the diagonal of the columns' correlations
# The negatives count as few if there are over this many unlabeled rows for each.
_FEW_NEGATIVES_RATIO = 4
# If the negatives are many, they look picked only if the positives' mean score lies
# more than this share of the way from the negatives' mean to the unlabeled rows' mean.
_LEAST_POSITIVE_GAP = 0.35
# With fewer than _MANY_NEGATIVES negatives, the finding is reported only if they rank
# high at significance level _LEVEL. One or two negatives can hardly reach that level,
# so they use _LEVEL_OF_TWO.
_MANY_NEGATIVES, _LEVEL, _LEVEL_OF_TWO = 30, 0.005, 0.05
# The log odds of a review rather than a rule are _PER_Z * (z - _EVEN_Z). Here z tests
# whether more positives than negatives lie outside the region of the labelled rows. The
# coefficients come from a logistic regression on 345 trials of either kind on the
# design tables, of which it classifies 93% correctly. A row is outside if it resembles
# the labelled rows less than the _OUTSIDE quantile of the unlabeled rows does.
_OUTSIDE = 0.7
_PER_Z, _EVEN_Z = 1.6, 0.8
# Above this probability of a review, N is pooled with U. It is below 0.5 because, on
# the design tables, mistaking a review for a rule costs a linear model three times as
# much as the reverse.
LEAST_REVIEW_CHANCE = 0.3
# With more positives per negative than this, a rule is ruled out. Rules on the design
# tables gave at most 1.7.
_TOO_PURE_FOR_A_RULE = 4
# A model of P over N is clearly wrong if its AUC of P over U is below this.
_INVERTED_AUC = 0.42

_SIGN_OF_A_REVIEW = (
    "The known negatives look much like the positives, as they do when they come from "
    "checking the top of a list."
)


def _picked_negatives() -> Finding:
    message = (
        f"{_SIGN_OF_A_REVIEW} Learning from them would spoil the ranking of the other "
        "rows, so they are taken as unlabeled. To make use of them, mark them with "
        f"{setting('reviewed')}, or with {setting('flagged')} if an old rule picked "
        "them."
    )
    return finding("picked negatives", None, 1, message)


def _picked_labels() -> Finding:
    message = (
        "The labelled rows, positive and negative alike, look picked by a rule. So "
        "they are compared mainly with each other, and the AUC says little about the "
        "unlabeled rows. If you know which rows the rule singled out, mark them with "
        f"{setting('flagged')}."
    )
    return finding("picked labels", None, 1, message)


def _unlabel_them() -> str:
    return either("label those negatives 0", "list their label under --unlabeled")


class PickedLabels(NamedTuple):
    """The selection bias that `looks_picked` detected, and how to correct for it."""

    #: The ensemble weight of ranking P above all other rows. It is 1 if only N was
    #: picked.
    pooled_share: float
    #: Whether the evidence is significant. If not, the correction is only a precaution
    #: because there are so few negatives, and it is not reported.
    is_evident: bool = True

    def applied(self, labeled: AnyLabels, may_pool: bool) -> AnyLabels:
        """Return the corrected labels. Warn or raise if they cannot be corrected."""
        if self.pooled_share < 1:
            found = replace(labeled, pooled_share=self.pooled_share)
            return found.noting(*[_picked_labels()] * self.is_evident)
        if may_pool and labeled.are_of_single_rows:
            return pool_negatives(labeled).noting(
                *[_picked_negatives()] * self.is_evident
            )
        if self.is_evident and may_pool:
            refuse_picked()
        if self.is_evident:
            warn(
                f"{_SIGN_OF_A_REVIEW} With these parameters the model is likely to "
                "rank badly, or upside down. Leave them at 'auto', or "
                f"{_unlabel_them()}.",
                BiasedLabelsWarning,
            )
        return replace(labeled, looks_picked=True)


def looks_picked(
    features: Features,
    labeled: Labels,
    least_review_chance: float = LEAST_REVIEW_CHANCE,
) -> PickedLabels | None:
    """Detect negatives whose selection bias would spoil the ranking, or return None.

    The test fits a linear score that separates N from U. If the labels are a random
    sample, P scores on U's side. If a score picked N, P scores on N's side. P also
    scores on N's side if only low-risk rows were ever labelled, although those labels
    are useful. That case is recognised by its many negatives, with the positives lying
    among them.
    """
    if len(labeled.sets) < 3:
        return None
    n_negative, n_unlabeled, n_positive = (rows.mass.sum() for rows in labeled.sets)
    if n_negative >= n_unlabeled or len(labeled.sets[1]) < _ENOUGH_UNLABELED:
        return None
    sample, sets = _sample_of(features, labeled)
    negatives, _, unseen, positives = sets
    towards_n, ordinary, towards_p = sample.dot(_directions(sample, sets)).T
    is_evident = len(negatives) >= _MANY_NEGATIVES or _rank_high(
        towards_p, negatives, unseen
    )
    if len(negatives) < _TOO_FEW_NEGATIVES and len(positives) >= _ENOUGH_POSITIVES:
        return PickedLabels(1.0, is_evident)
    auc_by_labels, auc_towards_n = (
        auc(scores, positives, unseen) for scores in (ordinary, towards_n)
    )
    n_distinct = len(np.unique(towards_n[positives.rows]))  # duplicates count once
    noise = np.sqrt((1 / n_distinct + 1 / len(unseen)) / 12)
    if auc_towards_n < 0.5 + _LEAST_Z * noise:
        return None
    if n_negative < n_unlabeled / _FEW_NEGATIVES_RATIO:
        is_spoilt = auc_by_labels < max(_SOUND_AUC, auc_towards_n)
    else:
        at_n, at_u, at_p = (s.mean(towards_n) for s in (negatives, unseen, positives))
        is_apart = at_n - at_p > _LEAST_POSITIVE_GAP * (at_n - at_u)
        is_spoilt = auc_by_labels < _SOUND_AUC and is_apart
    if not is_spoilt:
        return None
    is_too_pure = n_positive > _TOO_PURE_FOR_A_RULE * n_negative
    if is_too_pure or len(negatives) < _TOO_FEW_NEGATIVES:
        return PickedLabels(1.0, is_evident)
    review_chance = _chance_of_negatives_alone(sample, sets)
    if review_chance > least_review_chance:
        return PickedLabels(1.0, is_evident)
    return PickedLabels(HEDGE_SHARE + (1 - HEDGE_SHARE) * review_chance, is_evident)


def _sample_of(features: Features, labeled: Labels) -> tuple[Features, list[RowSet]]:
    """Return a subsample of the rows, and its sets: N, two halves of U, and P."""
    n_rows, width = features.shape
    per_row = features.source.nnz // n_rows + 1 if features.is_sparse else width
    most = int(np.clip(_MOST_ENTRIES // per_row, 200, _MOST_ROWS))
    N, U, P = (thin(s.rows, at_most=most) for s in labeled.sets)
    picks = N, U[::2], U[1::2], P
    rows = features.source[np.concatenate(picks)]
    if not features.is_sparse:  # winsorise, or heavy tails would dominate the means
        ranked = np.sort(thin(rows, at_most=300), axis=0)
        tail = len(ranked) // 20
        low, high = ranked[tail], ranked[-1 - tail]
        rows = np.where(low < high, rows.clip(low, high), rows)
    return Features(rows, 1), _consecutive_sets([*map(len, picks)])


def _rank_high(scores: Array, negatives: RowSet, unlabeled: RowSet) -> bool:
    """Test by Fisher's method whether the negatives outrank the unlabeled rows."""
    above = 1 - placements(
        scores[negatives.rows], np.sort(scores[unlabeled.rows]), None
    )
    p_values = (above * len(unlabeled) + 0.5) / (len(unlabeled) + 1)
    level = _LEVEL if len(negatives) > 2 else _LEVEL_OF_TWO
    return bool(chdtrc(2 * len(negatives), -2 * np.log(p_values).sum()) < level)


def _chance_of_negatives_alone(sample: Features, sets: list[RowSet]) -> float:
    """Return the probability that a review picked N, and not a rule both P and N.

    After a review, the earlier positives are spread over the whole ranking, and ranking
    P over N conflicts with ranking P over U. Each half of the rows is scored by
    directions fitted on the other half.
    """
    negatives, *halves, positives = sets
    n_outside, by_labels = np.zeros(2), 0.0
    if len(positives) < 2:
        return 1.0
    for k in 0, 1:
        fitted = [negatives[k::2], halves[k], halves[1 - k], positives[k::2]]
        towards_n, ordinary, towards_p = sample.dot(_directions(sample, fitted)).T
        reach = towards_n + towards_p
        edge = np.quantile(reach[halves[1 - k].rows], _OUTSIDE)
        tested = negatives[1 - k :: 2], positives[1 - k :: 2]
        n_outside += [np.sum(reach[rows.rows] < edge) for rows in tested]
        by_labels += auc(ordinary, tested[1], halves[1 - k]) / 2
    sizes = np.array([len(negatives), len(positives)])
    share = (n_outside.sum() + 1) / (sizes.sum() + 2)
    z = np.diff(n_outside / sizes)[0] / np.sqrt(share * (1 - share) * np.sum(1 / sizes))
    return 1.0 if by_labels < _INVERTED_AUC else float(expit(_PER_Z * (z - _EVEN_Z)))


def _directions(sample: Features, sets: list[RowSet]) -> Array:
    """Return three discriminant directions: N over U, P over N, and P over U.

    They are the columns of the result, and use only the first half of U.
    """
    diagonal = sample.shape[1] > _MOST_CORRELATED
    moments = [sample.moments(rows, diagonal=diagonal) for rows in sets]
    pooled = pool_moments(moments)
    units = np.where(pooled.variances > 0, pooled.variances, np.inf) ** -0.5
    negative, unlabeled, _, positive = (m.mean * units for m in moments)
    gaps = np.c_[negative - unlabeled, positive - negative, positive - unlabeled]
    if not diagonal:
        correlation = pooled.project(units).covariance
        gaps = np.linalg.solve(correlation + _SHRINKAGE * np.eye(len(units)), gaps)
    return gaps * units[:, None]


def screen_labels(
    features: Features,
    labeled: Labels,
    least_review_chance: float = LEAST_REVIEW_CHANCE,
    attempt: int = 1,
) -> PickedLabels | None:
    """Run `looks_picked`. If it finds nothing, warn if 0 and -1 look swapped."""
    picked = looks_picked(features, labeled, least_review_chance)
    if picked is None:
        warn_if_swapped(features, labeled, attempt)
    return picked


def _review_seen_in(features: Features, sets: list[RowSet], sizes: ArrayLike) -> bool:
    """Return whether `looks_picked` finds an unmarked review in proxy features.

    The proxy is a fitted model's scores, or the output of `_rows_around_means`. The
    ``sets`` are N, U and P, and ``sizes`` are the numbers of rows that they represent.
    """
    pairs = zip(sets, np.asarray(sizes), strict=True)
    sets = [RowSet(rows.rows, rows.shares * size) for rows, size in pairs]
    codes = np.array([NEGATIVE, UNLABELED, POSITIVE])
    found = looks_picked(features, Labels(codes, sets, features.shape[0]))
    return found == PickedLabels(1.0)


def _has_few_negatives(sizes: ArrayLike) -> bool:
    """Return whether the sizes of (N, U, P) are typical of a review."""
    n_negative, n_unlabeled, _ = np.asarray(sizes)
    return bool(_TOO_FEW_NEGATIVES <= n_negative < n_unlabeled / _FEW_NEGATIVES_RATIO)


def _rows_around_means(means: Array, sizes: Array) -> tuple[Features, list[RowSet]]:
    """Simulate rows for a stream, which stores only its sets' standardised means.

    The rows are Gaussian, in the plane of the three means. Their standard deviation is
    1.5 instead of 1, to reduce false alarms when a stream is tested repeatedly.
    """
    in_plane = (centred := means - means[1]) @ np.linalg.qr(centred.T)[0]
    counts = np.clip(np.round(sizes), 1, _MOST_ROWS).astype(int)
    random = np.random.default_rng(0)
    noise = [random.normal(scale=1.5, size=(n, in_plane.shape[1])) for n in counts]
    rows = [mean + e - e.mean(axis=0) for mean, e in zip(in_plane, noise, strict=True)]
    return Features(np.vstack(rows), 1), _consecutive_sets(counts)


def _consecutive_sets(lengths: ArrayLike) -> list[RowSet]:
    """Return sets of these lengths that cover consecutive row numbers."""
    ends = np.cumsum(lengths)
    return list(map(RowSet, np.split(np.arange(ends[-1]), ends[:-1])))


def refuse_picked() -> NoReturn:
    """Raise the error for a model that cannot treat picked negatives as unlabeled."""
    raise ValueError(
        f"{_SIGN_OF_A_REVIEW} This model would rank badly, or upside down. "
        f"Either {_unlabel_them()}, or leave the unlabeled rows out if they "
        "are of another kind."
    )


def refuse_picked_stream(
    means: Callable[[], Array], sizes: Array, n_new_negatives: int
) -> None:
    """Raise an error if the negatives of a stream look picked by a review.

    Verdicts may arrive in a chunk of their own, so the test covers the whole stream. To
    keep single-row updates fast, it runs only each time the negatives grow by 20%.
    """
    before, now = np.log1p([max(sizes[0] - n_new_negatives, 0), sizes[0]]) // np.log(
        1.2
    )
    if now > before and _has_few_negatives(sizes):
        features, sets = _rows_around_means(means(), sizes)
        if _review_seen_in(features, sets, sizes):
            refuse_picked()


def scores_show_review(score: Callable[[Array], Array], labeled: Labels) -> bool:
    """Return whether a model's scores reveal picked negatives that X did not.

    ``score`` maps row numbers to scores, which may be NaN.
    """
    sizes = [rows.mass.sum() for rows in labeled.sets]
    is_allowed_for = labeled.looks_picked or labeled.channels is not None
    if len(sizes) != 3 or is_allowed_for or not _has_few_negatives(sizes):
        return False
    scores = [score(thin(rows.rows, at_most=_MOST_SCORED)) for rows in labeled.sets]
    scores = [of_set[~np.isnan(of_set)] for of_set in scores]
    if min(map(len, scores)) < _TOO_FEW_NEGATIVES:
        return False
    features = Features(np.concatenate(scores)[:, None].astype(float), 1)
    return _review_seen_in(features, _consecutive_sets([*map(len, scores)]), sizes)
