"""Members for one of several outcomes, which learn from the labels of them all.

Their constants were the best of a few tried on the four design sets of outcomes.
"""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from .._core.data import Fold, RowSet, Runner, Terms
from .._core.protocols import Comparison
from .._core.types import Array
from .._engine import Member, Problem, ScaledFit
from .closed_form import Kernel, KernelFit
from .stored_trees import StoredTrees, arrays_of
from .trees import ForestFit, vote_floor

_TREES, _TREES_IN_FOLDS = 70, 25  # of each kind
_MOST_LEAVES = 500
_LEAST_DEVIATION, _IMPORTANCE_POWER = 0.1, 0.6


class JointForests:
    """Trees that split for all outcomes at once, grown when first asked for."""

    def __init__(self, problem: Problem, codes: Array, seed: int) -> None:
        """``codes`` has a column for each outcome, and a row for each of the user's."""
        distinct = problem.distinct
        codes = codes[distinct.sample.rows[distinct.first]]
        self._mass = np.bincount(distinct.places, distinct.sample.weights)
        # An outcome is learnt from its lowest and its highest code.
        is_high, is_low = codes == codes.max(axis=0), codes == codes.min(axis=0)
        self._is_used = (is_high | is_low).any(axis=1)
        self._targets = np.where(is_high | is_low, is_high, np.nan)
        self._views, self._seed = problem.views, seed
        self._lock, self._grown = Lock(), dict[int, tuple[Any, list[Any]]]()

    @property
    def n_rows(self) -> int:
        return int(self._is_used.sum())

    def trees(self, fold: Fold | None) -> list[Any]:
        """Those of a fold's training rows, or of all rows."""
        with self._lock:
            if id(fold) not in self._grown:  # it is kept, so that its id stays its own
                self._grown[id(fold)] = fold, self._grow(fold)
            return self._grown[id(fold)][1]

    def _grow(self, fold: Fold | None) -> list[Any]:
        rows = np.arange(len(self._mass)) if fold is None else fold.train
        rows = rows[self._is_used[rows]]
        targets, mass = self._targets[rows], self._mass[rows]
        is_known = ~np.isnan(targets)
        means = mass @ np.nan_to_num(targets) / np.maximum(mass @ is_known, 1e-300)
        targets = np.where(is_known, targets, means)
        shared = {
            "n_estimators": _TREES if fold is None else _TREES_IN_FOLDS,
            "min_samples_leaf": 1 + len(rows) // _MOST_LEAVES,
            "random_state": self._seed,
        }
        forests = (
            RandomForestRegressor(max_features="sqrt", **shared),
            ExtraTreesRegressor(max_features=0.5, **shared),
            ExtraTreesRegressor(max_features=1.0, bootstrap=True, **shared),
        )
        X = self._views.plain[rows]
        return [tree for forest in forests for tree in forest.fit(X, targets, mass)]


@dataclass
class Outcome:
    """Which of the forests' outcomes a problem is about."""

    forests: JointForests
    number: int


class JointForest(Member):
    """The outcome's share of the rows in each leaf of the `JointForests`."""

    reads = ("plain",)
    favour = 4.0

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        outcome, plain = problem.outcome, problem.views.plain

        def forest_of(fold: Fold | None) -> ForestFit:
            trees = outcome.forests.trees(fold)
            stored = StoredTrees.of([arrays_of(tree, outcome.number) for tree in trees])
            return ForestFit(stored, plain.shape[1], vote_floor(problem))

        scores = [forest_of(fold).log_odds(plain[fold.test]) for fold in problem.folds]
        return ScaledFit(forest_of(None)), problem.held_out(scores)

    @property
    def name(self) -> str:
        return "forest"


class JointKernel(Kernel):
    """Its columns are stretched by how much the `JointForests` use them."""

    reads = ("normal", "plain")

    def fit(self, sets: list[RowSet], terms: Terms) -> KernelFit:
        """Unlabeled rows beside both classes would take most of the time."""
        in_main = terms.main.spread > 0
        sets = [
            rows[: len(rows) * kept] for rows, kept in zip(sets, in_main, strict=True)
        ]
        return super().fit(sets, terms.main)

    def _relevance(self, part: Comparison) -> Array:
        trees = self.problem.outcome.forests.trees(self.fold)
        importances = np.mean([tree.feature_importances_ for tree in trees], axis=0)
        deviations = self.views.normal.std(axis=0) + _LEAST_DEVIATION
        return (importances + 1e-9) ** _IMPORTANCE_POWER / deviations

    @property
    def name(self) -> str:
        return "kernel"
