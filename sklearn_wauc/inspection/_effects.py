"""How much each of the user's own columns moves the scores, and which way."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import encoder_of, seeded_generator
from .._core.types import Array
from .._tables import (
    CATEGORY,
    DATE,
    NUMBER,
    TEXT,
    VECTOR,
    Column,
    ColumnFormat,
    TableEncoder,
    as_table,
    column_of,
    name_key,
    names_of,
    read_cells,
    rows_of,
    schema_of,
)
from ._mixing import CellMixer, as_dense

_POOL, _VARIED_ROWS = 3000, 150  # rows that lend their cells, and that are given them
MOST_COLUMNS = 500


def column_effects(
    estimator: Any, X: Any, *, n_points: int = 12, random_state: Any = 0
) -> list[dict[str, Any]]:
    """Give each column of X its importance and its curve.

    The curve is the partial dependence: the mean score of typical rows when all are
    given one value. It describes the model, and need not be cause and effect.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker or classifier, or a pipeline that ends in one.
    X : data frame or array-like of shape (n_samples, n_features)
        Typical rows, with at most 500 columns.
    n_points : int, default=12
        The most quantiles, or commonest categories, on a curve.
    random_state : int, RandomState or None, default=0
        Seeds the choice of rows.

    Returns
    -------
    list of dict
        The most important column first. Each has the ``column`` and its ``kind``; its
        ``importance``, the share of all movement in the scores when cells are shuffled;
        ``values``, in which None is a gap; and their ``effects``, the mean score less
        the usual one. Free text and vectors have no values.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC
    >>> from sklearn_wauc.inspection import column_effects
    >>> rows = [{"age": a, "town": t} for a in range(20, 80) for t in ("Bern", "Basel")]
    >>> model = AutoAUC().fit(rows, [row["age"] > 60 for row in rows])
    >>> first = column_effects(model, rows)[0]
    >>> first["column"], bool(first["effects"][-1] > first["effects"][0])
    ('age', True)
    """
    check_is_fitted(estimator)
    if not isinstance(n_points, Integral) or n_points < 2:
        raise ValueError(f"n_points must be 2 or more; got {n_points!r}.")
    encoder, random = encoder_of(estimator), seeded_generator(random_state)
    X = X.tocsr() if hasattr(X, "tocsr") else as_table(X)
    if X.shape[1] > MOST_COLUMNS:
        raise ValueError(
            f"X has {X.shape[1]:,} columns, and the limit is {MOST_COLUMNS}. Pass the "
            "pipeline and its raw columns."
        )
    X = as_dense(rows_of(X, random.permutation(X.shape[0])[:_POOL]))
    schema = schema_of(encoder) if isinstance(encoder, TableEncoder) else {}
    formats = {name_key(name): known for name, known in schema.items()}
    names = names_of(X) or [f"x{k}" for k in range(X.shape[1])]
    mixer, rows = CellMixer(estimator, X), np.arange(min(X.shape[0], _VARIED_ROWS))
    usual = mixer.scores(np.repeat(rows[:, None], len(names), axis=1))

    def changes(position: int, lenders: Array) -> Array:
        """For each row of ``lenders``, which has an entry for each of ``rows``."""
        sources = np.tile(rows[:, None], (len(lenders), 1, len(names)))
        sources[..., position] = lenders
        scores = mixer.scores(sources.reshape(-1, len(names)))
        return scores.reshape(len(lenders), -1) - usual

    found = []
    for position, name in enumerate(names):
        column = column_of(X, position, name)
        kind, values, places = _points(column, formats.get(name_key(name)), n_points)
        shuffled = random.integers(X.shape[0], size=(2, len(rows)))
        lenders = np.r_[shuffled, np.repeat(places[:, None], len(rows), axis=1)]
        moved = changes(position, lenders)
        found.append(
            {
                "column": name,
                "kind": kind,
                "importance": float(np.abs(moved[:2]).mean()),
                "values": values,
                "effects": moved[2:].mean(axis=1),
            }
        )
    total = sum(effect["importance"] for effect in found) or 1
    for effect in found:
        effect["importance"] /= total
    return sorted(found, key=lambda effect: -effect["importance"])


def _points(
    column: Column, known: ColumnFormat | None, count: int
) -> tuple[str, list[Any], Array]:
    """A column's kind, the values on its curve, and a row that has each."""
    guess = NUMBER if column.values is not None else CATEGORY
    guess = DATE if column.is_date else VECTOR if column.vectors is not None else guess
    known = known or {"kind": guess}
    kind = known["kind"]
    if kind in (TEXT, VECTOR):
        return kind, [], np.zeros(0, dtype=int)
    if kind in (NUMBER, DATE):
        numbers = np.asarray(read_cells(column, known).values, dtype=float)
        is_gap = np.isnan(numbers)
        rows = _at_quantiles(numbers, np.flatnonzero(~is_gap), count)
        shown = (
            numbers[rows].astype("M8[s]") if kind == DATE else numbers[rows].tolist()
        )
        values = list(shown)
    else:
        keys, places = column.keys
        distinct, first, sizes = np.unique(np.array(keys)[places], True, False, True)
        is_gap = column.is_missing
        order = np.argsort(-sizes, kind="stable")
        rows = first[order[distinct[order] != ""][:count]]
        values = [text.strip() for text in column.texts_of(rows)]
    gap = np.flatnonzero(is_gap)[:1]
    return kind, values + [None] * len(gap), np.r_[rows, gap]


def _at_quantiles(numbers: Array, rows: Array, count: int) -> Array:
    """The far tails are left out, unless the values are few."""
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    if len(np.unique(numbers[rows])) > count:
        rows = rows[(np.linspace(0.02, 0.98, count) * len(rows)).astype(int)]
    return rows[np.unique(numbers[rows], return_index=True)[1]]
