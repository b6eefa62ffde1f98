"""Held-out scores of a wrapped estimator, on the scale of its fit to all rows."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.utils import indexable

from .._base import (
    bag_scores_by_row,
    params_for,
    ranking_scores,
    requests_of,
    rows_to_fit,
    takes_codes,
)
from .._core.data import Fold, cross_fit, yardsticks_of
from .._core.types import Array
from .._labels import Bags, Labels, codes_of
from .._utils.sklearn_private import take
from .._utils.warn import warn
from ..model_selection._shared import dealt_splits, fit_folds, rows_for, units_of


@dataclass(frozen=True)
class Task:
    """What to fit a wrapped estimator on. ``params`` have their unrouted names."""

    estimator: Any
    X: Any
    y: Array
    params: dict[str, Any]
    #: Each row's bag, if the estimator scores bags otherwise than by pooling rows.
    bags: Array | None = None

    def fit(self) -> Any:
        X, y, params = self.X, self.y, self.params
        if (known := rows_to_fit(self.estimator, y)) is not None:
            X, y = take(X, known), y[known]
            params = {
                name: take(value, known)
                if np.shape(value)[:1] == self.y.shape
                else value
                for name, value in params.items()
            }
        with config_context(enable_metadata_routing=False):
            return clone(self.estimator).fit(X, y, **params)

    def splits(self, cv: Any, labeled: Labels, groups: Any) -> list[Fold]:
        """The splits whose training rows have both outer sets."""
        every = np.arange(labeled.n_rows)
        if cv is None or isinstance(cv, Integral):
            strata = np.zeros(labeled.n_rows, dtype=int)
            for number, rows in enumerate(
                [*labeled.sets, *(labeled.verdicts or ())], 1
            ):
                strata[rows.rows] = number
            splits = dealt_splits(
                units_of(self.X, strata, groups), strata, int(cv or 5)
            )
        else:
            splits = list(
                check_cv(cv, self.y, classifier=True).split(self.X, self.y, groups)
            )
        return [
            Fold(every[train], every[test])
            for train, test in splits
            if all(np.isin(rows.rows, every[train]).any() for rows in labeled.outer)
        ]

    def held_out(
        self, splits: list[Fold], final: Array, mass: Array, n_jobs: int | None
    ) -> Array:
        """Each row's mean score over the splits that test it; NaN if none does.

        Each fold's model is first put on the ``final`` scores' scale, by its own
        training rows.
        """
        with config_context(enable_metadata_routing=False):
            options = {"n_jobs": n_jobs, "params": self.params}
            models = fit_folds(self.estimator, self.X, self.y, splits, **options)

        def score(k: int, rows: Array) -> Array:
            if self.bags is not None:
                return bag_scores_by_row(models[k], self.X, self.bags)[rows]
            rows = rows_for(models[k], self.X, rows, splits[k].train)
            return ranking_scores(models[k], rows)

        yardsticks = yardsticks_of(splits, mass)
        return cross_fit(score, splits, yardsticks, len(final), like=final)


def held_out_or_final(
    task: Task,
    cv: Any,
    labeled: Labels,
    groups: Any,
    final: Array,
    n_jobs: int | None,
) -> Array:
    """`Task.held_out`, or with a warning the ``final`` scores if labels are too few."""
    splits = task.splits(cv, labeled, groups)
    tested = np.concatenate([[], *(test for _, test in splits)])
    if all(np.isin(rows.rows, tested).any() for rows in labeled.outer):
        mass = np.zeros(labeled.n_rows)
        for rows in labeled.sets:
            mass[rows.rows] = rows.mass
        return task.held_out(splits, final, mass, n_jobs)
    warn(
        "A set has only one distinct row, or lies in one fold, so none can be held out "
        "and the probabilities are overconfident. Label more rows, or change cv."
    )
    return final


def task_for(
    estimator: Any, X: Any, y: Array, labeled: Labels, given: dict[str, Any]
) -> Task:
    """Give an estimator the parameters that it takes."""
    params = params_for(estimator, given)
    taken = {id(value) for value in params.values()}
    for name, value in given.items():
        is_ours = name in ("groups", "reviewed") or name in requests_of(estimator)
        if value is not None and id(value) not in taken and not is_ours:
            raise TypeError(f"{type(estimator).__name__}.fit does not take {name}.")
    if y.ndim == 1 and labeled.verdicts and id(given["reviewed"]) not in taken:
        # It cannot tell verdicts from other labels, so it gets the labels from before.
        y = labeled.row_codes
    return Task(estimator, indexable(X)[0], y, params)


def labels_for(estimator: Any, bags: Bags) -> Array:
    """y in a form that the estimator knows: only ours are told of the bags."""
    if bags.ids is None or not takes_codes(estimator):
        return bags.labels[bags.label_of_bag[bags.bag_of_row]]
    codes = np.take(codes_of(bags.labels), bags.label_of_bag)
    return np.c_[codes[bags.bag_of_row], bags.bag_of_row]
