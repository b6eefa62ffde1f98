"""Many sets known only by their order: their terms, their AUC and their moments."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.special import chdtrc

from .features import Features
from .memory import slices
from .moments import Moments, Size, row_counts
from .ranks import auc, placements, sort_scores
from .ridge import deviations_of, sampling_noise
from .sets import RowSet, Terms, join
from .threads import run_tasks
from .types import Array

_SETS_PER_TASK = 64


def ordered_terms(sets: Sequence[RowSet], pairing: str) -> Terms:
    """Equal weight on every cut of the order, or on every pair of sets."""
    m = len(sets)
    if pairing == "all_pairs":
        return Terms(np.tri(m, k=-1) / (m * (m - 1) / 2))
    sizes = np.array([rows.mass.sum() for rows in sets])
    below, above = sizes.cumsum()[:-1], sizes[::-1].cumsum()[-2::-1]
    passed = np.r_[0, (1 / (below * above)).cumsum()] / (m - 1)
    return Terms(np.tril(np.subtract.outer(passed, passed)) * np.outer(sizes, sizes))


def ordered_auc(scores: Array, sets: Sequence[RowSet], pairing: str) -> float:
    """The AUC of `ordered_terms`, without visiting every pair of sets."""
    if pairing == "all_pairs":
        even = [RowSet(rows.rows, rows.shares) for rows in sets]
        return _summed_auc(scores, even) / (len(sets) * (len(sets) - 1) / 2)
    everyone = join(sets)
    order = scores[everyone.rows].argsort()
    ranked, shares = sort_scores(scores, everyone)
    wins = np.empty(len(everyone))
    wins[order] = placements(ranked, ranked, shares)
    starts = np.cumsum([0, *map(len, sets[:-1])])
    sizes = np.add.reduceat(everyone.shares, starts)
    sums = np.add.reduceat(everyone.shares * wins, starts)
    above, above_sums = sizes[::-1].cumsum()[-2::-1], sums[::-1].cumsum()[-2::-1]
    return float(np.mean((above_sums - above**2 / 2) / (above * sizes.cumsum()[:-1])))


def _summed_auc(scores: Array, sets: Sequence[RowSet]) -> float:
    if len(sets) == 1:
        return 0.0
    low, high = sets[: len(sets) // 2], sets[len(sets) // 2 :]
    across = len(low) * len(high) * auc(scores, join(high), join(low))
    return across + _summed_auc(scores, low) + _summed_auc(scores, high)


def mean_noise(sets: Sequence[RowSet], terms: Terms) -> float:
    """The variance of the terms' mean gap, for unit variance within the sets."""
    return float(terms.pull**2 @ (1 / row_counts([Size.of(rows) for rows in sets])))


def collapse(
    features: Features, sets: Sequence[RowSet], terms: Terms
) -> tuple[Moments, list[Moments]]:
    """All rows' moments, and two made-up sets with the same square-loss risk.

    The terms' weights must sum to 1. The two sets' sizes give their gap the same
    sampling noise. Only two scatter matrices are kept, however many sets there are.
    """
    means = np.empty((len(sets), features.shape[1]))
    source = Features(features.source, features.n_jobs, None, features.from_kernel)

    def merge(
        first: tuple[Moments, Array], second: tuple[Moments, Array]
    ) -> tuple[Moments, Array]:
        return first[0] + second[0], first[1] + second[1]

    def summary(s: int) -> tuple[Moments, Array]:
        own = source.moments(sets[s])
        means[s] = own.mean if features.basis is None else own.mean @ features.basis
        return own, terms.spread[s] / own.size.weight * own.scatter

    pooled, within = run_tasks(
        lambda task: reduce(merge, map(summary, range(task.start, task.stop))),
        list(slices(len(sets), _SETS_PER_TASK)),
        features.n_jobs,
        merge,
    )
    if features.basis is not None:
        pooled = pooled.project(features.basis)
        within = features.basis.T @ within @ features.basis
    return pooled, equivalent_pair(within, means - pooled.mean, sets, terms)


def equivalent_pair(
    within: Array, means: Array, sets: Sequence[RowSet], terms: Terms
) -> list[Moments]:
    """The two sets of `collapse`, from the summed covariances and the centred means."""
    gap = terms.pull @ means
    covariance = (within + means.T @ (terms.laplacian @ means) - np.outer(gap, gap)) / 2
    count = 2 / mean_noise(sets, terms)
    size = Size(count, count, False)
    return [Moments(size, mean, count * covariance) for mean in (0 * gap, gap)]


def chance_of_no_order(
    pooled: Moments, pair: Sequence[Moments], standardise: bool
) -> float:
    """The p-value of the mean gap if the sets were alike.

    Less its expected value, the statistic is the summed agreement between each row's
    set and the score that the other rows give it.
    """
    scale = 1 / deviations_of(pooled) if standardise else np.ones(len(pooled.mean))
    noise = sampling_noise(pair)
    values, vectors = np.linalg.eigh(pooled.project(scale).covariance)
    if values[-1] <= 0:
        return 1.0
    inverse = 1 / (np.maximum(values, 0) + noise * values.sum())
    statistic = (
        (((pair[1].mean - pair[0].mean) * scale) @ vectors) ** 2 @ inverse / noise
    )
    first, second = values @ inverse, values**2 @ inverse**2
    return float(chdtrc(first**2 / second, statistic * first / second))
