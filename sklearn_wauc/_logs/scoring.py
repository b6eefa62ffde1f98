"""The rows that a fitted model of a log scores: today's, or those to judge it by."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._core.types import Array
from .._labels import was_fitted_on
from .._tables import as_table, name_key
from .._utils.wording import setting
from .cut_offs import Eligibility
from .history import cases_in, entities_in, texts_of_entities
from .log import Dated, Log, Source, read_log
from .task import Task, make_task


def log_for(model: Any, events: Any) -> Log:
    check_is_fitted(model)
    return read_log(
        events, model.entity, model.time, model.encoder, model._history_.time_format
    )


def rows_today(
    model: Any, events: Any, entities: Any, cases: Any, as_of: Any
) -> tuple[Log, Dated, dict[str, Any]]:
    """The entities to rank now, and their columns."""
    log = log_for(model, events)
    today, known = log.today(as_of), cases_in(cases, log, entities)
    if model.until_case and known is None:
        raise ValueError(
            f"The model ranks only entities with no case yet. Pass {setting('cases')}."
        )
    who = Eligibility.of(log, known if model.until_case else None, model.quiet)
    owners = np.flatnonzero(who.at(today))
    if not len(owners):
        raise ValueError(f"No entity is left to rank at {log.clock.shown(today)}.")
    rows = Dated(owners, np.full(len(owners), today))
    return log, rows, model._history_.columns(log, rows, entities_in(entities), known)


def task_to_judge(
    model: Any,
    events: Any,
    outcomes: Any,
    entities: Any = None,
    cases: Any = None,
    as_of: Any = None,
    after: float | None = None,
) -> tuple[Task, bool]:
    """The cut-offs that training knew nothing of; or its own, and then True."""
    log, after = log_for(model, events), after or model._known_until_
    task = make_task(model, log, outcomes, entities, as_of, cases, after)
    if len(task.snapshots.labels):
        return task, False
    needed = after + task.history.horizon
    if log.today(as_of) < needed + task.history.horizon:
        task = make_task(model, log, outcomes, entities, as_of, cases)
        if was_fitted_on(model.estimator_, task.snapshots.labels):
            return task, True
    raise ValueError(
        f"The model knows the outcomes up to {log.clock.shown(after)}, "
        f"so judging it takes both a log and cases that run to "
        f"{log.clock.shown(needed)}. "
        "Until then, its forecast is the figure."
    )


def history_of_part(
    encoder: Any, events: Any, at: Any, entities: Any, cases: Any, is_wanted: Any = None
) -> tuple[Any, dict[str, Any]]:
    """The mask of the rows whose entities a part of a log holds, and their columns."""
    log, source = log_for(encoder, events), Source.of(at, "X")
    rows, known = log.dated(source), None
    if cases is not None:  # of which most belong to other parts
        known = log.own_cases(log.dated(Source.of(cases, "the table of cases")))
    is_wanted = rows.owners >= 0 if is_wanted is None else is_wanted
    ids = source.column(log.entity)[np.flatnonzero(is_wanted)]
    return is_wanted, encoder._history_.columns(
        log, rows.take(is_wanted), entities_in(entities), known, ids
    )


class RowsToCompare(NamedTuple):
    """The cut-offs that no model knew, with the first model's columns."""

    task: Task
    table: Any
    labels: Array
    times: Array
    owners: Array
    scores: dict[str, Array]


def with_entities(
    columns: dict[str, Any], names: Sequence[str], entities: Any, log: Log, rows: Dated
) -> dict[str, Any]:
    """With those of the named columns that only the entities' table has."""
    present, source = (
        {*map(name_key, [*columns, log.entity, log.time])},
        entities_in(entities),
    )
    wanted = [name for name in names if name_key(name) not in present]
    of_log = {*map(name_key, log.source.names)} - {
        *map(name_key, source.names if source else ())
    }
    for name in (name for name in wanted if name_key(name) in of_log):
        like = [k for k in columns if name_key(name) in name_key(k)][:1]
        raise ValueError(
            f"{name!r} has a value for each event, and not for each entity. Name a "
            "column of the entities' table, or of the history"
            + "".join(f", such as {k!r}" for k in like)
            + "."
        )
    return columns | {
        name: texts_of_entities(source, name, log, rows) for name in wanted if source
    }


def rows_to_compare(
    models: Mapping[str, Any],
    events: Any,
    outcomes: Any,
    named: Sequence[str],
    entities: Any = None,
    cases: Any = None,
    as_of: Any = None,
) -> RowsToCompare:
    first = next(iter(models.values()))
    if len({model._history_.horizon for model in models.values()}) > 1:
        raise ValueError(
            "The models have different horizons, so they answer different questions."
        )
    after = max(model._known_until_ for model in models.values())
    task, is_training = task_to_judge(
        first, events, outcomes, entities, cases, as_of, after
    )
    if is_training:
        raise ValueError(
            "A comparison needs cut-offs that no model knew. Give a log and cases that "
            f"run to {task.log.clock.shown(after + task.history.horizon)}."
        )
    log, rows, scores = task.log, task.snapshots.rows, {}
    known = cases_in(
        outcomes if task.snapshots.places is None else cases, log, entities
    )
    for name, model in models.items():
        columns = (
            task.columns
            if model is first
            else model._history_.columns(log, rows, entities_in(entities), known)
        )
        scores[name] = model.estimator_.decision_function(as_table(log.frame(columns)))
    table = as_table(log.frame(with_entities(task.columns, named, entities, log, rows)))
    return RowsToCompare(
        task,
        table,
        task.snapshots.labels,
        log.clock.written(rows.times),
        rows.owners,
        scores,
    )
