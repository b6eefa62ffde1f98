"""Digests of rows that no file format changes. Tickets store them, so keep them."""

import re
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pyarrow.compute as pc

from .._core.types import Array
from .._tables import (
    DATE,
    EXACT_FLOATS,
    NUMBER,
    VECTOR,
    Column,
    ColumnFormat,
    Schema,
    Spelling,
    is_id_name,
    loose_key,
    name_key,
    read_cells,
)
from .columns import column_at
from .table import Chunk, Table, as_text

#: The dates that count by their value. Any other counts as it is written.
_DATES = (
    r"(?i)^\s*([a-z]+\.?,? )?(\d{4}([-/.]\d\d?[-/.]\d\d?($|[ t,])"
    r"|-\d\d\s*$|年.*日|\d{4}t)"
    r"|\d\d?([-/.]\d\d?[-/.]\d|:\d\d|(st|nd|rd|th)?[- /]?[a-z]{3,9}\.?,?[- /]?\d\d)"
    r"|[a-z]{3,9}\.? +\d\d?(st|nd|rd|th)?,?[- ]?\d\d|0 days|0000-00|nat$)"
)
_MIX = np.uint64(0x9E3779B97F4A7C15)
# Set by hand. Fewer columns might match a row of another table by chance.
_FEWEST_COLUMNS, _MOST_COLUMNS = 12, 60
_PROBED = 5000


def digest(text: str, length: int = 4) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=length // 2).hexdigest()


def fingerprints(
    table: Table, chunk: Chunk, names: Sequence[str], schema: Schema
) -> Array:
    """For each row, 48 bits from the values of these columns, in a schema or not."""
    formats = {name_key(name): known for name, known in schema.items()}
    found = np.zeros(len(chunk.lines), np.uint64)
    for position in table.find(sorted(names, key=name_key)):
        known = formats.get(name_key(table.names[position]), {})
        found = (found ^ _cell_bits(column_at(chunk, position, ""), known)) * _MIX
        found ^= found >> np.uint64(29)
    return found * _MIX >> np.uint64(16)


def _cell_bits(column: Column, known: ColumnFormat) -> Array:
    """A number counts to single precision, a date to the second, text by its key."""
    if column.vectors is not None or known.get("kind") == VECTOR:
        column = Column("", column.as_vectors()[:, :1].sum(axis=1))
    known = known | {"pattern": None} if known.get("is_packed") else known
    is_date = column.is_date or known.get("pattern")
    values, is_word = _values(column, {**known, "kind": DATE if is_date else NUMBER})
    if is_word.any():
        seconds, is_no_date = _values(column, {**known, "kind": DATE})
        is_no_date |= ~column.matches(_DATES)
        values, is_word = np.where(is_word, seconds, values), is_word & is_no_date
    with np.errstate(over="ignore"):
        values = np.where(values == np.round(values), values, values.astype(np.float32))
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    if (is_word := is_word | (np.abs(values) >= EXACT_FLOATS)).any():
        keys, places = column.keys
        by_key = [int(digest(loose_key(key), 16), 16) for key in keys]
        bits = np.where(is_word, np.array(by_key, np.uint64)[places], bits)
    return bits


def _values(column: Column, known: ColumnFormat) -> tuple[Array, Array]:
    kind, spelling = known["kind"], Spelling({"": known | {"is_truth": True}})
    spelling.notice({"": column})
    values, unread, *_ = read_cells(column, spelling.settled()[""])
    return np.floor(values) if kind == DATE else values.astype(float), unread


def identifying(
    table: Table, chunk: Chunk, names: Sequence[str], rows: Array
) -> list[str]:
    """Some of these columns, which tell ``rows`` from all others if any can."""
    positions = dict(zip(names, table.find(names), strict=True))
    first = chunk.take(np.arange(min(len(chunk.lines), _PROBED)))
    variety = {
        n: len(np.unique(column_at(first, k, n).codes)) for n, k in positions.items()
    }
    chosen: list[str] = []
    alike, groups = np.arange(len(chunk.lines)), np.zeros(len(chunk.lines), dtype=int)
    for name in sorted(names, key=lambda name: -variety[name]):
        codes = column_at(chunk, positions[name], name).codes[alike]
        codes = np.unique(codes, return_inverse=True)[1]
        finer = np.unique(groups * len(alike) + codes, return_inverse=True)[1]
        if len(chosen) < _FEWEST_COLUMNS or finer.max() > groups.max():
            chosen.append(name)
        stay = np.isin(finer, finer[np.isin(alike, rows)])
        alike, groups = alike[stay], np.unique(finer[stay], return_inverse=True)[1]
        is_done = len(alike) == groups.max() + 1 and len(chosen) >= _FEWEST_COLUMNS
        if is_done or len(chosen) == _MOST_COLUMNS:
            break
    return chosen


def is_frame_index(name: str) -> bool:
    return re.match(r"column \d+$|__index|Unnamed|level_0$", name) is not None


def counts_rows(table: Table, chunk: Chunk, name: str) -> bool:
    """Whether a column holds consecutive numbers, in any order, after any letters."""
    texts = as_text(chunk.columns[table.find([name])[0]], name)
    digits = pc.replace_substring_regex(texts, r"^\D*|\.0$", "")
    if pc.match_substring_regex(digits, r"^\d{1,15}$").false_count:
        return False
    return bool((np.diff(np.sort(digits.cast("int64"))) == 1).all())


def is_position(table: Table, chunk: Chunk, name: str) -> bool:
    """Whether a column only says where a row stood in one export."""
    if is_frame_index(name) and table.has_header:
        return True
    is_named = is_id_name(name) and not name.casefold().startswith("row")
    return not is_named and counts_rows(table, chunk, name)
