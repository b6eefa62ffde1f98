"""X and y as matching chunks, and one pass over them: a map and a tree of merges."""

import re
import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from dask import delayed
from dask.base import compute
from dask.utils import key_split

from .._core.data import slices
from .._labels import as_array, check_declared_order, check_same_length
from ._summaries import merge

FAN_IN = 8
_COLUMNS = "y", "sample_weight", "reviewed"
_SHUFFLE = re.compile(
    "(task|simple|disk|p2p)shuffle|shuffle.(p2p|transfer|barrier)|hash.?join"
)

#: Summarises (a chunk's number, its rows of X, its `Labels`) as a dict.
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


class ChunkLabels(NamedTuple):
    """A chunk's y, with its weights and its marks of reviewed rows."""

    y: Any
    weights: Any = None
    reviewed: Any = None


def _visit(job: Job, number: int, X: Any, *columns: Any) -> dict[Any, Any]:
    if any(column is not None and _length(X) != len(column) for column in columns):
        raise _MisalignedError
    try:
        return job(number, X, ChunkLabels(*columns)) if _length(X) else {}
    except ValueError as error:
        if " row " not in str(error):
            raise
        raise ValueError(f"{error} (Rows are counted within chunk {number}.)") from None


def _as_column(values: Any) -> Any:
    """An array in which masked entries are missing."""
    if np.ma.is_masked(values):
        return np.ma.masked_array(values, dtype=object).filled(np.nan)
    return as_array(values)


def _spliced(cuts: list[slice], *blocks: Any) -> Any:
    parts = [_as_column(block)[cut] for block, cut in zip(blocks, cuts, strict=True)]
    return np.concatenate(parts) if parts else np.zeros(0)


def refuse_shuffled(values: Any, name: str) -> None:
    """Rows with tied keys leave a shuffle in any order, and each input has its own."""
    if is_lazy(values) and any(
        map(_SHUFFLE.search, {*map(key_split, values.__dask_graph__())})
    ):
        raise ValueError(
            f"{name} comes from a sort, a join or another shuffle, whose rows "
            "may arrive in another order each time. Call persist() on the frame "
            "before taking columns from it, or write it to Parquet."
        )


def refuse_declared_order(y: Any) -> None:
    """A chunk may show too few of y's categories to tell that they sort another way."""
    dtype: Any = getattr(y, "dtype", None)
    if getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum":
        found = np.array(list(dtype.categories))
        check_declared_order(SimpleNamespace(dtype=dtype), found, "Code y as numbers.")


class Chunks:
    """Rows are matched by position. Nothing is kept between passes."""

    def __init__(self, X: Any, labels: ChunkLabels, name: str = "X") -> None:
        if not is_lazy(X):
            raise ValueError(
                f"{name} must be a Dask array or data frame; got {type(X).__name__}. "
                "For data in memory, call the ordinary method or function."
            )
        for input_name, values in zip((name, *_COLUMNS), (X, *labels), strict=True):
            refuse_shuffled(values, input_name)
        self._name, self._lazy = name, list(map(is_lazy, labels))
        self._X, self._lengths = row_chunks(X)
        self._columns = {
            k: row_chunks(column if is_lazy(column) else _as_column(column))
            for k, column in enumerate(labels)
            if column is not None or not k
        }
        # Finding lengths costs a pass, so assume that equally many chunks line up.
        # If they do not, `summarise` notices and aligns them.
        for _, lengths in self._columns.values():
            known = not np.isnan(self._lengths + lengths).any()
            if len(lengths) != len(self) or (known and lengths != self._lengths):
                self._align()
                break

    def __len__(self) -> int:
        return len(self._X)

    def summarise(self, job: Job, only: Sequence[int] | None = None) -> dict[Any, Any]:
        """One pass, over all chunks or ``only`` some. Merging is in a fixed order."""
        shared = delayed(job, traverse=False)  # sent once, not with every task
        numbers = range(len(self)) if only is None else only
        columns = [self._columns.get(k, ([None] * len(self),))[0] for k in range(3)]
        level = [
            delayed(_visit)(shared, k, self._X[k], *(column[k] for column in columns))
            for k in numbers
        ]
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
            same = all(
                lengths == self._lengths for _, lengths in self._columns.values()
            )
            if same and not np.isnan(self._lengths).any():
                raise ValueError(
                    "A chunk's length is not the one that Dask was told, or changes "
                    "between passes. Persist the data, or write it to Parquet first."
                ) from None
            self._align()
            return self.summarise(job, only)

    def _align(self) -> None:
        """Cut y and its companions where X is cut."""
        self._lengths, *found = compute(
            *(
                list(map(delayed(_length), parts)) if np.isnan(known).any() else known
                for parts, known in ((self._X, self._lengths), *self._columns.values())
            )
        )
        wanted = np.cumsum([0, *self._lengths])
        for (key, (parts, _)), lengths in zip(
            [*self._columns.items()], found, strict=True
        ):
            given, aligned = np.cumsum([0, *lengths]), []
            if key:
                check_same_length(_COLUMNS[key], given[-1], wanted[-1])
            check_same_length(self._name, wanted[-1], given[-1])
            for start, stop in pairwise(wanted):
                used = np.flatnonzero(
                    np.minimum(given[1:], stop) > np.maximum(given[:-1], start)
                )
                cuts = [slice(max(start - given[k], 0), stop - given[k]) for k in used]
                splice = delayed(_spliced) if self._lazy[key] else _spliced
                aligned.append(splice(cuts, *(parts[k] for k in used)))
            self._columns[key] = aligned, self._lengths
