"""Closing rows of a file that hold totals, and no data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._core.types import Array
from .._tables import IDENTIFIER, folded, guess_kind, parse_number
from .columns import column_at
from .messages import note
from .table import Chunk, Table, as_text, empty_rows

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale?)( .{1,30})?:?")
_STATISTIC = re.compile(r"(average|avg|mean|median|min|max|count|mittelwert)\b.{0,30}")
_FEWEST_ROWS = 8
_LONGEST_FOOT = 5  # rows


def without_totals(table: Table, chunk: Chunk) -> Chunk:
    """Leave out a closing row of totals, with any statistics and remarks below it."""
    filled, first = np.flatnonzero(~empty_rows(chunk)), None
    for row in filled[::-1][:_LONGEST_FOOT].tolist():
        cells = _cells(chunk, row)
        texts = [cell for cell in cells if cell] or [""]
        if _is_totals(table, chunk, cells, row):
            first = row
        elif not (_STATISTIC.fullmatch(texts[0]) or len(texts) == 1 < len(cells) - 1):
            break
    if first is None:
        return chunk
    below = " with the rows below it" * int(first < filled[-1])
    note(
        f"{table.source}, {table.unit} {chunk.lines[first]} holds totals, so it "
        f"is left out{below}.",
    )
    return chunk.take(np.delete(np.arange(len(chunk.lines)), filled[filled >= first]))


def _cells(chunk: Chunk, row: int) -> list[str]:
    return [folded(as_text(c[row : row + 1], "")[0].as_py()) for c in chunk.columns]


def _is_totals(table: Table, chunk: Chunk, cells: list[str], last: int) -> bool:
    """Whether a row is headed "Total", or holds the sums of the rows above it."""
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
    if (is_headed or len(words) <= 1) and _holds_sums(chunk, numbers, last):
        return True
    return is_headed and not _is_like_the_others(table, chunk, cells, words, last)


def _is_like_the_others(
    table: Table, chunk: Chunk, cells: list[str], words: list[int], last: int
) -> bool:
    """Whether "Total" is a mere category: its row has an id, or else other words."""
    heading = next(k for k in words if _TOTAL.fullmatch(cells[k]))
    if not last:
        return False
    kinds = [
        guess_kind(column_at(chunk, k, name)[:last], np.ones(last)).kind
        for k, name in enumerate(table.names)
    ]
    if ids := [k for k, kind in enumerate(kinds) if kind == IDENTIFIER]:
        return heading not in ids and all(
            cells[k] and _is_only_one(chunk.columns[k], last) for k in ids
        )
    # A longer heading, such as "Total loss", needs gaps to show that it is one.
    return (
        len(words) > 1 or any(cells[:heading]) or (" " in cells[heading] and all(cells))
    )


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
