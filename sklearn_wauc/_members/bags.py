"""Members that score whole bags, and the views of bags that they read.

A bag's ``encoded`` view sums up its rows' columns, for the usual members. Its ``raw``
view holds the highest and the mean score of its rows, and then their mean kernels.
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

_LANDMARKS = 300  # set by hand
_ROWS_AT_ONCE = 8192


class BagRows(NamedTuple):
    """Rows of some `Views`, sorted by their bags, which are numbered from 0."""

    places: Array
    bags: Array
    counts: Array
    scores: Array


@dataclass(frozen=True)
class BagSummariser:
    """Turns rows into bags. The kernel is ``exp(-gamma * distance ** 2)``."""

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
        """The bags' ``encoded`` and ``raw`` views."""
        sizes, width = np.bincount(rows.bags, rows.counts), len(views.is_flag)
        sums = np.zeros((len(sizes), width + 1 + len(self.landmarks)))
        tops = np.full((len(sizes), 2 * np.sum(~views.is_flag) + 1), -np.inf)
        for block in slices(len(rows.places), _ROWS_AT_ONCE):
            normal = views.normal[rows.places[block]].astype(float)
            # A flag's mean tells its highest and its lowest value too.
            numbers, scores = normal[:, ~views.is_flag], rows.scores[block]
            bags, starts = np.unique(rows.bags[block], return_index=True)
            values = np.c_[normal, scores, self._kernels(normal)]
            sums[bags] += np.add.reduceat(values * rows.counts[block, None], starts)
            highest = np.maximum.reduceat(np.c_[scores, numbers, -numbers], starts)
            tops[bags] = np.maximum(tops[bags], highest)
        means = sums / sizes[:, None]
        # Rounded, so that bags with equal rows stay equal whatever their order.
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
    """The rows' scores, pooled. In training those are held-out scores."""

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
