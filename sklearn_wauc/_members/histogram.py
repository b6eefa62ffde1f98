"""`HistGradientBoostingClassifier` as a member, with target-encoded categories."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import entropy
from sklearn.ensemble import HistGradientBoostingClassifier

from .._core.data import (
    CategoryReader,
    HasCaches,
    RowSet,
    Runner,
    Terms,
    Views,
    find_categories,
    thin,
)
from .._core.protocols import Comparison, Fit
from .._core.types import Array, Matrix
from .._engine import Member, Problem, ScaledFit, two_classes
from .histogram_table import BinnedRows, Columns, Lookups, design_of
from .stored_trees import StoredTrees

# These constants are near the usual settings of such boosters, and were not tuned.
_PENALTY = 10.0
_MOST_TREES, _USUAL_TREES, _TREES_WITHOUT_FOLDS = 2000, 450, 100
_LEAST_LEAVES, _MOST_LEAVES, _RARE_ROWS_PER_LEAF = 8, 63, 150
# The best number of trees grows as ``n_rows ** _GROWTH``.
_GROWTH = 0.6
_MOST_STOPPING_ROWS = 20_000
# A fold stops early once `_PATIENCE` trees lower the validation loss by less than this
# fraction of the loss of a constant model.
_LEAST_GAIN = 3e-4
# A fold keeps only the trees that reach this share of its best gain, because the
# remainder takes most of the trees.
_ENOUGH_GAIN = 0.99
_PATIENCE = 8


class LearningSchedule(NamedTuple):
    """A booster's learning rates (``step``) and its ``max_features``.

    The folds only guide the final fit, so they use a higher learning rate to save time.
    """

    step: float
    step_in_folds: float
    column_share: float
    #: The number of trees at ``step`` that match one tree at ``step_in_folds``.
    trees_per_tree: float


# Each is the fastest of several schedules that ranked alike on the tuning tables.
_ON_LARGE_TABLES, _ON_SMALL_TABLES = (
    LearningSchedule(0.1, 0.3, 0.4, 4.8),
    LearningSchedule(0.05, 0.15, 0.25, 3.8),
)


@dataclass(frozen=True)
class HistogramFit(HasCaches, Fit):
    """Fitted trees, which read the `Lookups` columns and then the ``numeric`` ones."""

    numeric: Array
    categories: Array
    sources: Array
    lookups: list[Array]
    n_native: int
    trees: StoredTrees

    def score(self, views: Views) -> Array:
        lookups = Lookups(self.sources, self.lookups, self.n_native)
        design = design_of(views.encoded, self.numeric, self._reader, lookups)
        return self.trees(design, self.n_native)

    @cached_property
    def _reader(self) -> CategoryReader:
        return CategoryReader(self.categories)

    def check(self, width: int) -> None:
        self.trees.check(len(self.lookups) + len(self.numeric), self.n_native)


class BoosterFactory(NamedTuple):
    """Fits boosters with the same hyperparameters on any subset of its binned rows."""

    columns: Columns
    rows: BinnedRows
    n_leaves: int
    pace: LearningSchedule

    def fit(self, train: Comparison, count: float, seed: int) -> HistogramFit:
        count = int(np.clip(round(count), 1, _MOST_TREES))
        return self.on_values(*self.grow(train, count, seed))

    def on_values(self, lookups: Lookups, trees: StoredTrees) -> HistogramFit:
        """Return a fit whose thresholds are column values instead of bin indices."""
        numeric, cuts, categories, _ = self.columns
        trees = trees.on_values(cuts, first=len(lookups.tables))
        return HistogramFit(numeric, categories, *lookups, trees)

    def grow(
        self,
        train: Comparison,
        count: int,
        seed: int,
        stop_on: Comparison | None = None,
    ) -> tuple[Lookups, StoredTrees]:
        """Fit up to ``count`` trees, stopping early on ``stop_on`` if it is given.

        The thresholds of the returned trees are bin indices.
        """
        rows, is_high = _with_unit_weights(*two_classes(*train))
        lookups, design = self.rows.take(rows.rows).training_design(
            self.columns.categories, is_high, rows.mass, seed
        )
        stopping: dict[str, Array] = {}
        if stop_on is not None and stop_on.terms.main.weights.any():
            tested, are_high = _with_unit_weights(*two_classes(*stop_on))
            kept = thin(np.arange(len(tested)), at_most=_MOST_STOPPING_ROWS)
            tested, are_high = tested[kept], are_high[kept]
            X = self.rows.take(tested.rows).design(lookups)
            stopping = {"X_val": X, "y_val": are_high, "sample_weight_val": tested.mass}
        elif stop_on is not None:
            count = _TREES_WITHOUT_FOLDS
        directions = self.columns.directions
        if directions is not None:
            directions = np.r_[np.zeros(len(lookups.tables), int), directions]
        booster = HistGradientBoostingClassifier(
            learning_rate=self.pace.step_in_folds if stopping else self.pace.step,
            max_iter=count,
            max_leaf_nodes=self.n_leaves,
            l2_regularization=_PENALTY,
            max_features=self.pace.column_share,
            categorical_features=np.arange(design.shape[1]) < lookups.n_native,
            monotonic_cst=directions,
            early_stopping=bool(stopping),
            n_iter_no_change=_PATIENCE,
            random_state=seed,
            tol=_LEAST_GAIN * entropy(np.bincount(is_high, rows.mass)),
        )
        weights = None if np.allclose(rows.mass, 1) else rows.mass
        booster.fit(design, is_high, weights, **stopping)
        if stopping:
            gains = booster.validation_score_ - booster.validation_score_[0]
            count = max(int(np.argmax(gains >= _ENOUGH_GAIN * gains.max())), 1)
        return lookups, StoredTrees.of_booster(booster, count)


def _with_unit_weights(rows: RowSet, is_high: Array) -> tuple[RowSet, Array]:
    """Divide each class's weights by their smallest, if that is above 1.

    A factor common to a class does not change the best ranking. But it would weaken the
    penalty, and the trees would overfit.
    """
    mass = rows.mass.astype(float)
    for side in is_high, ~is_high:
        if side.any():
            mass[side] /= max(mass[side].min(), 1)
    return RowSet(rows.rows, mass), is_high


def _leaves_for(whole: Comparison) -> int:
    n_rare = np.bincount(two_classes(*whole)[1]).min()
    return int(np.clip(n_rare // _RARE_ROWS_PER_LEAF, _LEAST_LEAVES, _MOST_LEAVES))


def columns_of(problem: Problem) -> Columns:
    """Return the booster's columns: all categories, and the dense views' numbers."""
    X, directions = problem.views.encoded, problem.directions
    categories = find_categories(X, None if directions is None else directions != 0)
    kept = problem.views.quantiles["columns"]
    columns = Columns.of(X, kept[categories[kept] < 0], categories)
    if directions is None:
        return columns
    return columns._replace(directions=directions[columns.numeric])


class HistogramBoosted(Member):
    """Histogram gradient boosting, with the number of trees chosen in the folds.

    Each fold stops early on its test rows. The final booster is then fitted on all
    rows.
    """

    keeps_directions = True
    _grower: BoosterFactory

    @property
    def name(self) -> str:
        return "histogram"

    def given(self, problem: Problem, seed: int, is_final: bool = False) -> Any:
        learner = super().given(problem, seed, is_final)
        columns = columns_of(problem)
        rows = columns.read(problem.views.encoded)
        pace = _ON_LARGE_TABLES if problem.is_large else _ON_SMALL_TABLES
        learner._grower = BoosterFactory(
            columns, rows, _leaves_for(problem.whole), pace
        )
        return learner

    def fit(self, sets: list[RowSet], terms: Terms) -> HistogramFit:
        whole = Comparison(sets, terms)
        return self._grower.fit(whole, _TREES_WITHOUT_FOLDS, self.seed)

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        learner = self.given(problem, seed)
        if not problem.folds:
            return ScaledFit(learner.fit(*problem.whole)), problem.held_out([])
        grower: BoosterFactory = learner._grower

        def work(k: int) -> tuple[float, Array, HistogramFit]:
            train, test = problem.folds[k]
            lookups, trees = grower.grow(
                problem.part(train), _MOST_TREES, seed + 1 + k, problem.part(test)
            )
            growth = (problem.n_rows / len(train)) ** _GROWTH
            count = grower.pace.trees_per_tree * len(trees) * growth
            design = grower.rows.take(test).design(lookups)
            scores = trees(design, lookups.n_native)
            return count, scores, grower.on_values(lookups, trees)

        counts, scores, fits = zip(*run(work, len(problem.folds)), strict=True)
        # A fold's booster is the placeholder until `regrown` replaces it.
        if problem.skips_final_fit:
            fit = fits[int(np.argmax(counts))]
        else:
            fit = grower.fit(problem.whole, float(np.median(counts)), seed)
        return ScaledFit(fit), problem.held_out(scores)


def regrown(
    fit: HistogramFit,
    columns: Columns,
    blocks: Iterable[Matrix],
    whole: Comparison,
    growth: float,
    seed: int,
) -> HistogramFit:
    """Refit a fold's booster on rows with ``growth`` times the effective sample size.

    Both boosters return log odds minus the log odds of the base rate, so the new one
    can keep the old one's scale and ensemble weight.
    """
    rows, pace = BinnedRows.joined([columns.read(b) for b in blocks]), _ON_LARGE_TABLES
    count = pace.trees_per_tree * len(fit.trees) * growth**_GROWTH
    # With this many rows, fewer trees at a higher learning rate lose little.
    haste = np.clip(count / _USUAL_TREES, 1, pace.step_in_folds / pace.step)
    pace = pace._replace(step=pace.step * haste)
    grower = BoosterFactory(columns, rows, _leaves_for(whole), pace)
    return grower.fit(whole, count / haste, seed)
