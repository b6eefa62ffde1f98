"""The training matrix as solvers see it: products and moments, a block at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from ..types import Array, Matrix
from .kernel_map import (
    MANY_LANDMARKS,
    KernelRows,
    choose_landmarks,
    single_precision_product,
    whitening,
)
from .memory import CACHE_FLOATS, DIRECT_LIMIT, block_length, slices
from .moments import Moments, Size, dense_moments, sparse_moments
from .sets import RowSet
from .thinning import thin
from .threads import run_tasks

_MAPPED_FLOATS = 160_000_000  # 640 MB
_SCATTER_ROWS_PER_COLUMN = 16  # set by hand
_BLOCKS_PER_TASK = 32
_KERNEL_BLOCKS_PER_TASK = 4
_ENTRIES_PER_TASK = 2**22
# Below this many multiplications, float32 input is summed in float64 at no cost.
_SINGLE_PRECISION_WORK = 1e9


class NotFiniteError(ValueError):
    """Moments came out as NaN or infinity."""

    def __str__(self) -> str:
        return (
            "X or sample_weight holds values so large that their squares overflow. "
            "Rescale them, for example with MaxAbsScaler."
        )


@dataclass(frozen=True)
class Features:
    """The matrix ``source @ basis``, which is never formed or copied whole."""

    source: Matrix
    n_jobs: int | None = None
    basis: Array | None = None
    from_kernel: bool = False
    widest_direct: int = DIRECT_LIMIT

    @property
    def shape(self) -> tuple[int, int]:
        last = self.source if self.basis is None else self.basis
        return self.source.shape[0], last.shape[1]

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.source)

    @property
    def is_wide(self) -> bool:
        """Whether d x d matrices are too large. Landmarks never count as too many."""
        return self.shape[1] > self.widest_direct and not self.from_kernel

    @property
    def is_narrow_input(self) -> bool:
        """Whether these are the user's own columns, and few enough for moments."""
        return not (self.from_kernel or self.is_wide)

    def scaled(self, factors: Array) -> "Features":
        """With each column multiplied by a factor."""
        return replace(self, basis=sparse.diags_array(factors).tocsr())

    def restricted_to(self, sets: Sequence[RowSet]) -> tuple["Features", list[RowSet]]:
        """A copy of just these sets' rows if they are few, to speed up many passes."""
        lengths = [len(rows) for rows in sets]
        per_row = 1 if self.is_sparse else self.source.shape[1]
        if sum(lengths) > min(self.shape[0] / 2, CACHE_FLOATS / per_row):
            return self, list(sets)
        source = self.take(np.concatenate([rows.rows for rows in sets]))
        numbers = np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
        moved = [replace(s, rows=new) for s, new in zip(sets, numbers, strict=True)]
        return replace(self, source=source), moved

    def draw_landmarks(
        self, sets: Sequence[RowSet], wanted: int | None, random: np.random.RandomState
    ) -> tuple[Array, Matrix]:
        """The numbers of the rows that a kernel model is built on, and those rows."""
        indices = choose_landmarks(sets, wanted, random)
        return indices, self.take(indices)

    def kernel_values(self, kernel: Any) -> "Features":
        """Each row's kernels with the landmarks ``kernel.indices``."""
        rows = KernelRows(self.source, kernel, len(kernel.indices))
        return replace(self, source=rows, from_kernel=True)

    def kernel_space(
        self, kernel: Any, is_rough: bool = False
    ) -> tuple["Features", Array]:
        """Features whose dot products are the kernel, and their map to landmarks.

        With ``is_rough``, a large map may be kept in single precision.
        """
        values = self.kernel_values(kernel)
        n_rows, count = values.shape
        root, whitener = whitening(values.take(kernel.indices), n_rows)
        if count == n_rows:
            return replace(values, source=root), whitener
        if is_rough and count >= MANY_LANDMARKS and n_rows * count <= _MAPPED_FLOATS:
            mapped = np.empty((n_rows, whitener.shape[1]), np.float32)
            whiten = single_precision_product(whitener)

            def work(task: slice) -> None:
                for rows, block in values._blocks(task):
                    whiten(block, mapped[rows])

            run_tasks(work, values._tasks(n_rows), self.n_jobs)
            return replace(values, source=mapped), whitener
        if n_rows * count <= CACHE_FLOATS:
            return replace(values, source=values.dot(whitener)), whitener
        return replace(values, basis=whitener), whitener

    def map_rows(self, function: Callable[[Matrix], Array], rows: Array) -> Array:
        """Join ``function(block)`` over blocks of some rows of ``source``."""
        step = block_length(self.source.shape[1])

        def work(task: slice) -> list[Array]:
            some = rows[task]
            return [function(self.take(some[part])) for part in slices(len(some), step)]

        return np.concatenate(run_tasks(work, self._tasks(len(rows)), self.n_jobs, add))

    def lift(self, coef: Array) -> Array:
        """Coefficients on these features as coefficients on ``source``."""
        return coef if self.basis is None else self.basis @ coef

    def dot(self, coef: Array) -> Array:
        """``features @ coef``, in double precision."""
        coef = self.lift(coef)
        scores = np.empty((self.shape[0], *coef.shape[1:]))

        def work(task: slice) -> None:
            for rows, block in self._blocks(task):
                scores[rows] = block @ coef

        run_tasks(work, self._tasks(self.shape[0]), self.n_jobs)
        return scores

    def tdot(self, values: Array) -> Array:
        """``features.T @ values``, in double precision."""

        def work(task: slice) -> Array:
            parts = (block.T @ values[rows] for rows, block in self._blocks(task))
            return sum(parts, start=next(parts))

        total = run_tasks(work, self._tasks(self.shape[0]), self.n_jobs, add)
        return total if self.basis is None else self.basis.T @ total

    def scatter_dot(self, coefs: Array, weights: Array, centre: Array) -> Array:
        """``C.T @ (weights * (C @ coefs))``, where ``C = features - centre``."""
        lifted, offset = self.lift(coefs), centre @ coefs

        def work(task: slice) -> Array:
            total = np.zeros((len(lifted) + 1, coefs.shape[1]))
            for rows, block in self._blocks(task):
                values = block @ lifted
                values -= offset
                values *= weights[rows]
                total[:-1] += block.T @ values
                total[-1] += np.ones(len(values)) @ values
            return total

        total = run_tasks(work, self._tasks(self.shape[0]), self.n_jobs, add)
        product = total[:-1] if self.basis is None else self.basis.T @ total[:-1]
        return product - np.outer(centre, total[-1])

    def take(self, rows: Array, out: Array | None = None) -> Matrix:
        """A copy of some rows of ``source``, in ``out`` if that is quick."""
        X = self.source
        # take is faster than indexing, but would first copy any other layout whole.
        contiguous = isinstance(X, np.ndarray) and X.flags.c_contiguous
        return X.take(rows, 0, out, "clip") if contiguous else X[rows]

    def total(self) -> float:
        """The sum of ``source``: a quick way to learn that it is all finite."""
        if self.is_sparse:
            return self.source.data.sum()
        ones = np.ones(self.source.shape[1], self.source.dtype)
        return run_tasks(
            lambda task: (self.source[task] @ ones).sum(),
            self._tasks(self.shape[0]),
            self.n_jobs,
            add,
        )

    def moments(self, rows: RowSet, *, diagonal: bool = False) -> Moments:
        """The moments of some rows; with ``diagonal``, variances only."""
        flat = diagonal and (self.basis is None or sparse.issparse(self.basis))
        with np.errstate(over="ignore", invalid="ignore"):
            moments = run_tasks(
                lambda task: self._source_moments(rows[task], flat),
                self._tasks(len(rows)),
                self.n_jobs,
                add,
            )
        if not np.isfinite(moments.variances).all():
            raise NotFiniteError
        basis: Any = self.basis
        if basis is None:
            return moments
        return moments.project(basis.diagonal() if sparse.issparse(basis) else basis)

    def rough_moments(self, rows: RowSet) -> Moments:
        """`moments`, but many rows of a stored kernel map lend only a sample's scatter.

        Its penalty hides that noise, where the mean has to be exact.
        """
        count = _SCATTER_ROWS_PER_COLUMN * self.shape[1]
        is_stored = isinstance(self.source, np.ndarray) and self.basis is None
        is_rough = is_stored and self.from_kernel and self.source.dtype == np.float32
        if not is_rough or len(rows) <= 2 * count:
            return self.moments(rows)
        size, running = Size.of(rows), rows.shares.cumsum()
        places = running[:-1].searchsorted((np.arange(count) + 0.5) / count)
        places, copies = np.unique(places, return_counts=True)
        drawn = self.moments(RowSet(rows.rows[places], copies * (size.weight / count)))
        shares = np.bincount(rows.rows, rows.shares, self.shape[0]).astype(np.float32)

        def work(task: slice) -> Array:
            return (shares[task] @ self.source[task]).astype(float)

        mean = run_tasks(work, self._tasks(self.shape[0]), self.n_jobs, add)
        return Moments(size, mean, drawn.scatter)

    def _source_moments(self, rows: RowSet, diagonal: bool) -> Moments:
        n_rows, width = self.source.shape
        # BLAS beats a sparse product once a tenth of the entries are stored.
        if self.is_sparse and (diagonal or self.source.nnz < 0.1 * n_rows * width):
            return sparse_moments(self.source[rows.rows], rows, diagonal)
        large = n_rows * width**2 > _SINGLE_PRECISION_WORK
        dtype = np.promote_types(self.source.dtype, np.float32) if large else float

        def dense(numbers: Array, out: Array | None = None) -> Array:
            block = self.take(numbers, out)
            block = block.toarray() if self.is_sparse else block
            return block.astype(dtype, copy=False)

        step = block_length(width)
        parts = (rows[part] for part in slices(len(rows), step))
        probe = dense(thin(rows.rows, at_most=min(step, 32)))
        # One buffer: Dask's workers unmap freed blocks, so each new one page-faults.
        buffer = np.empty((min(step, len(rows)), width), self.source.dtype)
        blocks = (
            (dense(part.rows, buffer[: len(part)]), part.weights) for part in parts
        )
        return dense_moments(blocks, Size.of(rows), probe, diagonal)

    @cached_property
    def _task_length(self) -> int:
        n_rows, width = self.source.shape
        if not self.is_sparse:
            blocks = _KERNEL_BLOCKS_PER_TASK if self.from_kernel else _BLOCKS_PER_TASK
            pairs = round(n_rows / (2 * blocks * block_length(width)))
        else:
            pairs = round(self.source.nnz / (2 * _ENTRIES_PER_TASK))
        # An even number of equal tasks keeps two threads busy.
        return math.ceil(n_rows / max(2 * pairs, 1))

    def _tasks(self, n_rows: int) -> list[slice]:
        return list(slices(n_rows, self._task_length))

    def _blocks(self, task: slice) -> Iterator[tuple[slice, Matrix]]:
        if self.is_sparse:
            yield task, _sparse_view(self.source, task)
            return
        for part in slices(task.stop - task.start, block_length(self.source.shape[1])):
            rows = slice(task.start + part.start, task.start + part.stop)
            yield rows, self.source[rows].astype(float, copy=False)


def _sparse_view(X: Matrix, rows: slice) -> Matrix:
    """Consecutive CSR rows without the copy that slicing makes."""
    start, stop = X.indptr[rows.start], X.indptr[rows.stop]
    view = sparse.csr_array((rows.stop - rows.start, X.shape[1]), dtype=X.dtype)
    view.data, view.indices = X.data[start:stop], X.indices[start:stop]
    view.indptr = X.indptr[rows.start : rows.stop + 1] - start
    return view


def stack_rows(parts: list[Matrix]) -> Matrix:
    """One matrix of all the rows; sparse if any part is."""
    if any(map(sparse.issparse, parts)):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return np.concatenate(parts)
