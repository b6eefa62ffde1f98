"""A file's columns, handed to the package's one reader a chunk at a time."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import filterfalse
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa

from .._tables import (
    CHOICES,
    DATE,
    NUMBER,
    Column,
    ColumnFormat,
    Faults,
    Parsed,
    Schema,
    Spelling,
    checked_cells,
    from_series,
    guess_kind,
    learn_schema,
    respelt,
    truth_of,
    unmarked,
    with_settings,
)
from .options import FileOptions
from .table import Chunk, Table, as_text

_HELD_IN_MEMORY = 1 << 25  # bytes
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def column_at(chunk: Chunk, position: int, name: str) -> Column:
    as_text(chunk.columns[position][:1], name)  # which refuses lists and the like
    try:
        column = from_series(chunk.columns[position], name)
    except TypeError as error:
        raise ValueError(f"{error} --drop leaves it out.") from None
    typed = chunk.typed.get(position)
    return column if typed is None else replace(column, typed=typed)


def kind_of(column: Column, n_rows: int, is_declared_category: bool = False) -> str:
    if is_declared_category and not column.is_date:
        column = Column(column.name, cells=column.spellings, is_declared_category=True)
    return guess_kind(column, np.ones(n_rows)).kind


class FeatureReader:
    """Reads a table by a schema, into Arrow columns with no spelling left to settle."""

    def __init__(
        self, table: Table, schema: Schema, options: FileOptions, faults: Faults
    ) -> None:
        self._table, self._faults = table, faults
        self._positions = dict(zip(schema, table.find(list(schema)), strict=True))
        self._schema = with_settings(schema, options)

    def learn(self, rows: Chunk) -> tuple[Any, Schema]:
        """Read a whole training table, and return the schema that it settles too."""
        columns, faults = self._columns(rows), self._faults_in(rows)
        self._schema = learn_schema(
            columns, self._schema, faults, self._table.semicolons
        )
        X = self._read(rows, self._schema)
        for name, known in self._schema.items():
            # The flags describe this file, so a later one may prove another spelling.
            if known.pop("is_given", False) and columns[name].values is not None:
                known[CHOICES[known["kind"]]] = None
        return X, self._schema

    def read(self, rows: Chunk) -> Any:
        """Read a whole table."""
        ((_, X),) = self.chunks(iter([rows]))
        return X

    def chunks(self, chunks: Iterator[Chunk]) -> Iterator[tuple[Chunk, Any]]:
        """Each chunk with its features. Chunks wait while later ones may matter."""
        spelling = Spelling(self._schema, self._table.semicolons)
        with SpooledTemporaryFile(_HELD_IN_MEMORY) as waiting:
            n_waiting = 0
            for chunk in chunks:
                # A cell in another spelling is refused, so a sure column needs no
                # votes.
                unsure = filterfalse(spelling.is_sure_of, spelling.votes)
                spelling.notice(self._columns(chunk, unsure))
                if n_waiting or spelling.may_change_a_cell:
                    pickle.dump(chunk, waiting)
                    n_waiting += 1
                if spelling.may_change_a_cell:
                    continue
                for ready in _drained(waiting, n_waiting) if n_waiting else [chunk]:
                    yield ready, self._read(ready, spelling.settled())
                n_waiting = 0
            for ready in _drained(waiting, n_waiting):
                yield ready, self._read(ready, spelling.settled())

    def _columns(self, chunk: Chunk, names: Any = None) -> dict[str, Column]:
        return {
            name: column_at(chunk, self._positions[name], name)
            for name in (self._schema if names is None else names)
            if self._schema[name]["kind"] in CHOICES
        }

    def _faults_in(self, chunk: Chunk) -> Faults:
        def cell(name: str, row: int) -> str:
            return self._table.cell(chunk, self._positions[name], row)

        return replace(self._faults, in_file=cell)

    def _read(self, chunk: Chunk, schema: Schema) -> Any:
        found = {name: chunk.columns[k] for name, k in self._positions.items()}
        for name, column in self._columns(chunk).items():
            known = schema[name]
            if known["kind"] == NUMBER and "is_truth" not in known:
                known = known | truth_of(column, known)
            reading = checked_cells(column, known, self._faults_in(chunk))
            if known["kind"] == NUMBER:
                found[name] = pa.array(np.asarray(reading.values, dtype=float))
            elif known["kind"] == DATE:
                found[name] = _dates(reading, known)
            else:
                texts, places = respelt(column, reading.values, unmarked).spellings
                found[name] = pa.array(texts, pa.large_string()).take(places)
        return pa.table(found)


def _drained(waiting: Any, count: int) -> Iterator[Chunk]:
    waiting.seek(0)
    for _ in range(count):
        yield pickle.load(waiting)
    waiting.seek(0)


def _dates(reading: Parsed, known: ColumnFormat) -> Any:
    """Timestamps, or ISO text where each row has its own zone."""
    if not known.get("is_local"):
        zone = "UTC" if known.get("is_zoned") else None
        microseconds = pa.array(np.round(reading.values * 1e6), from_pandas=True)
        return microseconds.cast(pa.int64(), safe=False).cast(pa.timestamp("us", zone))
    offsets = (
        np.zeros(len(reading.values)) if reading.offsets is None else reading.offsets
    )
    texts = [
        ""
        if np.isnan(seconds)
        else str(
            (_EPOCH + timedelta(0, seconds)).astimezone(timezone(timedelta(0, ahead)))
        )
        for seconds, ahead in zip(reading.values, np.nan_to_num(offsets), strict=True)
    ]
    return pa.array(texts, pa.large_string())
