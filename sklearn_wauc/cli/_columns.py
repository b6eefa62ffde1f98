"""What each column of a file is, and reading it as that."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..preprocessing._shared import (
    DATE,
    MIXED,
    NUMBER,
    Column,
    find_order,
    from_arrow,
    guess_kind,
    read_values,
)
from ._messages import say
from ._numbers import NumberReader, matches, plain_floats, tidied
from ._table import Chunk, Table, as_text, is_text

_STRAY_WORDS = 0.001  # a share of the rows; fewer are typing errors. Set by hand


def kind_of(column: Any, name: str, is_declared_category: bool = False) -> str:
    """The encoder's guess, but a stray word among numbers is left to be refused."""
    as_text(column[:1], name)  # which refuses lists and the like
    values = None
    if (
        is_text(column)
        and not pc.any(matches(text := tidied(column, name), r"0\d+")).as_py()
    ):
        values = plain_floats(text)  # far quicker than the encoder's own parsing
    parsed = from_arrow(column if values is None else values, name)
    if is_declared_category and not parsed.is_date:
        texts, places = from_arrow(column, name).spellings
        parsed = Column(name, None, texts, places, is_declared_category=True)
    kind = guess_kind(parsed, np.ones(len(column))).kind
    if kind != MIXED:
        return kind
    n_words = np.sum(parsed.numbers(".")[1] & parsed.numbers(",")[1])
    return MIXED if n_words > max(_STRAY_WORDS * len(column), 1) else NUMBER


class FeatureReader:
    """Picks the named features from each chunk, with numbers and dates parsed.

    ``orders`` says of each column of dates whether it had the day first in training.
    """

    def __init__(
        self,
        table: Table,
        kinds: Mapping[str, str],
        options: Namespace,
        orders: Mapping[str, bool | None],
        advice: str = "",
    ) -> None:
        self._kinds = dict(zip(table.find(list(kinds)), kinds.items(), strict=True))
        self._numbers = NumberReader(table, options.decimal, advice)
        self._source, self._given, self._trained = (
            table.source,
            options.day_first,
            orders,
        )
        #: The order that each column of dates has been read in.
        self.orders: dict[str, bool | None] = {}

    def read(self, chunk: Chunk) -> Any:
        """An Arrow table."""
        numeric = [k for k, (_, kind) in self._kinds.items() if kind == NUMBER]
        parsed = dict(zip(numeric, self._numbers.read(chunk, numeric), strict=True))
        columns = {}
        for k, (name, kind) in self._kinds.items():
            column = parsed.get(k, chunk.columns[k])
            columns[name] = self._dates(column, name) if kind == DATE else column
        return pa.table(columns)

    def _dates(self, array: Any, name: str) -> Any:
        column = from_arrow(array, name)
        needed, doubtful = find_order(list(column.texts))
        order = self.orders.get(name, self._given)
        if order is not None and needed == {not order}:
            first, flag = (
                ("month", "--month-first") if order else ("day", "--day-first")
            )
            raise ValueError(
                f"{self._source}: some dates of column {name!r} can only have the "
                f"{first} first, but others were read the other way. Pass {flag}."
            )
        if order is None and doubtful and not needed:
            order = self._trained.get(name)
            if order is not None:
                say(
                    "note",
                    f"in column {name!r}, day and month are ambiguous: {doubtful!r} is "
                    f"read with the {'day' if order else 'month'} first, as in "
                    "training.",
                )
        column_format: dict[str, Any] = {"kind": DATE, "day_first": order}
        seconds = read_values(column, column_format, learn=True)
        if needed or doubtful:
            self.orders[name] = column_format["day_first"]
        microseconds = pa.array(np.round(seconds * 1e6), from_pandas=True)
        return microseconds.cast(pa.int64(), safe=False).cast(pa.timestamp("us"))
