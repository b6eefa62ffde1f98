"""Finding the rows that a new worklist skips because of earlier verdicts."""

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
from ._model import AppliedModel
from ._row_finder import RowFinder
from ._verdicts import Word, checked_on, latest_word, worklists_in
from ._worklist import Worklist

_USUAL_REST = "90d"


def already_checked(
    applied: AppliedModel,
    files: Sequence[Any],
    part: tuple[Table, Chunk],
    y: Array,
    ids: list[str],
    time: str | None,
    rest: Any,
    options: FileOptions,
    positives: Sequence[str],
) -> Array:
    """Return the mask of rows that were checked, or whose account was.

    An account is identified by the columns ``ids``. If its latest verdict is positive,
    it is always skipped, unless it is in a log whose entities can have several cases.
    Otherwise it is skipped for the time span ``rest``.
    A label in ``y`` overrides a verdict on the same row, since it must be more recent.
    """
    table, rows = part
    is_checked, dated = np.zeros(len(rows.lines), bool), []
    if rest is not None and not (time and ids):
        raise ValueError(
            "--skip-for needs the table's ids and times. Pass --id and --time."
        )
    finder = RowFinder([part], with_settings(applied.schema, options))
    for worklist in worklists_in(files, options, positives):
        has_ids = bool(ids) and all(map(worklist.part[0].has, ids))
        if time and has_ids and worklist.part[0].has(time):
            dated.append(worklist)
            continue
        is_checked[[at.row for at in finder.find(worklist, has_ids).values()]] = True
        if has_ids and len({*(ours := _accounts_in(part, ids))}) == len(ours):
            is_checked |= np.isin(ours, _accounts_of(worklist, ids))
        if time and has_ids:
            note(
                f"{worklist.source} has no column {time!r}, so its checked rows are "
                "always skipped."
            )
    if dated and time:
        clock = Clock(applied, part, time, options)
        may_recur = applied.of_events is not None and not applied.of_events.until_case
        ours = _accounts_in(part, ids)
        is_checked |= _resting(dated, ours, y, ids, clock, rest, may_recur)
    if is_checked.any():
        note(
            f"{is_checked.sum():,} rows of {table.source} are skipped, as checked "
            "already."
        )
    return is_checked


class Clock:
    """Parses the time column of a table and of its worklists, as the model would."""

    def __init__(
        self,
        applied: AppliedModel,
        part: tuple[Table, Chunk],
        name: str,
        options: FileOptions,
    ) -> None:
        (table, rows), self._name, self.options = part, name, options
        (position,), self._settings = table.find([name]), applied.reading(options)
        faults = Faults(in_file=lambda _, row: table.cell(rows, position, row))
        column, self._format = column_at(rows, position, name), applied.schema.get(name)
        if self._format is None or self._format["kind"] != DATE:
            self._format = time_format_of(column, self._settings, faults)
        self.are_dates = self._format["kind"] == DATE
        self.now = read_times(column, self._format, self._settings, faults)

    def times_of(self, worklist: Worklist) -> Array:
        assert self._format is not None
        cells = worklist.cells(self._name, list(worklist.checked))
        faults = Faults(
            in_file=lambda _, row: f"{worklist.source} holds {cells[row]!r}"
        )
        column = from_objects(cells, self._name)
        return read_times(column, self._format, self._settings, faults)


def _resting(
    worklists: list[Worklist],
    ours: Array,
    y: Array,
    ids: list[str],
    clock: Clock,
    rest: Any,
    may_recur: bool,
) -> Array:
    rest = rest or (_USUAL_REST if clock.are_dates else None)
    if rest is None:
        note(
            "the times are not dates, so ids with a negative verdict are always "
            "skipped. Set a limit with --skip-for."
        )
    span = np.inf if rest is None else read_span(rest, "--skip-for", clock.are_dates)
    words: dict[tuple[float, str], list[Word]] = {}
    for worklist in worklists:
        rows = zip(clock.times_of(worklist), _accounts_of(worklist, ids), strict=True)
        for row, ticket in zip(rows, worklist.checked, strict=True):
            words.setdefault(row, []).append(Word(worklist, ticket))
    known = np.flatnonzero((y != 0) & np.isin(ours, [account for _, account in words]))
    labels, until = {(clock.now[k], ours[k]): y[k] for k in known}, {}
    for time, account in sorted(words):
        if not (verdict := labels.get((time, account))):
            word = latest_word(words[time, account], clock.options)
            verdict = word.verdict
            if clock.are_dates:
                time = np.fmax(time, checked_on(word, clock.options))
        until[account] = np.inf if verdict > 0 and not may_recur else time + span
    return clock.now < np.array([until.get(account, -np.inf) for account in ours])


def _accounts_in(part: tuple[Table, Chunk], ids: list[str]) -> Array:
    return _joined([column_at(part[1], position, "") for position in part[0].find(ids)])


def _accounts_of(worklist: Worklist, ids: list[str]) -> Array:
    tickets = list(worklist.checked)
    return _joined([from_objects(worklist.cells(name, tickets), name) for name in ids])


def _joined(columns: list[Column]) -> Array:
    """Join each row's id columns into one normalised string key."""
    keys = [
        np.array([*map(loose_key, texts)], object)[places]
        for texts, places in (column.keys for column in columns)
    ]
    return np.array(["\t".join(each) for each in zip(*keys, strict=True)])
