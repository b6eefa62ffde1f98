"""Held-out scores: a model for each fold, and their scores put on one scale."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..types import Array
from .outliers import clip_outlying_scores
from .sets import RowSet
from .thinning import thin

_ROWS_TO_ALIGN = 2000  # ample for a mean and a deviation

#: ``run(work, count)`` returns ``[work(0), work(1), ...]``, perhaps using threads.
Runner = Callable[[Callable[[int], Any], int], list[Any]]


class Fold(NamedTuple):
    """The numbers of the rows to train on, and of those to test."""

    train: Array
    test: Array


class Scale(NamedTuple):
    """The mean and the standard deviation of some scores."""

    centre: float
    spread: float

    @classmethod
    def of(cls, scores: Array, rows: RowSet) -> "Scale":
        """Scores that differ only by rounding error get a spread of 1."""
        centre, spread = float(rows.mean(scores)), rows.deviation(scores)
        return cls(centre, spread if spread > 1e-9 * abs(centre) else 1.0)

    def standardise(self, scores: Array) -> Array:
        return (scores - self.centre) / self.spread


def in_turn(work: Callable[[int], Any], count: int) -> list[Any]:
    """The `Runner` that uses no threads."""
    return list(map(work, range(count)))


def cross_fit(
    fit_and_score: Callable[[int, Array], Array],
    folds: Sequence[Fold],
    yardsticks: Sequence[RowSet],
    n_rows: int,
    *,
    like: Array | None = None,
    may_have_strays: bool = True,
    run: Runner = in_turn,
) -> Array:
    """Each row's held-out score, as from `join_folds`.

    ``fit_and_score(k, rows)`` scores those rows with a model of fold k. Every model has
    a scale of its own. So its scores are moved until, on the rows ``yardsticks[k]``,
    they have the mean and spread of the scores ``like``, or else 0 and 1.
    """

    def scale_of(scores: Array, mass: Array) -> Scale:
        rows = RowSet(np.arange(len(scores)), mass)
        return Scale.of(
            clip_outlying_scores(scores, [rows]) if may_have_strays else scores, rows
        )

    def work(k: int) -> Array:
        known, mass = yardsticks[k].rows, yardsticks[k].mass
        scores = fit_and_score(k, np.r_[known, folds[k].test])
        tested = scale_of(scores[: len(known)], mass).standardise(scores[len(known) :])
        centre, spread = (0, 1) if like is None else scale_of(like[known], mass)
        return centre + spread * tested

    return join_folds(run(work, len(folds)), folds, n_rows)


def yardsticks_of(folds: Sequence[Fold], mass: Array) -> list[RowSet]:
    """Some of each fold's training rows that have weight, for `cross_fit`."""
    known = (RowSet(train, mass[train])[mass[train] > 0] for train, _ in folds)
    return [thin(rows, at_most=_ROWS_TO_ALIGN) for rows in known]


def join_folds(by_fold: Sequence[Array], folds: Sequence[Fold], n_rows: int) -> Array:
    """Each row's mean score over the folds that test it; NaN if none does."""
    total, count = np.zeros((2, n_rows))
    for fold, scores in zip(folds, by_fold, strict=True):
        total += np.bincount(fold.test, scores, n_rows)
        count += np.bincount(fold.test, minlength=n_rows)
    return total / np.where(count, count, np.nan)
