"""Tables of any library, through narwhals, and rows in Python's own lists."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._core.types import Array
from .._labels import refuse_lazy
from .columns import Column, from_array, from_objects
from .numbers import EXACT_FLOATS
from .spelling import name_key

_FEW_ROWS = 100  # which Python reads sooner than Arrow starts


class Records(np.ndarray):
    """Cells of any type under the names in ``columns``, with no data frame library."""

    columns: list[Any]
    #: The keys that each kind of row came with.
    key_sets: Sequence[Sequence[Any]] = ()

    @classmethod
    def of(cls, rows: Sequence[Mapping[Any, Any]]) -> "Records":
        """A key that a row lacks is a gap. A row may spell a key in its own way."""
        positions: dict[Any, int] = {}
        names: list[Any] = []
        for keys in (key_sets := list(dict.fromkeys(map(tuple, rows)))):
            spare = {name_key(str(n)): k for k, n in enumerate(names) if n not in keys}
            for key in (key for key in keys if key not in positions):
                positions[key] = spare.pop(name_key(str(key)), len(names))
                names += [key] * (positions[key] == len(names))
        table = np.full((len(rows), len(names)), None)
        for cells, row in zip(table, rows, strict=True):
            for key, value in row.items():
                cells[positions[key]] = value
        records = table.view(cls)
        records.columns, records.key_sets = names, key_sets
        return records

    def __array_finalize__(self, source: Any) -> None:
        self.columns = getattr(source, "columns", [])


def _named_rows(X: Any, fitted: Sequence[str]) -> Any:
    """Named tuples and series as dicts, if they have the names of fitting."""
    first = X[0] if isinstance(X, list | tuple) and len(X) and len(fitted) else None
    for method in "_asdict", "to_dict":
        if hasattr(first, method) and {*fitted} <= {*getattr(first, method)()}:
            return [getattr(row, method)() for row in X]
    return X


def _as_column_of_texts(X: Any) -> Any:
    """A series or a list of texts is a table of one column."""
    is_flat = isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1
    if not is_flat or sparse.issparse(X) or not any(isinstance(v, str) for v in X[:20]):
        return X
    return (
        X.to_frame() if hasattr(X, "to_frame") else np.array(X, dtype=object)[:, None]
    )


def as_table(X: Any, fitted: Sequence[str] = ()) -> Any:
    """A data frame or `Records`, and anything that has no names as a 2-d array."""
    refuse_lazy(X, "X")
    if hasattr(X, "collect_schema") and not hasattr(X, "shape"):
        raise ValueError("X is a lazy frame. Call its collect() first.")
    X = _as_column_of_texts(_named_rows(X, fitted))
    if isinstance(X, list | tuple) and {isinstance(r, Mapping) for r in X} == {True}:
        X = Records.of(X)
    if hasattr(X, "column_names") and hasattr(X, "schema"):
        X = _plain_arrow(X)
    if hasattr(X, "columns") and hasattr(X, "shape") and min(X.shape):
        return X
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    # NumPy would turn the numbers of a mixed list into text.
    mixed = isinstance(X, list | tuple) and np.asarray(X[:1]).dtype.kind not in "biufc"
    X = np.array(X, dtype=object) if mixed else X
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


def _plain_arrow(X: Any) -> Any:
    """A table, also for a batch, and without the views whose rows cannot be taken."""
    pa = sys.modules["pyarrow"]
    X = X if isinstance(X, pa.Table) else pa.table(X)
    for position, field in enumerate(X.schema):
        if field.type == pa.string_view():
            texts = pa.array(X.column(position).to_pylist(), pa.large_string())
            X = X.set_column(position, field.name, texts)
    return X


def labels_of(X: Any) -> list[str] | None:
    """A frame's column labels as text, even if they are numbers."""
    names = getattr(X, "column_names", None)
    names = names if isinstance(names, list) else list(getattr(X, "columns", ()))
    return list(map(str, names)) or None


def names_of(X: Any) -> list[str] | None:
    """A frame's column names; ``None`` if it has only positions or numbers."""
    is_numbered = hasattr(X, "iloc") or isinstance(X, Records)
    if is_numbered and not any(isinstance(name, str) for name in X.columns):
        return None
    return labels_of(X)


def rows_of(X: Any, rows: slice | Array) -> Any:
    """Some rows of any table, by their positions."""
    if hasattr(X, "column_names") and not isinstance(rows, slice):
        return X.take(rows)
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def with_columns(X: Any, positions: Sequence[int]) -> Any:
    """The table of these columns alone."""
    if list(positions) == list(range(X.shape[1])):
        return X
    if isinstance(X, Records):
        chosen: Any = X[:, positions]
        chosen.columns = [X.columns[position] for position in positions]
        return chosen
    if hasattr(X, "iloc"):  # narwhals refuses names that repeat, even unused ones
        return X.iloc[:, positions]
    return X.select(positions) if hasattr(X, "column_names") else X[:, positions]


def with_text(X: Any, position: int, texts: list[str]) -> Any:
    """A copy of the table, with these texts in one column."""
    if isinstance(X, np.ndarray):
        X = X.astype(object)
        X[:, position] = texts
        return X
    frame = nw.from_native(X, eager_only=True)
    column = nw.new_series(frame.columns[position], texts, backend=frame.implementation)
    return frame.with_columns(column).to_native()


def column_of(X: Any, position: int, name: str) -> Column:
    """A column of a data frame or of a 2-d array."""
    if isinstance(X, np.ndarray):
        return from_array(np.asarray(X)[:, position], name)
    if hasattr(X, "iloc"):
        return from_series(X.iloc[:, position], name)
    is_arrow = hasattr(X, "column_names")
    return from_series(X.column(position) if is_arrow else X[:, position], name)


def columns_of(X: Any, names: Sequence[str]) -> dict[str, Column]:
    """Every column. For a few rows, pandas takes longer to hand them out than we do."""
    if not hasattr(X, "iloc") or len(X) > _FEW_ROWS:
        return {name: column_of(X, k, name) for k, name in enumerate(names)}
    found, by_column = {}, X.to_numpy(dtype=object).T
    for k, (name, dtype) in enumerate(zip(names, X.dtypes.tolist(), strict=True)):
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            found[name] = from_array(by_column[k].astype(dtype), name)
        elif dtype.name in ("object", "str", "string"):
            found[name] = from_objects(by_column[k].tolist(), name)
        else:
            found[name] = column_of(X, k, name)
    return found


def from_series(native: Any, name: str) -> Column:
    """A column that is a series of any library, or an Arrow array."""
    if isinstance(getattr(native, "dtype", None), np.dtype):
        return from_array(np.asarray(native), name)
    if hasattr(native, "buffers"):
        native = sys.modules["pyarrow"].chunked_array([native])
    series = nw.from_native(native, series_only=True)
    dtype = series.dtype
    if dtype == nw.Datetime and dtype.time_zone:
        return _zoned(series, name)
    if dtype == nw.Date:
        return from_array(series.cast(nw.Datetime("us")).to_numpy(), name)
    if dtype in (nw.Datetime, nw.Duration):
        return from_array(series.to_numpy(), name)
    if _fits_numpy(series):
        has_gaps = series.null_count() and not dtype.is_float()
        series = series.cast(nw.Float64) if has_gaps else series
        return from_array(series.to_numpy(), name)
    is_category = dtype in (nw.Categorical, nw.Enum)
    if len(series) > _FEW_ROWS and dtype == nw.String and "pyarrow" in sys.modules:
        from .arrow_text import arrow_text

        return arrow_text(series.to_arrow(), name)
    if hasattr(native, "sparse") or dtype == nw.List:
        return from_array(np.asarray(native), name)
    return from_objects(series.to_list(), name, is_category)


def _fits_numpy(series: Any) -> bool:
    """With gaps, whole numbers become floats, in which the longest would merge."""
    dtype = series.dtype
    if not dtype.is_integer():
        return dtype.is_float() or dtype == nw.Boolean
    if "128" in str(dtype) or series.null_count() == len(series):
        return False
    return not series.null_count() or max(-series.min(), series.max()) < EXACT_FLOATS


def _zoned(series: Any, name: str) -> Column:
    in_utc, on_clock = (
        from_array(times.dt.replace_time_zone(None).to_numpy(), name)
        for times in (series.dt.convert_time_zone("UTC"), series)
    )
    return replace(in_utc, offsets=on_clock.values - in_utc.values)
