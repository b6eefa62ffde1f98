"""Couple the one-vs-rest scores of mutually exclusive classes by a softmax.

A row that is likely to be of one class thereby scores lower for the other classes.
"""

import numpy as np
from scipy.special import log_softmax

from .._core.types import Array

#: The inverse temperature of the softmax. On the design tables, 0.5 gained 0.002 AUC
#: and 2.5 lost 0.008.
_SHARPNESS = 0.5


def as_rivals(scores: Array, rivalry: Array | None) -> Array:
    """Return ``log_softmax(t * scores + offsets) / t - cuts``, with t = `_SHARPNESS`.

    ``scores`` has a column for each class, and ``rivalry`` is ``(offsets, cuts)`` from
    `fit_rivalry`. If it is None, the scores are returned unchanged.
    """
    return scores if rivalry is None else _softened(scores, rivalry[0]) - rivalry[1]


def _softened(scores: Array, offsets: Array) -> Array:
    return log_softmax(_SHARPNESS * scores + offsets, axis=1) / _SHARPNESS


def fit_rivalry(scores: Array, codes: Array, weights: Array | None) -> Array:
    """Return each class's softmax offset, and the cut that becomes score zero."""
    mass = np.ones(len(codes)) if weights is None else weights
    counted = mass * (codes.any(axis=1) | ~codes.any())
    sizes = counted @ (codes > 0) + counted.sum() / 1000
    offsets = np.log(sizes) - _SHARPNESS * np.average(scores, 0, counted)
    # Choose the cuts so that each class keeps the same share of rows above zero.
    above = np.average(scores > 0, 0, counted)
    softened = _softened(scores, offsets)
    cuts = [
        _upper_quantile(column, counted, share)
        for column, share in zip(softened.T, above, strict=True)
    ]
    return np.array([offsets, cuts])


def _upper_quantile(values: Array, mass: Array, share: float) -> float:
    distinct, places = np.unique(values[mass > 0], return_inverse=True)
    sizes = np.bincount(places, mass[mass > 0]) / mass.sum()
    return float(np.interp(1 - share, sizes.cumsum() - sizes / 2, distinct))
