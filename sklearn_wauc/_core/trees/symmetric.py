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
_CANDIDATES = 96  # random splits, from which each tree takes its levels
_PENALTY = 4.0  # on a leaf's squared value
_LEAST_SAMPLE = 1000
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


def _allowed(gains: Array, sides: Array, directions: Array) -> Array:
    """In a leaf where a split would go the wrong way, it gains nothing."""
    pulls, curvatures = np.split(sides, 2, axis=2)
    right, left = pulls / (curvatures + _PENALTY)
    unsplit = pulls.sum(axis=0) ** 2 / (curvatures.sum(axis=0) + _PENALTY)
    return np.where((right - left) * directions < 0, unsplit, gains)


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
        self._lowest = bins.min(axis=1)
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
        answers, each = above.astype(np.float32), np.arange(len(drawn))
        leaf, last = np.zeros(len(drawn), np.intp), 0.0
        chosen: list[int] = []
        for level in range(DEPTH):
            n_leaves = 2**level
            by_leaf = np.zeros((2 * n_leaves, len(drawn)), np.float32)
            by_leaf[leaf, each], by_leaf[leaf + n_leaves, each] = pull, curvature
            right = answers @ by_leaf.T
            sides = np.stack([right, by_leaf.sum(axis=1) - right])
            gains = sides[..., :n_leaves] ** 2 / (sides[..., n_leaves:] + _PENALTY)
            gains = gains.sum(axis=0)
            if len(bound := np.flatnonzero(self._directions[columns])):
                directions = self._directions[columns[bound], None]
                gains[bound] = _allowed(gains[bound], sides[:, bound], directions)
            gains = gains.sum(axis=1)
            best = int(gains.argmax())
            if chosen and gains[best] <= last:
                break
            self._usefulness[columns[best]] += np.sqrt(max(gains[best] - last, 0))
            chosen.append(best)
            leaf, last = 2 * leaf + above[best], gains[best]
        # Asking a question twice changes nothing, and keeps all trees one shape.
        chosen += chosen[-1:] * (DEPTH - len(chosen))
        return columns[chosen].astype(np.int16), cuts[chosen]

    def _candidates(self, rows: Array) -> tuple[Array, Array, Array]:
        """Splits at random rows' values, half of them in columns that have helped."""
        random = self._random
        chances = (self._chances + self._usefulness / self._usefulness.sum()).cumsum()
        columns = chances[:-1].searchsorted(2 * random.random(_CANDIDATES))
        distinct, places = np.unique(columns, return_inverse=True)
        values = np.array([self._bins[k].take(rows) for k in distinct.tolist()])[places]
        cuts = values[
            np.arange(_CANDIDATES), random.integers(len(rows), size=_CANDIDATES)
        ]
        cuts = cuts - (random.random(_CANDIDATES) < 0.5) * (
            cuts > self._lowest[columns]
        )
        cuts = np.where(self._is_flag[columns], self._lowest[columns], cuts)
        cuts = cuts.astype(np.uint8)
        return columns, cuts, values > cuts[:, None]
