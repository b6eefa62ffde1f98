"""Reading the votes in the columns that ``--rule`` names."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from .._files import Chunk, Table, as_text, column_at
from .._tables import NO_VOTES, VOTES, value_key, votes_in


def read_rules(
    table: Table, chunk: Chunk, names: Sequence[str], classes: Iterable[Any] | None
) -> dict[str, Any]:
    """Return each rule's column as text, and refuse a cell that is not a valid vote.

    If ``classes`` is given, a vote is the name of a class.
    """
    meanings = VOTES
    if classes is not None:
        meanings = NO_VOTES | {value_key(str(name)): 0 for name in classes}
    for name, position in zip(names, table.find(names), strict=True):
        cell = partial(table.cell, chunk, position)
        votes_in(column_at(chunk, position, name), meanings, cell)
    return rule_cells(table, chunk, names)


def rule_cells(table: Table, chunk: Chunk, names: Sequence[str]) -> dict[str, Any]:
    """Return each rule's column as text, without the validation of `read_rules`."""
    pairs = zip(names, table.find(names), strict=True)
    return {name: as_text(chunk.columns[position], name) for name, position in pairs}
