"""Labels that come as files of ids: ``--positives`` and ``--negatives``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from .._files import (
    Chunk,
    FileOptions,
    Table,
    column_at,
    is_frame_index,
    note,
    open_table,
)
from .._labels import show_values
from .._tables import CategoryIndex, from_objects

#: The name of the label column that the id lists add to a table.
LISTED = "listed as"
_OPPOSITES = ("positive", "negative"), ("yes", "no"), ("true", "false")


@dataclass(frozen=True)
class _IdList:
    source: str
    meaning: str
    keys: list[str]
    texts: list[str]
    #: Whether the first entry may be a column heading rather than an id.
    may_have_heading: bool


def _read(data: Any, meaning: str, id: str, options: FileOptions) -> _IdList:
    """Read a list of ids from the column named ``id``, or else from the only column."""
    options = replace(options, sheet=None, no_header=False)
    with open_table(data, options, [id], is_one_of_several=True) as table:
        # Ignore the unnamed index column that R and pandas write.
        named = [k for k, name in enumerate(table.names) if not is_frame_index(name)]
        is_bare = len(named) == 1 and not table.has(id)
        position = named[0] if is_bare else table.find([id])[0]
        may_be_an_id = is_bare and len(table.names) == 1
        texts = [table.names[position]] * may_be_an_id
        if texts == ["0"]:
            raise ValueError(
                f"{table.source} begins with 0, which may be an id or the heading that "
                f"pandas writes. Put the heading {id!r} above the ids."
            )
        for chunk in table.chunks:
            _refuse_mixed(table, chunk, position)
            texts += column_at(chunk, position, id).texts_of(
                np.arange(len(chunk.lines))
            )
    keys = from_objects(texts, id)
    found = {
        keys.keys[0][place]: text
        for place, text in zip(keys.keys[1], texts, strict=True)
    }
    found.pop("", None)
    return _IdList(
        table.source, meaning, list(found), list(found.values()), may_be_an_id
    )


def _refuse_mixed(table: Table, chunk: Chunk, of_ids: int) -> None:
    for position, name in enumerate(table.names):
        words = {*column_at(chunk, position, name).keys[0]}
        if position != of_ids and any({yes, no} <= words for yes, no in _OPPOSITES):
            raise ValueError(
                f"Every id in {table.source} would get the same label, though its "
                f"column {name!r} tells them apart. Keep only the ids that are meant."
            )


def with_listed_labels(
    table: Table, lists: dict[str, Any], ids: Sequence[str], options: FileOptions
) -> Table:
    """Return the table with a label column `LISTED`, made from lists of ids.

    ``lists`` maps "positive" and "negative" to a file, a data frame or None. Rows in
    neither list are unlabeled.
    """
    if not (
        lists := {meaning: data for meaning, data in lists.items() if data is not None}
    ):
        return table
    if len(ids) != 1:
        raise ValueError(
            "A list of ids needs the table's one column of ids. Name it with --id."
        )
    (position,) = table.find(ids)
    known = [_read(data, meaning, ids[0], options) for meaning, data in lists.items()]

    def chunks() -> Iterator[Chunk]:
        is_met = [np.zeros(len(each.keys) + 1, bool) for each in known]
        indexes = [CategoryIndex(np.array(each.keys, object)) for each in known]
        for chunk in table.chunks:
            column, labels = (
                column_at(chunk, position, ids[0]),
                np.full(len(chunk.lines), "", object),
            )
            for each, index, met in zip(known, indexes, is_met, strict=True):
                places = index.codes(column)
                for row in np.flatnonzero((places >= 0) & (labels != ""))[:1]:
                    cell = table.cell(chunk, position, row)
                    raise ValueError(f"{cell}, which both lists have. Keep it in one.")
                labels[places >= 0], met[places] = each.meaning, True
            yield replace(
                chunk, columns=[*chunk.columns, pa.array(labels, pa.string())]
            )
        for each, met in zip(known, is_met, strict=True):
            _tell_of_unmatched(each, met[:-1], table.source)

    return replace(table, names=[*table.names, LISTED], chunks=chunks())


def _tell_of_unmatched(listed: _IdList, is_met: Array, source: str) -> None:
    start = int(listed.may_have_heading and len(is_met) > 1 and not is_met[0])
    lost = [
        text
        for text, met in zip(listed.texts[start:], is_met[start:], strict=True)
        if not met
    ]
    found = (
        f"{len(lost):,} of the {len(is_met) - start:,} ids in {listed.source} match no "
        f"row of {source}: {show_values(lost, 50)}."
    )
    if len(lost) >= is_met.sum():
        raise ValueError(f"{found} Write the ids alike, and check --id.")
    if start:
        note(f"{listed.texts[0]!r} is taken for the heading of {listed.source}.")
    if lost:
        note(found)
