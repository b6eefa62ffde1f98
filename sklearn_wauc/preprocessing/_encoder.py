"""TableEncoder: from a raw table to a matrix."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from .._base import AUTO, Estimator, with_parameters
from .._core.types import Array, Matrix
from .._labels import check_weights, refuse_lazy
from .._utils.sklearn_private import take
from ._columns import Column, column_of, names_of
from ._kinds import CATEGORY, DATE, DROPPED, MIXED, NUMBER, TEXT, Guess, guess_kind
from ._parts import MEASURES, block, fit_parts, measure, output_names, width_of
from ._reader import ColumnFormat, read_values
from ._spelling import find_columns

_GIVEN = {
    "numbers": NUMBER,
    "categories": CATEGORY,
    "dates": DATE,
    "texts": TEXT,
    "drop": DROPPED,
}
_DENSE_INDICATORS = 200


@with_parameters
class TableEncoder(TransformerMixin, Estimator):
    """Turn a table of numbers, gaps, categories, dates and free text into a matrix.

    It guesses each column's kind, and keeps to it when the column's type changes.
    Columns are found by name, so their order may change and others may be added.

    - Numbers are standardised. A gap gets the median, and a column that marks it.
      Booleans, amounts such as "$1,200" and percentages are numbers.
    - Each category gets a column of 0 and 1. Past 30 categories, only the 5,000
      commonest that repeat get one, and a further column gives their frequency.
    - A date gives its time, month, day, weekday and hour in UTC, and the days
      since the table's other dates.
    - Free text gives its length, and TF-IDF weights of word and character n-grams.
    - Identifiers and empty columns are left out.

    Parameters
    ----------
    numbers : list of str or int, default=None
        Columns to read as numbers, whatever they look like, by name or position.
    categories : list of str or int, default=None
        Columns to read as categories.
    dates : list of str or int, default=None
        Columns to read as dates or times.
    texts : list of str or int, default=None
        Columns to read as free text.
    drop : list of str or int, default=None
        Columns to leave out.
    day_first : bool, default=None
        Whether 03/04/2020 is in April, where no date of the column settles it. By
        default that is guessed, with a warning.
    sparse_output : bool or "auto", default="auto"
        Whether to return a CSR array. ``"auto"`` does so past 200 columns of
        categories and n-grams.

    Attributes
    ----------
    kinds_ : dict of str to str
        Each column's kind: "number", "category", "number and category", "date",
        "text", or for one left out "identifier", "empty" or "dropped".
    reasons_ : dict of str to str
        Why each column has its kind.
    categories_ : dict of str to ndarray
        For each column of categories, those that have a column in the matrix.
    n_features_in_ : int
        The number of columns seen in fitting.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had text names.

    Examples
    --------
    >>> from sklearn_wauc.preprocessing import TableEncoder
    >>> rows = [["$1,200", "Bern"], ["$80", "Basel"], [None, "bern"]]
    >>> encoder = TableEncoder().fit(rows)
    >>> encoder.kinds_
    {'x0': 'number', 'x1': 'category'}
    >>> encoder.get_feature_names_out().tolist()
    ['x0', 'x0 (gap)', 'x1=basel', 'x1=bern']
    """

    _constraints = {name: ["array-like", None] for name in _GIVEN} | {
        "day_first": ["boolean", None],
        "sparse_output": ["boolean", AUTO],
    }

    numbers: Sequence[str | int] | None = None
    categories: Sequence[str | int] | None = None
    dates: Sequence[str | int] | None = None
    texts: Sequence[str | int] | None = None
    drop: Sequence[str | int] | None = None
    day_first: bool | None = None
    sparse_output: bool | str = "auto"

    def fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find each column's kind, and its scale, categories or n-grams.

        Parameters
        ----------
        X : data frame or array-like of shape (n_samples, n_features)
            A pandas, polars or Arrow table, or rows of any values.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        self
            The fitted encoder.
        """
        with self._transaction(afresh=True):
            X = as_table(X)
            self.n_features_in_ = X.shape[1]
            if given_names := names_of(X):
                self.feature_names_in_ = np.array(given_names, dtype=object)
            names = given_names or [f"x{k}" for k in range(X.shape[1])]
            find_columns(names, names, "X")
            X, weights = _counted_rows(X, sample_weight)
            given, columns = self._given_kinds(names), {}
            self.kinds_: dict[str, str] = {}
            self.reasons_: dict[str, str] = {}
            # Each column's format. Model files store it under this name.
            self._habits_: dict[str, ColumnFormat] = {}
            for position, name in enumerate(names):
                guess = given.get(name)
                if guess is None or guess.kind != DROPPED:
                    column = column_of(X, position, name)
                    guess = guess or guess_kind(column, weights, bool(given_names))
                self.kinds_[name], self.reasons_[name] = guess
                if guess.kind in (NUMBER, MIXED, CATEGORY, DATE, TEXT):
                    columns[name] = column
                    self._habits_[name] = {
                        "kind": guess.kind,
                        "day_first": self.day_first,
                    }
            kinds = {name: self.kinds_[name] for name in columns}
            values = self._values(columns, learn=True)
            self._parts_ = fit_parts(kinds, columns, values, weights)
            if not sum(map(width_of, self._parts_)):
                raise ValueError(
                    f"X has no column to learn from: {self.kinds_}. Add one, or keep "
                    "one with TableEncoder's numbers=, categories= or texts=."
                )
        return self

    def transform(self, X: Any) -> Matrix:
        """Encode rows. A category that fitting did not see has zeros in every column.

        Parameters
        ----------
        X : data frame or array-like of shape (n_samples, n_features)
            The rows, with the columns that `fit` kept.

        Returns
        -------
        {ndarray, sparse array} of shape (n_samples, n_features_out)
            The numbers, dates and lengths; then the categories; then the n-grams.
        """
        check_is_fitted(self)
        X = as_table(X)
        columns = self._columns(X)
        values = self._values(columns)
        measures = [part for part in self._parts_ if part["feature"] in MEASURES]
        others = self._parts_[len(measures) :]
        n_indicators = sum(map(width_of, others))
        is_sparse = self.sparse_output
        if is_sparse == "auto":
            is_sparse = n_indicators > _DENSE_INDICATORS
        dense = np.zeros((len(measures) + n_indicators * (not is_sparse), X.shape[0]))
        for k, part in enumerate(measures):
            dense[k] = measure(part, columns, values)
        blocks = [block(part, columns[part["columns"][0]]) for part in others]
        if is_sparse:
            return sparse.hstack([sparse.csr_array(dense.T), *blocks], "csr")
        start = len(measures)
        for entries in map(sparse.coo_array, blocks):
            dense[start + entries.col, entries.row] = entries.data
            start += entries.shape[1]
        return dense.T

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Name the matrix's columns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the table's columns, if it had none.

        Returns
        -------
        ndarray of str
            Such as "age", "age (gap)", "town=bern" and "opened (weekday)".
        """
        check_is_fitted(self)
        fitted = list(self.kinds_)
        given = (
            fitted if input_features is None else np.asarray(input_features).tolist()
        )
        if hasattr(self, "feature_names_in_") and given != fitted:
            raise ValueError("input_features is not equal to feature_names_in_.")
        if len(given) != len(fitted):
            raise ValueError(
                f"input_features should have length equal to number of features "
                f"({len(fitted)}), got {len(given)}."
            )
        names = dict(zip(fitted, given, strict=True))
        found = [name for part in self._parts_ for name in output_names(part, names)]
        return np.array(found, dtype=object)

    @property
    def categories_(self) -> dict[str, Array]:
        """For each column of categories, those that have a column in the matrix."""
        parts = (part for part in self._parts_ if part["feature"] == "category")
        return {part["columns"][0]: part["keys"] for part in parts}

    def _given_kinds(self, names: list[str]) -> dict[str, Guess]:
        given: dict[str, Guess] = {}
        for parameter, kind in _GIVEN.items():
            listed = getattr(self, parameter)
            for item in () if listed is None else listed:
                if not isinstance(item, str) and not -len(names) <= item < len(names):
                    raise ValueError(
                        f"{parameter}= names column {item}, but X has {len(names)}."
                    )
                at = (
                    find_columns([item], names, "X")[0]
                    if isinstance(item, str)
                    else item
                )
                guess = Guess(kind, f"{parameter}= names it")
                if given.setdefault(names[at], guess) != guess:
                    raise ValueError(f"Column {item!r} is given two kinds. Keep one.")
        return given

    def _columns(self, X: Any) -> dict[str, Column]:
        wanted, names = list(self._habits_), names_of(X)
        if names is None or not hasattr(self, "feature_names_in_"):
            if X.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {X.shape[1]} features, but TableEncoder is expecting "
                    f"{self.n_features_in_} features as input. Pass the columns used "
                    "in fitting, or fit again."
                )
            names = list(self.kinds_)
        places = zip(wanted, find_columns(wanted, names, "The table"), strict=True)
        return {name: column_of(X, position, name) for name, position in places}

    def _values(
        self, columns: dict[str, Column], learn: bool = False
    ) -> dict[str, Array]:
        return {
            name: read_values(columns[name], column_format, learn)
            for name, column_format in self._habits_.items()
            if column_format["kind"] in (NUMBER, MIXED, DATE)
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def as_table(X: Any) -> Any:
    """A data frame as it is, and anything else as a 2-d array."""
    refuse_lazy(X, "X")
    if hasattr(X, "collect_schema") and not hasattr(X, "shape"):
        raise ValueError("X is a lazy frame. Call its collect() first.")
    if hasattr(X, "columns") and hasattr(X, "shape") and min(X.shape):
        return X
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    # NumPy would turn the numbers of a mixed list into text.
    mixed = isinstance(X, list | tuple) and np.asarray(X[:1]).dtype.kind not in "biufc"
    X = np.array(X, dtype=object) if mixed else X
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


def _counted_rows(X: Any, sample_weight: Any) -> tuple[Any, Array]:
    """The rows that have weight, and how many rows each counts as."""
    weights = check_weights(sample_weight, X.shape[0])
    if weights is None:
        return X, np.ones(X.shape[0])
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give some rows a weight.")
    if not weights.all():
        X, weights = take(X, np.flatnonzero(weights)), weights[weights > 0]
    is_whole = (weights == np.round(weights)).all()
    return X, weights if is_whole else np.ones(len(weights))
