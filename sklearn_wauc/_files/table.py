"""A table of any format, as named columns that arrive in chunks."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._core.types import Array
from .._tables import duration_text, find_columns, name_key
from .messages import quoted

FORMATS = "Save it as CSV, TSV, Parquet or xlsx."
MOST_COLUMNS = 5_000
LONGEST_CELL = 100_000
CHUNK_CELLS = 500_000
HEADER_WITHIN = 100  # rows
TEXT_TYPES = pa.string(), pa.large_string()

Row = tuple[int, Sequence[str]]  # its line in the file, and its cells


class TypedNumber(str):
    """The text of a fraction that a workbook stores as a number."""


@dataclass(frozen=True)
class Chunk:
    """Arrow columns, and each row's line in the file."""

    columns: Sequence[Any]
    lines: Array
    #: For the columns that have any, the mask of `TypedNumber` cells.
    typed: Mapping[int, Array] = field(default_factory=dict)

    def take(self, rows: Array) -> "Chunk":
        columns = [column.take(rows) for column in self.columns]
        return Chunk(
            columns, self.lines[rows], {k: v[rows] for k, v in self.typed.items()}
        )

    def select(self, positions: Sequence[int]) -> "Chunk":
        typed = {at: self.typed[k] for at, k in enumerate(positions) if k in self.typed}
        return Chunk([self.columns[k] for k in positions], self.lines, typed)


@dataclass(frozen=True)
class Table:
    """``unit`` is what the format's users call a row: "line" or "row"."""

    source: str
    names: Sequence[str]
    chunks: Iterator[Chunk]
    unit: str = "row"
    semicolons: bool = False
    #: The columns that the file itself declares to be categories.
    categorical: Sequence[str] = ()
    #: Whether programs alone write the format, so that every row is data.
    is_typed: bool = False
    has_header: bool = True
    #: Why some columns cannot be used, by their positions.
    spoilt: Mapping[int, str] = field(default_factory=dict)

    def find(self, wanted: Sequence[str], is_used: bool = True) -> list[int]:
        try:
            positions = find_columns(wanted, self.names, self.source)
        except ValueError as error:
            has_numbers = any(re.fullmatch(r"[-+]?[\d.,]+", n) for n in self.names)
            hint = " If the file has no header, pass --no-header." * has_numbers
            raise ValueError(f"{error}{hint}") from None
        for position in self.spoilt.keys() & positions if is_used else ():
            raise ValueError(self.spoilt[position])
        return positions

    def has(self, name: str | None) -> bool:
        return name is not None and name_key(name) in map(name_key, self.names)

    def cell(self, chunk: Chunk, column: int, row: int) -> str:
        """Where a cell is and what it holds, for a message."""
        return (
            f"{self.source}, {self.unit} {chunk.lines[row]}: column "
            f"{self.names[column]!r} holds {quoted(chunk.columns[column][row])}"
        )

    def whole(self) -> Chunk:
        chunks = list(self.chunks)
        if not sum(len(chunk.lines) for chunk in chunks):
            raise ValueError(f"{self.source} has a header but no rows.")
        parts = zip(*(chunk.columns for chunk in chunks), strict=True)
        return Chunk(
            [pa.concat_arrays([widened(part) for part in column]) for column in parts],
            np.concatenate([chunk.lines for chunk in chunks]),
            {
                k: np.concatenate([c.typed.get(k, c.lines < 0) for c in chunks])
                for k in {k for chunk in chunks for k in chunk.typed}
            },
        )


def widened(column: Any) -> Any:
    """Text in the one Arrow type that can hold more than 2 GB."""
    return column.cast(pa.large_string()) if is_text(column) else column


def is_text(column: Any) -> bool:
    return column.type in TEXT_TYPES


def is_numeric(column: Any) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    return any(is_kind(column.type) for is_kind in kinds)


def is_vectors(column: Any) -> bool:
    inner = getattr(column.type, "value_type", pa.null())
    is_of_numbers = pa.types.is_floating(inner) or pa.types.is_integer(inner)
    return is_of_numbers and pa.types.is_nested(column.type)


def as_text(column: Any, name: str) -> Any:
    """Any plain column as text without outer spaces; missing values are blank."""
    if is_vectors(column):
        column = pa.array(
            [None if cell is None else str(cell) for cell in column.to_pylist()],
            pa.large_string(),
        )
    if pa.types.is_duration(column.type):  # or it would be a count of ticks
        spans = column.cast(pa.duration("us"), safe=False).to_pylist()
        column = pa.array(
            [None if span is None else duration_text(span) for span in spans]
        )
    try:
        text = column.cast(pa.large_string())
        if pa.types.is_floating(
            column.type
        ):  # or 30000000001 would be 3.0000000001e+10
            values = column.cast(pa.float64())
            is_whole = pc.and_(
                pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63)
            )
            digits = pc.if_else(is_whole, values, None).cast(pa.int64(), safe=False)
            text = pc.coalesce(
                digits.cast(pa.large_string()),
                pc.if_else(pc.is_nan(values), None, text),
            )
    except pa.ArrowException:
        raise ValueError(
            f"Column {name!r} holds {column.type}, neither numbers nor text. Convert "
            "it, or leave it out with --drop."
        ) from None
    return pc.utf8_trim_whitespace(text).fill_null("")


def empty_rows(chunk: Chunk) -> Array:
    """The mask of rows in which every cell of text is blank."""
    empty = np.ones(len(chunk.lines), dtype=bool)
    for column in chunk.columns:
        empty &= np.asarray(pc.equal(as_text(column, ""), ""))
        if not empty.any():
            break
    return empty


def first_true(mask: Any) -> int | None:
    row = pc.index(mask, True).as_py()
    return None if row < 0 else int(row)


def find_header(
    rows: Sequence[Sequence[str]], wanted: Sequence[str]
) -> tuple[int, int]:
    """How many wanted names the header has, and its row. Titles are too narrow."""
    keys = set(map(name_key, wanted))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    hits = [len(keys.intersection(map(name_key, row))) for row in rows]
    most = max(hits)
    widest = max(n for n, hit in zip(filled, hits, strict=True) if hit == most)
    return most, next(
        k for k, hit in enumerate(hits) if hit == most and 2 * filled[k] > widest - 1
    )


def column_names(header: Sequence[str], source: str) -> list[str]:
    if len(header) > MOST_COLUMNS:
        raise ValueError(
            f"{source} has {len(header):,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Keep fewer, or use sklearn_wauc from Python."
        )
    return [cell.strip() or f"column {k}" for k, cell in enumerate(header, 1)]


def gathered(
    rows: Iterable[Row], width: int, least: int, place: str
) -> Iterator[Chunk]:
    """Rows as chunks. A row may lack the cells after the first ``least``."""
    lines: list[int] = []
    kept: list[Sequence[str]] = []
    size = 0
    for line, cells in rows:
        text = "".join(cells)
        if not text.strip() and (len(cells) < width or (width == 1 and text)):
            continue  # a blank line, and no row of missing values
        if len(cells) != width:
            if len(cells) < least or "".join(cells[width:]).strip():
                raise ValueError(
                    f"{place} {line} has {len(cells)} cell(s), but the header has "
                    f"{width}. Mend or remove it; a cell that holds the separator "
                    "needs quotes."
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        lines.append(line)
        kept.append(cells)
        size += width + len(text) // 20
        if size >= CHUNK_CELLS:
            yield _transposed(kept, lines)
            lines, kept, size = [], [], 0
    if kept:
        yield _transposed(kept, lines)


def _transposed(rows: list[Sequence[str]], lines: list[int]) -> Chunk:
    columns = list(zip(*rows, strict=True))
    typed = {
        position: np.array([type(cell) is TypedNumber for cell in cells])
        for position, cells in enumerate(columns)
        if TypedNumber in set(map(type, cells))
    }
    texts = [pa.array(cells, pa.string()) for cells in columns]
    return Chunk(texts, np.array(lines), typed)
