"""Store trees as plain arrays, and validate them before compiled code reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .._core.data import HasCaches
from .._core.types import Array
from .._utils.sklearn_private import CompiledTree, nodes_of_booster

# Up to this value of ``n_nodes * n_rows``, `_SplitTable` is faster than tree traversal.
_FEW_CELLS = 1_500_000


@dataclass(frozen=True)
class StoredTrees(HasCaches):
    """The concatenated nodes of all trees, in the format that `CompiledTree` takes.

    A leaf has the column -1. ``values`` holds a split's threshold or a leaf's output.
    ``children`` are relative to the start of their own tree. ``gaps_left`` says whether
    NaN goes left. A categorical split has the index of its bitset in ``set_numbers``.
    """

    starts: Array
    columns: Array
    values: Array
    children: Array
    gaps_left: Array
    set_numbers: Array
    sets: Array

    @classmethod
    def of(cls, trees: Sequence[Sequence[Any]]) -> Self:
        """Build from each tree's columns, values, right children and ``gaps_left``.

        Each node must be followed by its left subtree, and then by its right one.
        """
        columns, values, right, gaps = map(np.concatenate, zip(*trees, strict=True))
        left = np.concatenate([np.arange(len(tree[0])) + 1 for tree in trees])
        return cls(
            np.cumsum([0, *(len(tree[0]) for tree in trees)]),
            columns.astype(np.int32),
            values,
            (np.c_[left, right] * (columns[:, None] >= 0)).astype(np.int32),
            gaps.astype(bool),
            np.full(len(columns), -1, np.int8),
            np.zeros((0, 8), np.uint32),
        )

    @classmethod
    def of_booster(cls, booster: Any, count: int) -> Self:
        """Build from the first ``count`` trees of a fitted histogram booster."""
        trees, sets = zip(*nodes_of_booster(booster)[:count], strict=True)
        nodes, sizes = np.concatenate(trees), list(map(len, trees))
        is_leaf = nodes["is_leaf"] > 0
        earlier_sets = np.cumsum([0, *map(len, sets[:-1])]).repeat(sizes)
        by_set = (nodes["is_categorical"] > 0) & ~is_leaf
        return cls(
            np.cumsum([0, *sizes]),
            np.where(is_leaf, -1, nodes["feature_idx"]).astype(np.int32),
            np.where(is_leaf, nodes["value"], nodes["num_threshold"]),
            np.c_[nodes["left"], nodes["right"]].astype(np.int16),
            nodes["missing_go_to_left"] > 0,
            np.where(by_set, earlier_sets + nodes["bitset_idx"], -1).astype(np.int32),
            np.concatenate(sets).reshape(-1, 8),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def on_values(self, cuts: list[Array], first: int) -> Self:
        """Convert thresholds from bin indices to values, from column ``first`` on."""
        values = self.values.copy()
        for column, edges in enumerate(cuts, first):
            nodes = self.columns == column
            bins = values[nodes].clip(max=len(edges)).astype(int)
            values[nodes] = np.r_[edges, np.inf][bins]
        return replace(self, values=values)

    def check(self, width: int, n_categories: int = 0) -> None:
        """Raise ValueError if scoring could read out of bounds or loop forever."""
        starts, columns, numbers = self.starts, self.columns, self.set_numbers
        shapes = {a.shape for a in (columns, self.values, self.gaps_left, numbers)}
        if not (
            all(a.dtype.kind == "i" for a in (starts, columns, self.children, numbers))
            and starts.ndim == 1
            and len(starts) > 1
            and starts[0] == 0
            and (np.diff(starts) > 0).all()
            and shapes == {(starts[-1],)}
            and self.children.shape == (starts[-1], 2)
            and self.sets.shape[1:] == (8,)
        ):
            raise ValueError("the arrays of its trees do not match")
        is_wrong_set = (numbers >= 0) & (
            (numbers >= len(self.sets)) | (columns >= n_categories)
        )
        if ((columns < -1) | (columns >= width) | is_wrong_set).any():
            raise ValueError("a tree asks for a column that is out of range")
        sizes = np.diff(starts)
        places = (np.arange(starts[-1]) - starts[:-1].repeat(sizes))[:, None]
        is_outside = (self.children <= places) | (
            self.children >= sizes.repeat(sizes)[:, None]
        )
        if is_outside[columns >= 0].any():
            raise ValueError("a tree leads to a node that is out of range")
        if not np.isfinite(self.values[columns < 0]).all():
            raise ValueError("a tree has a value that is not a number")

    def __call__(self, rows: Array, n_categories: int = 0) -> Array:
        """Return each row's sum of leaf values over all trees.

        The first ``n_categories`` columns hold category codes from 0 to 255, or NaN.
        """
        n_rows, width = rows.shape
        if (width, n_categories) not in self._checked:
            self.check(width, n_categories)
            self._checked.add((width, n_categories))
        codes = rows[:, :n_categories]
        if ((codes < 0) | (codes > 255)).any():
            raise ValueError("a category has a code that is out of range")
        # Trees that never split may be given no column at all.
        if width and len(self.columns) * n_rows <= _FEW_CELLS and self._fit_in_bits:
            return self._split_table.leaf_values(rows).cumsum(axis=0, dtype=float)[-1]
        rows, total = np.ascontiguousarray(rows, float), np.zeros(n_rows)
        for tree in self._compiled:
            total += tree(rows)
        return total

    @cached_property
    def _checked(self) -> set[tuple[int, int]]:
        return set()

    @cached_property
    def _compiled(self) -> list[CompiledTree]:
        arrays = self.columns, self.values, self.children, self.gaps_left
        return [
            CompiledTree(
                [a[start:stop] for a in (*arrays, self.set_numbers)], self.sets
            )
            for start, stop in pairwise(self.starts)
        ]

    @cached_property
    def _fit_in_bits(self) -> bool:
        """Whether each tree has fewer than 64 leaves, which fit in a bit mask."""
        return bool(np.diff(self.starts).max() < 127)

    @cached_property
    def _split_table(self) -> "_SplitTable":
        return _SplitTable(self)


def arrays_of(fitted: Any, output: int = 0) -> tuple[Array, Array, Array, Array]:
    """Convert a scikit-learn regression tree to the arrays that `StoredTrees.of` takes.

    The tree must have no ``max_leaf_nodes``. Only then are its nodes in depth-first
    order.
    """
    nodes = fitted.tree_
    is_leaf = nodes.children_left < 0
    values = np.where(is_leaf, nodes.value[:, output, 0], nodes.threshold)
    return (
        np.maximum(nodes.feature, -1),
        # scikit-learn's trees also read X in single precision.
        values.astype(np.float32),
        nodes.children_right.copy(),
        nodes.missing_go_to_left > 0,
    )


class _SplitTable:
    """Scores a few rows by evaluating all splits of all trees at once.

    This is QuickScorer (Lucchese et al., 2015). Each split that sends a row right rules
    out the leaves of its left subtree, and the row ends in the first leaf that remains.
    Nodes must be in depth-first order.
    """

    def __init__(self, trees: StoredTrees) -> None:
        is_leaf, sizes = trees.columns < 0, np.diff(trees.starts)
        earlier_leaves, roots = np.r_[0, is_leaf.cumsum()], trees.starts[:-1]
        most = int(np.diff(earlier_leaves[trees.starts]).max())
        self._values, self._first = trees.values[is_leaf], earlier_leaves[roots, None]
        splits = np.flatnonzero(~is_leaf)
        tree = np.arange(len(trees)).repeat(sizes)[splits]
        ends = earlier_leaves[roots[tree, None] + trees.children[splits]]
        bits = 1 << (ends - self._first[tree]).clip(0, 63).astype(np.uint64)
        # Pad each tree to the largest number of splits. The padding rules out no leaf.
        turn = splits - roots[tree] - (earlier_leaves[splits] - self._first[tree, 0])
        grid = np.zeros((max(most - 1, 1), len(trees)), int)
        grid[turn, tree] = splits
        self._masks = np.zeros(grid.shape, np.min_scalar_type(2 ** min(most, 64) - 1))
        self._masks[turn, tree] = bits[:, 1] - bits[:, 0]
        nodes = grid.ravel()
        self._columns, self._cuts = trees.columns[nodes], trees.values[nodes, None]
        self._gaps_right = ~trees.gaps_left[nodes, None]
        self._by_set = np.flatnonzero(trees.set_numbers[nodes] >= 0)
        sets = trees.sets[trees.set_numbers[nodes[self._by_set]]].astype("<u4")
        self._outside = np.unpackbits(sets.view(np.uint8), 1, bitorder="little") == 0

    def leaf_values(self, rows: Array) -> Array:
        """Return the values of the leaves reached, of shape (n_trees, n_rows)."""
        by_column, by_set = np.ascontiguousarray(rows.T), self._by_set
        values = by_column.take(self._columns, axis=0)
        is_right = values > self._cuts
        codes = np.nan_to_num(values[by_set]).astype(np.intp)
        is_right[by_set] = np.take_along_axis(self._outside, codes, axis=1)
        if (is_gap := np.isnan(by_column)).any():
            is_gap = is_gap.take(self._columns, axis=0)
            is_right = (is_right & ~is_gap) | (is_gap & self._gaps_right)
        answers = is_right.reshape(*self._masks.shape, len(rows))
        ruled_out = np.bitwise_or.reduce(answers * self._masks[..., None])
        lowest_bit = (~ruled_out & (ruled_out + 1)).astype(np.float32)
        return self._values.take(self._first - 1 + np.frexp(lowest_bit)[1])
