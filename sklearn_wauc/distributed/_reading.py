"""What a worker does first with a chunk: check it, map it and split it into sets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._base import check_features, check_finite
from .._core.data import (
    Features,
    KernelRows,
    NotFiniteError,
    RowSet,
    damped,
    split_rows,
)
from .._core.types import Array, Matrix
from .._labels import check_binary, distinct_labels, distinct_sets, require_few_sets

_NO_ROWS = RowSet(np.zeros(0, dtype=int))


@contextmanager
def checked(block: Any) -> Iterator[Features]:
    """The chunk's features. A NaN is found by the sums, then explained as usual."""
    names = BaseEstimator()
    features = check_features(names, block, reset=True, finite=False)
    try:
        yield replace(features, n_jobs=1)  # Dask has the threads
    except NotFiniteError:
        check_finite(names, features)
        raise


@dataclass(frozen=True)
class Reader:
    """``order`` and ``ordered`` are for set ids; the rest is learnt pass by pass."""

    ordered: bool = False
    order: Any = None
    labels: tuple[Any, ...] = ()
    kernel: Callable[[Matrix], Array] | None = None
    whitener: Array | None = None
    limits: tuple[Array, Array] | None = None

    def by_label(self, y: Any) -> dict[Any, RowSet]:
        labels, ranks = (
            distinct_sets(y, self.order) if self.ordered else distinct_labels(y)
        )
        if self.ordered:
            require_few_sets(len(labels))
        else:
            check_binary(labels)
        names = labels.tolist()
        return {names[rank]: rows for rank, rows in split_rows(ranks, None).items()}

    def sets(self, y: Any) -> list[RowSet]:
        """The chunk's rows of every set, lowest first."""
        found = self.by_label(y)
        return [found.get(label, _NO_ROWS) for label in self.labels]

    def read(self, X: Any, y: Any) -> tuple[Features, list[RowSet]]:
        with checked(X) as features:
            sets = self.sets(y)
        if self.kernel is not None and self.whitener is not None:
            mapped = _Mapped(self.kernel, self.whitener)
            rows = KernelRows(features.source, mapped, self.whitener.shape[1])
            features = replace(features, source=rows, from_kernel=True)
        if self.limits is not None:
            sets = damped(features, sets, *self.limits)
        return features, sets


@dataclass(frozen=True)
class _Mapped:
    kernel: Callable[[Matrix], Array]
    whitener: Array

    def __call__(self, block: Matrix) -> Array:
        return self.kernel(block) @ self.whitener
