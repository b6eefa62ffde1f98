"""Hiding and flipping true labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import random_generator
from .._core.types import Array
from .._labels import NEGATIVE, POSITIVE, check_share_pair, read_labels


def shuffled_classes(y: Any, random_state: Any) -> Iterator[tuple[int, Array]]:
    """The code and the shuffled rows of the positives, then of the negatives."""
    sets = read_labels(y).require_two().sets
    random = random_generator(random_state)
    yield POSITIVE, random.permutation(sets[-1].rows)
    yield NEGATIVE, random.permutation(sets[0].rows)


def hide_labels(
    y: ArrayLike, *, keep: float | tuple[float, float] = 0.1, random_state: Any = None
) -> Array:
    """Keep a random share of each class's labels, and mark the rest unlabeled.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        True labels: two values, of which the greater is positive (so in 0/1 labels
        0 is negative). With all three codes, the zeros stay unlabeled.
    keep : float or (float, float), default=0.1
        The share that stays labelled; a pair is for (positives, negatives), so
        ``(0.2, 0)`` makes positive-unlabeled data. A share above zero keeps at
        least one row.
    random_state : int, RandomState or None, default=None
        Seeds the choice of rows.

    Returns
    -------
    ndarray of shape (n_samples,)
        The codes +1, -1 and 0.

    Examples
    --------
    >>> from sklearn_wauc.datasets import hide_labels
    >>> hide_labels([1, 1, 1, 1, 0, 0], keep=(0.5, 0), random_state=0)
    array([0, 0, 1, 1, 0, 0])
    """
    shares = check_share_pair(keep, "keep")
    weak = np.zeros(np.shape(y)[0], dtype=int)
    for (code, rows), share in zip(
        shuffled_classes(y, random_state), shares, strict=True
    ):
        weak[rows[: max(round(share * len(rows)), int(share > 0))]] = code
    return weak


def flip_labels(
    y: ArrayLike, *, rate: float | tuple[float, float] = 0.2, random_state: Any = None
) -> Array:
    """Give a random share of each class the opposite label.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        True labels: two values, of which the greater is positive (so in 0/1 labels
        0 is negative). With all three codes, the zeros stay unlabeled.
    rate : float or (float, float), default=0.2
        The share to flip; a pair is for (positives, negatives). This is not the
        ``contamination`` of the result, unless the classes are equally large.
    random_state : int, RandomState or None, default=None
        Seeds the choice of rows.

    Returns
    -------
    ndarray of shape (n_samples,)
        The codes +1 and -1, and 0 where `y` was unlabeled.

    Examples
    --------
    >>> from sklearn_wauc.datasets import flip_labels
    >>> flip_labels([1, 1, 1, 1, -1, -1, 0], rate=(0.25, 0), random_state=0)
    array([ 1,  1, -1,  1, -1, -1,  0])
    """
    shares = check_share_pair(rate, "rate")
    weak = np.zeros(np.shape(y)[0], dtype=int)
    for (code, rows), share in zip(
        shuffled_classes(y, random_state), shares, strict=True
    ):
        weak[rows] = code
        weak[rows[: round(share * len(rows))]] = -code
    return weak
