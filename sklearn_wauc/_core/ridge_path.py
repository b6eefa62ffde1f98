"""Choosing the L2 penalty from moments alone, so it works for streams too."""

from collections.abc import Sequence

import numpy as np

from .moments import Moments, row_counts
from .sets import Terms
from .square import DIRECT_LIMIT, within_covariance
from .types import Array

_LOG_STEPS = np.arange(-8, 6.1, 0.25)


def noise_alpha(moments: Sequence[Moments]) -> float:
    """A penalty the size of the sampling noise in the outer sets' mean gap.

    It is ``trace(cov_A + cov_B) * (1 / n_A + 1 / n_B) / 4``, and needs variances only.
    """
    low, high = moments[0], moments[-1]
    counts = row_counts([own.size for own in moments])[[0, -1]]
    spread = low.variances.sum() + high.variances.sum()
    # One-row sets have no spread; the gap then supplies the unit.
    spread = spread or np.square(high.mean - low.mean).sum() or 1.0
    return float(spread * (1 / counts).sum() / 4)


def held_out_separation(
    moments: Sequence[Moments], spread: Array, alphas: Array
) -> tuple[Array, Array]:
    """Ridge directions (a column per alpha) and how well each would generalise.

    The second result is the gap between the outer sets' mean scores, in standard
    deviations, with every row left out of its own fit at its set's mean leverage.
    """
    values, vectors = np.linalg.eigh(within_covariance(moments, spread))
    inverse = 1 / (np.maximum(values, 0)[:, None] + alphas)
    gap = moments[-1].mean - moments[0].mean
    directions = vectors @ (inverse * (gap @ vectors)[:, None])
    counts = row_counts([own.size for own in moments])
    separation, variance = gap @ directions, np.zeros(len(alphas))
    for side in (0, -1):
        covariance = moments[side].covariance
        own = np.einsum("ij,ij->j", vectors, covariance @ vectors)
        leverage = own @ inverse / max(counts[side] - 1, 1)
        kept = np.maximum(1 - spread[side] * leverage, 1e-6)
        separation -= leverage / kept
        variance += np.einsum("ij,ij->j", directions, covariance @ directions) / kept**2
    return directions, separation / np.sqrt(np.maximum(variance, 1e-300))


def auto_alpha(moments: Sequence[Moments], terms: Terms, width: int) -> float:
    """The geometric mean of `noise_alpha` and the best held-out penalty.

    The held-out estimate is noisy on its own, and fails with more features
    (``width``) than rows; there `noise_alpha` stands alone.
    """
    anchor = noise_alpha(moments)
    counts = row_counts([own.size for own in moments])[[0, -1]]
    if width > min(counts.sum(), DIRECT_LIMIT) or counts.min() < 2:
        return anchor
    _, separation = held_out_separation(
        moments, terms.spread, anchor * np.exp(_LOG_STEPS)
    )
    return float(anchor * np.exp(_LOG_STEPS[separation.argmax()] / 2))
