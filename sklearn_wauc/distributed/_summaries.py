"""What chunks send back, and how it merges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core.data import stack_rows, thin
from .._core.types import Array, Matrix


@dataclass(frozen=True)
class Sketch:
    """Weighted scores, rising, cut down to at most ``size`` quantiles.

    Each cut moves the share below any value by at most ``1 / (2 * size)``.
    """

    values: Array
    weights: Array
    size: int

    @classmethod
    def of(cls, values: Array, weights: Array, size: int) -> Self:
        order = values.argsort()
        whole = cls(values[order], weights[order], size)
        if len(values) <= size:
            return whole
        return cls(whole.quantiles(), np.full(size, weights.sum() / size), size)

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        values = np.concatenate([part.values for part in parts])
        return cls.of(values, np.concatenate([p.weights for p in parts]), parts[0].size)

    def quantiles(self) -> Array:
        """The middles of ``size`` cells of equal weight."""
        running = self.weights.cumsum()
        middles = (np.arange(self.size) + 0.5) * (running[-1] / self.size)
        return self.values[running.searchsorted(middles)]


@dataclass(frozen=True)
class Sample:
    """Rows, thinned evenly to at most ``size``."""

    rows: Matrix
    size: int

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        rows, size = stack_rows([part.rows for part in parts]), parts[0].size
        return cls(thin(rows, at_most=size), size)


def merge(*parts: Any) -> Any:
    """Merge dicts by key, tuples by place, and all else by its own rule or by ``+``."""
    first = parts[0]
    if isinstance(first, dict):
        keys = dict.fromkeys(key for part in parts for key in part)
        return {key: merge(*(p[key] for p in parts if key in p)) for key in keys}
    if isinstance(first, tuple):
        return tuple(merge(*same) for same in zip(*parts, strict=True))
    if isinstance(first, list):
        return [item for part in parts for item in part]
    if isinstance(first, Sketch | Sample):
        return first.merged(parts)
    return sum(parts[1:], start=first)
