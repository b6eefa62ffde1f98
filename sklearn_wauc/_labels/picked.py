"""The one check for labels that came from checking rows picked by a score or a rule."""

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
_SOUND_AUC = 0.6  # of the positives over the unlabeled rows
_MOST_ROWS, _MOST_ENTRIES, _MOST_CORRELATED = 2000, 2**18, 150
_MOST_SCORED = 500  # rows of each set
_SHRINKAGE = 0.3  # added to the diagonal of the columns' correlations
# Negatives are few if the unlabeled rows are over this many times more.
_FEW_NEGATIVES_RATIO = 4
# Many negatives look picked only if the positives score further from them than this
# share of the way to the unlabeled rows.
_LEAST_POSITIVE_GAP = 0.35
# Under this many negatives, a warning also needs them to rank high at this level.
# One or two can hardly reach it, so theirs is laxer.
_MANY_NEGATIVES, _LEVEL, _LEVEL_OF_TWO = 30, 0.005, 0.05
# The log odds that only the negatives were picked rise with the z-score of positives
# that lie outside the labelled rows' reach. The line is a logistic regression on 345
# trials of either kind on the design tables, of which it tells 93% apart.
_OUTSIDE = 0.7  # a row is outside if it is less like those than this quantile of U
_PER_Z, _EVEN_Z = 1.6, 0.8
# Past this chance of a review, N is pooled. A linear model loses three times as much by
# taking a review for a rule as the reverse, on the design tables.
LEAST_REVIEW_CHANCE = 0.3
# Positives for each negative. Rules on the design tables gave at most 1.7.
_TOO_PURE_FOR_A_RULE = 4
_INVERTED_AUC = 0.42  # of P over U; below it, ranking P over N is plainly wrong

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
    """What the labels' places among the unlabeled rows say of how they were picked."""

    #: The say that ranking P over all other rows should have: 1 if only N was picked.
    pooled_share: float
    #: Whether that is clear, and not only safe because the negatives are so few.
    is_evident: bool = True

    def applied(self, labeled: AnyLabels, may_pool: bool) -> AnyLabels:
        """The labels, allowing for it unless the user's settings forbid that."""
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
    """``None`` unless the negatives are no random sample, and would spoil the ranking.

    Fit a linear score that tells N from U. If labels are random, P scores on U's side;
    if a score picked N, on N's side. P also scores on N's side where only safe-looking
    rows were ever labelled, yet those labels are good. That case is told apart by its
    many negatives, among which the positives lie.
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
    n_distinct = len(np.unique(towards_n[positives.rows]))  # copies are no evidence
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
    """Some rows, and their sets: N, two halves of U, and P."""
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
    return Features(rows, 1), _consecutive_sets([*map(len, picks)])


def _rank_high(scores: Array, negatives: RowSet, unlabeled: RowSet) -> bool:
    """Fisher's test that the negatives lie nearer the top than unlabeled rows do."""
    above = 1 - placements(
        scores[negatives.rows], np.sort(scores[unlabeled.rows]), None
    )
    p_values = (above * len(unlabeled) + 0.5) / (len(unlabeled) + 1)
    level = _LEVEL if len(negatives) > 2 else _LEVEL_OF_TWO
    return bool(chdtrc(2 * len(negatives), -2 * np.log(p_values).sum()) < level)


def _chance_of_negatives_alone(sample: Features, sets: list[RowSet]) -> float:
    """That a review picked N, against that a rule picked P and N alike.

    After a review, the earlier positives lie all over the list, and ranking P over N
    runs against ranking P over U. Each half of the rows is scored by the other.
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
    """Columns that tell N from half of U, P from N, and P from that half of U."""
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
    """`looks_picked`. If the labels do not, warn if their codes look swapped."""
    picked = looks_picked(features, labeled, least_review_chance)
    if picked is None:
        warn_if_swapped(features, labeled, attempt)
    return picked


def _review_seen_in(features: Features, sets: list[RowSet], sizes: ArrayLike) -> bool:
    """Whether `looks_picked` finds an unmarked review in a stand-in for the table.

    That is a fitted model's scores, or `_rows_around_means`. The ``sets`` are N, U and
    P, and ``sizes`` are the numbers of rows that they stand for.
    """
    pairs = zip(sets, np.asarray(sizes), strict=True)
    sets = [RowSet(rows.rows, rows.shares * size) for rows, size in pairs]
    codes = np.array([NEGATIVE, UNLABELED, POSITIVE])
    found = looks_picked(features, Labels(codes, sets, features.shape[0]))
    return found == PickedLabels(1.0)


def _has_few_negatives(sizes: ArrayLike) -> bool:
    """Whether sets (N, U, P) of these sizes are as a review would leave them."""
    n_negative, n_unlabeled, _ = np.asarray(sizes)
    return bool(_TOO_FEW_NEGATIVES <= n_negative < n_unlabeled / _FEW_NEGATIVES_RATIO)


def _rows_around_means(means: Array, sizes: Array) -> tuple[Features, list[RowSet]]:
    """Made-up rows for a stream, which keeps only its sets' standardised means.

    They are Gaussian, in the plane of the three means. Their deviation is 1.5 and not
    1, to make the check stricter: a stream is tested again and again.
    """
    in_plane = (centred := means - means[1]) @ np.linalg.qr(centred.T)[0]
    counts = np.clip(np.round(sizes), 1, _MOST_ROWS).astype(int)
    random = np.random.default_rng(0)
    noise = [random.normal(scale=1.5, size=(n, in_plane.shape[1])) for n in counts]
    rows = [mean + e - e.mean(axis=0) for mean, e in zip(in_plane, noise, strict=True)]
    return Features(np.vstack(rows), 1), _consecutive_sets(counts)


def _consecutive_sets(lengths: ArrayLike) -> list[RowSet]:
    """Sets of these lengths, whose rows are laid end to end."""
    ends = np.cumsum(lengths)
    return list(map(RowSet, np.split(np.arange(ends[-1]), ends[:-1])))


def refuse_picked() -> NoReturn:
    """For a model that cannot take such negatives as unlabeled by itself."""
    raise ValueError(
        f"{_SIGN_OF_A_REVIEW} This model would rank badly, or upside down. "
        f"Either {_unlabel_them()}, or leave the unlabeled rows out if they "
        "are of another kind."
    )


def refuse_picked_stream(
    means: Callable[[], Array], sizes: Array, n_new_negatives: int
) -> None:
    """Verdicts may come in a chunk of their own, so this looks at the whole stream.

    To keep single rows quick, it looks only each time the negatives grow by a fifth.
    """
    before, now = np.log1p([max(sizes[0] - n_new_negatives, 0), sizes[0]]) // np.log(
        1.2
    )
    if now > before and _has_few_negatives(sizes):
        features, sets = _rows_around_means(means(), sizes)
        if _review_seen_in(features, sets, sizes):
            refuse_picked()


def scores_show_review(score: Callable[[Array], Array], labeled: Labels) -> bool:
    """Whether a model's own scores show picked negatives that the columns did not.

    ``score`` gives those of some rows, which may be NaN.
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
