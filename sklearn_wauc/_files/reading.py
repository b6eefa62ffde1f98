"""Opening a table. A file's first bytes decide its format."""

import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any
from uuid import UUID
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .decoding import stretches
from .delimited import read_delimited
from .messages import note, progress
from .non_rows import without_totals
from .options import FileOptions
from .table import (
    CHUNK_CELLS,
    FORMATS,
    LONGEST_CELL,
    TEXT_TYPES,
    Chunk,
    Table,
    column_names,
    empty_rows,
    first_true,
    is_text,
)
from .workbook import read_workbook

_HEAD = 32  # bytes
#: How each begins.
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    rb"%PDF": "a PDF",
    rb"\xfd7zXZ": "compressed with xz",
    rb"BZh\d1AY": "compressed with bzip2",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd",
    rb"SQLite format 3\0": "an SQLite database, from which one table is needed",
    rb".{8}DUCK[^ -~]": "a DuckDB database, from which one table is needed",
    rb"\0.{3}Standard (Jet|ACE)": "an Access database, from which one table is needed",
    rb"ARROW1\0": "a Feather file",
    rb"\x89HDF": "an HDF5 file",
    rb"<stata_dta>|\$FL[23]@": "a Stata or SPSS file",
}


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, stream: Any) -> None:
        self.head = stream.read(_HEAD)
        self._first, self._rest = io.BytesIO(self.head), stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._first.readinto(buffer) or self._rest.readinto(buffer)


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{source} is not {getattr(error, 'encoding', 'readable')} text. Save it "
            "as UTF-8, or name its encoding: --encoding cp1252 for Western Windows."
        ) from None
    except (
        EOFError,
        zlib.error,
        gzip.BadGzipFile,
        BadZipFile,
        ParseError,
        pa.ArrowException,
    ) as error:
        raise ValueError(
            f"{source} is cut short or damaged ({error}). Export or copy it again."
        ) from None


def _read_parquet(stream: Any, source: str) -> Table:
    from pyarrow.parquet import ParquetFile

    # In nanoseconds, Spark's 9999-12-31 would wrap around.
    file = ParquetFile(
        stream, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us"
    )
    read = partial(file.iter_batches, use_threads=False)
    return _of_arrow(file.schema_arrow, read, source)


def _of_frame(frame: Any) -> Table:
    try:
        table = nw.from_native(frame, eager_only=True).to_arrow()
    except (TypeError, pa.ArrowException) as error:
        raise ValueError(
            "The data must be a file's path, or a pandas, polars or Arrow table each "
            f"of whose columns has one type ({error})."
        ) from None
    return _of_arrow(table.schema, table.to_batches, "the table")


def _of_arrow(schema: Any, batches: Callable[[int], Any], source: str) -> Table:
    """``batches`` takes the most rows that one may have."""
    names = column_names(schema.names, source)
    from_pandas = (schema.pandas_metadata or {}).get("columns", ())
    declared = {
        entry["field_name"]
        for entry in from_pandas
        if entry["pandas_type"] == "categorical"
    }
    declared |= {field.name for field in schema if pa.types.is_dictionary(field.type)}
    by_name = {entry["field_name"]: str(entry["numpy_type"]) for entry in from_pandas}
    types = [by_name.get(name, "") for name in schema.names]

    def chunks() -> Iterator[Chunk]:
        start = 1
        for batch in batches(CHUNK_CELLS // len(names)):
            columns = list(map(_plain, batch.columns, types))
            yield Chunk(columns, start + np.arange(len(batch)))
            start += len(batch)

    categorical = [name.strip() for name in declared]
    return Table(source, names, chunks(), categorical=categorical, is_typed=True)


def _plain(column: Any, pandas_type: str = "") -> Any:
    """Dictionaries as their values; UUIDs, views, periods and tags as ordinary text."""
    if pandas_type.startswith("period"):
        from pandas.arrays import PeriodArray

        counts = getattr(column, "storage", column).fill_null(np.iinfo(np.int64).min)
        periods = PeriodArray(np.asarray(counts), dtype=pandas_type)
        return pa.array(list(map(str, periods)), mask=periods.isna())
    if getattr(column.type, "value_type", None) in TEXT_TYPES and pa.types.is_nested(
        column.type
    ):
        return pc.binary_join(column.cast(pa.large_list(pa.string())), ", ")
    if pa.types.is_dictionary(column.type):
        return _plain(column.dictionary_decode())
    if column.type == pa.string_view():
        return pa.array(column.to_pylist(), pa.large_string())
    if getattr(column.type, "storage_type", column.type) == pa.binary(16):
        values = getattr(column, "storage", column).to_pylist()
        return pa.array(
            [value and str(UUID(bytes=value)) for value in values], pa.string()
        )
    return column


def _parse(
    stream: Any,
    source: str,
    wanted: Sequence[str],
    options: FileOptions,
    stack: Any,
    is_one_of_several: bool,
) -> Table:
    has_header = not options.no_header
    raw = _Rewound(stream)
    if raw.head.startswith(b"\x1f\x8b"):
        stream = raw = _Rewound(gzip.GzipFile(fileobj=raw))
    if raw.head.startswith(b"PAR1\x15"):
        if not stream.seekable():  # Parquet is read from its end
            stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(raw, stream)
        return _read_parquet(stream, source)
    if raw.head.startswith(b"PK\x03\x04"):
        try:
            return read_workbook(
                raw.readall(), source, wanted, options.sheet, has_header
            )
        except (KeyError, OSError):
            raise ValueError(f"{source} is a zip but not xlsx. {FORMATS}") from None
    for start, kind in _OTHER_FORMATS.items():
        if re.match(start, raw.head, re.DOTALL):
            raise ValueError(f"{source} is {kind}. {FORMATS}")
    # One flag cannot describe several files, so one that is Unicode ignores it.
    texts = stretches(raw, source, options.encoding, is_one_of_several)
    return read_delimited(texts, source, wanted, has_header)


def _checked(table: Table, keeps_empty: bool) -> Iterator[Chunk]:
    with _explained(table.source), progress("reading", "rows") as bar:
        for chunk in table.chunks if table.is_typed else _data_rows(table, keeps_empty):
            if not len(chunk.lines):
                continue
            for position, column in enumerate(chunk.columns):
                _check_lengths(table, chunk, position, column)
            yield chunk
            bar.update(len(chunk.lines))


def _data_rows(table: Table, keeps_empty: bool) -> Iterator[Chunk]:
    waiting, empty_lines = None, []
    for chunk in table.chunks:
        if (empty := empty_rows(chunk)).any():
            empty_lines += chunk.lines[empty].tolist()
            chunk = chunk if keeps_empty else chunk.take(np.flatnonzero(~empty))
        if len(chunk.lines):
            yield from [waiting] if waiting else []
            waiting = chunk
    yield from [without_totals(table, waiting)] if waiting else []
    if empty_lines:
        done = "scored, so that the scores line up" if keeps_empty else "left out"
        note(
            f"{table.source} has {len(empty_lines):,} empty row(s), the first on "
            f"{table.unit} {empty_lines[0]}. They are {done}.",
        )


def _check_lengths(table: Table, chunk: Chunk, position: int, column: Any) -> None:
    if not is_text(column):
        return
    if (pc.max(pc.binary_length(column)).as_py() or 0) > LONGEST_CELL:
        row = first_true(pc.greater(pc.utf8_length(column), LONGEST_CELL))
        if row is not None:
            raise ValueError(
                f"{table.cell(chunk, position, row)}, which is past the limit of "
                f"{LONGEST_CELL:,} characters. Shorten it, or remove the column."
            )


@contextmanager
def open_table(
    data: Any,
    options: FileOptions,
    wanted: Sequence[str],
    keeps_empty: Callable[[Sequence[str]], bool] = lambda names: False,
    headers: Sequence[Sequence[str]] = (),
    is_one_of_several: bool = False,
) -> Iterator[Table]:
    """A file or a data frame as a table. The wanted names show where its header is.

    ``keeps_empty`` says, from the header, whether rows with no values are kept. A
    file with no header takes that one of ``headers`` which is as wide as it is.
    """
    with ExitStack() as stack:
        if not isinstance(data, str | PathLike):
            table = _of_frame(data)
        else:
            source = "standard input" if data == "-" else os.fspath(data)
            if data == "-" and sys.stdin is None:
                raise ValueError("Standard input is closed. Name a file.")
            stream = (
                sys.stdin.buffer
                if data == "-"
                else stack.enter_context(open(data, "rb"))
            )
            with _explained(source):
                table = _parse(
                    stream, source, wanted, options, stack, is_one_of_several
                )
        if headers and not table.has_header:
            table = _named(table, headers)
        yield replace(table, chunks=_checked(table, keeps_empty(table.names)))


def _named(table: Table, headers: Sequence[Sequence[str]]) -> Table:
    for names in headers:
        if len(names) == len(table.names):
            return replace(table, names=names)
    raise ValueError(
        f"{table.source} has no header and {len(table.names)} columns, so they cannot "
        f"be matched with the {len(headers[0])} of training. Add a header, or give "
        "those columns in their order, with or without the labels."
    )
