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
    rows_today,
    task_to_judge,
    texts_of_entities,
)
from .._tables import TableEncoder, name_key
from .._utils.warn import warn
from ._verdicts import Round
from ._worklist import read_worklist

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
    present = {*map(name_key, [*columns, model.entity, model.time])}
    for name in keep if entities is not None else ():
        if name_key(name) not in present:
            columns[name] = texts_of_entities(entities, name, log, rows)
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
    if events.cases is None:
        raise ValueError("To judge a model of an event log, pass --cases.")
    model.encoder = settings_of(options, model.encoder)
    source, cases, entities = read_sources(
        data, events, model.entity, model.time, options
    )
    task = task_to_judge(model, source, cases, entities, None, events.as_of)[0]
    return _table(task.log, task.snapshots.rows, task.columns, task.snapshots.labels)


def _table(log: Log, rows: Dated, columns: dict[str, Any], labels: Any) -> Any:
    moments, places = np.unique(rows.times, return_inverse=True)
    times = np.array(list(map(log.clock.shown, moments)), dtype=object)[places]
    return log.table_of(rows, {log.time: times, **columns, HAS_CASE: labels})


def verdicts_on(
    log: Log, worklists: Sequence[Any], options: FileOptions
) -> tuple[Dated, Array, list[Round]]:
    """The entity and cut-off of each verdict, the verdicts, and the rounds."""
    owners, times, verdicts, rounds = [np.zeros(0, int)], [np.zeros(0)], list[int](), []
    for worklist in (read_worklist(data, options) for data in worklists):
        given = {
            ticket: verdict for ticket, verdict in worklist.verdicts.items() if verdict
        }
        if not given:
            warn(f"{worklist.source} has no verdict yet.")
            continue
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
