"""X and y as matching chunks, and one pass over them: a map and a tree of merges."""

import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from dask import delayed
from dask.base import compute

from .._core.data import slices
from .._labels import as_array, check_same_length
from ._summaries import merge

FAN_IN = 8

#: Summarises (a chunk's number, its rows of X, its rows of y) as a dict.
Job = Callable[[int, Any, Any], dict[Any, Any]]


class _MisalignedError(Exception):
    pass


def is_lazy(values: Any) -> bool:
    return hasattr(values, "to_delayed")


def row_chunks(values: Any) -> tuple[list[Any], list[float]]:
    """The chunks and their lengths, which are NaN if unknown."""
    if hasattr(values, "numblocks"):
        whole = values.rechunk(dict.fromkeys(range(1, values.ndim), -1))
        # Unfused, so that a y derived from X shares X's tasks.
        blocks = whole.to_delayed(optimize_graph=False)
        return list(blocks.ravel()), list(values.chunks[0])
    if is_lazy(values):
        parts = values.to_delayed()
        return parts, [np.nan] * len(parts)
    return [values], [len(values)]


def _length(block: Any) -> int:
    return int(block.shape[0])


def _visit(job: Job, number: int, X: Any, y: Any) -> dict[Any, Any]:
    if _length(X) != len(y):
        raise _MisalignedError
    try:
        return job(number, X, y) if len(y) else {}
    except ValueError as error:
        if " row " not in str(error):
            raise
        raise ValueError(f"{error} (Rows are counted within chunk {number}.)") from None


def _spliced(cuts: list[slice], *blocks: Any) -> Any:
    parts = [as_array(block)[cut] for block, cut in zip(blocks, cuts, strict=True)]
    return np.concatenate(parts) if parts else np.zeros(0)


class Chunks:
    """Rows are matched by position. Nothing is kept between passes."""

    def __init__(self, X: Any, y: Any, name: str = "X") -> None:
        if not is_lazy(X):
            raise ValueError(
                f"{name} must be a Dask array or data frame; got {type(X).__name__}. "
                "For data in memory, call the ordinary method or function."
            )
        self._name, self._lazy_y = name, is_lazy(y)
        self._X, self._x_lengths = row_chunks(X)
        self._y, self._y_lengths = row_chunks(y if self._lazy_y else as_array(y))
        # Lengths cost a pass to learn, so first hope that equal counts mean a match.
        known = not np.isnan(self._x_lengths + self._y_lengths).any()
        if len(self._X) != len(self._y) or (
            known and self._x_lengths != self._y_lengths
        ):
            self._align()

    def __len__(self) -> int:
        return len(self._X)

    def summarise(self, job: Job, only: Sequence[int] | None = None) -> dict[Any, Any]:
        """One pass, over all chunks or ``only`` some. Merging is in a fixed order."""
        shared = delayed(job, traverse=False)  # sent once, not with every task
        numbers = range(len(self)) if only is None else only
        level = [delayed(_visit)(shared, k, self._X[k], self._y[k]) for k in numbers]
        while len(level) > 1:
            level = [
                delayed(merge)(*level[some]) for some in slices(len(level), FAN_IN)
            ]
        try:
            with warnings.catch_warnings():
                # A kernel's whitener is megabytes. In the graph, it outlives a worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                return dict(level[0].compute())
        except _MisalignedError:
            if (
                self._x_lengths == self._y_lengths
                and not np.isnan(self._x_lengths).any()
            ):
                raise ValueError(
                    "A chunk's length is not the one that Dask was told, or changes "
                    "between passes. Persist the data, or write it to Parquet first."
                ) from None
            self._align()
            return self.summarise(job, only)

    def _align(self) -> None:
        """Cut y where X is cut."""
        self._x_lengths, y_lengths = compute(
            *(
                list(map(delayed(_length), parts)) if np.isnan(known).any() else known
                for parts, known in (
                    (self._X, self._x_lengths),
                    (self._y, self._y_lengths),
                )
            )
        )
        wanted, given = (np.cumsum([0, *n]) for n in (self._x_lengths, y_lengths))
        check_same_length(self._name, wanted[-1], given[-1])
        aligned = []
        for start, stop in pairwise(wanted):
            used = np.flatnonzero(
                np.minimum(given[1:], stop) > np.maximum(given[:-1], start)
            )
            cuts = [slice(max(start - given[k], 0), stop - given[k]) for k in used]
            splice = delayed(_spliced) if self._lazy_y else _spliced
            aligned.append(splice(cuts, *(self._y[k] for k in used)))
        self._y, self._y_lengths = aligned, self._x_lengths
