"""Rows of a file that are no data: empty ones, and a last row of totals."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._core.types import Array
from ..preprocessing._shared import IDENTIFIER, folded, guess_kind, parse_number
from ._columns import column_at
from ._messages import say
from ._table import Chunk, Table, as_text

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale?)( \(.*\))?:?")
_FEWEST_ROWS = 8


def empty_rows(chunk: Chunk) -> Array:
    """The mask of rows in which every cell of text is blank."""
    empty = np.ones(len(chunk.lines), dtype=bool)
    for column in chunk.columns:
        empty &= np.asarray(pc.equal(as_text(column, ""), ""))
        if not empty.any():
            break
    return empty


def without_totals(table: Table, chunk: Chunk) -> Chunk:
    """Leave out a last row that is headed "Total", or holds its columns' sums."""
    filled = np.flatnonzero(~empty_rows(chunk))
    if not len(filled):
        return chunk
    last = int(filled[-1])
    cells = [folded(as_text(c[last : last + 1], "")[0].as_py()) for c in chunk.columns]
    numbers = [parse_number(cell) or parse_number(cell, ",") for cell in cells]
    words = [
        k
        for k, cell in enumerate(cells)
        if cell and parse_number(cell) is None and not numbers[k]
    ]
    is_headed = any(
        _TOTAL.fullmatch(cells[k]) and _is_only_one(chunk.columns[k], last)
        for k in words
    )
    is_sparse = len(words) <= 1 or is_headed
    if not is_sparse or not (is_headed or _holds_sums(chunk, numbers, last)):
        return chunk
    if is_headed and _is_like_the_others(table, chunk, cells, words, last):
        return chunk
    say(
        "note",
        f"{table.source}, {table.unit} {chunk.lines[last]} holds totals, so it "
        "is left out.",
    )
    return chunk.take(np.delete(np.arange(len(chunk.lines)), last))


def _is_like_the_others(
    table: Table, chunk: Chunk, cells: list[str], words: list[int], last: int
) -> bool:
    """Whether "Total" is a mere category: its row has an id, or else other words."""
    heading = next(k for k in words if _TOTAL.fullmatch(cells[k]))
    numbers = [parse_number(cell) or parse_number(cell, ",") for cell in cells]
    if not last or _holds_sums(chunk, numbers, last):
        return False
    kinds = [
        guess_kind(column_at(chunk, k, name)[:last], np.ones(last)).kind
        for k, name in enumerate(table.names)
    ]
    if ids := [k for k, kind in enumerate(kinds) if kind == IDENTIFIER]:
        return heading not in ids and all(
            cells[k] and _is_only_one(chunk.columns[k], last) for k in ids
        )
    return len(words) > 1 or any(cells[:heading])


def _is_only_one(column: pa.Array, row: int) -> bool:
    return bool(pc.equal(column, column[row]).true_count == 1)


def _holds_sums(chunk: Chunk, numbers: list[float | None], last: int) -> bool:
    filled = [k for k, value in enumerate(numbers) if value and np.isfinite(value)]
    misses = 0
    for k in filled if last >= _FEWEST_ROWS else ():
        column = column_at(chunk, k, "")[: last + 1]
        readings = (np.nan_to_num(column.numbers(mark)[0]) for mark in ".,")
        if not any(_ends_in_its_sum(values) for values in readings):
            misses += 1
        if misses > min(len(filled) // 2, 2):
            return False
    return bool(filled) and last >= _FEWEST_ROWS


def _ends_in_its_sum(values: Array) -> bool:
    is_sum = np.isclose(values[:-1].sum(), values[-1], rtol=1e-4)
    return bool(is_sum and values[-1] and np.count_nonzero(values) > 4)
