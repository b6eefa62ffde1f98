"""The members made of trees. Each keeps the trees of all its folds."""

from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from .._core.data import Views
from .._core.protocols import Comparison
from .._core.trees import Booster, apply_symmetric, check_symmetric
from .._core.types import Array
from .base import Member, Model, Runner, Scorer, two_classes
from .problem import Problem
from .stopping import Progress
from .stored_trees import TreeApplier, check_trees, store_trees

_FOREST_TREES = 112
_ROWS_PER_TREE, _MOST_LEAVES = 30_000, 4000
_TREES_PER_STAGE, _MOST_STAGES = 15, 40


def _training_parts(problem: Problem) -> list[Comparison]:
    return [problem.part(train) for train, _ in problem.folds] or [problem.whole]


class Forest(Member):
    """Fully grown extra trees, which see the local detail that the others smooth."""

    labels_needed = 30

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[Model, Array]:
        parts, plain = _training_parts(problem), problem.views.plain
        rows, is_high = two_classes(problem.whole)
        # Keeps the log odds of a unanimous vote finite.
        floor = 0.2 * min(rows.shares @ is_high, rows.shares @ ~is_high)

        def model_of(trees: list[Any]) -> Model:
            return {
                "trees": store_trees(trees),
                "width": plain.shape[1],
                "floor": floor,
            }

        def work(k: int) -> tuple[list[Any], Array]:
            random = np.random.RandomState(seed + k)
            trees = _grow(plain, parts[k], -(-_FOREST_TREES // len(parts)), random)
            test = problem.folds[k][1] if problem.folds else slice(0)
            return trees, _log_odds(model_of(trees))(plain[test])

        trees, scores = zip(*run(work, len(parts)), strict=True)
        model = model_of([tree for own in trees for tree in own])
        return model, problem.held_out(list(scores[: len(problem.folds)]))

    def scorer(self, model: Model) -> Scorer:
        log_odds = _log_odds(model)
        return lambda views: log_odds(views.plain)

    def check(self, model: Model, width: int) -> None:
        if model["width"] != width:
            raise ValueError("its trees are for another number of columns")
        check_trees(model["trees"], width)


def _log_odds(model: Model) -> Any:
    apply, floor = TreeApplier(model["trees"], model["width"]), model["floor"]

    def score(rows: Array) -> Array:
        votes = apply(rows) / (len(model["trees"]["starts"]) - 1)
        return np.log((votes + floor) / (1 - votes + floor))

    return score


def _grow(X: Array, part: Comparison, count: int, random: Any) -> list[Any]:
    rows, is_high = two_classes(part)
    share = min(_ROWS_PER_TREE / len(rows), 1)
    trees: list[Any] = []
    tree = ExtraTreeRegressor(
        max_features="sqrt",
        min_samples_split=max(2, int(4 * share * len(rows) / _MOST_LEAVES) - 3),
        random_state=random,
    )
    for _ in range(count):
        if share < 1 or not trees:
            drawn = random.rand(len(rows)) <= share
            own = np.asfortranarray(X[rows.rows[drawn]])
            target, mass = is_high[drawn].astype(float), rows.mass[drawn]
        # Without a limit on the leaves, scikit-learn numbers nodes as we store them.
        nodes = tree.fit(own, target, mass, check_input=False).tree_
        is_leaf = nodes.children_left < 0
        values = np.where(is_leaf, nodes.value.ravel(), nodes.threshold)
        jumps = np.where(is_leaf, 0, nodes.children_right - np.arange(len(values)))
        trees.append(
            (np.maximum(nodes.feature, -1), values, jumps, np.zeros_like(is_leaf))
        )
    return trees


class Boosted(Member):
    """Boosted symmetric trees. All folds grow in step, until they stop improving."""

    labels_needed = 10

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[Model, Array]:
        bins, progress = problem.views.bins, Progress(problem)
        step = float(np.clip(0.08 * (bins.shape[1] / 10_000) ** 0.3, 0.08, 0.2))
        boosters = [
            Booster(bins, *part, step, np.random.default_rng(seed + k))
            for k, part in enumerate(_training_parts(problem))
        ]

        def work(k: int) -> Array:
            for _ in range(_TREES_PER_STAGE):
                boosters[k].grow()
            return boosters[k].scores

        for _ in range(_MOST_STAGES):
            if not progress.record(run(work, len(boosters))[: len(problem.folds)]):
                break
        grown: Any = [own.trees(progress.best() * _TREES_PER_STAGE) for own in boosters]
        trees = {
            name: np.concatenate([own[name] for own in grown]) for name in grown[0]
        }
        trees["leaves"] /= len(boosters)
        return {"trees": trees}, progress.held_out()

    def scorer(self, model: Model) -> Scorer:
        def score(views: Views) -> Array:
            return apply_symmetric(model["trees"], views.bins)

        return score

    def check(self, model: Model, width: int) -> None:
        check_symmetric(model["trees"], width)
