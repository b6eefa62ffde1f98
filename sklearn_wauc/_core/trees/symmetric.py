"""Gradient boosting of symmetric trees: all nodes of a level ask the same question.

So a row's leaf is a few comparisons of whole columns, and the gains of all candidate
splits in all leaves are one matrix product.
"""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy.special import expit

from ..data import RowSet, Terms
from ..types import Array
from .monotone import monotone_leaves

# All of these were set by hand.
DEPTH = 6
_CANDIDATES = 64  # random splits, from which each tree takes its levels
_PENALTY = 4.0  # on a leaf's squared value
_LEAST_SAMPLE = 600
_SAMPLE_DIVISOR = 20  # splits are chosen on a twentieth of the rows, if that is more
_MOST_CHANCE = 0.8  # that a row is in that sample
_FLAG_CHANCE = 0.4  # of trying a two-valued column, relative to any other
_FEW_ROWS = 1000


class SymmetricTrees(TypedDict):
    """Level k of tree t asks whether ``bins[columns[t, k]] > cuts[t, k]``."""

    columns: Array
    cuts: Array
    leaves: Array


def _leaf_numbers(bins: Array, columns: Array, cuts: Array) -> Array:
    numbers = np.zeros(bins.shape[1], np.uint8)
    for column, cut in zip(columns.tolist(), cuts, strict=True):
        numbers += numbers
        numbers += (bins[column] > cut).view(np.uint8)
    return numbers


def leaf_values(trees: SymmetricTrees, bins: Array) -> Array:
    """Each tree's score of each of a few rows, with no loop over the trees."""
    numbers = np.zeros((len(trees["leaves"]), bins.shape[1]), np.uint8)
    for columns, cuts in zip(trees["columns"].T, trees["cuts"].T, strict=True):
        numbers += numbers
        numbers += (bins.take(columns, axis=0) > cuts[:, None]).view(np.uint8)
    starts = np.arange(0, trees["leaves"].size, 2**DEPTH)
    return trees["leaves"].take(numbers + starts[:, None])


def apply_symmetric(trees: SymmetricTrees, bins: Array) -> Array:
    """The sum of the trees. ``bins`` has a row of bytes for each column."""
    if bins.shape[1] <= _FEW_ROWS and len(trees["leaves"]):
        return leaf_values(trees, bins).cumsum(axis=0, dtype=float)[-1]
    total = np.zeros(bins.shape[1])
    arrays = trees["columns"], trees["cuts"], trees["leaves"].astype(float)
    for columns, cuts, leaves in zip(*arrays, strict=True):
        total += leaves.take(_leaf_numbers(bins, columns, cuts), mode="clip")
    return total


def check_symmetric(trees: SymmetricTrees, width: int) -> None:
    """Refuse trees that fitting cannot have made."""
    columns, n_trees = trees["columns"], len(trees["columns"])
    shapes = columns.shape, trees["cuts"].shape, trees["leaves"].shape
    if shapes != ((n_trees, DEPTH), (n_trees, DEPTH), (n_trees, 2**DEPTH)):
        raise ValueError("the arrays of its trees do not match")
    if columns.dtype.kind != "i" or ((columns < 0) | (columns >= width)).any():
        raise ValueError("a tree asks for a column that is out of range")
    if not np.isfinite(trees["leaves"]).all():
        raise ValueError("a tree has a leaf that is not a number")


def _gains(sums: Array, directions: Array | None) -> Array:
    """Of each split. ``sums`` are each leaf's pull and curvature on its right side.

    The last split takes all rows. One that goes the wrong way in a leaf gains nothing.
    """
    left = sums[..., -1:] - sums
    right_step, left_step = (s[:, 0] / (s[:, 1] + _PENALTY) for s in (sums, left))
    gains = right_step * sums[:, 0] + left_step * left[:, 0]
    if directions is not None:
        gains = np.where(
            (right_step - left_step) * directions < 0, gains[:, -1:], gains
        )
    return gains.sum(axis=0)[:-1]


class Booster:
    """Minimises the logistic loss of telling each term's two sets apart.

    Each term has its own offset, so only the order within a term is learnt.
    """

    def __init__(
        self,
        bins: Array,
        sets: Sequence[RowSet],
        terms: Terms,
        step: float,
        random: np.random.Generator,
        directions: Array | None = None,
    ) -> None:
        """``directions`` has 1 for a column with which scores must rise, -1, or 0."""
        self._directions = (
            np.zeros(len(bins), int) if directions is None else directions
        )
        self._is_bound = self._directions.any()
        self._step, self._random, self._bins = step, random, bins
        # A term of little weight is not worth its rows' time.
        pairs = [(sets[a], sets[b]) for _, a, b in terms.main]
        sides = [rows for pair in pairs for rows in pair]
        lengths = list(map(len, sides))
        self._rows = np.concatenate([rows.rows for rows in sides])
        self._mass = np.concatenate([rows.mass for rows in sides])
        self._term, self._is_high = np.divmod(np.arange(len(sides)).repeat(lengths), 2)
        self._is_high = 1.0 - self._is_high
        self._offsets = np.log(
            [high.mass.sum() / low.mass.sum() for high, low in pairs]
        )
        self._lowest, self._by_row = bins.min(axis=1), np.ascontiguousarray(bins.T)
        self._is_flag = np.array(
            [((b == b.min()) | (b == b.max())).all() for b in bins]
        )
        self._chances = np.where(self._is_flag, _FLAG_CHANCE, 1.0)
        self._chances /= self._chances.sum()
        self._usefulness = np.full(len(bins), 1e-9)
        self._grown: list[tuple[Array, Array, Array]] = []
        #: The score of every row of ``bins``, in a set or not.
        self.scores = np.zeros(bins.shape[1])

    def trees(self, count: int) -> SymmetricTrees:
        """The first trees."""
        columns, cuts, leaves = map(np.array, zip(*self._grown[:count], strict=True))
        return {"columns": columns, "cuts": cuts, "leaves": leaves}

    def grow(self) -> None:
        """Add a tree."""
        chance = expit(self.scores[self._rows] + self._offsets[self._term])
        pull = self._mass * (self._is_high - chance)
        curvature = self._mass * chance * (1 - chance)
        if len(self._offsets) > 1:
            sums = np.bincount(self._term, pull), np.bincount(self._term, curvature)
            self._offsets += sums[0] / (sums[1] + _PENALTY)
        columns, cuts = self._choose_levels(pull, curvature)
        numbers = _leaf_numbers(self._bins, columns, cuts)
        row_leaves = numbers[self._rows].astype(np.intp)
        leaves = np.bincount(row_leaves, pull, 2**DEPTH) * self._step
        sizes = np.bincount(row_leaves, curvature, 2**DEPTH)
        leaves /= sizes + _PENALTY
        if self._directions[columns].any():
            leaves = monotone_leaves(leaves, sizes, self._directions[columns])
        self._grown.append((columns, cuts, leaves.astype(np.float32)))
        self.scores += self._grown[-1][2].take(numbers)

    def _choose_levels(self, pull: Array, curvature: Array) -> tuple[Array, Array]:
        # Rows that are already ranked well say little, so few of them are drawn.
        size = np.sqrt(pull**2 + curvature**2) + 1e-12
        wanted = max(_LEAST_SAMPLE, len(size) // _SAMPLE_DIVISOR)
        chance = np.minimum(size * (wanted / size.sum()), _MOST_CHANCE)
        drawn = np.flatnonzero(self._random.random(len(size)) < chance)
        drawn = drawn if len(drawn) > 10 else np.arange(len(size))
        pull, curvature = pull[drawn] / chance[drawn], curvature[drawn] / chance[drawn]
        columns, cuts, above = self._candidates(self._rows[drawn])
        answers = np.ones((len(above) + 1, len(drawn)), np.float32)
        answers[:-1] = above
        directions = np.r_[self._directions[columns], 0] if self._is_bound else None
        # For each leaf so far, its rows' pulls and curvatures, and their sums.
        by_leaf = np.empty((2 ** (DEPTH - 1), 2, len(drawn)), np.float32)
        sums = np.empty((len(by_leaf), 2, len(answers)), np.float32)
        by_leaf[0] = pull, curvature
        sums[0], last = by_leaf[0] @ answers.T, 0.0
        chosen: list[int] = []
        for level in range(DEPTH):
            if level:  # a left child is its parent less the right one
                old, new = slice(count := 2 ** (level - 1)), slice(count, 2 * count)
                np.multiply(by_leaf[old], answers[chosen[-1]], out=by_leaf[new])
                by_leaf[old] -= by_leaf[new]
                flat = by_leaf[new].reshape(2 * count, -1) @ answers.T
                sums[new] = flat.reshape(count, 2, -1)
                sums[old] -= sums[new]
            gains = _gains(sums[: 2**level], directions)
            best = int(gains.argmax())
            if chosen and (gains[best] <= last or best in chosen):
                break
            self._usefulness[columns[best]] += max(gains[best] - last, 0) ** 0.5
            chosen.append(best)
            last = gains[best]
        # Asking a question twice changes nothing, and keeps all trees one shape.
        chosen += chosen[-1:] * (DEPTH - len(chosen))
        return columns[chosen].astype(np.int16), cuts[chosen]

    def _candidates(self, rows: Array) -> tuple[Array, Array, Array]:
        """Splits at random rows' values, half of them in columns that have helped."""
        random = self._random
        chances = (self._chances + self._usefulness / self._usefulness.sum()).cumsum()
        columns = chances[:-1].searchsorted(2 * random.random(_CANDIDATES))
        values = self._by_row.take(rows, axis=0).T.take(columns, axis=0)
        cuts = values[
            np.arange(_CANDIDATES), random.integers(len(rows), size=_CANDIDATES)
        ]
        cuts = cuts - (random.random(_CANDIDATES) < 0.5) * (
            cuts > self._lowest[columns]
        )
        cuts = np.where(self._is_flag[columns], self._lowest[columns], cuts)
        cuts = cuts.astype(np.uint8)
        return columns, cuts, values > cuts[:, None]
