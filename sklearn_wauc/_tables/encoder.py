"""TableEncoder: from a raw table to a matrix."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._base import AUTO, Estimator, with_parameters
from .._core.data import Layout
from .._core.types import Array, Matrix
from .._labels import check_weights
from .._utils.sklearn_private import HasMethods, StrOptions
from .._utils.warn import warn
from .._utils.wording import either
from .assembly import Assembler
from .columns import Column
from .embedding import Embedder, embed, fit_embedder
from .faults import Faults
from .frames import as_table, column_of, columns_of, names_of, rows_of
from .kinds import GuessedKind, as_identifier, guess_kind, has_pattern, may_count_rows
from .matching import column_attributes, matched
from .parts import (
    fit_parts,
    layout_of_parts,
    output_names,
    width_of,
)
from .reader import ReadTable, learn_schema, read_table
from .scale import FEWEST_ROWS, check_lost_signs, check_scales
from .schema import (
    CATEGORY,
    DATE,
    DROPPED,
    MARKS,
    MIXED,
    NUMBER,
    TEXT,
    VECTOR,
    Schema,
    with_settings,
)
from .spelling import find_columns, name_key
from .summary import summarise_table, table_summary
from .zones import check_zone

_GIVEN = {
    "numbers": NUMBER,
    "categories": CATEGORY,
    "dates": DATE,
    "texts": TEXT,
    "drop": DROPPED,
}
EMBEDDERS = [
    str,
    PathLike,
    HasMethods(["fit", "transform"]),
    HasMethods("encode"),
    None,
]
_FEW_CELLS = 100_000  # below this, a sparse matrix only costs time
_LISTED = 5  # columns in a warning


@with_parameters
class TableEncoder(TransformerMixin, Estimator):
    """Turn a table of numbers, gaps, categories, dates and free text into a matrix.

    Fitting settles each column's kind and spelling, and keeps to them when the column's
    type changes. Columns are found by name, so their order may change and others may
    be added. :doc:`/reading_tables` has the rules. The settings from ``day_first`` to
    ``check_units``, but for ``date_format``, may be changed after fitting.

    - Numbers are standardised. A gap gets the median, and a column that marks it.
      Booleans, percentages, durations, "$1,200" and "22.5kg" are numbers.
    - Each category that five rows have, or fewer in a table of under 100, gets a column
      of 0 and 1, up to 5,000. Past 30 categories a further column gives the frequency.
    - A date gives its time, month, day, weekday and hour, and the days since the
      table's other dates.
    - Free text gives its length, and TF-IDF weights of word and character n-grams.
    - Lists or arrays of numbers, such as embeddings, are centred and scaled as a whole.
    - Identifiers and empty columns are left out, with a warning unless they are
      plainly ids.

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
        Whether 03/04/2020 is in April. By default each column's own dates tell, or
        else the table is refused.
    decimal : {"point", "comma"}, default=None
        The decimal mark of numbers that are written as text. By default each
        column's own numbers tell.
    date_format : str or dict, default=None
        A format of :meth:`~datetime.datetime.strptime`, such as ``"%d%m%Y"``, for the
        columns that have it; or a format for each of some columns, by name.
    time_zone : str, default=None
        The zone of times that name none, such as ``"Europe/Zurich"``. It is needed
        only where other times, of this table or of fitting, do name one.
    errors : {"raise", "missing"}, default="raise"
        Whether a cell that is unreadable or ambiguous is refused, or counts as a gap
        with a warning. ``"missing"`` is for a service that must go on, so it also
        scores a batch that seems to be in other units.
    check_units : bool, default=True
        Whether to refuse a batch whose numbers are plainly in other units.
    embedder : str, path or transformer, default=None
        Also gives each free text's vector, as in :class:`~sklearn_wauc.AutoAUC`.
    sparse_output : bool or "auto", default="auto"
        Whether to return a CSR array. ``"auto"`` does so past 200 columns of
        categories and n-grams.

    Attributes
    ----------
    kinds_ : dict of str to str
        Each column's kind: "number", "category", "number and category", "date",
        "text", "vector", or for one left out "identifier", "empty" or "dropped".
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
        "decimal": [StrOptions(set(MARKS)), None],
        "date_format": [str, Mapping, None],
        "time_zone": [str, None],
        "errors": [StrOptions({"raise", "missing"})],
        "check_units": ["boolean"],
        "embedder": EMBEDDERS,
        "sparse_output": ["boolean", AUTO],
    }

    numbers: Sequence[str | int] | None = None
    categories: Sequence[str | int] | None = None
    dates: Sequence[str | int] | None = None
    texts: Sequence[str | int] | None = None
    drop: Sequence[str | int] | None = None
    day_first: bool | None = None
    decimal: str | None = None
    date_format: str | Mapping[str | int, str] | None = None
    time_zone: str | None = None
    errors: str = "raise"
    check_units: bool = True
    embedder: Any = None
    sparse_output: bool | str = "auto"

    def fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find each column's kind, and its scale, categories or n-grams.

        Parameters
        ----------
        X : data frame or array-like of shape (n_samples, n_features)
            A pandas, polars or Arrow table, or rows of any values, as lists or dicts.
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
            self._set_fitted(column_attributes(X))
            every_row, (X, given_weights) = X, _weighted_rows(X, sample_weight)
            weights = np.maximum(given_weights, 1)  # each row's copies
            columns, schema = self._kept_columns(X, weights, every_row)
            check_zone(self.time_zone)
            schema, faults = with_settings(schema, self), Faults(self.errors)
            self._schema_: Schema = learn_schema(columns, schema, faults)
            table = read_table(columns, self._schema_, X.shape[0], faults)
            kinds = {name: self.kinds_[name] for name in columns}
            if self.embedder is not None:
                self._fit_embedder([columns[n] for n in kinds if kinds[n] == TEXT])
                _add_embeddings(self, table)
            self._parts_ = fit_parts(kinds, table, weights)
            if not sum(map(width_of, self._parts_)):
                raise ValueError(
                    either(
                        f"X has no column to learn from: {self.kinds_}. Add one, or "
                        "keep one with TableEncoder's numbers=, categories= or texts=.",
                        "The table has no column to learn from. Add one, or keep one "
                        "with --number, --text or --free-text.",
                    )
                )
            self._assembler_ = Assembler(self._parts_)
            self._summary_ = summarise_table(table, self, given_weights)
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
            The numbers, dates and lengths; then the categories, n-grams and vectors.
        """
        check_is_fitted(self)
        X = X if isinstance(X, ReadTable) else read_for(self, X)
        is_auto, assemble = self.sparse_output == "auto", self._assembler_
        return assemble(X, assemble.is_wide if is_auto else bool(self.sparse_output))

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

    def _kept_columns(
        self, X: Any, weights: Array, every_row: Any
    ) -> tuple[dict[str, Column], Schema]:
        """Set ``kinds_`` and ``reasons_``, and return what is not left out.

        X holds those of ``every_row`` that have weight.
        """
        is_named = names_of(X) is not None
        names = names_of(X) or [f"x{k}" for k in range(X.shape[1])]
        given, columns, schema, doubts = self._given_kinds(names), {}, {}, []
        self.kinds_: dict[str, str] = {}
        self.reasons_: dict[str, str] = {}
        for position, name in enumerate(names):
            guess, pattern = given.get(name), None
            if guess is None or guess.kind != DROPPED:
                column = column_of(X, position, name)
                if guess is None or guess.kind == DATE:
                    pattern = self._pattern_of(column, names)
                if pattern:
                    guess = guess or GuessedKind(DATE, "it has the date_format")
                if guess is None:
                    guess = guess_kind(column, weights, is_named)
                    if every_row is not X and may_count_rows(column, guess):
                        whole = column_of(every_row, position, name)
                        guess = as_identifier(whole, is_named) or guess
            self.kinds_[name], self.reasons_[name] = guess.kind, guess.reason
            doubts += [f"{name!r}, as {guess.reason}"] * guess.is_doubtful
            if guess.kind in (NUMBER, MIXED, CATEGORY, DATE, TEXT, VECTOR):
                columns[name] = column
                schema[name] = {"kind": guess.kind, "pattern": pattern}
        if isinstance(self.date_format, str) and not any(
            known["pattern"] for known in schema.values()
        ):
            warn(
                f"No column has dates of the form {self.date_format}, so it is unused."
            )
        if doubts and columns:
            more = f"; and {len(doubts) - _LISTED} more" * (len(doubts) > _LISTED)
            warn(
                f"Left out: column {'; '.join(doubts[:_LISTED])}{more}. "
                + either(
                    "To keep one, name it in TableEncoder's numbers=, categories=, "
                    "dates= or texts=. To leave it out quietly, name it in drop=.",
                    "To keep one, name it with --number, --text, --date or "
                    "--free-text. To leave it out quietly, name it with --drop.",
                )
            )
        return columns, schema

    def _fit_embedder(self, columns: list[Column]) -> None:
        texts = {text.strip() for column in columns for text in column.spellings[0]}
        if not texts - {""}:
            raise ValueError(
                "There is an embedder, but no column of free text for it. Leave "
                "the embedder out, or name such a column in "
                + either(
                    "TableEncoder's texts=.",
                    "--free-text.",
                )
            )
        self._embedder_: Embedder = fit_embedder(self.embedder, sorted(texts - {""}))

    def _pattern_of(self, column: Column, names: list[str]) -> str | None:
        formats = self.date_format or {}
        if isinstance(formats, str):
            return formats if has_pattern(column, formats) else None
        by_name = {_name_of(k, names, "date_format"): v for k, v in formats.items()}
        return by_name.get(column.name)

    def _given_kinds(self, names: list[str]) -> dict[str, GuessedKind]:
        given: dict[str, GuessedKind] = {}
        for parameter, kind in _GIVEN.items():
            listed = getattr(self, parameter)
            for item in () if listed is None else listed:
                guess = GuessedKind(kind, f"{parameter}= names it")
                if given.setdefault(_name_of(item, names, parameter), guess) != guess:
                    raise ValueError(f"Column {item!r} is given two kinds. Keep one.")
        return given

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_parts_" in state:
            self._assembler_ = Assembler(self._parts_)

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in super().__getstate__().items() if k != "_assembler_"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def schema_of(encoder: TableEncoder) -> Schema:
    """How a fitted encoder reads each column that it keeps."""
    return encoder._schema_


def columns_named_in(encoder: TableEncoder) -> list[str]:
    """Those whose kinds a fitted encoder's parameters give."""
    return list(encoder._given_kinds(list(encoder.kinds_)))


def columns_for(encoder: TableEncoder, X: Any) -> dict[str, Column]:
    """Those of a table that a fitted encoder reads."""
    schema, names = schema_of(encoder), list(encoder.kinds_)
    wanted = [position for position, name in enumerate(names) if name in schema]
    X = matched(encoder, as_table(X, list(schema)), wanted)
    return columns_of(X, [names[position] for position in wanted])


def read_for(
    encoder: TableEncoder, X: Any, embeds: bool = True, checks_units: bool = True
) -> ReadTable:
    """Read a whole table once. ``transform`` takes the result, or any of its rows."""
    columns, faults = columns_for(encoder, X), Faults(encoder.errors)
    schema, n_rows = (
        with_settings(schema_of(encoder), encoder),
        len(next(iter(columns.values()))),
    )
    table = read_table(columns, schema, n_rows, faults)
    if checks_units and encoder.check_units:
        refuse_other_units(encoder, table, faults)
    if embeds and hasattr(encoder, "_embedder_"):
        _add_embeddings(encoder, table)
    return table


def refuse_other_units(encoder: TableEncoder, table: ReadTable, faults: Faults) -> None:
    check_lost_signs(table, schema_of(encoder), faults)
    if table.shape[0] >= FEWEST_ROWS:
        profile = table_summary(encoder).get("profile", {})
        check_scales(table.values, schema_of(encoder), profile, faults)


def encode_few(encoder: TableEncoder, table: ReadTable) -> Array | None:
    """A small result of `read_for` as a dense matrix, with no further checks."""
    if table.shape[0] * encoder._assembler_.width > _FEW_CELLS:
        return None
    encoded = encoder._assembler_(table, is_sparse=False)
    return encoded if np.isfinite(encoded).all() else None


def _add_embeddings(encoder: TableEncoder, table: ReadTable) -> None:
    for name, column in table.columns.items():
        if encoder.kinds_[name] == TEXT:
            vectors = embed(column, encoder._embedder_, encoder.embedder)
            table.values.update({} if vectors is None else {name: vectors})


def layout_of(encoder: TableEncoder) -> Layout:
    """Where a fitted encoder's output holds text."""
    return layout_of_parts(encoder._parts_)


def _name_of(item: Any, names: list[str], parameter: str) -> str:
    """The column that a parameter gives by its name or its position."""
    if isinstance(item, str):
        return names[find_columns([item], names, "X")[0]]
    if not -len(names) <= item < len(names):
        raise ValueError(f"{parameter}= names column {item}, but X has {len(names)}.")
    return names[item]


def _weighted_rows(X: Any, sample_weight: Any) -> tuple[Any, Array]:
    """The rows that have weight, and their weights."""
    weights = check_weights(sample_weight, X.shape[0])
    if weights is None:
        return X, np.ones(X.shape[0])
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give some rows a weight.")
    if not weights.all():
        X, weights = rows_of(X, np.flatnonzero(weights)), weights[weights > 0]
    return X, weights


def kind_given_to(encoder: TableEncoder, name: str) -> str | None:
    """The kind under which its parameters name a column, of whichever table."""
    for parameter, kind in _GIVEN.items():
        listed = getattr(encoder, parameter)
        if listed is not None and name_key(name) in (name_key(str(n)) for n in listed):
            return kind
    return None
