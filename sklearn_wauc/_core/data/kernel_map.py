"""The feature map of a kernel: exact if all rows are landmarks, else Nystroem's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.linalg import lapack

from ..types import Array, Matrix
from .memory import block_length, require_memory, slices
from .sets import RowSet
from .threads import serial_blas

MANY_LANDMARKS = 400
_BAND = 256


@dataclass(frozen=True)
class KernelRows:
    """The kernels of X's rows with the landmarks, computed when they are indexed."""

    X: Matrix
    kernel: Callable[[Matrix], Array]
    n_landmarks: int
    dtype: Any = field(default=np.dtype(float))

    @property
    def shape(self) -> tuple[int, int]:
        return self.X.shape[0], self.n_landmarks

    def __getitem__(self, rows: slice | Array) -> Array:
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(self.shape[0]))
        step = max(block_length(self.X.shape[1]), 256)
        parts = [self.kernel(self.X[rows[part]]) for part in slices(len(rows), step)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def landmark_count(wanted: int | None, n_rows: int) -> int:
    """How many landmarks to draw; refuses more than fit in memory."""
    count = min(wanted or n_rows, n_rows)
    require_memory(
        16 * count**2,
        f"A kernel model on {count:,} landmarks",
        "Set n_components to fewer, such as 2000.",
    )
    return count


def choose_landmarks(
    sets: Sequence[RowSet], wanted: int | None, random: np.random.RandomState
) -> Array:
    """Draw rows by weight, with up to half the draws shared equally among the sets.

    A rare class would otherwise get hardly a landmark.
    """
    rows = np.concatenate([s.rows for s in sets])
    count = landmark_count(wanted, len(rows))
    if count == len(rows):
        return np.sort(rows)
    if all(s.weights is None for s in sets):
        return np.sort(rows[draw_places(np.array(list(map(len, sets))), count, random)])
    mass = np.concatenate([s.mass for s in sets])
    chances = mass / mass.sum() + np.concatenate([s.shares for s in sets]) / len(sets)
    return np.sort(random.choice(rows, count, replace=False, p=chances / chances.sum()))


def draw_places(sizes: Array, count: int, random: np.random.RandomState) -> Array:
    """`choose_landmarks` for unweighted sets laid end to end, with no array of rows."""
    if count >= sizes.sum():
        return np.arange(sizes.sum())
    each = 1 / sizes.sum() + 1 / (len(sizes) * sizes)
    places, chances = np.r_[0, sizes.cumsum()], np.r_[0, (sizes * each).cumsum()]
    drawn = np.zeros(0, dtype=int)
    while len(drawn) < count:
        # Draw on the line of chances with the rows already drawn cut out of it.
        starts, ends = (np.interp(drawn + k, places, chances) for k in (0, 1))
        cut = np.r_[0, (ends - starts).cumsum()]
        points = random.rand(count - len(drawn)) * (chances[-1] - cut[-1])
        points += cut[np.searchsorted(starts - cut[:-1], points, "right")]
        new = np.interp(points, chances, places).astype(int)
        drawn = np.union1d(drawn, np.minimum(new, places[-1] - 1))
    return drawn


def whitening(gram: Array, n_rows: int) -> tuple[Array, Array]:
    """The landmarks' own features, and the map from kernel values to features."""
    gram = (gram + gram.T) / 2
    if len(gram) < MANY_LANDMARKS or gram.diagonal().max() <= 0:
        return gram_root(gram, 1e-12 if len(gram) == n_rows else 1e-9)
    # Ten times quicker, and it stops once further landmarks add nothing.
    tolerance = (1e-11 if len(gram) == n_rows else 1e-6) * gram.diagonal().max()
    with serial_blas():  # SciPy's threads would compete with NumPy's, still spinning
        factor, pivots, rank, _ = lapack.dpstrf(gram.T, tol=tolerance, lower=1)
        factor = np.tril(factor[:, :rank])
        explained = np.einsum("ij,ij->i", factor, factor)
        if np.abs(explained - gram.diagonal()[pivots - 1]).max() <= 100 * tolerance:
            root, whitener = np.zeros((2, len(gram), rank))
            root[pivots - 1] = factor
            whitener[pivots[:rank] - 1] = lapack.dtrtri(factor[:rank].T)[0]
            return root, whitener
    return gram_root(gram, 1e-9)  # a user's kernel need not be positive


def single_precision_product(whitener: Array) -> Callable[[Array, Array], None]:
    """Writes ``block @ whitener``, skipping the zeros of its shuffled triangle."""
    used = whitener != 0
    starts = np.where(used.any(axis=1), used.argmax(axis=1), used.shape[1])
    order = starts.argsort(kind="stable")
    bands = list(slices(used.shape[1], _BAND))
    parts = [
        whitener[order[: (starts < band.stop).sum()], band].astype(np.float32)
        for band in bands
    ]

    def multiply(block: Array, out: Array) -> None:
        block = block.astype(np.float32).take(order, axis=1)
        for band, part in zip(bands, parts, strict=True):
            np.matmul(block[:, : len(part)], part, out=out[:, band])

    return multiply


def gram_root(gram: Array, cutoff: float) -> tuple[Array, Array]:
    """Return ``(root, whitener)``, dropping eigenvalues under ``cutoff`` of the top.

    ``root @ root.T`` is ``gram``, and ``gram @ whitener`` is ``root``.
    """
    values, vectors = np.linalg.eigh(gram)
    kept = values > cutoff * max(values[-1], 0)
    if not kept.any():
        return np.zeros((len(gram), 1)), np.zeros((len(gram), 1))
    scale = np.sqrt(values[kept])
    return vectors[:, kept] * scale, vectors[:, kept] / scale
