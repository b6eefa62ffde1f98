"""Members for one of several outcomes, which learn from the labels of all outcomes.

The constants were the best of a few values tried on four design tables.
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

# These are the numbers of trees in each of the three forests.
_TREES, _TREES_IN_FOLDS = 70, 25
_MOST_LEAVES = 500
_LEAST_DEVIATION, _IMPORTANCE_POWER = 0.1, 0.6


class JointForests:
    """Multi-output forests that all outcomes share. They are fitted on first use."""

    def __init__(self, problem: Problem, codes: Array, seed: int) -> None:
        """``codes`` holds label codes, of shape (n_user_rows, n_outcomes)."""
        distinct = problem.distinct
        codes = codes[distinct.sample.rows[distinct.first]]
        self._mass = np.bincount(distinct.places, distinct.sample.weights)
        # An outcome's targets are 0 for its lowest code and 1 for its highest. Any
        # other code is missing, and `_grow` imputes the mean.
        is_high, is_low = codes == codes.max(axis=0), codes == codes.min(axis=0)
        self._is_used = (is_high | is_low).any(axis=1)
        self._targets = np.where(is_high | is_low, is_high, np.nan)
        self._views, self._seed = problem.views, seed
        self._lock, self._grown = Lock(), dict[int, tuple[Any, list[Any]]]()

    @property
    def n_rows(self) -> int:
        return int(self._is_used.sum())

    def trees(self, fold: Fold | None) -> list[Any]:
        """Return the trees fitted on a fold's training rows, or on all rows if None."""
        with self._lock:
            # The cache keeps the fold alive, so that its id cannot be reused.
            if id(fold) not in self._grown:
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
    """The shared forests, and the index of one outcome among their outputs."""

    forests: JointForests
    number: int


class JointForest(Member):
    """Scores by the log odds that the `JointForests` predict for this outcome."""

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
    """A kernel member that scales columns by their importance in the `JointForests`."""

    reads = ("normal", "plain")

    def fit(self, sets: list[RowSet], terms: Terms) -> KernelFit:
        """Fit only the main terms, since unlabeled rows would take most of the time.

        Unlabeled rows are thus dropped only if there are both positives and negatives.
        """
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
