"""The learner of linear models, for any loss and penalty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, singledispatch
from typing import Any

import numpy as np

from ..data import (
    Features,
    RowSet,
    Terms,
    as_counts,
    damp_outliers,
    semi_supervised_terms,
)
from ..losses import Loss, SquareLoss
from ..protocols import Comparison, Learner, TrainingFit, score_deviations
from ..types import Array
from .descent import minimise_nearby, minimise_penalised
from .iterative import Solution, Stopping
from .many_sets import collapse
from .ridge import Ridge
from .ridge_direct import RidgeSolution


@dataclass(frozen=True)
class LinearSettings:
    """What to minimise. ``alpha=None`` lets the data choose."""

    loss: Loss
    alpha: float | None
    adaptive: bool
    damp: bool
    stopping: Stopping


@dataclass(frozen=True)
class LinearFit(TrainingFit):
    """Coefficients in the learner's space, and the square-loss round they came from."""

    learner: "LinearLearner"
    coef: Array
    comparison: Comparison
    square: RidgeSolution

    @cached_property
    def scores(self) -> Array:
        return self.learner.ridge.space.dot(self.coef)

    @cached_property
    def held_out(self) -> Array:
        return self.square.held_out(self.scores)

    def score(self, features: Features) -> Array:
        return features.dot(self.learner.result(self.coef).coef)


class LinearLearner(Learner[LinearFit]):
    """Each round minimises the square loss, and `finish` goes on to the loss asked for.

    If every round is on ``fixed_terms``, many sets cost as little as two.
    """

    def __init__(
        self,
        features: Features,
        sets: Sequence[RowSet],
        settings: LinearSettings,
        fixed_terms: Terms | None = None,
        dual: bool | None = None,
    ) -> None:
        self.sets, self.settings = as_counts(sets), settings
        self._n_iter, self._converged = 0, True
        if settings.damp and features.is_narrow_input:
            self.sets = damp_outliers(features, self.sets)
        self.ridge = Ridge(features, self.sets, adaptive=settings.adaptive, dual=dual)
        self.collapsed = pooled = None
        if fixed_terms is not None and not self.ridge.space.is_wide:
            self.collapsed = collapse(self.ridge.space, self.sets, fixed_terms)
            pooled = self.collapsed.pooled
        self._solver = self.ridge.solver(settings.alpha, settings.stopping, pooled)

    def fit(self, sets: list[RowSet], terms: Terms) -> LinearFit:
        if self.collapsed is None:
            found = self._solver.fit(sets, self.ridge.moments_of(sets), terms)
        else:
            found = self._solver.fit(
                sets, self.collapsed.pair, semi_supervised_terms(2)
            )
        return LinearFit(
            self, self.note(found.solution), Comparison(sets, terms), found
        )

    def finish(self, fits: Sequence[Any], weights: Sequence[float]) -> LinearFit:
        loss, stopping, last = self.settings.loss, self.settings.stopping, fits[-1]
        coef, space = average_coef(fits, weights, self.sets), self.ridge.space
        if isinstance(loss, SquareLoss):
            return last if len(fits) == 1 else replace(last, coef=coef)
        if loss.bounded and self.settings.alpha is None:
            # Wrong labels do not bias a bounded, symmetric loss: it needs no trimming.
            (sets, terms), square = fits[0].comparison, fits[0].square
            found = minimise_nearby(space, sets, terms, loss, square, coef, stopping)
        else:
            sets, terms = last.comparison
            found = minimise_penalised(space, sets, terms, loss, last.square, stopping)
        return replace(last, coef=self.note(found))

    def note(self, solution: Solution) -> Array:
        """Count a solver's steps toward the `result`, and return its coefficients."""
        self._n_iter = max(self._n_iter, solution.n_iter)
        self._converged &= solution.converged
        return solution.coef

    def set_means(self, coef: Array, outer_only: bool) -> Array:
        """The sets' mean scores under a `result`, with stray rows weighed down."""
        sets = [self.sets[0], self.sets[-1]] if outer_only else self.sets
        features, sets = self.ridge.features.restricted_to(sets)
        scores = features.dot(coef)
        return np.array([rows.mean(scores) for rows in sets])

    def result(self, coef: Array) -> Solution:
        """Coefficients on the features given, with the steps of all rounds."""
        return Solution(self.ridge.lift(coef), self._n_iter, self._converged)


def average_coef(
    fits: Sequence[Any], weights: Sequence[float], sets: Sequence[RowSet]
) -> Array:
    """The weighted mean of linear fits, each scaled to the last one's spread."""
    if len(fits) == 1:
        return fits[0].coef
    deviations = score_deviations(fits, sets)
    scaled = [
        fit.coef / deviation for fit, deviation in zip(fits, deviations, strict=True)
    ]
    return np.average(scaled, axis=0, weights=weights) * deviations[-1]


@singledispatch
def learner_for(features: Features, *arguments: Any) -> LinearLearner:
    """The linear learner that suits where the rows are kept."""
    return LinearLearner(features, *arguments)
