"""A loss summed over the terms of a risk."""

from collections.abc import Sequence

import numpy as np

from ..data import RowSet, Terms
from ..types import Array
from .base import Loss


def risk_of_scores(
    scores: Array, sets: Sequence[RowSet], terms: Terms, loss: Loss
) -> tuple[float, Array]:
    """The terms' summed risk, and its gradient in every row's score."""
    value, gradient = 0.0, np.zeros(len(scores))
    for weight, higher, lower in terms:
        A, B = sets[higher], sets[lower]
        risk = loss.evaluate(scores[A.rows], scores[B.rows], A.shares, B.shares)
        value += weight * risk.value
        gradient[A.rows] += weight * risk.higher
        gradient[B.rows] += weight * risk.lower
    return value, gradient
