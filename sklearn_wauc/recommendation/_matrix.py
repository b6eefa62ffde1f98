"""Building, checking and splitting a users x items matrix."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

from .._base import random_generator
from .._core.types import Array, Matrix
from .._labels import as_array, check_share, factorize, refuse_lazy, show_values
from .._utils.alignment import pairs_rows


class Interactions(NamedTuple):
    """A users x items `matrix`, with the ids of its rows and of its columns."""

    matrix: Matrix
    users: Array
    items: Array

    def item_ids(self, columns: ArrayLike) -> Array:
        """The ids of columns, such as recommended ones. The filler -1 gives None."""
        return np.append(self.items.astype(object), [None])[np.asarray(columns)]


def positives(X: Any, name: str) -> Matrix:
    """A canonical CSR matrix of ones where X is positive. X is left alone."""
    refuse_lazy(X, name)
    return chosen_entries(check_array(X, accept_sparse="csr", input_name=name), name)


def chosen_entries(X: Matrix, name: str) -> Matrix:
    """`positives`, for a matrix that has been validated."""
    X = sparse.csr_array(X)
    for entry in np.flatnonzero(X.data < 0)[:1]:
        raise ValueError(
            f"Negative values in data passed as {name}, first {X.data[entry]} for user "
            f"{X.indptr.searchsorted(entry, 'right') - 1} and item {X.indices[entry]}. "
            "Only chosen items count: store those as positive and remove the others."
        )
    chosen = sparse.csr_array((X.data > 0, X.indices, X.indptr), X.shape, copy=True)
    chosen.eliminate_zeros()
    chosen.sum_duplicates()
    return chosen.astype(np.float32)


def _numbered(ids: Any, known: Any, name: str) -> tuple[Array, Array]:
    """The distinct ids, and each entry's place among them."""
    if isinstance(ids, Sequence) and any(isinstance(id_, tuple) for id_ in ids[:1]):
        ids = np.fromiter(ids, dtype=object)
    values = as_array(ids)
    if values.ndim != 1:
        raise ValueError(f"{name} has shape {values.shape}. Pass one column of ids.")
    if values.dtype.kind in "mM":  # keep them as times, not as integers
        values = np.fromiter(values, dtype=object)
    distinct, places = factorize(values)
    if None in distinct:
        raise ValueError(
            f"{name} has a missing id, first in row "
            f"{np.argmax(places == distinct.index(None))}. Drop those rows."
        )
    if known is None:
        found = np.fromiter(distinct, dtype=values.dtype)
        try:
            order = found.argsort()
        except TypeError:  # ids of mixed types stay as they first appear
            return found, places
        return found[order], order.argsort()[places]
    known = known if isinstance(known, np.ndarray) else np.fromiter(known, object)
    place_of = {id_: place for place, id_ in enumerate(known.tolist())}
    if len(place_of) < len(known):
        raise ValueError(f"known_{name} repeats an id. List each once.")
    if unknown := [id_ for id_ in distinct if id_ not in place_of]:
        raise ValueError(
            f"{name} holds ids that are not in known_{name}: {show_values(unknown)}. "
            "Drop those rows, or fit again with them."
        )
    return known, np.array([place_of[id_] for id_ in distinct], dtype=int)[places]


@pairs_rows
def interaction_matrix(
    users: ArrayLike,
    items: ArrayLike,
    *,
    known_users: ArrayLike | None = None,
    known_items: ArrayLike | None = None,
) -> Interactions:
    """Turn a column of users and a column of the items they chose into a matrix.

    Parameters
    ----------
    users, items : array-like of shape (n_interactions,)
        Ids of any type. A repeated pair counts once.
    known_users, known_items : array-like, default=None
        The ids of the rows, or of the columns, in order. Pass the training matrix's
        ``items`` to build a matrix of new users for a fitted model.

    Returns
    -------
    Interactions
        The named tuple ``(matrix, users, items)``: a sparse matrix of ones, and the
        ids that its rows and columns stand for. Unless given, those are sorted.

    Examples
    --------
    >>> from sklearn_wauc.recommendation import interaction_matrix
    >>> found = interaction_matrix(["ann", "bo", "bo"], ["tea", "tea", "jam"])
    >>> found.matrix.toarray().tolist(), found.item_ids([0]).tolist()
    ([[0.0, 1.0], [1.0, 1.0]], ['jam'])
    """
    user_ids, rows = _numbered(users, known_users, "users")
    item_ids, columns = _numbered(items, known_items, "items")
    if len(rows) != len(columns) or not len(rows):
        raise ValueError(
            f"There are {len(rows)} users and {len(columns)} items. Give one of each "
            "for every interaction."
        )
    ones, shape = np.ones(len(rows), bool), (len(user_ids), len(item_ids))
    # Many libraries take only 32-bit indices.
    entries = rows.astype(np.int32), columns.astype(np.int32)
    matrix = sparse.csr_array((ones, entries), shape).astype(np.float32)
    return Interactions(matrix, user_ids, item_ids)


def split_interactions(
    X: Matrix, *, test_size: float | Sequence[float] = 0.2, random_state: Any = None
) -> list[Matrix]:
    """Split each user's items at random. Every user keeps one for training.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_users, n_items)
        Its positive entries are the interactions.
    test_size : float or sequence of float, default=0.2
        The share to hold out, rounded for each user; or one for each held-out part.
    random_state : int, RandomState or None, default=None
        Seeds the split.

    Returns
    -------
    list of sparse matrices of shape (n_users, n_items)
        Ones: the training part, then each held-out part.

    Examples
    --------
    >>> from sklearn_wauc.recommendation import split_interactions
    >>> [part.nnz for part in split_interactions([[1] * 10], test_size=(0.2, 0.2))]
    [6, 2, 2]
    """
    shares = [check_share(share, "test_size") for share in np.ravel(test_size)]
    if not 0 < sum(shares) < 1:
        raise ValueError(f"test_size must sum to between 0 and 1; got {test_size!r}.")
    return split_chosen(positives(X, "X"), shares, random_state)


def split_chosen(
    chosen: Matrix, shares: list[float], random_state: Any
) -> list[Matrix]:
    """`split_interactions`, for a matrix from `chosen_entries`."""
    counts = np.diff(chosen.indptr)
    starts = np.repeat(chosen.indptr[:-1], counts)
    order = np.argsort(starts + random_generator(random_state).random(chosen.nnz) / 2)
    places = np.empty_like(order)
    places[order] = np.arange(chosen.nnz) - starts
    part_of = np.zeros(chosen.nnz, dtype=np.int16)
    for part, share in reversed(list(enumerate(np.cumsum(shares), 1))):
        cuts = np.minimum(np.floor(share * counts + 0.5), counts - 1)
        part_of[places < np.repeat(cuts, counts)] = part
    pattern = chosen.indices, chosen.indptr
    return [
        chosen_entries(sparse.csr_array((part_of == part, *pattern), chosen.shape), "X")
        for part in range(len(shares) + 1)
    ]
