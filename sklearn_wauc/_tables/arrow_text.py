"""Arrow's text, read as `Column` reads it but without a Python string for each cell.

This is imported only once an Arrow array has been met.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._core.types import Array
from .columns import Column, Parsed
from .numbers import PATTERNS, POINT, other_mark
from .spelling import MISSING_NUMBER

_MISSING = pa.array(sorted(MISSING_NUMBER))
_USUAL_MISSING = pa.array(["", "NA"])


class ArrowText(Column):
    """Its ``cells`` are one Arrow array of text."""

    @cached_property
    def spellings(self) -> tuple[list[str], Array]:
        encoded = self.cells.fill_null("").dictionary_encode()
        texts = encoded.dictionary.to_numpy(zero_copy_only=False).tolist()
        return texts, np.asarray(encoded.indices)

    @cached_property
    def _tidied(self) -> Any:
        text = pc.ascii_lower(pc.ascii_trim_whitespace(self.cells))
        return pc.if_else(pc.is_in(text, _MISSING), None, text)

    def plain_numbers(self) -> Array | None:
        if _floats(self[:50]._tidied) is None or self.matches(r"^\s*0\d+\s*$").any():
            return None
        return _floats(self._tidied)

    def _parsed(self, mark: str, unit: str | None, is_truth: bool) -> Parsed:
        if (values := self._quickly(mark)) is None:
            return super()._parsed(mark, unit, is_truth)
        return Parsed(values, np.zeros(len(values), dtype=bool))

    def _quickly(self, mark: str) -> Array | None:
        """The values, if every cell is a bare number or missing."""
        if mark == POINT:
            blank = pc.is_in(self.cells, _USUAL_MISSING)
            text = (
                pc.if_else(blank, None, self.cells) if blank.true_count else self.cells
            )
            if (values := _floats(text)) is not None:
                return values
        text, other = self._tidied, other_mark(mark)
        if not pc.match_substring(text, other).true_count:
            values = _floats(pc.replace_substring(text, mark, POINT))
            if values is not None:
                return values
        if pc.match_substring_regex(text, f"^({PATTERNS[mark]})$").false_count:
            return None
        text = pc.replace_substring_regex(text, f"[{other} '\u2019]", "")
        return _floats(pc.replace_substring(text, mark, POINT))

    def matches(self, pattern: str) -> Array:
        pattern = pattern.replace(r"\d", r"\p{Nd}")  # any script's, as in Python
        return np.asarray(
            pc.match_substring_regex(self.cells, pattern).fill_null(False)
        )

    def texts_of(self, rows: Sequence[int] | Array) -> list[str]:
        return self.cells.take(np.asarray(rows)).fill_null("").to_pylist()

    def __len__(self) -> int:
        return len(self.cells)

    def _cells_of(self, rows: slice | Array) -> Any:
        return self.cells[rows] if isinstance(rows, slice) else self.cells.take(rows)


def _floats(text: Any) -> Array | None:
    """Failing is slow, so the first cells are tried first."""
    try:
        text[:50].cast(pa.float64())
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def arrow_text(array: Any, name: str, **traits: Any) -> Column:
    """A column from an Arrow array of text, which may be in several pieces."""
    array = array.cast(pa.large_string())
    whole = array.combine_chunks() if hasattr(array, "chunks") else array
    return ArrowText(name, cells=whole, **traits)
