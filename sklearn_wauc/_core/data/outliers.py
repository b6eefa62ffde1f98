"""Weighing down rows with a stray value, which would dominate a square loss."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..types import Array, Matrix
from .features import Features
from .sets import RowSet, join
from .thinning import thin

# Gaussian values stray only beyond nine deviations. Tighter limits did harm: in
# real data a heavy tail is often the signal.
# A limit is _MARGIN times this quantile of the distances from the median.
_QUANTILE, _MARGIN = 0.98, 4.0
_SAMPLE_ENTRIES = 2**18
_SCORE_SAMPLE, _FEWEST_SCORES = 4000, 10
# Scores are clipped this many widths of their bulk beyond its ends. Set by hand.
_SCORE_MARGIN = 2.0


def damp_outliers(features: Features, sets: Sequence[RowSet]) -> list[RowSet]:
    """Weigh each `as_counts` row as if its worst value lay at its column's limit."""
    everyone = join(sets)
    sample = everyone[:: sample_step(len(everyone), features.shape[1])]
    return damped(features, sets, *find_limits(features.take(sample.rows), sample.mass))


def sample_step(n_rows: int, width: int) -> int:
    """The spacing of the rows that set the limits."""
    return math.ceil(n_rows / max(_SAMPLE_ENTRIES // width, 1000))


def damped(
    features: Features, sets: Sequence[RowSet], centre: Array, limit: Array
) -> list[RowSet]:
    """`damp_outliers`, with each column's centre and limit already known."""
    inverse = 1 / limit

    def excess(block: Matrix) -> Array:
        if sparse.issparse(block):
            return _sparse_excess(block, centre, inverse)
        ratios = block.astype(float, copy=False)
        ratios -= centre
        ratios *= inverse
        if max(ratios.max(), -ratios.min()) <= 1:
            return np.ones(len(block))
        return np.abs(ratios).max(axis=1)

    ratios = np.ones(features.shape[0])
    rows_in_order = np.sort(join(sets).rows)
    ratios[rows_in_order] = np.clip(features.map_rows(excess, rows_in_order), 1, 1e40)
    worst = [ratios[rows.rows] for rows in sets]
    return [
        rows.scaled(ratio**-2.0) if ratio.max(initial=1) > 1 else rows
        for rows, ratio in zip(sets, worst, strict=True)
    ]


def find_limits(values: Matrix, counts: Array) -> tuple[Array, Array]:
    """Each column's median, and how far from it a value may lie.

    Values at the median do not count, so a rare category is no outlier.
    """
    values = values.toarray() if sparse.issparse(values) else values
    columns = np.array(values.T, dtype=float, order="C")
    everything = np.full(len(columns), counts.sum())
    centre = _value_at(columns, counts, everything / 2)
    distances = np.abs(columns - centre[:, None])
    moved = (distances > 0) @ counts
    # Skip at least the farthest row, so that a lone outlier does not set its own limit.
    passed = np.where(moved > 2.5, np.maximum((1 - _QUANTILE) * moved, 1.5), 0)
    scale = -_value_at(-distances, counts, passed)
    return centre, np.where(scale > 0, _MARGIN * scale, np.inf)


def _value_at(columns: Array, counts: Array, depths: Array) -> Array:
    """For each column, the value at which the running count passes its depth."""
    depths, each = depths + 1e-6, np.arange(len(columns))
    if (counts == 1).all():
        return np.sort(columns)[each, depths.astype(int)]
    order = columns.argsort()
    places = (counts[order].cumsum(axis=1) <= depths[:, None]).sum(axis=1)
    return columns[each, order[each, np.minimum(places, len(counts) - 1)]]


def _sparse_excess(block: Matrix, centre: Array, inverse: Array) -> Array:
    columns = block.indices
    ratios = np.abs(block.data - centre[columns]) * inverse[columns]
    stored = sparse.csr_array((ratios, columns, block.indptr), block.shape)
    worst = stored.max(axis=1).toarray().ravel()
    far = np.flatnonzero(np.abs(centre) * inverse > 1)  # where a zero is itself stray
    zeros = np.abs(block[:, far].toarray() - centre[far]) * inverse[far]
    return np.maximum(worst, zeros.max(axis=1, initial=0))


def clip_outlying_scores(scores: Array, sets: Sequence[RowSet]) -> Array:
    """The scores, clipped where they lie far beyond the bulk of all the sets."""
    ends = []
    for rows in filter(len, sets):
        ranked = np.sort(scores[thin(rows.rows, at_most=_SCORE_SAMPLE)])
        passed = max(
            int((1 - _QUANTILE) * len(ranked)), int(len(ranked) >= _FEWEST_SCORES)
        )
        ends += [ranked[passed], ranked[-1 - passed]]
    reach = _SCORE_MARGIN * np.ptp(ends) or np.inf
    return scores.clip(min(ends) - reach, max(ends) + reach)


def typical_means(scores: Array, sets: Sequence[RowSet]) -> Array:
    """Each set's mean score, which a stray row cannot drag away."""
    scores = clip_outlying_scores(scores, sets)
    return np.array([rows.mean(scores) for rows in sets])


def without_strays(variances: Array, sample: Matrix) -> Array:
    """The columns' variances, but a sample's where stray values have blown them up."""
    centre, limit = find_limits(sample, np.ones(sample.shape[0]))
    blown = np.flatnonzero(variances > limit**2)
    values = sample[:, blown].toarray() if sparse.issparse(sample) else sample[:, blown]
    result = variances.copy()
    result[blown] = np.clip(values - centre[blown], -limit[blown], limit[blown]).var(
        axis=0
    )
    return result
