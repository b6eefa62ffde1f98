"""Mixing labelled rows into bags, or into unlabeled sets."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar, indexable

from .._base import random_generator
from .._core.types import Array, Matrix
from .._labels import check_share, read_labels
from .._utils.alignment import pairs_rows
from .._utils.sklearn_private import take

_BETAS = {
    "uniform": (1, 1),
    "biased": (5, 1),
    "concentrated": (5, 5),
    "biased_concentrated": (5, 2),
}


def _draw(
    X: Matrix, y: Any, sizes: Array, positives: Array, random: np.random.RandomState
) -> tuple[Matrix, Array, Array]:
    """Rows, their group and their true label, for groups with these counts."""
    X, y = indexable(X, y)
    sets = read_labels(y).require_two().sets
    groups = np.arange(len(sizes)).repeat(sizes)
    place = np.arange(len(groups)) - (sizes.cumsum() - sizes)[groups]
    positive = (place < positives[groups])[
        np.lexsort([random.rand(len(groups)), groups])
    ]
    rows = np.empty(len(groups), dtype=int)
    for source, wanted in (sets[-1], positive), (sets[0], ~positive):
        # Shuffled again, or reused rows would always pair the first and last groups.
        rows[wanted] = random.permutation(
            np.resize(random.permutation(source.rows), wanted.sum())
        )
    return take(X, rows), groups, np.where(positive, 1, -1)


@pairs_rows
def make_bags(
    X: Matrix,
    y: ArrayLike,
    *,
    n_bags: int = 100,
    bag_size: int | tuple[int, int] = 10,
    positive_share: float = 0.5,
    witness_share: float = 0.2,
    random_state: Any = None,
) -> tuple[Matrix, Array, Array]:
    """Draw bags from labelled rows. A bag is positive if any of its rows is.

    No row is used twice until its class has run out.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their true labels: two values, of which the greater is positive.
    n_bags : int, default=100
        The number of bags.
    bag_size : int or (int, int), default=10
        The rows in a bag, or the least and the most.
    positive_share : float, default=0.5
        The share of bags that are positive.
    witness_share : float, default=0.2
        The share of a positive bag's rows that are positive; at least one is.
    random_state : int, RandomState or None, default=None
        Seeds the draw.

    Returns
    -------
    X : array of shape (n_rows, n_features)
        The bags' rows.
    y : ndarray of shape (n_rows, 2)
        [bag label, bag id].
    truth : ndarray of shape (n_rows,)
        The rows' own labels, +1 or -1.
    """
    random = random_generator(random_state)
    check_scalar(n_bags, "n_bags", (int, np.integer), min_val=1)
    least, most = np.broadcast_to(bag_size, 2)
    check_scalar(least, "bag_size", np.integer, min_val=1, max_val=most)
    sizes = random.randint(least, most + 1, n_bags)
    n_positive = round(check_share(positive_share, "positive_share") * n_bags)
    positive = random.permutation(n_bags) < n_positive
    witnesses = np.maximum(
        np.round(check_share(witness_share, "witness_share") * sizes), 1
    )
    rows, bags, truth = _draw(X, y, sizes, positive * witnesses, random)
    return rows, np.c_[np.where(positive, 1, -1)[bags], bags], truth


@pairs_rows
def make_sets(
    X: Matrix,
    y: ArrayLike,
    *,
    n_sets: int = 10,
    priors: str | ArrayLike = "uniform",
    sizes: str | ArrayLike = "equal",
    reduction: float = 0.5,
    random_state: Any = None,
) -> tuple[Matrix, Array, Array]:
    """Draw unlabeled sets with different shares of positives, as in Xie (2023).

    No row is used twice until its class has run out.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their true labels: two values, of which the greater is positive.
    n_sets : int, default=10
        The number of sets, unless `priors` lists them.
    priors : str or array-like, default="uniform"
        The sets' shares of positives, or the distribution to draw them from:
        ``"uniform"`` is Beta(1, 1), ``"biased"`` Beta(5, 1), ``"concentrated"``
        Beta(5, 5) and ``"biased_concentrated"`` Beta(5, 2). Drawn shares are sorted.
    sizes : {"equal", "reduced", "random"} or array-like, default="equal"
        ``"equal"`` gives each set ``n_samples / n_sets`` rows. ``"reduced"`` then
        shrinks a random half of them. ``"random"`` cuts ``n_samples`` at random.
    reduction : float, default=0.5
        The factor by which ``"reduced"`` shrinks.
    random_state : int, RandomState or None, default=None
        Seeds the draw.

    Returns
    -------
    X : array of shape (n_rows, n_features)
        The sets' rows.
    y : ndarray of shape (n_rows,)
        Each row's set, whose id is its share of positives.
    truth : ndarray of shape (n_rows,)
        The rows' own labels, +1 or -1.
    """
    random = random_generator(random_state)
    if not isinstance(priors, str):
        shares = np.array([check_share(prior, "priors") for prior in np.ravel(priors)])
    elif priors in _BETAS:
        check_scalar(
            n_sets, "n_sets", (int, np.integer), min_val=2, max_val=np.shape(y)[0]
        )
        shares = np.sort(random.beta(*_BETAS[priors], n_sets))
    else:
        raise ValueError(f"priors must list shares, or be one of {list(_BETAS)}.")
    counts = _set_sizes(sizes, len(shares), np.shape(y)[0], reduction, random)
    rows, sets, truth = _draw(X, y, counts, np.round(shares * counts), random)
    return rows, shares[sets], truth


def _set_sizes(
    sizes: Any, m: int, total: int, reduction: float, random: np.random.RandomState
) -> Array:
    counts = np.full(m, total // m)
    if not isinstance(sizes, str):
        counts = np.asarray(sizes, dtype=int)
    elif sizes == "reduced":
        small = np.ceil(check_share(reduction, "reduction") * total / m)
        counts[random.permutation(m)[: math.ceil(m / 2)]] = small
    elif sizes == "random":
        cuts = 1 + np.sort(random.choice(total - 1, m - 1, replace=False))
        counts = np.diff(np.r_[0, cuts, total])
    elif sizes != "equal":
        raise ValueError(
            "sizes must list counts, or be 'equal', 'reduced' or 'random'."
        )
    if counts.shape != (m,) or counts.min() < 1:
        raise ValueError(
            f"Each of the {m} sets needs a size of at least 1; got {counts}."
        )
    return counts
