"""Few, wide rows as coordinates in the space that they span: the dual form."""

from collections.abc import Callable, Iterator

import numpy as np

from ..types import Array, Matrix
from .features import Features
from .kernel_map import gram_root
from .memory import block_length, slices
from .moments import near_origin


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
