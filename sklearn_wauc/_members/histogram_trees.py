"""scikit-learn's boosted trees as arrays, checked before compiled code reads them."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .._core.types import Array
from .._utils.sklearn_private import HistogramTree, nodes_of_booster


@dataclass(frozen=True)
class HistogramTrees:
    """The nodes of all trees, end to end, as `HistogramTree` takes them.

    A leaf has the column -1. ``children`` count from the start of their own tree.
    """

    starts: Array
    columns: Array
    values: Array
    children: Array
    gaps_left: Array
    set_numbers: Array
    sets: Array

    @classmethod
    def of(cls, booster: Any, count: int) -> Self:
        """Its first ``count`` trees."""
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
        """Trees that were grown on bins, from column ``first`` on, for the values."""
        values = self.values.copy()
        for column, edges in enumerate(cuts, first):
            nodes = self.columns == column
            bins = values[nodes].clip(max=len(edges)).astype(int)
            values[nodes] = np.r_[edges, np.inf][bins]
        return replace(self, values=values)

    def check(self, width: int, n_categories: int) -> None:
        """Refuse trees in which a row could leave its tree, or go round in a circle."""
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

    def __call__(self, rows: Array, n_categories: int) -> Array:
        """The first columns hold categories' codes, from 0 to 255, or NaN."""
        self.check(rows.shape[1], n_categories)
        rows, total = np.ascontiguousarray(rows, float), np.zeros(len(rows))
        codes = np.nan_to_num(rows[:, :n_categories])
        if ((codes < 0) | (codes > 255)).any():
            raise ValueError("a category has a code that is out of range")
        sets = np.ascontiguousarray(self.sets, np.uint32)
        for start, stop in pairwise(self.starts):
            nodes = slice(start, stop)
            total += HistogramTree(
                self.columns[nodes],
                self.values[nodes],
                self.children[nodes],
                self.gaps_left[nodes],
                self.set_numbers[nodes],
                sets,
            )(rows)
        return total
