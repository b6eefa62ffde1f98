"""Checks of a table that need no model."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from .._core.data import thin
from .._folds import find_entities, near_copies
from .._labels import check_same_length, read_labels_on_bags
from .._tables import (
    TableEncoder,
    as_table,
    drift_of,
    find_leaks,
    rows_of,
    schema_of,
    telling_sizes,
)
from .._utils.alignment import refuse_misaligned
from .._utils.findings import Finding, finding

_ROWS_FOR_KINDS, _NEW_ROWS = 50_000, 8000


def check_table(
    X: Any, y: ArrayLike | None = None, *, new: Any = None, encoder: Any = None
) -> list[Finding]:
    """Look for leaks, entities and near copies, and for a new table's drift.

    Parameters
    ----------
    X : data frame or array-like of shape (n_samples, n_features)
        The training table.
    y : array-like of shape (n_samples,) or (n_samples, 2), default=None
        Its labels, of rows or bags. Without them no leak can be found.
    new : as X, default=None
        A table to be scored, to compare with X.
    encoder : TableEncoder, default=None
        Says how to read the columns. By default their kinds are guessed.

    Returns
    -------
    list of dict
        Each has a ``kind``, a ``column`` or None, a ``value`` and a ``message``. For
        ``"leak"``, ``"groups"`` and ``"bag sizes"`` the value is an AUC; for ``"near
        copies"``, ``"gaps"``, ``"zeros"``, ``"new code"`` and ``"unseen categories"`` a
        share of the rows; and for ``"units"`` and ``"shift"`` the ratio of the typical
        sizes. An empty list proves little: a leak is found only if its column is far
        beyond the others.

    Examples
    --------
    >>> from sklearn_wauc.inspection import check_table
    >>> rows = [{"amount": 50 + k % 7, "refunded": k % 2} for k in range(100)]
    >>> later = [row | {"amount": 100 * row["amount"]} for row in rows]
    >>> found = check_table(rows, [k % 2 for k in range(100)], new=later)
    >>> [(finding["kind"], finding["column"]) for finding in found]
    [('leak', 'refunded'), ('units', 'amount')]
    """
    refuse_misaligned(X=X, y=y)
    X, found = as_table(X), []
    encoder = TableEncoder() if encoder is None else clone(encoder)
    encoder.set_params(embedder=None).fit(_some(X, _ROWS_FOR_KINDS))
    if y is not None:
        labeled = read_labels_on_bags(y)
        check_same_length("X", X.shape[0], labeled.n_rows)
        entities = find_entities(X, labeled.require_two())
        unused = {*encoder.kinds_} - {*schema_of(encoder)}
        found += find_leaks(X, labeled, entities and entities.groups, unused)
        found += telling_sizes(labeled) + (entities.findings if entities else [])
    found += _near_copies_in(X)
    if new is not None:
        new = _some(as_table(new), _NEW_ROWS)
        found += drift_of(encoder, new)
    return found


def _some(X: Any, at_most: int) -> Any:
    return rows_of(X, thin(np.arange(X.shape[0]), at_most=at_most))


def _near_copies_in(X: Any) -> list[Finding]:
    if (units := near_copies(X)) is None:
        return []
    count = int(np.sum(np.bincount(units)[units] > 1))
    message = (
        f"{count:,} rows differ from another in at most one column. Auto estimators "
        "keep such rows in one fold, but a split of your own may flatter a model."
    )
    return [finding("near copies", None, count / len(units), message)]
