"""Training rows in a canonical form: distinct, weighted, ordered and in folds.

That form is why neither the order of the rows, nor repeats in place of weights, can
change a model, and why no copy of a held-out row is trained on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from .._core.data import (
    Features,
    RowSet,
    Terms,
    Views,
    are_common,
    as_counts,
    deal_folds,
    fit_quantiles,
    hash_rows,
    linked_units,
    split_rows,
)
from .._core.protocols import Comparison
from .._core.types import Array, Matrix


@dataclass(frozen=True)
class Problem:
    """The distinct rows. A fold is a pair of masks: its training and its test rows."""

    views: Views
    #: Whether X has columns that vary but that the views leave out.
    has_other_columns: bool
    #: Each row's kind, as it was given to `build_problem`.
    kinds: Array
    sets: list[RowSet]
    terms: Terms
    folds: list[tuple[Array, Array]]
    #: For each of the rows given, its distinct row.
    places: Array

    @property
    def whole(self) -> Comparison:
        return Comparison(self.sets, self.terms)

    def part(self, mask: Array) -> Comparison:
        """The sets' rows in a mask, with the terms that still have both their sets."""
        sets = [rows[mask[rows.rows]] for rows in self.sets]
        present = np.array([len(rows) > 0 for rows in sets])
        return Comparison(
            sets, self.terms.changed(lambda z: z * np.outer(present, present))
        )

    def held_out(self, by_fold: list[Array]) -> Array:
        """Each row's mean score over the folds that test it; 0 if none does."""
        total, count = np.zeros((2, len(self.kinds)))
        for (_, test), scores in zip(self.folds, by_fold, strict=True):
            total[test] += scores
            count[test] += 1
        return total / np.maximum(count, 1)

    @property
    def is_tested(self) -> Array:
        untested = np.zeros(len(self.kinds), dtype=bool)
        return np.any([untested, *(test for _, test in self.folds)], axis=0)


def sample_rows(
    kinds: Array, weights: Array | None, most: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """At most ``most`` rows of positive weight, and their weights.

    Rare kinds are kept whole, and the others share the room that is left.
    """
    groups = sorted(split_rows(kinds, weights).values(), key=len)
    mass = np.ones(len(kinds)) if weights is None else weights.copy()
    if sum(map(len, groups)) <= most:
        rows = np.flatnonzero(mass)
        return rows, mass[rows]
    drawn = []
    for k, group in enumerate(groups):
        count = min(len(group), max(most // (len(groups) - k), 1))
        drawn.append(random.choice(group.rows, count, replace=False))
        mass[drawn[-1]] *= len(group) / count
        most -= count
    rows = np.sort(np.concatenate(drawn))
    # Whole weights would be read as counts of rows that were never seen.
    return rows, mass[rows] / (2 * mass[rows].max())


def build_problem(
    X: Matrix,
    kinds: Array,
    weights: Array,
    compare: Callable[[Array, Array], Comparison],
    folding: tuple[Any, Array | None],
    random: np.random.Generator,
) -> Problem:
    """``kinds`` are small integers, and ``compare(kinds, weights)`` makes their sets.

    ``folding`` is the number of folds or a list of splits, and the rows' groups.
    """
    cv, groups = folding
    is_whole = (weights == np.round(weights)).all()
    if not is_whole:  # single precision hides the rounding of their scale
        weights = (weights / weights.mean()).astype(np.float32).astype(float)
    quantiles, has_others = fit_quantiles(X, weights)
    exact = Features(X).map_rows(hash_rows, np.arange(len(kinds)))
    # Unlike the values, their bins have no unit.
    views = Views(X, quantiles)
    views.prepare(["bins"])
    bins = Features(views.bins.T)
    seed = np.uint64(2 * int(random.integers(2**62)) + 1)
    coarse = bins.map_rows(hash_rows, np.arange(len(kinds))) * seed
    keys = np.array([exact, kinds.astype(np.uint64), coarse])
    order = np.lexsort(keys)
    is_first = np.r_[True, (np.diff(keys[:, order]) != 0).any(axis=0)]
    first, places = order[is_first], np.empty(len(kinds), dtype=int)
    places[order] = is_first.cumsum() - 1
    if isinstance(cv, Integral):
        units = linked_units([exact] if groups is None else [exact, groups])[first]
        fold = deal_folds(units, kinds[first], int(cv))
        if is_whole and groups is None:
            rows = np.flatnonzero(
                are_common(units, np.bincount(places, weights))[places]
            )
            rows = rows[np.argsort(places[rows], kind="stable")]
            keys = places * int(cv) + fold[places]
            keys[rows] += random.integers(int(cv), size=len(rows)) - fold[places[rows]]
            keys, places = np.unique(keys, return_inverse=True)
            first, fold = first[keys // int(cv)], keys % int(cv)
        folds = [(fold != k, fold == k) for k in range(int(cv))]
    else:
        folds = [_masks(split, exact, first) for split in cv]
    sets, terms = compare(kinds[first], np.bincount(places, weights))
    views = Views(X[first], quantiles)
    problem = Problem(
        views, has_others, kinds[first], as_counts(sets), terms, [], places
    )
    for train, test in folds:
        if test.any() and problem.part(train).terms.main.weights[-1, 0]:
            problem.folds.append((train, test))
    return problem


def _masks(
    split: tuple[Array, Array], keys: Array, first: Array
) -> tuple[Array, Array]:
    """A user's split as masks. All copies of a row go where its first one does."""
    _, leader, places = np.unique(keys, return_index=True, return_inverse=True)
    train, test = (np.isin(leader[places][first], rows) for rows in split)
    return train & ~test, test


def splits_of(cv: Any, X: Any, y: Array, groups: Any, rows: Array) -> Any:
    """A number of folds as it is; otherwise its splits, as places among ``rows``."""
    if cv is None or isinstance(cv, Integral):
        return cv or 4
    every = np.arange(len(y))
    return [
        tuple(np.flatnonzero(np.isin(rows, every[side])) for side in split)
        for split in check_cv(cv, y, classifier=True).split(X, y, groups)
    ]
