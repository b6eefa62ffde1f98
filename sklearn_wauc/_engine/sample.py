"""Choose the training rows: all with non-zero weight, or a stratified subsample."""

from dataclasses import dataclass

import numpy as np

from .._core.data import RowSet, Size, split_rows
from .._core.protocols import Supervision
from .._core.types import Array


@dataclass(frozen=True)
class Sample:
    """A subset of the user's ``n_rows`` rows. Arrays have an entry per sampled row."""

    n_rows: int
    rows: Array
    #: The user's ``sample_weight``.
    given: Array
    #: The number of observations that a row represents, ``max(given, 1)``. Only these
    #: count towards the sample size.
    counts: Array
    #: The training weight: the count times an importance weight. The latter comes from
    #: a ``sample_weight`` below 1 and from the inverse of the sampling rate.
    weights: Array

    @property
    def mask(self) -> Array:
        """Which of the user's rows are in the sample."""
        return np.bincount(self.rows, minlength=self.n_rows) > 0


def strata_of(supervision: Supervision, n_rows: int) -> Array:
    """Return each row's stratum: by default, rows in the same sets share one."""
    if supervision.strata is not None:
        return supervision.strata
    strata = np.zeros(n_rows, dtype=int)
    for rows in supervision.sets:
        strata[rows.rows] += strata.max() + 1
        strata = np.unique(strata, return_inverse=True)[1]
    return strata


def draw_sample(
    strata: Array,
    sample_weight: Array | None,
    at_most: int,
    random: np.random.Generator,
    units: Array | None = None,
) -> Sample:
    """Draw up to ``at_most`` rows, stratified.

    Small strata are kept whole, and the others share the remaining room equally. A
    drawn row is weighted by the inverse of its stratum's sampling rate. Rows with the
    same number in ``units``, such as those of a bag, are drawn together.
    """
    given = np.ones(len(strata)) if sample_weight is None else sample_weight
    rows, weights = np.flatnonzero(given), given.copy()
    if is_thinned := len(rows) > at_most:
        groups = sorted(split_rows(strata, sample_weight).values(), key=len)
        drawn, room = [], at_most
        for k, group in enumerate(groups):
            count = min(len(group), max(room // (len(groups) - k), 1))
            drawn.append(_draw(group, count, random, units))
            weights[drawn[-1]] *= len(group) / count
            room -= count
        rows = np.sort(np.concatenate(drawn))
    weights = weights[rows]
    if is_thinned:
        weights = without_scale(weights, weights.mean())
    elif weights.min() < 1:
        unit = 1 / Size.of(RowSet(rows, weights)).rows_per_weight
        weights = without_scale(weights, unit)
    return Sample(len(strata), rows, given[rows], np.maximum(given[rows], 1), weights)


def without_scale(weights: Array, unit: float) -> Array:
    """Return ``weights / unit``, rounded to single precision.

    The rounding removes the floating-point error that depends on the original scale, so
    that rescaling all sample weights gives the same result.
    """
    return (weights / unit).astype(np.float32).astype(float)


def _draw(
    group: RowSet, count: int, random: np.random.Generator, units: Array | None
) -> Array:
    if units is None:
        return random.choice(group.rows, count, replace=False)
    turns = random.permutation(units.max() + 1)[units[group.rows]]
    # Units are taken whole in random order, so only the last can be cut short.
    return group.rows[np.argsort(turns, kind="stable")[:count]]
