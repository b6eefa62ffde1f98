"""An event log's files, as the ordinary tables that the other jobs work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from .._files import FileOptions, open_table
from .._logs import (
    Dated,
    Log,
    Source,
    cases_in,
    rows_to_compare,
    rows_today,
    task_to_judge,
    with_entities,
)
from .._tables import TableEncoder
from ._verdicts import Round, worklists_in

#: The column of labels in the tables made here.
HAS_CASE = "has a case"


@dataclass(frozen=True, kw_only=True)
class EventLog:
    """What goes with an event log. Each is as in :class:`~sklearn_wauc.AutoEventAUC`.

    Parameters
    ----------
    cases, entities : str, path-like or data frame, default=None
        The further tables.
    as_of : str, default=None
        Today; by default the last event's time.
    entity, horizon, every, quiet : str, default=None
        For :func:`fit` alone, which takes the column of times from its ``roles``.
    until_case, earlier_cases : bool, default=False
        Likewise.
    """

    cases: Any = None
    entities: Any = None
    as_of: Any = None
    entity: str | None = None
    horizon: Any = None
    every: Any = None
    quiet: Any = None
    until_case: bool = False
    earlier_cases: bool = False

    @property
    def is_given(self) -> bool:
        return any(
            value is not None and value is not False for value in vars(self).values()
        )


def read_sources(
    data: Any, events: EventLog, entity: str, time: str, options: FileOptions
) -> tuple[Any, Any, Any]:
    """The log, the cases and the entities."""

    def read(data: Any, name: str, *wanted: str) -> Source | None:
        if data is None:
            return None
        with open_table(data, options, wanted, is_one_of_several=True) as table:
            table = (
                replace(table, source=name) if table.source == "the table" else table
            )
            rows = table.whole()
        table.find(wanted)
        whole = pa.table(list(rows.columns), names=list(table.names))

        def cell(column: str, row: int) -> str:
            return table.cell(rows, table.find([column])[0], row)

        return Source(whole, table.source, list(table.names), cell)

    return (
        read(data, "the log", entity, time),
        read(events.cases, "the table of cases", entity, time),
        read(events.entities, "the table of entities", entity),
    )


def settings_of(options: FileOptions, encoder: Any = None) -> TableEncoder:
    """An encoder that holds the flags for reading cells."""
    names = "decimal", "day_first", "time_zone"
    given = {n: value for n in names if (value := getattr(options, n)) is not None}
    given |= {"check_units": False} if options.any_units else {}
    return (encoder or TableEncoder()).set_params(**given)


def table_of_today(
    model: Any, data: Any, events: EventLog, options: FileOptions, keep: list[str]
) -> Any:
    """A row for each entity to rank. It is labelled if it has just had a case."""
    model.encoder = settings_of(options, model.encoder)
    source, cases, entities = read_sources(
        data, events, model.entity, model.time, options
    )
    log, rows, columns = rows_today(model, source, entities, cases, events.as_of)
    columns = with_entities(columns, keep, entities, log, rows)
    known, today = cases_in(cases, log, entities), rows.times[0]
    has_case = np.zeros(len(rows.times), int)
    if known is not None:
        is_recent = (today - model._history_.horizon < known.times) & (
            known.times <= today
        )
        has_case = np.isin(rows.owners, known.owners[is_recent]).astype(int)
    return _table(log, rows, columns, has_case)


def table_to_judge(
    model: Any, data: Any, events: EventLog, options: FileOptions
) -> Any:
    """The labelled snapshots that follow those of training, or else those."""
    source, cases, entities = _with_cases(model, data, events, options)
    task = task_to_judge(model, source, cases, entities, None, events.as_of)[0]
    return _table(task.log, task.snapshots.rows, task.columns, task.snapshots.labels)


def table_to_compare(
    models: dict[str, Any],
    data: Any,
    events: EventLog,
    options: FileOptions,
    keep: list[str],
) -> Any:
    """The snapshots that no model knew, with a column of scores for each."""
    first = next(iter(models.values()))
    sources = _with_cases(first, data, events, options)
    found = rows_to_compare(models, *sources[:2], [], sources[2], None, events.as_of)
    log, rows = found.task.log, found.task.snapshots.rows
    columns = with_entities(found.task.columns, keep, sources[2], log, rows)
    return _table(log, rows, columns | found.scores, found.labels)


def _with_cases(
    model: Any, data: Any, events: EventLog, options: FileOptions
) -> tuple[Any, Any, Any]:
    if events.cases is None:
        raise ValueError("To judge a model of an event log, pass --cases.")
    model.encoder = settings_of(options, model.encoder)
    return read_sources(data, events, model.entity, model.time, options)


def _table(log: Log, rows: Dated, columns: dict[str, Any], labels: Any) -> Any:
    moments, places = np.unique(rows.times, return_inverse=True)
    times = np.array(list(map(log.clock.shown, moments)), dtype=object)[places]
    return log.table_of(rows, {log.time: times, **columns, HAS_CASE: labels})


def verdicts_on(
    log: Log, worklists: Sequence[Any], options: FileOptions
) -> tuple[Dated, Array, list[Round]]:
    """The entity and cut-off of each verdict, the verdicts, and the rounds."""
    owners, times, verdicts, rounds = [np.zeros(0, int)], [np.zeros(0)], list[int](), []
    for worklist in worklists_in(worklists, options):
        given = worklist.checked
        cells = {
            name: worklist.cells(name, list(given)) for name in (log.entity, log.time)
        }
        rows = log.dated(Source.of(pa.table(cells), worklist.source))
        owners, times = [*owners, rows.owners], [*times, rows.times]
        verdicts += given.values()
        rounds.append(Round.of(worklist.source, given))
    found = Dated(np.concatenate(owners), np.concatenate(times))
    return (
        found.take(found.owners >= 0),
        np.array(verdicts, int)[found.owners >= 0],
        rounds,
    )
