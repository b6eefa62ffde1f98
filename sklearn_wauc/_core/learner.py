"""Fitting any loss and penalty to given sets and terms, round after round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .descent import minimise_nearby, minimise_penalised
from .features import Features
from .iterative import Solution, Stopping
from .losses.base import Loss
from .losses.separable import SquareLoss
from .memory import DIRECT_LIMIT
from .moments import Moments, counted
from .outliers import damp_outliers
from .ridge import DirectRidge, Ridge
from .row_space import row_space
from .sets import RowSet, Terms
from .types import Array
from .wide_ridge import WideRidge, unit_scales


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
    ``features``; ``lift`` turns them into coefficients on the features given.
    """

    def __init__(
        self, features: Features, sets: Sequence[RowSet], recipe: Recipe
    ) -> None:
        self.features, self.sets, self.recipe = features, counted(sets), recipe
        self.lift: Callable[[Array], Array] = lambda coef: coef
        self.n_iter, self.converged = 0, True
        adaptive, units = recipe.adaptive and not features.from_kernel, None
        if recipe.damp and not (features.from_kernel or features.is_wide):
            self.sets = damp_outliers(features, self.sets)
        pooled = self._pool()
        if features.is_wide:
            units = unit_scales(features, self.sets, pooled) if adaptive else None
            if features.shape[0] <= DIRECT_LIMIT:
                self.features, self.lift = row_space(features, units)
                pooled, adaptive = self._pool(), False
        self._ridge: WideRidge | DirectRidge = (
            WideRidge(features, pooled, recipe.alpha, units, recipe.stopping)
            if self.features.is_wide
            else DirectRidge(self.features, pooled, recipe.alpha, adaptive)
        )

    def square(self, sets: Sequence[RowSet], terms: Terms) -> Ridge:
        """The square-loss fit."""
        moments = [self._known.get(id(rows)) or self._moments(rows) for rows in sets]
        ridge = self._ridge.fit(sets, moments, terms)
        self._note(ridge.solution)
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
            return self._note(minimise_nearby(*problem, start, self.recipe.stopping))
        return self._note(minimise_penalised(*problem, self.recipe.stopping))

    def result(self, coef: Array) -> Solution:
        """The outcome of all rounds, on the features given."""
        return Solution(self.lift(coef), self.n_iter, self.converged)

    def _note(self, solution: Solution) -> Array:
        self.n_iter = max(self.n_iter, solution.n_iter)
        self.converged &= solution.converged
        return solution.coef

    def _moments(self, rows: RowSet) -> Moments:
        return self.features.moments(rows, diagonal=self.features.is_wide)

    def _pool(self) -> Moments:
        self._known = {id(rows): self._moments(rows) for rows in self.sets}
        first, *others = self._known.values()
        return sum(others, start=first)
