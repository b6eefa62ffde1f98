"""The rows to fit on: all that have weight, or a sample of them."""

from dataclasses import dataclass

import numpy as np

from .._core.data import RowSet, Size, split_rows
from .._core.protocols import Supervision
from .._core.types import Array


@dataclass(frozen=True)
class Sample:
    """Some of the user's ``n_rows`` rows. Each array has an entry for each of them."""

    n_rows: int
    rows: Array
    #: The user's ``sample_weight``.
    given: Array
    #: The copies that a row stands for. Only these are evidence.
    counts: Array
    #: Its count times its importance, which comes from a ``sample_weight`` below 1
    #: and from standing in for rows that were not drawn.
    weights: Array

    @property
    def mask(self) -> Array:
        """Which of the user's rows are in the sample."""
        return np.bincount(self.rows, minlength=self.n_rows) > 0


def strata_of(supervision: Supervision, n_rows: int) -> Array:
    """For each row, a small number that it shares with the rows labelled like it."""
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
    """Rare strata are kept whole, and the others share the room that is left."""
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
    """Weights in a unit. Single precision hides the rounding of their first scale."""
    return (weights / unit).astype(np.float32).astype(float)


def _draw(
    group: RowSet, count: int, random: np.random.Generator, units: Array | None
) -> Array:
    if units is None:
        return random.choice(group.rows, count, replace=False)
    turns = random.permutation(units.max() + 1)[units[group.rows]]
    return group.rows[np.argsort(turns, kind="stable")[:count]]  # only one unit is cut
