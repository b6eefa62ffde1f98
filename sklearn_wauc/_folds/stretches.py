"""Folds that are stretches of time, since rows of one time give each other away."""

import numpy as np

from .._core.data import Fold, weighted_quantiles
from .._labels import Labels


def stretches_of_time(labels: Labels, count: int) -> list[Fold]:
    """They hold about equally many positives. Empty if those are all of one time.

    No row is trained on that waited for its outcome at the same time as a tested one,
    unless that would leave too few.
    """
    assert labels.times is not None
    assert labels.known_at is not None
    times, high = labels.times.values, labels.sets[-1]
    edges = weighted_quantiles(times[high.rows], high.mass, np.arange(1, count) / count)
    edges = edges[edges > times[high.rows].min()]
    stretches, folds = np.unique(edges).searchsorted(times, "right"), []
    for stretch in np.unique(stretches) if len(edges) else ():
        is_tested = stretches == stretch
        start, end = (
            times[is_tested].min(),
            np.quantile(labels.known_at[is_tested], 0.95),
        )
        is_trained = ~is_tested & ((labels.known_at <= start) | (times >= end))
        if 2 * is_trained[high.rows].sum() < (~is_tested)[high.rows].sum():
            is_trained = ~is_tested
        folds.append(Fold(np.flatnonzero(is_trained), np.flatnonzero(is_tested)))
    return folds
