"""Batches that hold rows of every set."""

import math
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from torch.utils.data import Sampler

from .._base import seeded_generator
from .._core.data import split_rows
from .._labels import factorize, label_column
from ._losses.base import to_numpy


class SetBatchSampler(Sampler[list[int]]):
    """Batches of row numbers with every set in each, for ``batch_sampler=``.

    An epoch visits every row. Sets come in proportion to their sizes, except that a
    rare set is repeated to make up its minimum, which enlarges the batch.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Each row's label or set id.
    batch_size : int, default=256
        About how many rows a batch has.
    min_per_set : int or "auto", default="auto"
        The fewest rows of a set in a batch, if it has as many. ``"auto"`` is a
        quarter of an equal share, and at least 2.
    random_state : int, RandomState or None, default=None
        Seeds the epochs, each of which is shuffled anew.

    Examples
    --------
    >>> from sklearn_wauc.neural import SetBatchSampler
    >>> [0 in rows for rows in SetBatchSampler([1] + [0] * 11, batch_size=4)]
    [True, True, True]
    """

    def __init__(
        self,
        y: ArrayLike,
        batch_size: int = 256,
        *,
        min_per_set: int | str = "auto",
        random_state: Any = None,
    ) -> None:
        check_scalar(batch_size, "batch_size", Integral, min_val=1)
        distinct, places = factorize(label_column(to_numpy(y)))
        if None in distinct or not distinct:
            raise ValueError("y is empty or has missing values. Give every row a set.")
        self._sets = [rows.rows for rows in split_rows(places, None).values()]
        if min_per_set == "auto":
            min_per_set = max(batch_size // (4 * len(self._sets)), 2)
        self._least = check_scalar(min_per_set, "min_per_set", Integral, min_val=1)
        self._n_batches = math.ceil(len(places) / batch_size)
        self._random = seeded_generator(random_state)

    def __len__(self) -> int:
        return self._n_batches

    def __iter__(self) -> Iterator[list[int]]:
        parts = []
        for rows in self._sets:
            count = max(len(rows), min(self._least, len(rows)) * len(self))
            # One order, cycled, so that no batch has a row twice.
            dealt = np.resize(self._random.permutation(rows), count)
            parts.append(np.split(dealt, count * np.arange(1, len(self)) // len(self)))
        for batch in zip(*parts, strict=True):
            yield np.concatenate(batch).tolist()
