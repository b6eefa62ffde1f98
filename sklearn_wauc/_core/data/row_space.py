"""Few, wide rows as coordinates in the space that they span: the dual form."""

from collections.abc import Callable, Iterator

import numpy as np

from ..types import Array, Matrix
from .features import Features
from .memory import block_length, slices
from .moments import near_origin


def gram_root(gram: Array, cutoff: float) -> tuple[Array, Array]:
    """Return ``(root, whitener)``: ``root @ root.T`` and ``gram @ whitener`` are
    ``gram`` and ``root``, but for eigenvalues under ``cutoff`` times the largest.
    """
    values, vectors = np.linalg.eigh(gram)
    kept = values > cutoff * max(values[-1], 0)
    if not kept.any():
        return np.zeros((len(gram), 1)), np.zeros((len(gram), 1))
    scale = np.sqrt(values[kept])
    return vectors[:, kept] * scale, vectors[:, kept] / scale


def row_space(
    features: Features, scales: Array | None = None
) -> tuple[Features, Callable[[Array], Array]]:
    """Coordinates with the distances of ``X * scales``, and the way back for coefs."""
    X = features.source
    factors = np.ones(X.shape[1]) if scales is None else scales

    def parts() -> Iterator[Matrix]:
        if features.is_sparse:
            yield near_origin(X.astype(float)).multiply(factors).tocsr()
        else:
            for columns in slices(X.shape[1], block_length(X.shape[0])):
                yield (X[:, columns].astype(float) - X[0, columns]) * factors[columns]

    def lift(coef: Array) -> Array:
        dual = whitener @ coef
        return factors * np.concatenate([part.T @ dual for part in parts()])

    gram = np.zeros((X.shape[0], X.shape[0]))
    for part in parts():
        gram += (part @ part.T).toarray() if features.is_sparse else part @ part.T
    root, whitener = gram_root(gram, cutoff=1e-15)
    return Features(root, features.n_jobs), lift
