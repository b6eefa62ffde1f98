"""Fitting any loss and penalty to given sets and terms, round after round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from ..data import (
    DIRECT_LIMIT,
    Features,
    Moments,
    RowSet,
    Terms,
    counted,
    damp_outliers,
    row_space,
    semi_supervised_terms,
)
from ..losses import Loss, SquareLoss
from ..types import Array
from .descent import minimise_nearby, minimise_penalised
from .iterative import Solution, Stopping
from .many_sets import collapse
from .ridge_direct import DirectRidge, Ridge
from .ridge_wide import WideRidge, unit_scales


@dataclass(frozen=True)
class Recipe:
    """What to minimise. ``alpha=None`` lets the data choose."""

    loss: Loss
    alpha: float | None
    adaptive: bool
    damp: bool
    stopping: Stopping


class Learner:
    """Holds what all rounds of one fit share.

    ``sets`` are the given sets, counted and damped. Coefficients are on
    ``features``; ``lift`` turns them into coefficients on the features given. If
    the one round will be on ``only_terms``, many sets cost as little as two.
    """

    def __init__(
        self,
        features: Features,
        sets: Sequence[RowSet],
        recipe: Recipe,
        only_terms: Terms | None = None,
    ) -> None:
        self.features, self.sets, self.recipe = features, counted(sets), recipe
        self.lift: Callable[[Array], Array] = lambda coef: coef
        self.collapsed: list[Moments] = []
        self.n_iter, self.converged = 0, True
        adaptive, units = recipe.adaptive and not features.from_kernel, None
        if recipe.damp and features.is_table:
            self.sets = damp_outliers(features, self.sets)
        pooled = self._pool(only_terms)
        if features.is_wide:
            units = unit_scales(features, self.sets, pooled) if adaptive else None
            if features.shape[0] <= DIRECT_LIMIT:
                self.features, self.lift = row_space(features, units)
                pooled, adaptive = self._pool(only_terms), False
        self.pooled = pooled
        self._ridge: WideRidge | DirectRidge = (
            WideRidge(features, pooled, recipe.alpha, units, recipe.stopping)
            if self.features.is_wide
            else DirectRidge(self.features, pooled, recipe.alpha, adaptive)
        )

    def square(self, sets: Sequence[RowSet], terms: Terms) -> Ridge:
        """The square-loss fit."""
        if self.collapsed:
            moments, terms = self.collapsed, semi_supervised_terms(2)
        else:
            moments = [self._known.get(id(s)) or self._moments(s) for s in sets]
        ridge = self._ridge.fit(sets, moments, terms)
        self.note(ridge.solution)
        return ridge

    @property
    def stays_near_start(self) -> bool:
        """Whether `finish` only turns its start: a bounded loss with no alpha."""
        return self.recipe.loss.bounded and self.recipe.alpha is None

    def finish(
        self,
        sets: Sequence[RowSet],
        terms: Terms,
        ridge: Ridge,
        start: Array | None = None,
    ) -> Array:
        """From a square-loss fit, or an average ``start`` of several, to the loss's."""
        start = ridge.solution.coef if start is None else start
        if isinstance(self.recipe.loss, SquareLoss):
            return start
        problem = self.features, sets, terms, self.recipe.loss, ridge
        if self.stays_near_start:
            return self.note(minimise_nearby(*problem, start, self.recipe.stopping))
        return self.note(minimise_penalised(*problem, self.recipe.stopping))

    def alternate(
        self,
        ridge: Ridge,
        terms: Terms,
        trim: Callable[[Array], tuple[list[RowSet], Terms]],
        max_rounds: int,
    ) -> tuple[Array, float, int]:
        """From the untrimmed ``ridge``, trim and fit until the same rows are kept.

        Returns the coefficients, the last alpha and the number of rounds.
        """
        coef, kept, n_rounds = self.finish(self.sets, terms, ridge), self.sets, 0
        while n_rounds < max_rounds:
            sets, terms = trim(self.features.dot(coef))
            if n_rounds and self._settled(sets, kept):
                break
            kept, n_rounds = sets, n_rounds + 1
            self.recipe.stopping.report(f"trimming round {n_rounds}")
            ridge = self.square(sets, terms)
            coef = self.finish(sets, terms, ridge)
        return coef, ridge.alpha, n_rounds

    def result(self, coef: Array) -> Solution:
        """The outcome of all rounds, on the features given."""
        return Solution(self.lift(coef), self.n_iter, self.converged)

    def note(self, solution: Solution) -> Array:
        """Count a solver's steps toward the result, and return its coefficients."""
        self.n_iter = max(self.n_iter, solution.n_iter)
        self.converged &= solution.converged
        return solution.coef

    def _settled(self, sets: Sequence[RowSet], before: Sequence[RowSet]) -> bool:
        return all(map(_same_rows, sets, before))

    def _moments(self, rows: RowSet) -> Moments:
        return self.features.moments(rows, diagonal=self.features.is_wide)

    def _pool(self, only_terms: Terms | None) -> Moments:
        if only_terms is not None and not self.features.is_wide:
            pooled, self.collapsed = collapse(self.features, self.sets, only_terms)
            return pooled
        self._known = {id(rows): self._moments(rows) for rows in self.sets}
        first, *others = self._known.values()
        return sum(others, start=first)


@singledispatch
def learner_for(
    features: Features,
    sets: Sequence[RowSet],
    recipe: Recipe,
    only_terms: Terms | None = None,
) -> Learner:
    """The learner that suits where the rows are kept."""
    return Learner(features, sets, recipe, only_terms)


def _same_rows(first: RowSet, second: RowSet) -> bool:
    return np.array_equal(first.rows, second.rows) and np.array_equal(
        first.mass, second.mass
    )
