"""Which rows a new worklist skips, since an earlier one has a verdict on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.types import Array
from .._files import Chunk, FileOptions, Table, column_at, note
from .._logs import read_span
from .._tables import (
    DATE,
    Column,
    Faults,
    from_objects,
    loose_key,
    read_times,
    time_format_of,
    with_settings,
)
from ._events import settings_of
from ._model import AppliedModel
from ._row_finder import RowFinder
from ._verdicts import worklists_in
from ._worklist import Worklist

_USUAL_REST = "90d"


def already_checked(
    applied: AppliedModel,
    files: Sequence[Any],
    part: tuple[Table, Chunk],
    ids: list[str],
    time: str | None,
    rest: Any,
    options: FileOptions,
    positives: Sequence[str],
) -> Array:
    """The mask of the very rows that were checked, and of their accounts' later rows.

    An account that was confirmed stays off the list, and one that was cleared for
    ``rest``.
    """
    table, rows = part
    is_checked = np.zeros(len(rows.lines), bool)
    if rest is not None and not (time and ids):
        raise ValueError(
            "--skip-for needs the table's ids and times. Pass --id and --time."
        )
    finder = RowFinder([part], with_settings(applied.schema, options))
    for worklist in worklists_in(files, options, positives):
        has_ids = bool(ids) and all(map(worklist.part[0].has, ids))
        if time and has_ids and worklist.part[0].has(time):
            is_checked |= _of_resting_accounts(worklist, part, ids, time, rest, options)
            continue
        is_checked[[at.row for at in finder.find(worklist, has_ids).values()]] = True
        if has_ids:
            ours, theirs = _accounts(worklist, part, ids)
            if len({*ours}) == len(ours):  # a row is an account
                is_checked |= np.isin(ours, theirs)
    if files:
        note(
            f"{is_checked.sum():,} rows of {table.source} are skipped, as checked "
            "already."
        )
    return is_checked


def _accounts(
    worklist: Worklist, part: tuple[Table, Chunk], ids: list[str]
) -> tuple[Array, Array]:
    """One key for the id of each row of the table, and of each checked row."""

    def joined(columns: list[Column]) -> Array:
        keys = [
            np.array([*map(loose_key, texts)], object)[places]
            for texts, places in (column.keys for column in columns)
        ]
        return np.array(["\t".join(each) for each in zip(*keys, strict=True)])

    (table, rows), tickets = part, list(worklist.checked)
    return (
        joined([column_at(rows, position, "") for position in table.find(ids)]),
        joined([from_objects(worklist.cells(name, tickets), name) for name in ids]),
    )


def _of_resting_accounts(
    worklist: Worklist,
    part: tuple[Table, Chunk],
    ids: list[str],
    time: str,
    rest: Any,
    options: FileOptions,
) -> Array:
    (table, rows), tickets = part, list(worklist.checked)
    (ours, theirs), settings = _accounts(worklist, part, ids), settings_of(options)
    (position,) = table.find([time])
    faults, column = (
        Faults(in_file=lambda _, row: table.cell(rows, position, row)),
        column_at(rows, position, time),
    )
    known = time_format_of(column, settings, faults)
    now = read_times(column, known, settings, faults)
    then = read_times(
        from_objects(worklist.cells(time, tickets), time), known, settings
    )
    are_dates = known["kind"] == DATE
    span = (
        read_span(rest or _USUAL_REST, "--skip-for", are_dates)
        if rest or are_dates
        else np.inf
    )
    until: dict[str, float] = {}
    for account, start, verdict in zip(
        theirs, then, worklist.checked.values(), strict=True
    ):
        until[account] = max(
            np.inf if verdict > 0 else start + span, until.get(account, -np.inf)
        )
    return now < np.array([until.get(account, -np.inf) for account in ours])
