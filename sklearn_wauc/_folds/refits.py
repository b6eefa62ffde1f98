"""Held-out scores of any estimator, from clones that are fitted in folds."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import check_cv, cross_validate
from sklearn.utils import get_tags, indexable

from .._base import (
    cannot_take,
    case_scores,
    final_step,
    params_for,
    ranking_scores,
    requests_of,
    rows_to_fit,
    takes_codes,
)
from .._core.data import Fold, cross_fit, linked_units, yardsticks_of
from .._core.types import Array
from .._evaluation import HeldOut
from .._labels import (
    Labels,
    as_fitted,
    codes_of,
    groups_for_splitter,
    has_bags,
    label_column,
    last_step,
    number_groups,
    read_bags,
)
from .._utils.sklearn_private import take
from .copies import dealt_splits, evidence_of, units_of
from .entities import find_entities

_FOLDS = 5  # unless cv says otherwise


@dataclass(frozen=True)
class Refits:
    """An estimator, and what to fit it on. ``params`` have their unrouted names."""

    estimator: Any
    X: Any
    y: Array
    params: dict[str, Any]
    labels: Labels

    @classmethod
    def of(
        cls, estimator: Any, X: Any, y: Any, labels: Labels, given: dict[str, Any]
    ) -> Self:
        """``given`` are the arguments of ``fit``. It gets those that it takes."""
        params = params_for(estimator, given)
        taken = {id(value) for value in params.values()}
        for name, value in given.items():
            is_ours = name in ("groups", "reviewed") or name in requests_of(estimator)
            if value is not None and id(value) not in taken and not is_ours:
                raise cannot_take(final_step(estimator), name)
        y = _in_known_form(estimator, y, labels)
        if y.ndim == 1 and labels.verdicts and id(given.get("reviewed")) not in taken:
            # It cannot tell verdicts from other labels, so it gets those from before.
            y = labels.row_codes
        return cls(estimator, indexable(X)[0], y, params, labels)

    def fit(self) -> Any:
        """A clone that is fitted on all rows."""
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

    def as_fitted(self, fitted: Any) -> Self:
        """With the labels read as that model read them, so that every fold does too."""
        labels = as_fitted(fitted, self.labels)
        if labels.looks_picked and not last_step(fitted)._ranked_["shares"][0]:
            return replace(self, y=np.maximum(self.y, 0), labels=labels)
        return replace(self, labels=labels)

    def grouped(self, groups: Any, cv: Any) -> Self:
        """With the rows that are one piece of evidence, as given or as found."""
        labels, numbers = self.labels, number_groups(groups, self.labels.n_rows)
        may_seek = groups is None and (cv is None or isinstance(cv, Integral | str))
        if may_seek and (found := find_entities(self.X, labels)):
            labels, numbers = labels.noting(*found.findings), found.groups
        evidence = evidence_of(labels, units_of(self.X, labels.set_of_row), numbers)
        return replace(self, labels=replace(labels, groups=evidence))

    def _folds(self, cv: Any, groups: Any) -> list[Fold]:
        """Those whose training rows have both outer sets; none if a set is untested."""
        labels, every = self.labels, np.arange(self.labels.n_rows)
        if cv is None or isinstance(cv, Integral | str):
            strata = np.zeros(labels.n_rows, dtype=int)
            for number, rows in enumerate([*labels.sets, *(labels.verdicts or ())], 1):
                strata[rows.rows] = number
            known = labels.groups if groups is None else groups
            units = units_of(self.X, strata, linked_groups(labels, known))
            count = int(cv) if isinstance(cv, Integral) else _FOLDS
            splits = dealt_splits(units, strata, count)
        else:
            groups = linked_groups(labels, None) if groups is None else groups
            groups = groups_for_splitter(groups, len(every))
            splitter = check_cv(cv, self.y, classifier=True)
            splits = list(splitter.split(self.X, self.y, groups))

        def has_both(rows: Array) -> bool:
            return all(np.isin(side.rows, rows).any() for side in labels.outer)

        folds = [Fold(every[a], every[b]) for a, b in splits if has_both(every[a])]
        return folds if has_both(np.concatenate([[], *(f.test for f in folds)])) else []

    def held_out(
        self, cv: Any, groups: Any, final: Array, n_jobs: int | None = None
    ) -> HeldOut:
        """Each row's mean `case_scores` over the folds that test it; NaN if none does.

        Each fold's model is first put on the ``final`` scores' scale, by its own
        training rows.
        """
        if not (folds := self._folds(cv, groups)):
            return HeldOut(np.full(len(final), np.nan), final=final)
        with config_context(enable_metadata_routing=False):
            options = {"n_jobs": n_jobs, "params": self.params}
            models = fit_folds(self.estimator, self.X, self.y, folds, **options)

        def score(k: int, rows: Array) -> Array:
            if has_bags(self.labels):
                return case_scores(models[k], self.X, self.labels)[rows]
            rows = rows_for(models[k], self.X, rows, folds[k].train)
            return ranking_scores(models[k], rows)

        mass = np.zeros(self.labels.n_rows)
        for rows in self.labels.sets:
            mass[rows.rows] = rows.mass
        yardsticks = yardsticks_of(folds, mass)
        scores = cross_fit(score, folds, yardsticks, len(mass), like=final)
        return HeldOut(scores, folds, final=final)


def linked_groups(labels: Labels, groups: Any) -> Array | None:
    """One number for the rows that share a bag or one of ``groups``."""
    numbers = number_groups(groups, labels.n_rows)
    if not has_bags(labels):
        return numbers
    bags = labels.units(np.arange(labels.n_rows))
    return bags if numbers is None else linked_units([bags, numbers], may_give_up=False)


def _in_known_form(estimator: Any, y: Any, labels: Labels) -> Array:
    """y as an array. Only our own estimators are told of bags."""
    if not labels.are_classes:
        return label_column(y)
    bags = read_bags(y)
    if bags.ids is None or not takes_codes(estimator):
        return bags.labels[bags.label_of_bag[bags.bag_of_row]]
    codes = np.take(codes_of(bags.labels), bags.label_of_bag)
    return np.c_[codes[bags.bag_of_row], bags.bag_of_row]


def _no_score(*_: Any, **__: Any) -> float:
    return 0.0


def fit_folds(
    estimator: Any, X: Any, y: Any, splits: list[Any], **options: Any
) -> list[Any]:
    """A clone fitted on each split. ``options`` are those of cross_validate."""
    if (known := rows_to_fit(estimator, y)) is not None:
        every = np.arange(np.shape(y)[0])
        splits = [(np.intersect1d(every[train], known), test) for train, test in splits]
    options |= {"scoring": _no_score, "return_estimator": True, "error_score": "raise"}
    return cross_validate(estimator, X, y, cv=splits, **options)["estimator"]


def rows_for(model: Any, X: Any, rows: Array, train: Array) -> Any:
    """Rows of X as a model that was fitted on ``train`` takes them."""
    rows = take(X, rows)
    return take(rows, train, axis=1) if get_tags(model).input_tags.pairwise else rows
