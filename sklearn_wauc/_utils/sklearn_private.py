"""Everything that uses scikit-learn's private names or state, in one place."""

from typing import Any

import numpy as np
from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.metrics._scorer import _Scorer as Scorer
from sklearn.utils import _safe_indexing as take
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_parameter_constraints,
)

from .._core.types import Array


def nodes_of_booster(booster: Any) -> list[tuple[Array, Array]]:
    """Each tree of a ``HistGradientBoostingClassifier``: its nodes, and category sets.

    The nodes have the fields that `CompiledTree` takes, and count columns as the
    booster does inside: those of categories first.
    """
    return [(tree.nodes, tree.raw_left_cat_bitsets) for (tree,) in booster._predictors]


class CompiledTree:
    """A tree, as that booster compiles its own. Nothing is checked here.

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
