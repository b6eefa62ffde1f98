"""Everything that uses scikit-learn's private names or state, in one place."""

from typing import Any

import numpy as np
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
