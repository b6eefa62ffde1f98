"""Numbers as people write them. A file has one decimal mark, found from its cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..preprocessing._shared import (
    CURRENCY,
    MISSING_NUMBER,
    from_arrow,
    number_pattern,
    parse_number,
)
from ._table import Chunk, Table, as_text, first_true, is_numeric, is_text

_PATTERNS = {"point": number_pattern(".", ","), "comma": number_pattern(",", ".")}
_AFFIX = f"{CURRENCY} ?| ?{CURRENCY}| ?%$|^[(]|[)]$"

_MISSING = pa.array(sorted(MISSING_NUMBER))
_USUAL_MISSING = pa.array(["", "NA"])
_SAMPLE = 2000


def matches(text: Any, pattern: str) -> Any:
    return pc.match_substring_regex(text, f"^({pattern})$")


def tidied(column: Any, name: str) -> Any:
    """Lower-case text in plain characters, with nulls for missing numbers."""
    text = as_text(column, name)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\u2212", "-")
    text = pc.ascii_lower(text)
    return pc.if_else(pc.is_in(text, _MISSING), None, text)


def plain_floats(text: Any) -> Any:
    """Floats if the text needs no more care. Failing is slow, so sample first."""
    try:
        text[:50].cast(pa.float64())
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


class NumberReader:
    """Reads the number columns of one table's chunks."""

    def __init__(self, table: Table, mark: str | None, advice: str = "") -> None:
        self._table, self._mark, self._advice = table, mark, advice

    def read(self, chunk: Chunk, positions: Sequence[int]) -> list[Any]:
        """Finite floats, with nulls or NaN for missing values."""
        if self._mark is None:
            self._mark = self._find_mark(chunk, positions)
        columns = [self._floats(chunk, position) for position in positions]
        for position, column in zip(positions, columns, strict=True):
            if (row := first_true(pc.is_inf(column))) is not None:
                raise ValueError(
                    f"{self._table.cell(chunk, position, row)}, which is infinite. "
                    "Replace it with a number or a blank."
                )
        return columns

    def _find_mark(self, chunk: Chunk, positions: Sequence[int]) -> str | None:
        """The mark that most cells need; ``None`` while no cell has one."""
        votes = dict.fromkeys(_PATTERNS, 0)
        doubt: dict[str, tuple[int, int]] = {}
        for position in positions:
            column = chunk.columns[position]
            if not is_text(column):
                continue
            text = column.cast(pa.large_string())
            if not any(mark in text.buffers()[2].to_pybytes() for mark in (b".", b",")):
                continue
            rows = pc.indices_nonzero(pc.match_substring_regex(text, "[.,]"))[:_SAMPLE]
            text = tidied(text.take(rows), "")
            is_english = pc.match_substring_regex(text, "^-?[$\u00a3]")
            text = pc.replace_substring_regex(text, _AFFIX, "")
            point, comma = (matches(text, _PATTERNS[mark]) for mark in votes)
            comma = pc.and_not(comma, pc.and_(point, is_english))
            votes["point"] += pc.sum(pc.and_not(point, comma)).as_py() or 0
            votes["comma"] += pc.sum(pc.and_not(comma, point)).as_py() or 0
            for mark in ".,":
                both = pc.and_(pc.and_(point, comma), pc.match_substring(text, mark))
                if (row := first_true(both)) is not None:
                    doubt.setdefault(mark, (position, rows[row].as_py()))
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
        # 1.234 is a fraction, except where semicolons hint at decimal commas.
        cell = doubt.get(",") or (doubt.get(".") if self._table.semicolons else None)
        if cell is not None:
            raise ValueError(
                f"{self._table.cell(chunk, *cell)}, where the mark could be decimal or "
                "set off thousands. Pass --decimal point or --decimal comma."
            )
        return "point" if doubt else None

    def _floats(self, chunk: Chunk, position: int) -> Any:
        column, mark = chunk.columns[position], self._mark or "point"
        if is_numeric(column) or pa.types.is_boolean(column.type):
            return column.cast(pa.float64(), safe=False)
        if mark == "point" and column.type in (pa.string(), pa.large_string()):
            blank = pc.is_in(column, _USUAL_MISSING)
            text = pc.if_else(blank, None, column) if blank.true_count else column
            if (numbers := plain_floats(text)) is not None:
                return numbers
        text = tidied(column, self._table.names[position])
        decimal, other = ".," if mark == "point" else ",."
        if not pc.any(pc.match_substring(text, other)).as_py():
            numbers = plain_floats(pc.replace_substring(text, decimal, "."))
            if numbers is not None:
                return numbers
        if not pc.any(pc.invert(matches(text, _PATTERNS[mark]))).as_py():
            text = pc.replace_substring_regex(text, f"[{other} '\u2019]", "")
            return pc.replace_substring(text, decimal, ".").cast(pa.float64())
        parsed = from_arrow(column, self._table.names[position])
        values, unread = parsed.numbers(decimal, is_truth=True)
        is_truth = np.isin(values[~np.isnan(values)], [0, 1]).all()
        if not (is_truth or unread.any()):  # among other numbers, "no" is no 0
            values, unread = parsed.numbers(decimal)
        if not unread.any():
            return pa.array(values)
        row = int(unread.argmax())
        cell = self._table.cell(chunk, position, row)
        if parse_number(text[row].as_py(), other) is not None:
            raise ValueError(
                f"{cell}, but this file is read with a decimal {mark}. Use one decimal "
                "mark throughout."
            )
        raise ValueError(
            f"{cell}, which is not a number. Correct it or leave it blank"
            f"{self._advice}."
        )
