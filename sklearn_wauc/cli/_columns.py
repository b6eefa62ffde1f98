"""What each column of a table is: numbers, categories, or no feature at all."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._numbers import NUMBER_LIKE, NumberReader, matches, tidied
from ._table import Chunk, Table, is_numeric

NUMBER, TEXT, IDENTIFIER, DATE, EMPTY = "number", "text", "identifier", "date", "empty"

_DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4}))"
    r"([ t]\d\d?:\d\d.*)?"
)
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|uuid|guid|key)$)|[a-z]I[dD]$")
_FEW_ROWS = 20  # with fewer, any column may well have no repeats


def _share(mask: Any) -> float:
    return float(mask.true_count / len(mask))


def _counts_up(whole_numbers: Any) -> bool:
    """Whether distinct whole numbers are a row count: few gaps, or in order."""
    values = np.asarray(whole_numbers.cast(pa.float64(), safe=False))
    return bool(np.ptp(values) < 1.5 * len(values) or (np.diff(values) > 0).all())


def kind_of(column: Any, name: str) -> str:
    """A column that is mostly numbers is numbers, so a stray word is found later."""
    typed = is_numeric(column)
    if typed and not pa.types.is_integer(column.type):
        floats = column.cast(pa.float64(), safe=False)
        column = floats.filter(pc.invert(pc.is_nan(floats)))
    text = tidied(column, name).drop_null()
    if not len(text):
        return EMPTY
    counts = pc.value_counts(text)
    distinct = counts.field("values")
    unique = len(distinct) > 0.95 * len(text)
    fractions = pc.any(matches(distinct, r"[+-]?\d*[.,]\d*[1-9]\d*")).as_py()
    whole = pc.all(matches(distinct, r"\d+(\.0)?")).as_py()
    if not typed and _share(matches(distinct, _DATE)) > 0.5:
        return DATE
    numeric = matches(distinct, NUMBER_LIKE)
    n_numeric = pc.sum(counts.field("counts").filter(numeric)).as_py() or 0
    words = not typed and max(_share(numeric), n_numeric / len(text)) < 0.5
    padded = whole and not typed and pc.any(matches(distinct, r"0\d+")).as_py()
    if unique and _ID_NAME.search(name) and not fractions:
        return IDENTIFIER
    if unique and len(text) >= _FEW_ROWS:
        serial = whole and len(distinct) == len(text) and _counts_up(text)
        if words or padded or serial:
            return IDENTIFIER
    return TEXT if words or padded else NUMBER


class FeatureReader:
    """Picks the named features from each chunk, with their numbers parsed."""

    def __init__(
        self, table: Table, kinds: Mapping[str, str], mark: str | None, advice: str = ""
    ) -> None:
        self._names = list(kinds)
        self._positions = table.find(self._names)
        self._numeric: Sequence[int] = [
            position
            for position, kind in zip(self._positions, kinds.values(), strict=True)
            if kind == NUMBER
        ]
        self._numbers = NumberReader(table, mark, advice)

    def read(self, chunk: Chunk) -> Any:
        """An Arrow table."""
        floats = self._numbers.read(chunk, self._numeric)
        parsed = dict(zip(self._numeric, floats, strict=True))
        columns = [parsed.get(k, chunk.columns[k]) for k in self._positions]
        return pa.table(columns, names=self._names)
