"""The booster for large tables: scikit-learn's, with categories and their rates."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from .._core.data import (
    RowSet,
    Runner,
    Terms,
    Views,
    category_codes,
    find_categories,
    thin,
)
from .._core.protocols import Comparison, Fit
from .._core.types import Array, Matrix
from .._engine import Member, Problem, ScaledFit, two_classes
from .histogram_trees import HistogramTrees

# All set by hand, near the usual settings of such boosters, and not searched.
_STEP, _PENALTY, _COLUMN_SHARE = 0.1, 10.0, 0.5
_MOST_TREES, _TREES_WITHOUT_FOLDS, _PATIENCE = 2000, 100, 10
_LEAST_LEAVES, _MOST_LEAVES, _RARE_ROWS_PER_LEAF = 8, 63, 100
_HASTE = 2  # the folds only guide, so they take steps this many times longer
_GROWTH = 0.6  # the best number of trees rises as this power of the rows
_MOST_STOPPING_ROWS = 20_000
# A category with few values is split as it is. One with many would be overfitted so,
# and is replaced by its rate of high rows. Those in between get both.
_MOST_NATIVE, _LEAST_RATED = 40, 10
_INNER_FOLDS = 8
_PRIOR_RARE_ROWS = 3.0  # a rate is shrunk by as many rows as hold this many rare ones


class _Table(NamedTuple):
    """Each row's numbers, and its code in each category."""

    numbers: Array
    codes: Array

    @classmethod
    def of(cls, X: Matrix, numeric: Array, categories: Array) -> "_Table":
        numbers = X[:, numeric]
        numbers = numbers.toarray() if sparse.issparse(numbers) else numbers
        return cls(numbers, category_codes(X, categories))

    def take(self, rows: Array) -> "_Table":
        return _Table(self.numbers[rows], self.codes[rows])

    def design(self, sources: Array, lookups: list[Array]) -> Array:
        """A column for each lookup of a category's codes, and then the numbers."""
        design = np.empty((len(self.codes), len(lookups) + self.numbers.shape[1]))
        for k, (source, lookup) in enumerate(zip(sources, lookups, strict=True)):
            design[:, k] = lookup[self.codes[:, source]]
        design[:, len(lookups) :] = self.numbers
        return design


@dataclass(frozen=True)
class HistogramFit(Fit):
    """Trees on lookups of the categories' codes, and then on the ``numeric`` columns.

    Lookup k reads category ``sources[k]``. The first ``n_native`` give small codes, and
    the others the category's rate of high rows.
    """

    numeric: Array
    categories: Array
    sources: Array
    lookups: list[Array]
    n_native: int
    trees: HistogramTrees

    def score(self, views: Views) -> Array:
        return self._score(_Table.of(views.encoded, self.numeric, self.categories))

    def _score(self, table: _Table) -> Array:
        return self.trees(table.design(self.sources, self.lookups), self.n_native)

    def check(self, width: int) -> None:
        self.trees.check(len(self.lookups) + len(self.numeric), self.n_native)


class HistogramBoosted(Member):
    """Each fold stops on its test rows. One more booster then sees all the rows."""

    _table: _Table
    _numeric: Array
    _categories: Array

    @property
    def name(self) -> str:
        return "boosted"

    def given(self, problem: Problem, seed: int, is_final: bool = False) -> Any:
        learner = super().given(problem, seed, is_final)
        X, columns = problem.views.encoded, problem.views.quantiles["columns"]
        learner._categories = categories = find_categories(X)
        learner._numeric = columns[categories[columns] < 0]
        learner._table = _Table.of(X, learner._numeric, categories)
        return learner

    def fit(self, sets: list[RowSet], terms: Terms) -> HistogramFit:
        return self._grow(Comparison(sets, terms), _TREES_WITHOUT_FOLDS, self.seed)

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        learner = self.given(problem, seed)
        if not problem.folds:
            return ScaledFit(learner.fit(*problem.whole)), problem.held_out([])

        def work(k: int) -> tuple[float, Array]:
            train, test = problem.folds[k]
            fit = learner._grow(
                problem.part(train), _MOST_TREES, seed + 1 + k, problem.part(test)
            )
            count = (len(fit.trees.starts) - 1) * (
                problem.n_rows / len(train)
            ) ** _GROWTH
            return _HASTE * count, fit._score(learner._table.take(test))

        counts, scores = zip(*run(work, len(problem.folds)), strict=True)
        count = min(round(np.median(counts)), _MOST_TREES)
        return ScaledFit(learner._grow(problem.whole, count, seed)), problem.held_out(
            scores
        )

    def _grow(
        self,
        train: Comparison,
        count: int,
        seed: int,
        stop_on: Comparison | None = None,
    ) -> HistogramFit:
        rows, is_high = two_classes(*train)
        sources, lookups, n_native, design = self._training_design(rows, is_high, seed)
        stopping: dict[str, Array] = {}
        if stop_on is not None and stop_on.terms.main.weights.any():
            tested, are_high = two_classes(*stop_on)
            kept = thin(np.arange(len(tested)), at_most=_MOST_STOPPING_ROWS)
            tested, are_high = tested[kept], are_high[kept]
            X = self._table.take(tested.rows).design(sources, lookups)
            stopping = {"X_val": X, "y_val": are_high, "sample_weight_val": tested.mass}
        elif stop_on is not None:
            count = _TREES_WITHOUT_FOLDS
        leaves = (
            np.bincount(two_classes(*self.problem.whole)[1]).min()
            // _RARE_ROWS_PER_LEAF
        )
        booster = HistGradientBoostingClassifier(
            learning_rate=_STEP * (_HASTE if stopping else 1),
            max_iter=count,
            max_leaf_nodes=int(np.clip(leaves, _LEAST_LEAVES, _MOST_LEAVES)),
            l2_regularization=_PENALTY,
            max_features=_COLUMN_SHARE,
            categorical_features=np.arange(design.shape[1]) < n_native,
            early_stopping=bool(stopping),
            n_iter_no_change=_PATIENCE,
            random_state=seed,
        )
        booster.fit(
            design, is_high, None if (rows.mass == 1).all() else rows.mass, **stopping
        )
        if stopping:
            count = max(int(np.argmax(booster.validation_score_)), 1)
        trees = HistogramTrees.of(booster, count)
        return HistogramFit(
            self._numeric, self._categories, sources, lookups, n_native, trees
        )

    def _training_design(
        self, rows: RowSet, is_high: Array, seed: int
    ) -> tuple[Array, list[Array], int, Array]:
        """The lookups' sources, the lookups, how many are native, and the matrix."""
        table = self._table.take(rows.rows)
        sizes = np.bincount(self._categories[self._categories >= 0]) + 1
        native, rated = (
            np.flatnonzero(sizes <= _MOST_NATIVE),
            np.flatnonzero(sizes > _LEAST_RATED),
        )
        lookups = []
        for k in native:  # numbered as the booster would, so that it changes no code
            is_seen = np.bincount(table.codes[:, k], minlength=sizes[k]) > 0
            lookups.append(np.where(is_seen, is_seen.cumsum() - 1.0, np.nan))
        folds = np.random.default_rng(seed).integers(_INNER_FOLDS, size=len(rows))
        rates = [
            category_rates(table.codes[:, k], sizes[k], is_high, rows.mass, folds)
            for k in rated
        ]
        lookups += [lookup for lookup, _ in rates]
        sources = np.r_[native, rated]
        design = table.design(sources, lookups)
        for column, (_, held_out) in enumerate(rates, len(native)):
            design[:, column] = held_out
        return sources, lookups, len(native), design


def category_rates(
    codes: Array, size: int, is_high: Array, mass: Array, folds: Array
) -> tuple[Array, Array]:
    """Each code's shrunken share of high rows, less that of all; and each row's.

    A row's comes from the other ``folds``, or the trees would read its own label in it.
    """
    mean, n_folds = np.average(is_high, weights=mass), folds.max() + 1
    prior = _PRIOR_RARE_ROWS / min(mean, 1 - mean)
    sums, counts = (
        np.bincount(codes * n_folds + folds, values, size * n_folds).reshape(
            size, n_folds
        )
        for values in (mass * (is_high - mean), mass)
    )
    total, count = sums.sum(axis=1), counts.sum(axis=1) + prior
    by_fold = (total[:, None] - sums) / (count[:, None] - counts)
    return total / count, by_fold[codes, folds]
