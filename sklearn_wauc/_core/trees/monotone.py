"""Making a symmetric tree's leaves rise or fall with some of its levels."""

import numpy as np

from ..types import Array

_PASSES = 2


def monotone_leaves(leaves: Array, weights: Array, directions: Array) -> Array:
    """Leaves near these, by their weights. Each level has a direction: 1, -1 or 0.

    Neighbours in the wrong order are pooled. What little disorder that leaves is ended
    by the mean of the nearest ordered tree from above and from below.
    """
    shape, axes = (2,) * len(directions), np.flatnonzero(directions)
    values, mass = leaves.reshape(shape).copy(), weights.reshape(shape) + 1e-9
    falling = tuple(np.flatnonzero(directions < 0).tolist())
    rising, mass = np.flip(values, falling), np.flip(mass, falling)  # views
    for axis in np.tile(axes, _PASSES if len(axes) > 1 else 1):
        pairs, sizes = rising.swapaxes(0, axis), mass.swapaxes(0, axis)
        pooled = (pairs * sizes).sum(axis=0) / sizes.sum(axis=0)
        pairs[:] = np.where(pairs[0] > pairs[1], pooled, pairs)
    above, below = rising.copy(), rising.copy()
    for axis in axes:
        pairs = above.swapaxes(0, axis)
        pairs[1] = np.maximum(*pairs)
        pairs = below.swapaxes(0, axis)
        pairs[0] = np.minimum(*pairs)
    rising[:] = above / 2 + below / 2
    return values.ravel()
