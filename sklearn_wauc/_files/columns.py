"""A file's columns, handed to the package's one reader a chunk at a time."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa

from .._tables import (
    CHOICES,
    DATE,
    MIXED,
    NUMBER,
    POINT,
    Column,
    ColumnFormat,
    Faults,
    Reading,
    Schema,
    Spelling,
    from_series,
    guess_kind,
    learn_schema,
    read_cells,
    respelt,
    truth_of,
    unmarked,
    with_settings,
)
from .messages import note
from .options import FileOptions
from .table import Chunk, Table, as_text

_STRAY_WORDS = 0.001  # a share of the rows; fewer are typing errors. Set by hand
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
    """The encoder's guess, but a stray word among numbers is left to be refused."""
    if is_declared_category and not column.is_date:
        column = Column(column.name, cells=column.spellings, is_declared_category=True)
    guess = guess_kind(column, np.ones(n_rows))
    is_typo = guess.n_words <= max(_STRAY_WORDS * n_rows, 1)
    return NUMBER if guess.kind == MIXED and is_typo else guess.kind


class FeatureReader:
    """Reads a table by a schema, into Arrow columns with no spelling left to settle.

    Unlike the encoder it can name a cell's line, so it refuses a faulty number.
    """

    def __init__(
        self, table: Table, schema: Schema, options: FileOptions, advice: str = ""
    ) -> None:
        self._table, self._advice = table, advice
        self._positions = dict(zip(schema, table.find(list(schema)), strict=True))
        self._schema = with_settings(schema, options.decimal, options.day_first)
        self._faults = {name: Faults(name) for name in schema}

    def learn(self, rows: Chunk) -> tuple[Any, Schema]:
        """Read a whole training table, and return the schema that it settles too."""
        columns = self._columns(rows)
        schema = learn_schema(
            columns, self._schema, lambda spelling: self._refuse_doubt(spelling, rows)
        )
        X = self._read(rows, schema)
        self._tell()
        for name, known in schema.items():
            # The flags describe this file, so a later one may prove another spelling.
            if known.pop("is_given", False) and columns[name].values is not None:
                known[CHOICES[known["kind"]]] = None
        return X, schema

    def read(self, rows: Chunk) -> Any:
        """Read a whole table."""
        ((_, X),) = self.chunks(iter([rows]))
        return X

    def chunks(self, chunks: Iterator[Chunk]) -> Iterator[tuple[Chunk, Any]]:
        """Each chunk with its features. Chunks wait while later ones may matter."""
        spelling, orders = Spelling(self._schema), dict[str, Any]()
        with SpooledTemporaryFile(_HELD_IN_MEMORY) as waiting:
            n_waiting = 0
            for chunk in chunks:
                spelling.notice(self._unsure(spelling, chunk))
                if n_waiting or spelling.may_change_a_cell:
                    pickle.dump(chunk, waiting)
                    n_waiting += 1
                if spelling.may_change_a_cell:
                    continue
                ready = _drained(waiting, n_waiting) if n_waiting else iter([chunk])
                yield from self._settled(ready, spelling, orders)
                n_waiting = 0
            yield from self._settled(_drained(waiting, n_waiting), spelling, orders)
        self._tell()
        self._tell_of_orders(spelling)

    def _settled(
        self, chunks: Iterator[Chunk], spelling: Spelling, orders: dict[str, Any]
    ) -> Iterator[tuple[Chunk, Any]]:
        """``orders`` are those in which doubtful dates have been read so far."""
        schema = None
        for chunk in chunks:
            self._refuse_doubt(spelling, chunk)
            schema = schema or spelling.completed()
            for name, votes in spelling.votes.items():
                order = schema[name].get("day_first")
                if votes.doubtful and orders.setdefault(name, order) != order:
                    raise ValueError(
                        f"{self._table.source}: the earlier dates of column {name!r} "
                        "have day and month in another order than the later ones. "
                        "Write them all one way, best as YYYY-MM-DD."
                    )
            yield chunk, self._read(chunk, schema)

    def _columns(self, chunk: Chunk) -> dict[str, Column]:
        return {
            name: column_at(chunk, position, name)
            for name, position in self._positions.items()
            if self._schema[name]["kind"] in CHOICES
        }

    def _unsure(self, spelling: Spelling, chunk: Chunk) -> Mapping[str, Column]:
        """A number in another spelling is refused, so a sure column needs no votes."""
        return {
            name: column_at(chunk, self._positions[name], name)
            for name in spelling.votes
            if self._schema[name]["kind"] != NUMBER or not spelling.is_sure_of(name)
        }

    def _refuse_doubt(self, spelling: Spelling, chunk: Chunk) -> None:
        """1.234 is a fraction, except where semicolons hint at decimal commas."""
        if any(votes.telling[POINT] for votes in spelling.votes.values()):
            return
        schema = spelling.settled()
        for name, votes in spelling.votes.items():
            text, known = votes.doubtful, schema[name]
            if text is None or known["kind"] != NUMBER or known.get("mark"):
                continue
            position = self._positions[name]
            row = chunk.columns[position].index(text).as_py()
            if row >= 0 and ("," in text or self._table.semicolons):
                raise ValueError(
                    f"{self._table.cell(chunk, position, row)}, where the mark could "
                    "be decimal or set off thousands. Pass --decimal point or "
                    "--decimal comma."
                )

    def _read(self, chunk: Chunk, schema: Schema) -> Any:
        found = {name: chunk.columns[k] for name, k in self._positions.items()}
        for name, column in self._columns(chunk).items():
            known = schema[name]
            reading = read_cells(column, known)
            if known["kind"] == NUMBER:
                found[name] = self._numbers(chunk, column, known, reading)
                continue
            self._faults[name].add(column, known, reading)
            if known["kind"] == DATE:
                found[name] = _dates(reading, known.get("is_local", False))
            else:
                texts, places = respelt(column, reading.values, unmarked).spellings
                found[name] = pa.array(texts, pa.large_string()).take(places)
        return pa.table(found)

    def _numbers(
        self, chunk: Chunk, column: Column, known: ColumnFormat, reading: Reading
    ) -> Any:
        if reading.unread.any() and "is_truth" not in known:
            reading = read_cells(column, known | truth_of(column, known))
        mark = "point" if (known.get("mark") or POINT) == POINT else "comma"
        complaints = (
            (
                reading.strays,
                f"but this file is read with a decimal {mark}. Use one decimal mark "
                "throughout",
            ),
            (
                reading.unread,
                f"which is not a number. Correct it or leave it blank{self._advice}",
            ),
            (
                np.isinf(reading.values),
                "which is infinite. Replace it with a number or a blank",
            ),
        )
        for is_faulty, complaint in complaints:
            if is_faulty.any():
                position, row = self._positions[column.name], int(is_faulty.argmax())
                cell = self._table.cell(chunk, position, row)
                raise ValueError(f"{cell}, {complaint}.")
        return pa.array(np.asarray(reading.values, dtype=float))

    def _tell(self) -> None:
        for faults in self._faults.values():
            faults.tell()

    def _tell_of_orders(self, spelling: Spelling) -> None:
        schema = spelling.settled()
        for name, votes in spelling.votes.items():
            order = schema[name].get("day_first")
            if order is not None and votes.doubtful and votes.proven is None:
                is_trained = order == self._schema[name].get("day_first")
                note(
                    f"in column {name!r}, day and month are ambiguous: "
                    f"{votes.doubtful!r} is read with the "
                    f"{'day' if order else 'month'} first, as in "
                    f"{'training' if is_trained else 'other columns'}.",
                )


def _drained(waiting: Any, count: int) -> Iterator[Chunk]:
    waiting.seek(0)
    for _ in range(count):
        yield pickle.load(waiting)
    waiting.seek(0)


def _dates(reading: Reading, is_local: bool) -> Any:
    """Timestamps, or ISO text where each row has its own zone."""
    if not is_local:
        microseconds = pa.array(np.round(reading.values * 1e6), from_pandas=True)
        return microseconds.cast(pa.int64(), safe=False).cast(pa.timestamp("us"))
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
