"""Forest and boosting members. Their final model averages the trees of all folds."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from .._core.data import RowSet, Runner, Terms, Views, in_turn
from .._core.protocols import Comparison, Fit
from .._core.trees import Booster, SymmetricTrees, apply_symmetric, check_symmetric
from .._core.types import Array
from .._engine import Member, Problem, Progress, ScaledFit, two_classes
from .stored_trees import StoredTrees, arrays_of

# These bound the time and the model's size.
_FOREST_TREES = 144
_ROWS_PER_TREE, _MOST_LEAVES = 30_000, 4000
_TREES_PER_STAGE, _MOST_STAGES = 15, 40
# This multiple of the minority class's share is added to both sides of a forest's odds,
# so that the log odds stay finite when all trees agree.
_VOTE_FLOOR = 0.2
# The learning rate grows with the number of rows, so that 600 trees are enough. These
# values were not tuned.
_LEAST_STEP, _MOST_STEP, _ROWS_AT_LEAST_STEP, _STEP_GROWTH = 0.08, 0.2, 10_000, 0.3


def _training_parts(problem: Problem) -> list[Comparison]:
    return [problem.part(fold.train) for fold in problem.folds] or [problem.whole]


def vote_floor(problem: Problem) -> float:
    rows, is_high = two_classes(*problem.whole)
    return float(_VOTE_FLOOR * min(rows.shares @ is_high, rows.shares @ ~is_high))


def log_odds(votes: Array, floor: float) -> Array:
    return np.log((votes + floor) / (1 - votes + floor))


@dataclass(frozen=True)
class ForestFit(Fit):
    trees: StoredTrees
    width: int
    floor: float

    def score(self, views: Views) -> Array:
        return self.log_odds(views.plain)

    def log_odds(self, rows: Array) -> Array:
        return log_odds(self.trees(rows) / len(self.trees), self.floor)

    def check(self, width: int) -> None:
        if self.width != width:
            raise ValueError("its trees are for another number of columns")
        self.trees.check(width)


class Forest(Member):
    """Deep extra trees, which capture local detail that other members smooth out."""

    reads = ("plain",)
    labels_needed = 30
    keeps_directions = True
    #: Whether to ignore the columns with a monotonic constraint, which badly weakens a
    #: deep tree. With enough labels to learn the ensemble weights, it is better to
    #: leave those columns to the other members.
    skips_directed = False

    def fit(self, sets: list[RowSet], terms: Terms) -> ForestFit:
        return self._forest_of(self._grow(sets, terms, _FOREST_TREES))

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        parts, plain = _training_parts(problem), problem.views.plain

        def work(k: int) -> tuple[list[Any], Array]:
            learner = self.given(problem, seed + k)
            trees = learner._grow(*parts[k], ceil(_FOREST_TREES / len(parts)))
            test = problem.folds[k].test if problem.folds else slice(0)
            return trees, learner._forest_of(trees).log_odds(plain[test])

        by_fold, scores = zip(*run(work, len(parts)), strict=True)
        every_tree = [tree for trees in by_fold for tree in trees]
        fit = self.given(problem, seed)._forest_of(every_tree)
        return ScaledFit(fit), problem.held_out(scores[: len(problem.folds)])

    def _forest_of(self, trees: list[Any]) -> ForestFit:
        width = self.views.plain.shape[1]
        return ForestFit(StoredTrees.of(trees), width, vote_floor(self.problem))

    def _grow(self, sets: list[RowSet], terms: Terms, count: int) -> list[Any]:
        rows, is_high = two_classes(sets, terms)
        share = min(_ROWS_PER_TREE / len(rows), 1)
        random, trees = np.random.RandomState(self.seed), list[Any]()
        directions = self.problem.view_directions
        is_left_out = (directions != 0) & (self.skips_directed and not directions.all())
        directions = directions * ~is_left_out
        tree = ExtraTreeRegressor(
            max_features="sqrt",
            min_samples_split=max(2, int(4 * share * len(rows) / _MOST_LEAVES) - 3),
            random_state=random,
            monotonic_cst=directions if directions.any() else None,
        )
        for _ in range(count):
            if share < 1 or not trees:
                drawn = random.rand(len(rows)) <= share
                X = np.asfortranarray(self.views.plain[rows.rows[drawn]])
                X[:, is_left_out] = 0
                target, mass = is_high[drawn].astype(float), rows.mass[drawn]
            trees.append(arrays_of(tree.fit(X, target, mass, check_input=False)))
        return trees


@dataclass(frozen=True)
class BoostedFit(Fit):
    trees: SymmetricTrees

    def score(self, views: Views) -> Array:
        return apply_symmetric(self.trees, views.bins)

    def check(self, width: int) -> None:
        check_symmetric(self.trees, width)


class Boosted(Member):
    """Boosted symmetric (oblivious) trees. All folds grow and stop early together."""

    reads = ("bins",)
    labels_needed = 1  # even two positives gain from trees that single them out
    keeps_directions = True

    def fit(self, sets: list[RowSet], terms: Terms) -> Fit:
        """Fit the minimum number of stages, as there is no fold for early stopping."""
        alone = replace(self.problem, whole=Comparison(sets, terms), folds=[])
        return self.cross_fit(alone, self.seed, in_turn)[0].fit

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        bins, progress = problem.views.bins, Progress(problem)
        growth = (problem.n_rows / _ROWS_AT_LEAST_STEP) ** _STEP_GROWTH
        step = float(np.clip(_LEAST_STEP * growth, _LEAST_STEP, _MOST_STEP))
        directions = problem.view_directions
        boosters = [
            Booster(bins, *part, step, np.random.default_rng(seed + k), directions)
            for k, part in enumerate(_training_parts(problem))
        ]

        def work(k: int) -> Array:
            for _ in range(_TREES_PER_STAGE):
                boosters[k].grow()
            return boosters[k].scores

        for _ in range(_MOST_STAGES):
            if not progress.record(run(work, len(boosters))[: len(problem.folds)]):
                break
        count = progress.best() * _TREES_PER_STAGE
        by_fold: Any = [booster.trees(count) for booster in boosters]
        trees: Any = {
            name: np.concatenate([grown[name] for grown in by_fold])
            for name in by_fold[0]
        }
        trees["leaves"] /= len(boosters)
        return ScaledFit(BoostedFit(trees)), progress.held_out()
