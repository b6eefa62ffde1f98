"""Boost LightGBM trees on a pairwise loss, and store them to score without LightGBM."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from .._core.data import slices
from .._core.losses import ExponentialLoss, Loss, risk_of_scores
from .._core.protocols import Comparison, Fit
from .._core.types import Array, Matrix
from .._utils.extras import needs_extra
from .stored_trees import StoredTrees

# This share of a row's weight is added to its Hessian, so that a leaf of rows that are
# already ranked well does not take a huge Newton step. The value was not tuned.
_LEAST_CURVATURE = 0.05


class PairBooster:
    """Boosts on the rows in ``part``, and tracks the scores of all rows of X."""

    def __init__(
        self, X: Matrix, part: Comparison, loss: Loss, settings: dict[str, Any]
    ) -> None:
        with needs_extra("trees", "BoostedAUC"):
            import lightgbm
        sets, terms = part
        used = [rows for rows, z in zip(sets, terms.spread, strict=True) if z]
        self._rows = np.unique(np.concatenate([rows.rows for rows in used]))
        self._X, self._factors = _large_enough(X)
        self._part, self._loss = part, loss
        # Scale the gradients so that a row has a weight of about 1. The L2 penalty on a
        # leaf then means the same for sets of any size.
        self._size = (
            2 / np.mean([1 / rows.mass.sum() for rows in used]) / terms.weights.sum()
        )
        self._mass = np.zeros(X.shape[0])
        for rows, spread in zip(sets, terms.spread, strict=True):
            self._mass[rows.rows] += spread * rows.shares if spread else 0
        settings = settings | {
            "objective": "none",
            "verbose": -1,
            "deterministic": True,
            "force_col_wise": True,
            "feature_pre_filter": False,
            "min_data_in_bin": 1,
            "min_data_in_leaf": int(np.clip(len(self._rows) // 40, 1, 20)),
            "lambda_l2": min(20.0, self._size / 10),
            "feature_fraction_bynode": 0.5,
        }
        data = lightgbm.Dataset(self._X[self._rows], params=settings).construct()
        self._can_split = any(data.feature_num_bin(k) > 1 for k in range(X.shape[1]))
        self._booster = lightgbm.Booster(settings, data)
        self._threads = settings["num_threads"]
        self.scores = np.zeros(X.shape[0])

    def grow(self, count: int) -> Array:
        """Add trees, and return the scores."""
        before = self._booster.current_iteration()
        for _ in range(count * self._can_split):
            self._booster.update(fobj=self._slopes)
        if self._booster.current_iteration() > before:
            self.scores = self.scores + self._booster.predict(
                self._X,
                start_iteration=before,
                raw_score=True,
                num_threads=self._threads,
            )
        return self.scores

    def _slopes(self, trained_scores: Array, _: Any) -> tuple[Array, Array]:
        scores = np.zeros(len(self._mass))
        scores[self._rows] = trained_scores
        risk, gradient = risk_of_scores(scores, *self._part, self._loss)
        curvature = self._mass
        if isinstance(self._loss, ExponentialLoss):
            # Use the gradient of log(risk), which does not shrink as the risk falls.
            gradient /= max(risk / self._part.terms.weights.sum(), 1e-100)
            curvature = np.abs(gradient) + _LEAST_CURVATURE * self._mass
        return self._size * gradient[self._rows], self._size * curvature[self._rows]

    def model(self) -> "PairTreesFit":
        found = self._booster.dump_model()["tree_info"]
        trees = [_flattened(tree["tree_structure"]) for tree in found]
        stored = StoredTrees.of(
            [list(zip(*tree, strict=True)) for tree in trees or [[(-1, 0.0, 0, False)]]]
        )
        is_split = (columns := stored.columns) >= 0
        used = np.unique(columns[is_split])
        stored = replace(
            stored,
            columns=np.where(is_split, used.searchsorted(columns), -1),
            values=stored.values / np.where(is_split, self._factors[columns], 1),
        )
        return PairTreesFit(stored, used)


def _large_enough(X: Matrix) -> tuple[Matrix, Array]:
    """Scale up columns of tiny values, which LightGBM would read as zero.

    The factors are powers of two, so the scaling is exact. They are returned with X.
    """
    X = sparse.csr_matrix(X) if sparse.issparse(X) else X
    sizes = (
        abs(X).max(axis=0).toarray()[0]
        if sparse.issparse(X)
        else np.fmax.reduce(abs(X))
    )
    factors = np.ldexp(1.0, np.where(sizes < 1e-10, -np.frexp(sizes)[1], 0))
    if (factors != 1).any():
        X = X.multiply(factors).tocsr() if sparse.issparse(X) else X * factors
    return X, factors


def _flattened(root: dict[str, Any]) -> list[Any]:
    nodes: list[Any] = []
    waiting: list[tuple[dict[str, Any], int | None]] = [(root, None)]
    while waiting:
        node, parent = waiting.pop()
        if parent is not None:
            nodes[parent][2] = len(nodes)
        if "leaf_value" in node:
            nodes.append([-1, node["leaf_value"], 0, False])
            continue
        # If a column had no NaN in training, LightGBM treats NaN in it as zero.
        had_gaps, cut = node["missing_type"] == "NaN", node["threshold"]
        waiting += [(node["right_child"], len(nodes)), (node["left_child"], None)]
        nodes.append(
            [
                node["split_feature"],
                cut,
                0,
                node["default_left"] if had_gaps else cut >= 0,
            ]
        )
    return nodes


@dataclass(frozen=True)
class PairTreesFit(Fit):
    """Fitted trees, whose column indices refer to ``X[:, used]``."""

    trees: StoredTrees
    used: Array

    def score(self, X: Matrix) -> Array:
        scores = np.zeros(X.shape[0])
        for rows in slices(X.shape[0], 2**21 // (len(self.used) + 1) + 1):
            block = X[rows][:, self.used]
            scores[rows] = self.trees(
                block.toarray() if sparse.issparse(block) else block
            )
        return scores

    def check(self, width: int) -> None:
        self.trees.check(len(self.used))
        if ((self.used < 0) | (self.used >= width)).any():
            raise ValueError("a tree asks for a column that is out of range")
