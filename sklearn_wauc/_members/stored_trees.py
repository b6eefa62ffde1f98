"""Trees as plain arrays, checked before scikit-learn's compiled code reads them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np

from .._core.types import Array
from .._utils.sklearn_private import TreeBuilder

_FEW_ROWS = 200  # for which a step for each tree takes longer than its work


class StoredTrees(TypedDict):
    """The nodes of all trees, each followed by its left subtree and then its right.

    A row goes left if its value in ``columns`` is at most ``values``, or is NaN and
    ``gaps_left``. A leaf has the column -1, and its score in ``values``. ``jumps``
    say how many nodes further on the right child is.
    """

    starts: Array
    columns: Array
    values: Array
    jumps: Array
    gaps_left: Array


def store_trees(trees: Sequence[Sequence[Any]]) -> StoredTrees:
    """From each tree's columns, values, jumps and gaps_left."""
    columns, values, jumps, gaps = map(np.concatenate, zip(*trees, strict=True))
    return {
        "starts": np.cumsum([0, *(len(tree[0]) for tree in trees)]),
        "columns": columns.astype(np.int32),
        "values": values.astype(np.float32),
        "jumps": jumps.astype(np.int32),
        "gaps_left": gaps.astype(bool),
    }


def arrays_of(fitted: Any, output: int = 0) -> tuple[Array, Array, Array, Array]:
    """A scikit-learn regression tree with no ``max_leaf_nodes``, for `store_trees`.

    Without that limit, it numbers its nodes as we store them.
    """
    nodes = fitted.tree_
    is_leaf = nodes.children_left < 0
    values = np.where(is_leaf, nodes.value[:, output, 0], nodes.threshold)
    jumps = np.where(is_leaf, 0, nodes.children_right - np.arange(len(values)))
    return np.maximum(nodes.feature, -1), values, jumps, nodes.missing_go_to_left > 0


def check_trees(trees: StoredTrees, width: int) -> None:
    """Refuse trees in which a row could leave its tree, or go round in a circle."""
    starts, columns, jumps = trees["starts"], trees["columns"], trees["jumps"]
    shapes = {
        array.shape for array in (columns, jumps, trees["values"], trees["gaps_left"])
    }
    whole = all(
        array.dtype.kind == "i" and array.ndim == 1
        for array in (starts, columns, jumps)
    )
    if not (whole and len(starts) and starts[0] == 0 and shapes == {(starts[-1],)}):
        raise ValueError("the arrays of its trees do not match")
    if (starts[1:] <= starts[:-1]).any():
        raise ValueError("a tree has no node")
    if ((columns < -1) | (columns >= width)).any():
        raise ValueError("a tree asks for a column that is out of range")
    room = starts[1:].repeat(np.diff(starts)) - np.arange(len(columns))
    if ((columns >= 0) & ((jumps < 2) | (jumps >= room))).any():
        raise ValueError("a tree leads to a node that is out of range")
    if not np.isfinite(trees["values"]).all():
        raise ValueError("a tree has a value that is not a number")


class TreeApplier:
    """Sums stored trees over rows of ``width`` single-precision columns."""

    def __init__(self, trees: StoredTrees, width: int) -> None:
        check_trees(trees, width)
        build, self._width = TreeBuilder(width), width
        arrays = trees["columns"], trees["values"], trees["jumps"], trees["gaps_left"]
        self._trees = [
            build(*(array[start:stop] for array in arrays))
            for start, stop in pairwise(trees["starts"])
        ]
        self._starts, self._values = trees["starts"][:-1], trees["values"].astype(float)

    def __call__(self, rows: Array) -> Array:
        if rows.shape[1] != self._width:
            raise ValueError(f"The trees need {self._width} columns.")
        if len(rows) <= _FEW_ROWS and self._trees:
            leaves = np.array([tree.apply(rows) for tree in self._trees])
            return self._values.take(leaves + self._starts[:, None]).cumsum(axis=0)[-1]
        total = np.zeros(len(rows))
        for tree, start in zip(self._trees, self._starts, strict=True):
            total += self._values[start:].take(tree.apply(rows))
        return total
