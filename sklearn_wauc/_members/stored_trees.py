"""Trees as plain arrays, checked before scikit-learn's compiled code reads them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from .._core.types import Array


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


def check_trees(trees: StoredTrees, width: int) -> None:
    """Refuse trees in which a row could leave its tree, or go round in a circle."""
    starts, columns, jumps = trees["starts"], trees["columns"], trees["jumps"]
    shapes = {
        own.shape for own in (columns, jumps, trees["values"], trees["gaps_left"])
    }
    whole = all(
        own.dtype.kind == "i" and own.ndim == 1 for own in (starts, columns, jumps)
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
        # The installed scikit-learn shows how it lays out a split and a leaf.
        rows = np.zeros((2, width), np.float32)
        rows[1] = 1
        example = (
            ExtraTreeRegressor(max_features=1, random_state=0).fit(rows, [0, 1]).tree_
        )
        kind, arguments, state = example.__reduce__()
        self._width = width
        self._trees: list[tuple[Any, Array]] = []
        for start, stop in pairwise(trees["starts"]):
            own, count = slice(start, stop), int(stop - start)
            is_leaf, each = trees["columns"][own] < 0, np.arange(count)
            nodes = state["nodes"].take(is_leaf.astype(int))
            nodes["left_child"] = np.where(is_leaf, -1, each + 1)
            nodes["right_child"] = np.where(is_leaf, -1, each + trees["jumps"][own])
            nodes["feature"], nodes["threshold"] = (
                trees["columns"][own],
                trees["values"][own],
            )
            nodes["missing_go_to_left"] = trees["gaps_left"][own]
            tree = kind(*arguments)
            filled = {
                "node_count": count,
                "nodes": nodes,
                "values": np.zeros((count, 1, 1)),
            }
            tree.__setstate__(state | filled)
            self._trees.append((tree, trees["values"][own].astype(float)))

    def __call__(self, rows: Array) -> Array:
        if rows.shape[1] != self._width:
            raise ValueError(f"The trees need {self._width} columns.")
        total = np.zeros(len(rows))
        for tree, values in self._trees:
            total += values.take(tree.apply(rows))
        return total
