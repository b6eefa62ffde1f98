"""Many ordered sets, replaced by two that have the same square-loss risk."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from ..data import Features, Moments, RowSet, Size, Terms, mean_noise, run_tasks, slices
from ..types import Array
from .ridge_direct import deviations_of, sampling_noise

_SETS_PER_TASK = 64


class TwoSetEquivalent(NamedTuple):
    """All rows' moments, and two made-up sets with the same square-loss risk."""

    pooled: Moments
    pair: list[Moments]


def collapse(
    features: Features, sets: Sequence[RowSet], terms: Terms
) -> TwoSetEquivalent:
    """Keeps only two scatter matrices. The terms' weights must sum to 1."""
    means = np.empty((len(sets), features.shape[1]))
    source = Features(features.source, features.n_jobs, None, features.from_kernel)

    def merge(
        first: tuple[Moments, Array], second: tuple[Moments, Array]
    ) -> tuple[Moments, Array]:
        return first[0] + second[0], first[1] + second[1]

    def summary(s: int) -> tuple[Moments, Array]:
        moments = source.moments(sets[s])
        means[s] = (
            moments.mean if features.basis is None else moments.mean @ features.basis
        )
        return moments, terms.spread[s] / moments.size.weight * moments.scatter

    pooled, within = run_tasks(
        lambda task: reduce(merge, map(summary, range(task.start, task.stop))),
        list(slices(len(sets), _SETS_PER_TASK)),
        features.n_jobs,
        merge,
    )
    if features.basis is not None:
        pooled = pooled.project(features.basis)
        within = features.basis.T @ within @ features.basis
    return collapse_means(pooled, within, means, sets, terms)


def collapse_means(
    pooled: Moments, within: Array, means: Array, sets: Sequence[RowSet], terms: Terms
) -> TwoSetEquivalent:
    """`collapse`, given the sets' means and the weighted sum of their covariances."""
    means = means - pooled.mean
    gap = terms.pull @ means
    covariance = (within + means.T @ (terms.laplacian @ means) - np.outer(gap, gap)) / 2
    count = 2 / mean_noise(sets, terms)  # gives the gap the same sampling noise
    size = Size(count, count)
    pair = [Moments(size, mean, count * covariance) for mean in (0 * gap, gap)]
    return TwoSetEquivalent(pooled, pair)


def chance_of_no_order(collapsed: TwoSetEquivalent, standardise: bool) -> float:
    """The p-value of the mean gap if the sets were alike.

    Less its expected value, the statistic is the summed agreement between each row's
    set and the score that the other rows give it.
    """
    pooled, pair = collapsed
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
