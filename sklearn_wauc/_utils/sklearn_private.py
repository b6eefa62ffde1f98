"""Everything that uses scikit-learn's private names or state, in one place."""

from typing import Any

import numpy as np
from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.metrics._scorer import _Scorer as Scorer
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import _safe_indexing as take
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_parameter_constraints,
)

from .._core.types import Array


class TreeBuilder:
    """Builds scikit-learn's compiled trees from arrays, through their pickled state.

    The layout of a node is private and changes between versions. So it is copied from
    a small tree that the installed version has just fitted.
    """

    def __init__(self, width: int) -> None:
        rows = np.zeros((2, width), np.float32)
        rows[1] = 1
        example = ExtraTreeRegressor(max_features=1, random_state=0).fit(rows, [0, 1])
        self._class, self._arguments, self._state = example.tree_.__reduce__()

    def __call__(
        self, columns: Array, thresholds: Array, jumps: Array, gaps_left: Array
    ) -> Any:
        """A tree whose ``apply`` gives each row's leaf. Nothing is checked here.

        A leaf's column is -1. A left child follows its parent, and a right child lies
        ``jumps`` nodes further on.
        """
        is_leaf, numbers = columns < 0, np.arange(len(columns))
        nodes = self._state["nodes"].take(is_leaf.astype(int))  # a split, or a leaf
        nodes["left_child"] = np.where(is_leaf, -1, numbers + 1)
        nodes["right_child"] = np.where(is_leaf, -1, numbers + jumps)
        nodes["feature"], nodes["threshold"] = columns, thresholds
        nodes["missing_go_to_left"] = gaps_left
        values = np.zeros((len(nodes), 1, 1))
        tree = self._class(*self._arguments)
        filled = {"node_count": len(nodes), "nodes": nodes, "values": values}
        tree.__setstate__(self._state | filled)
        return tree


def nodes_of_booster(booster: Any) -> list[tuple[Array, Array]]:
    """Each tree of a ``HistGradientBoostingClassifier``: its nodes, and category sets.

    The nodes have the fields that `HistogramTree` takes, and count columns as the
    booster does inside: those of categories first.
    """
    return [(tree.nodes, tree.raw_left_cat_bitsets) for (tree,) in booster._predictors]


class HistogramTree:
    """One such tree, compiled. Nothing is checked here.

    A row goes left if its value is at most the threshold, or if its code, from 0 to
    255, is in the node's set of 8 x 32 bits. ``set_numbers`` are -1 for thresholds.
    """

    def __init__(self, arrays: list[Array], sets: Array) -> None:
        columns, values, children, gaps_left, set_numbers = arrays
        sets = np.ascontiguousarray(sets, np.uint32)
        nodes = np.zeros(len(columns), PREDICTOR_RECORD_DTYPE)
        nodes["is_leaf"], nodes["feature_idx"] = columns < 0, columns.clip(0)
        nodes["value"] = nodes["num_threshold"] = values
        nodes["left"], nodes["right"] = children.T
        nodes["missing_go_to_left"] = gaps_left
        nodes["is_categorical"], nodes["bitset_idx"] = (
            set_numbers >= 0,
            set_numbers.clip(0),
        )
        self._tree = TreePredictor(nodes, sets, sets)
        self._every_code = np.full((1, 8), 2**32 - 1, np.uint32)
        self._its_row = np.zeros(columns.max(initial=0) + 1, np.uint32)

    def __call__(self, rows: Array) -> Array:
        """``rows`` are in double precision. A category's column holds a code or NaN."""
        return self._tree.predict(rows, self._every_code, self._its_row, 1)
