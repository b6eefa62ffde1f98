"""Columns as normal scores of their ranks, which no unit, skew or stray value moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from ..types import Array, Matrix
from .layout import NO_COLUMNS
from .memory import slices

_ROWS_AT_ONCE = 8192
_MOST_COLUMNS, _MOST_RARE_COLUMNS = 512, 256
_FEW_COLUMNS = 64
_KNOTS = ndtr(np.linspace(-4, 4, 257))  # closer in the tails, where rare events are
BINS_PER_UNIT = 31.83  # not round, so that no value falls on a bin's edge
BIN_CENTRES = (np.arange(256) - 127.5) / BINS_PER_UNIT
DENSE_VIEWS = "normal", "plain", "bins"
# The rest were set by hand.
_FARTHEST_PLAIN = 20  # where `Views.plain` is clipped, in widths of the central 95%
_STEP_SHARE = 0.05  # a value that more of the rows have gets knots on both sides
# In a table of many columns, one is dropped unless more rows than the lesser of this
# share and this count differ from its commonest value.
_RARE_SHARE, _RARE_COUNT = 0.005, 20


class QuantileMap(TypedDict):
    """For each kept column, rising ``knots`` and their ``scores``, laid end to end.

    A column of two values scores 0 and 1. ``gaps`` are columns to mark the NaN of.
    """

    columns: Array
    starts: Array
    knots: Array
    scores: Array
    gaps: Array


@dataclass(frozen=True)
class Views:
    """Rows in the forms that different models want. Each is made on first use."""

    #: All the columns as numbers, dense or sparse, and NaN in the gaps.
    encoded: Matrix
    quantiles: QuantileMap
    #: The columns as the user gave them, if a learner reads those.
    raw: Any = None

    def prepare(self, forms: Sequence[str]) -> None:
        """Make these `DENSE_VIEWS` now, a block at a time, to save memory."""
        forms = [form for form in forms if form not in vars(self)]
        n_rows, made = self.encoded.shape[0], {}
        for rows in slices(n_rows, _ROWS_AT_ONCE):
            block = Views(self.encoded[rows], self.quantiles)
            for form in forms:
                part = getattr(block, form)
                if form not in made:
                    shape = len(self.is_flag), n_rows
                    whole = np.empty(
                        shape if form == "bins" else shape[::-1], part.dtype
                    )
                    made[form] = whole
                made[form][np.s_[:, rows] if form == "bins" else rows] = part
        vars(self).update(made)

    @cached_property
    def is_flag(self) -> Array:
        """Which columns of the views have only two values."""
        sizes = np.diff(self.quantiles["starts"])
        return np.r_[sizes <= 2, np.ones(len(self.quantiles["gaps"]), dtype=bool)]

    @cached_property
    def _by_column(self) -> tuple[Array, Array]:
        quantiles, n_rows = self.quantiles, self.encoded.shape[0]
        normal, plain = np.empty((2, len(self.is_flag), n_rows), np.float32)
        X = _column_major(self.encoded, quantiles["columns"])
        for k, (start, stop) in enumerate(pairwise(quantiles["starts"])):
            values, knots = _column(X, k), quantiles["knots"][start:stop]
            if len(knots) <= 2:
                is_rare_high = quantiles["scores"][stop - 1] > 0
                middle = knots[0] / 2 + knots[-1] / 2
                normal[k] = values > middle if is_rare_high else values < middle
                plain[k] = normal[k] = normal[k] * (len(knots) - 1)
                continue
            scores = quantiles["scores"][start:stop]
            median, low, high = np.interp([0, -2, 2], scores, knots)
            values = np.where(np.isnan(values), median, values)
            normal[k] = np.interp(values, knots, scores)
            spread = high - low or knots[-1] - knots[0]
            values = np.clip(values, knots[0], knots[-1]) - median
            plain[k] = np.clip(values / spread, -_FARTHEST_PLAIN, _FARTHEST_PLAIN)
        for k, gaps in enumerate(quantiles["gaps"], len(quantiles["columns"])):
            plain[k] = normal[k] = np.isnan(_column(X, gaps))
        return normal, plain

    @cached_property
    def normal(self) -> Array:
        """Rows of normal scores."""
        return np.ascontiguousarray(self._by_column[0].T)

    @cached_property
    def plain(self) -> Array:
        """Rows whose columns keep their shape, but not their unit."""
        return np.ascontiguousarray(self._by_column[1].T)

    @cached_property
    def bins(self) -> Array:
        """The normal scores as bytes, a row for each column."""
        scaled = self._by_column[0] * np.float32(BINS_PER_UNIT) + np.float32(128.01)
        return scaled.clip(0, 255, out=scaled).astype(np.uint8)


def _column_major(X: Matrix, columns: Array) -> Matrix:
    return X[:, columns].tocsc() if sparse.issparse(X) else X.T[columns]


def _column(X: Matrix, k: int) -> Array:
    if not sparse.issparse(X):
        return X[k].astype(float, copy=False)
    values, stored = np.zeros(X.shape[0]), slice(X.indptr[k], X.indptr[k + 1])
    values[X.indices[stored]] = X.data[stored]
    return values


def fit_quantiles(
    X: Matrix, weights: Array, apart: Array = NO_COLUMNS
) -> tuple[QuantileMap, bool]:
    """The map of the columns that most rows vary in, and whether it omits any.

    ``weights`` are counts of rows. The columns ``apart`` are not considered.
    """
    is_wide = X.shape[1] > _MOST_RARE_COLUMNS
    filled = (X != 0).T @ weights if is_wide else np.ones(X.shape[1])
    filled[apart] = 0
    n_common = int(np.sum(filled > filled.max() / 2))
    count = min(
        np.clip(n_common, _MOST_RARE_COLUMNS, _MOST_COLUMNS), np.sum(filled > 0)
    )
    candidates = np.sort(np.argsort(-filled.round(6), kind="stable")[:count])
    by_column, omits = (
        _column_major(X, candidates),
        len(candidates) < X.shape[1] - len(apart),
    )
    least = (
        min(_RARE_SHARE * weights.sum(), _RARE_COUNT)
        if X.shape[1] - len(apart) > _FEW_COLUMNS
        else 0
    )
    kept, has_gaps = [], []
    for k, column in enumerate(candidates):
        values = _column(by_column, k)
        gaps = np.isnan(values)
        knots, scores, n_varied = _knots(values[~gaps], weights[~gaps])
        if n_varied > least or gaps.any():
            kept.append((column, knots, scores))
            has_gaps.append(gaps.any())
        else:
            omits |= n_varied > 0
    kept = kept or [(0, np.zeros(1), np.zeros(1))]
    columns, all_knots, all_scores = zip(*kept, strict=True)
    found: QuantileMap = {
        "columns": np.array(columns),
        "starts": np.cumsum([0, *map(len, all_knots)]),
        "knots": np.concatenate(all_knots),
        "scores": np.concatenate(all_scores),
        "gaps": np.flatnonzero(has_gaps),
    }
    return found, bool(omits)


def _knots(values: Array, weights: Array) -> tuple[Array, Array, float]:
    """Knots, their scores, and the weight of the rows without the commonest value."""
    if not len(values) or (low := values.min()) == (high := values.max()):
        return np.zeros(1), np.zeros(1), 0.0
    is_high = values == high
    if (is_high | (values == low)).all():  # saves a sort
        distinct, counts = np.array([low, high]), np.bincount(is_high, weights)
        is_rare_high = counts[1] <= counts[0] * (1 + 1e-9)
        return (
            distinct,
            np.array([1.0 - is_rare_high, 1.0 * is_rare_high]),
            counts.min(),
        )
    distinct, places = np.unique(values, return_inverse=True)
    counts = np.bincount(places, weights)
    running = counts.cumsum()
    picked = np.arange(len(distinct))
    if len(distinct) > len(_KNOTS):
        picked = running[:-1].searchsorted((_KNOTS + 1e-11) * running[-1])
        # A value that many rows share is a step, which needs knots on both sides.
        steps = np.flatnonzero(counts > _STEP_SHARE * running[-1])
        picked = np.r_[picked, steps - 1, steps + 1].clip(0, len(distinct) - 1)
        picked = np.unique(picked)
    scores = ndtri((running - counts / 2)[picked] / running[-1]).clip(-4, 4)
    return distinct[picked], scores, running[-1] - counts.max()
