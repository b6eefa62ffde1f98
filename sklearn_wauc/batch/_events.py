"""Converting an event log's files to the plain tables that the commands work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from .._files import FileOptions, open_table
from .._labels import show_values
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

#: The name of the label column in the tables that this module builds.
HAS_CASE = "has a case"


@dataclass(frozen=True, kw_only=True)
class EventLog:
    """The tables and settings that accompany an event log.

    Each has the same meaning as in :class:`~sklearn_wauc.AutoEventAUC`.

    Parameters
    ----------
    cases, entities : str, path-like or data frame, default=None
        The table with the entity and time of each known case, and the table with a row
        of fixed attributes for each entity.
    as_of : str, default=None
        The date to treat as today. By default it is the time of the last event.
    entity, horizon, every, quiet : str, default=None
        The column of entity ids, how far ahead a case counts, the time between
        cut-offs, and the idle time after which an entity is not ranked. Only
        :func:`fit` uses them. It takes the column of times from its ``roles``.
    until_case, earlier_cases : bool, default=False
        Whether an entity is no longer ranked after its first case, and whether its
        earlier cases are features. Only :func:`fit` uses them.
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
    """Read the log, the cases and the entities. A table that is not given is None."""

    def read(data: Any, name: str, *wanted: str) -> Source | None:
        if data is None:
            return None
        with open_table(data, options, wanted, is_one_of_several=True) as table:
            table = (
                replace(table, source=name) if table.source == "the table" else table
            )
            rows = table.whole()
        if len(wanted) > 1 and table.has(entity) and not table.has(time):
            raise ValueError(
                f"{table.source} has no column {time!r}. The log and the cases must "
                "both have their dates under that name. It has "
                f"{show_values(table.names)}."
            )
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
    """Copy the options for parsing cells onto ``encoder``, or onto a new encoder."""
    names = "decimal", "day_first", "time_zone"
    given = {n: value for n in names if (value := getattr(options, n)) is not None}
    given |= {"check_units": False} if options.any_units else {}
    return (encoder or TableEncoder()).set_params(**given)


def table_of_today(
    model: Any, data: Any, events: EventLog, options: FileOptions, keep: list[str]
) -> Any:
    """Build a table with a row for each entity to rank as of today.

    An entity is labelled positive if it had a case within one horizon before today, and
    is unlabeled otherwise.
    """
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
    """Build the labelled table for evaluation, with a row per entity and cut-off.

    It uses the cut-offs after the training period. If there are none yet, it uses those
    of training.
    """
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
    """Build a table of the cut-offs that no model saw, with each model's scores."""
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
    """Read worklists on an event log, dropping entities that are not in the log.

    Return each verdict's entity and cut-off, the verdicts (+1 or -1), and a `Round` for
    each worklist.
    """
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
