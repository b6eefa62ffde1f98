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
    join,
    split_rows,
)
from .._core.types import Array, Matrix
from .._labels import (
    are_codes,
    check_binary,
    check_reviewed,
    check_weights,
    distinct_labels,
    distinct_sets,
    require_few_sets,
)
from ._chunks import ChunkLabels

REFUTED, CONFIRMED = "refuted in a review", "confirmed in a review"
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
    #: For weights that are no counts: what makes each set's sum to its effective size.
    weight_factors: Array | None = None
    limits: tuple[Array, Array] | None = None

    def by_label(self, given: ChunkLabels) -> dict[Any, RowSet]:
        """Reviewed rows come under 0, and again under `REFUTED` or `CONFIRMED`."""
        y, weights = given.y, check_weights(given.weights, len(given.y))
        labels, ranks = (
            distinct_sets(y, self.order) if self.ordered else distinct_labels(y)
        )
        if self.ordered:
            require_few_sets(len(labels))
        else:
            check_binary(labels)
        names = labels.tolist()
        found = {names[rank]: rows for rank, rows in split_rows(ranks, weights).items()}
        if given.reviewed is None:
            return found
        if not are_codes(labels):
            raise ValueError("With reviewed=, code y as +1, -1 and 0.")
        mask = check_reviewed(given.reviewed, len(ranks)) > 0
        for code, key in (-1, REFUTED), (1, CONFIRMED):
            coded = found.get(code, _NO_ROWS)
            found[key], found[code] = coded[mask[coded.rows]], coded[~mask[coded.rows]]
        parts = [found[key] for key in (0, REFUTED, CONFIRMED) if found.get(key)]
        if parts:
            both = join(parts)
            found[0] = RowSet(both.rows, both.weights)
        return {key: rows for key, rows in found.items() if rows}

    def sets(self, y: Any) -> list[RowSet]:
        """The chunk's rows of every set, lowest first."""
        found = self.by_label(y)
        return [found.get(label, _NO_ROWS) for label in self.labels]

    def read(self, X: Any, y: Any) -> tuple[Features, list[RowSet]]:
        with checked(X) as features:
            sets = self.sets(y)
        if self.weight_factors is not None:
            pairs = zip(sets, self.weight_factors, strict=True)
            sets = [rows.scaled(factor) for rows, factor in pairs]
        elif y.weights is not None:
            sets = [replace(rows, copies=rows.weights) for rows in sets]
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
