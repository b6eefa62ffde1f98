"""Reading labels on bags: y has two columns, [bag label, bag id]."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._core.data import hash_rows
from .._core.types import Array, Matrix
from .._utils.alignment import pairs_rows
from .checks import check_same_length, refuse_lazy
from .codes import are_codes, check_binary, codes_of, distinct_labels
from .values import as_array, is_missing, show_values, sorted_values

_FIX_IDS = "Give every row the id of its bag."


@dataclass(frozen=True)
class Bags:
    """The bag structure of y.

    ``labels`` and ``ids`` are the sorted distinct values. ``bag_of_row`` indexes
    ``ids``, and ``label_of_bag`` indexes ``labels``. ``ids`` is ``None`` if each row is
    a bag of its own.
    """

    labels: Array
    ids: Array | None
    bag_of_row: Array
    label_of_bag: Array


def columns_of(y: Any) -> list[Any]:
    """Return the columns of y. Those of a data frame keep their own dtypes."""
    refuse_lazy(y, "y")
    if hasattr(y, "columns"):
        table = y.iloc if hasattr(y, "iloc") else y
        return [table[:, k] for k in range(y.shape[1])]
    array = as_array(y)
    return list(array.T) if array.ndim == 2 and array.shape[1] > 1 else [y]


def _read_ids(column: Any) -> tuple[Array, Array]:
    return sorted_values(as_array(column).ravel(), "The bag id column", _FIX_IDS)


def number_bags(bags: Any) -> Array:
    """Return each row's bag number, counting bags in order of first appearance.

    ``bags`` holds the ids, or is a two-column y. `encode_bags` may hash the ids, which
    changes their sorted order but not their order of appearance.
    """
    columns = columns_of(bags)
    ranks = read_bags(bags).bag_of_row if len(columns) > 1 else _read_ids(columns[0])[1]
    firsts = np.unique(ranks, return_index=True)[1]
    return firsts.argsort().argsort()[ranks]


def read_bags(y: Any) -> Bags:
    """Parse y, and check that its labels are valid and that each bag has only one."""
    columns = columns_of(y)
    if len(columns) == 1:
        labels, ranks = distinct_labels(y)
        check_binary(labels)
        return Bags(labels, None, np.arange(len(ranks)), ranks)
    if len(columns) != 2:
        raise ValueError(
            f"y has {len(columns)} columns, but bags need two: [bag label, bag id]. "
            "Build it with sklearn_wauc.encode_bags(labels, ids)."
        )
    ids, bag_of_row = _read_ids(columns[1])
    try:
        labels, ranks = distinct_labels(columns[0])
        check_binary(labels)
    except ValueError as error:
        cause = str(error)
        if len(ids) <= 3 < len(set(as_array(columns[0]).tolist())):
            cause = (
                "The columns of y look swapped: the first has many values and the "
                f"second only {show_values(ids)}."
            )
        raise ValueError(
            f"{cause} For bags, y is [bag label, bag id]; build it with "
            "sklearn_wauc.encode_bags(labels, ids)."
        ) from None
    label_of_bag = np.zeros(len(ids), dtype=ranks.dtype)
    label_of_bag[bag_of_row] = ranks
    for row in np.flatnonzero(label_of_bag[bag_of_row] != ranks)[:1]:
        bag = bag_of_row[row]
        raise ValueError(
            f"Bag {ids[[bag]].tolist()[0]!r} has two labels, "
            f"{show_values(labels[[ranks[row], label_of_bag[bag]]])}. Repeat the bag's "
            "one label on all its rows, and check that y is [bag label, bag id]."
        )
    if labels.tolist() == ids.tolist() == [0, 1] and label_of_bag[0]:
        raise ValueError(
            "y looks like one-hot labels, and as [bag label, bag id] it would make "
            "just two bags. Pass only the positive column."
        )
    return Bags(labels, ids, bag_of_row, label_of_bag)


def _numbered(ids: Any) -> Array:
    """Map ids to integers, consistently across calls so that train and test agree."""
    if isinstance(ids, Sequence) and len(ids) and isinstance(ids[0], tuple):
        ids = [repr(value) for value in ids]
    values = as_array(ids).ravel()
    if values.dtype == object and len({isinstance(v, str) for v in values}) > 1:
        values = np.array([v if is_missing(v) else repr(v) for v in values], object)
    distinct, ranks = sorted_values(values, "ids", _FIX_IDS)
    if distinct.dtype.kind in "biu" or (
        distinct.dtype.kind == "f"
        and (np.abs(distinct) < 2**53).all()
        and not (distinct % 1).any()
    ):
        return distinct.astype(np.int64)[ranks]
    text = distinct.astype(str)
    # Keep 53 bits, so that the ids survive a conversion to float64.
    numbers = hash_rows(text.view(np.uint32).reshape(len(text), -1)) >> np.uint64(11)
    if len(np.unique(numbers)) < len(numbers):
        return ranks
    return numbers.astype(np.int64)[ranks]


@pairs_rows
def encode_bags(labels: ArrayLike, ids: ArrayLike) -> Array:
    """Build the two-column y of :class:`AutoBagAUC` and :class:`MultiInstanceAUC`.

    Parameters
    ----------
    labels : array-like of shape (n_samples,)
        The label of each row's bag: +1 (positive), -1 (negative) or 0 (unlabeled). Any
        two distinct values also work, and the greater one is then positive.
    ids : array-like of shape (n_samples,)
        The id of each row's bag, of any type.

    Returns
    -------
    ndarray of shape (n_samples, 2)
        The label code and the bag id of each row, as integers. Ids that are not whole
        numbers are replaced by hashes, which are the same in every call.

    Examples
    --------
    >>> from sklearn_wauc import encode_bags
    >>> encode_bags(["sick", "sick", "healthy"], [7, 7, 3]).tolist()
    [[1, 7], [1, 7], [-1, 3]]
    """
    values, ranks = distinct_labels(labels)
    numbers = _numbered(ids)
    check_same_length("ids", len(numbers), len(ranks))
    try:
        check_binary(values)
    except ValueError as error:
        raise ValueError(f"{error} The labels come first, then the ids.") from None
    if not are_codes(values) and len(values) < 2:
        raise ValueError(
            f"labels holds only {show_values(values)}, so it is unknown whether that "
            "is positive. Map it with sklearn_wauc.encode_labels."
        )
    y = np.c_[np.take(codes_of(values), ranks), numbers]
    read_bags(y)
    return y


def stack_bags(
    bags: Sequence[Matrix], labels: ArrayLike, ids: ArrayLike | None = None
) -> tuple[Matrix, Array]:
    """Turn a list of arrays, one for each bag, into X and y.

    Parameters
    ----------
    bags : sequence of arrays of shape (bag_size, n_features)
        The bags: dense, sparse, or data frames with the same columns in the same order.
    labels : array-like of shape (n_bags,)
        One label for each bag, as for :func:`encode_bags`.
    ids : array-like of shape (n_bags,), default=None
        A different id for each bag; by default 0, 1, 2, ...

    Returns
    -------
    X : array of shape (n_samples, n_features)
        The rows of all bags, stacked.
    y : ndarray of shape (n_samples, 2)
        The bag label and the bag id of each row.

    Examples
    --------
    >>> from sklearn_wauc import stack_bags
    >>> X, y = stack_bags([[[0.1], [2.0]], [[0.3]]], [1, -1])
    >>> y.tolist()
    [[1, 0], [1, 0], [-1, 1]]
    """
    shapes = [np.shape(bag) for bag in bags]
    for k, shape in enumerate(shapes):
        if len(shape) != 2 or not shape[0] or shape[1] != shapes[0][1]:
            raise ValueError(
                f"Bag {k} has shape {shape}. Give each bag as a 2-d array of at least "
                "one row, all with the same columns."
            )
    names = [list(bag.columns) for bag in bags if hasattr(bag, "columns")]
    if odd := next((header for header in names if header != names[0]), None):
        raise ValueError(
            f"One bag has the columns {show_values(names[0])} and another "
            f"{show_values(odd)}. Select the same ones, in the same order, from each."
        )
    if len(as_array(labels)) != len(shapes):
        raise ValueError(
            f"There are {len(shapes)} bags but {len(as_array(labels))} labels. Give "
            "one label for each bag."
        )
    numbers = np.arange(len(shapes)) if ids is None else _numbered(ids)
    if len(np.unique(numbers)) < len(numbers):
        raise ValueError("ids has a repeat, which would merge bags. Give each its own.")
    y = encode_bags(labels, numbers).repeat([rows for rows, _ in shapes], axis=0)
    if any(map(sparse.issparse, bags)):
        return sparse.vstack(bags, "csr"), y
    return np.asarray(np.vstack(bags)), y
