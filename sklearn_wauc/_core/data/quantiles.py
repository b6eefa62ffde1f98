"""Columns as normal scores of their ranks, which no unit, skew or stray value moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from ..types import Array, Matrix
from .centres import ROWS_IN_A_CENTRE, shared_values
from .layout import NO_COLUMNS
from .memory import slices

_ROWS_AT_ONCE, _CELLS_AT_ONCE = 8192, 2**16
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


class QuantileReader:
    """Turns rows into their normal scores and their plain values, a row per column."""

    def __init__(self, quantiles: QuantileMap) -> None:
        knots, scores, starts = (quantiles[k] for k in ("knots", "scores", "starts"))
        self._columns, self._gaps = quantiles["columns"], quantiles["gaps"]
        sizes, first, last = np.diff(starts), knots[starts[:-1]], knots[starts[1:] - 1]
        self._flags, self._curved = map(np.flatnonzero, (sizes <= 2, sizes > 2))
        # A flag is 1 where it has its rarer value.
        signs = np.where(scores[starts[1:] - 1] > 0, 1, -1) * (sizes - 1)
        self._steps = np.c_[first / 2 + last / 2, signs][self._flags, :, None]
        spans = [slice(starts[k], starts[k + 1]) for k in self._curved]
        self._curves = [(knots[span], scores[span]) for span in spans]
        middles = [np.interp([0, -2, 2], *curve[::-1]) for curve in self._curves]
        median, low, high = np.reshape(middles, (-1, 3)).T
        first, last = first[self._curved], last[self._curved]
        spread = np.where(high == low, last - first, high - low)
        self._ranges = np.c_[median, spread, first, last][..., None]

    def __call__(self, encoded: Matrix) -> tuple[Array, Array]:
        X, n_rows = _column_major(encoded, self._columns), encoded.shape[0]
        width, step = len(self._columns), max(_CELLS_AT_ONCE // max(n_rows, 1), 1)
        normal, plain = np.empty((2, width + len(self._gaps), n_rows), np.float32)
        for some in slices(len(self._flags), step):
            places, (middles, signs) = (
                self._flags[some],
                self._steps[some].swapaxes(0, 1),
            )
            is_rare = _columns(X, places) * signs > middles * signs
            plain[places] = normal[places] = is_rare
        for some in slices(len(self._curved), step):
            places, ranges = self._curved[some], self._ranges[some]
            values, (median, spread, first, last) = (
                _columns(X, places),
                ranges.swapaxes(0, 1),
            )
            values = np.where(np.isnan(values), median, values)
            normal[places] = [
                np.interp(column, *curve)
                for column, curve in zip(values, self._curves[some], strict=True)
            ]
            values = (np.minimum(np.maximum(values, first), last) - median) / spread
            plain[places] = values.clip(-_FARTHEST_PLAIN, _FARTHEST_PLAIN)
        for some in slices(len(self._gaps), step):
            is_gap = np.isnan(_columns(X, self._gaps[some]))
            plain[width:][some] = normal[width:][some] = is_gap
        return normal, plain


@dataclass(frozen=True)
class Views:
    """Rows in the forms that different models want. Each is made on first use."""

    #: All the columns as numbers, dense or sparse, and NaN in the gaps.
    encoded: Matrix
    quantiles: QuantileMap
    #: The columns as the user gave them, if a learner reads those.
    raw: Any = None
    #: That of ``quantiles``, if it has been set up already.
    reader: QuantileReader | None = None

    def prepare(self, forms: Sequence[str]) -> None:
        """Make these `DENSE_VIEWS` now, a block at a time, to save memory."""
        forms = [form for form in forms if form not in vars(self)]
        reader = self.reader or QuantileReader(self.quantiles)
        n_rows, made = self.encoded.shape[0], {}
        for rows in slices(n_rows, _ROWS_AT_ONCE):
            block = Views(self.encoded[rows], self.quantiles, None, reader)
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
        return (self.reader or QuantileReader(self.quantiles))(self.encoded)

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


def _columns(X: Matrix, places: Any) -> Array:
    """Some of the result of `_column_major`, a row for each."""
    if not sparse.issparse(X):
        return X[places].astype(float, copy=False)
    values = np.zeros((len(places), X.shape[0]))
    for column, k in zip(values, places, strict=True):
        stored = slice(X.indptr[k], X.indptr[k + 1])
        column[X.indices[stored]] = X.data[stored]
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
        values = _columns(by_column, [k])[0]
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
    n_varied = counts.sum() - counts.max()
    distinct, counts = shared_values(distinct, counts / min(weights.min(), 1))
    running = counts.cumsum()
    scores = ndtri((running - counts / 2) / running[-1]).clip(-4, 4)
    # With only two knots the column would be read as a flag.
    if (is_shared := counts > ROWS_IN_A_CENTRE - 1e-6).sum() > 2:
        distinct, counts, scores = (v[is_shared] for v in (distinct, counts, scores))
        running = counts.cumsum()
    elif len(distinct) < 3:
        return np.array([low, low / 2 + high / 2, high]), np.arange(-1.0, 2), n_varied
    picked = np.arange(len(distinct))
    if len(distinct) > len(_KNOTS):
        picked = running[:-1].searchsorted((_KNOTS + 1e-11) * running[-1])
        # A value that many rows share is a step, which needs knots on both sides.
        steps = np.flatnonzero(counts > _STEP_SHARE * running[-1])
        picked = np.r_[picked, steps - 1, steps + 1].clip(0, len(distinct) - 1)
        picked = np.unique(picked)
    return distinct[picked], scores[picked], n_varied
