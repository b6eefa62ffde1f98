"""Problems whose best ranking is known."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from .._base import random_generator
from .._core.types import Array
from .._labels import check_share


def make_gaussian_ranking(
    n_samples: int = 1000,
    n_features: int = 10,
    *,
    positive_share: float = 0.5,
    auc: float = 0.9,
    random_state: Any = None,
) -> tuple[Array, Array]:
    """Draw two Gaussian classes whose best scorer, ``X.sum(axis=1)``, has a given AUC.

    Parameters
    ----------
    n_samples : int, default=1000
        The number of rows.
    n_features : int, default=10
        The number of columns: independent, of unit variance within each class.
    positive_share : float, default=0.5
        The share of rows that are positive.
    auc : float in [0.5, 1), default=0.9
        The true AUC of the best scorer.
    random_state : int, RandomState or None, default=None
        Seeds the draw.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
        The rows, in random order.
    y : ndarray of shape (n_samples,)
        Their true labels, +1 or -1.

    Examples
    --------
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> from sklearn_wauc.metrics import weak_auc_score
    >>> X, y = make_gaussian_ranking(100_000, auc=0.8, random_state=0)
    >>> round(weak_auc_score(y, X.sum(axis=1)), 2)
    0.8
    """
    n_positives = round(check_share(positive_share, "positive_share") * n_samples)
    if not 0.5 <= auc < 1:
        raise ValueError(f"auc must be at least 0.5 and below 1; got {auc!r}.")
    random = random_generator(random_state)
    y = random.permutation(np.where(np.arange(n_samples) < n_positives, 1, -1))
    X = random.standard_normal((n_samples, n_features))
    X += y[:, None] * ndtri(auc) / np.sqrt(2 * n_features)
    return X, y
