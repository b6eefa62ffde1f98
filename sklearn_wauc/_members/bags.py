"""Members that score whole bags, and the bag summaries that they read.

A bag's ``encoded`` view holds the mean, maximum and minimum of its rows' columns, and
its size. The ordinary members read that. Its ``raw`` view holds the maximum and the
mean of its rows' scores, followed by its rows' mean kernel value at each landmark.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from .._core.data import (
    ROWS_IN_A_CENTRE,
    Features,
    RowSet,
    Terms,
    Views,
    centres_of,
    slices,
)
from .._core.protocols import Comparison, Fit
from .._core.types import Array
from .._core.weak import POOLINGS
from .._engine import Member
from .closed_form import solve

# The number of landmarks was not tuned.
_LANDMARKS = 300
_ROWS_AT_ONCE = 8192


class BagRows(NamedTuple):
    """Rows sorted by bag. ``places`` index a `Views`, and ``bags`` count from 0."""

    places: Array
    bags: Array
    counts: Array
    scores: Array


@dataclass(frozen=True)
class BagSummariser:
    """Computes the bags' summaries. The kernel is ``exp(-gamma * distance ** 2)``."""

    landmarks: Array
    gamma: float

    @classmethod
    def of(cls, views: Views, random: np.random.Generator) -> "BagSummariser":
        chosen = random.permutation(len(views.normal))[: _LANDMARKS * ROWS_IN_A_CENTRE]
        landmarks = centres_of(views.normal[chosen]).astype(np.float32)
        squares = pdist(landmarks, "sqeuclidean")
        gamma = 2 / np.median(squares[squares > 0]) if squares.any() else 1.0
        return cls(landmarks, float(gamma))

    def __call__(self, views: Views, rows: BagRows) -> tuple[Array, Array]:
        """Return the bags' ``encoded`` and ``raw`` views."""
        sizes, width = np.bincount(rows.bags, rows.counts), len(views.is_flag)
        sums = np.zeros((len(sizes), width + 1 + len(self.landmarks)))
        tops = np.full((len(sizes), 2 * np.sum(~views.is_flag) + 1), -np.inf)
        for block in slices(len(rows.places), _ROWS_AT_ONCE):
            normal = views.normal[rows.places[block]].astype(float)
            # Flags need no maximum or minimum, since their mean implies both.
            numbers, scores = normal[:, ~views.is_flag], rows.scores[block]
            bags, starts = np.unique(rows.bags[block], return_index=True)
            values = np.c_[normal, scores, self._kernels(normal)]
            sums[bags] += np.add.reduceat(values * rows.counts[block, None], starts)
            highest = np.maximum.reduceat(np.c_[scores, numbers, -numbers], starts)
            tops[bags] = np.maximum(tops[bags], highest)
        means = sums / sizes[:, None]
        # Round, so that bags with the same rows in a different order stay equal.
        encoded = np.c_[means[:, :width].round(6), tops[:, 1:], sizes.round()]
        return encoded, np.c_[tops[:, 0], means[:, width:]]

    def _kernels(self, rows: Array) -> Array:
        landmarks = self.landmarks.astype(float)
        squares = (rows**2).sum(axis=1)[:, None] - 2 * rows @ landmarks.T
        return np.exp(-self.gamma * (squares + (landmarks**2).sum(axis=1)))


@dataclass(frozen=True)
class PooledFit(Fit):
    pooling: str

    def score(self, views: Views) -> Array:
        return views.raw[:, POOLINGS.index(self.pooling)]


class Pooled(Member):
    """The maximum or mean of a bag's row scores, which are out-of-fold in training."""

    reads = ("raw",)

    def __init__(self, pooling: str) -> None:
        self._pooling = pooling

    @property
    def name(self) -> str:
        return self._pooling

    def fit(self, sets: list[RowSet], terms: Terms) -> PooledFit:
        return PooledFit(self._pooling)


@dataclass(frozen=True)
class SetKernelFit(Fit):
    coef: Array

    def score(self, views: Views) -> Array:
        return views.raw[:, len(POOLINGS) :] @ self.coef


class SetKernel(Member):
    """A linear model of the mean kernel between a bag's rows and each landmark."""

    reads = ("raw",)

    @property
    def name(self) -> str:
        return "set_kernel"

    def fit(self, sets: list[RowSet], terms: Terms) -> SetKernelFit:
        features = Features(self.views.raw[:, len(POOLINGS) :], 1)
        return SetKernelFit(solve(features, Comparison(sets, terms)))
