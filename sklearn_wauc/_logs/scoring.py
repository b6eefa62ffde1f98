"""The rows that a fitted model of a log scores: today's, or those to judge it by."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._labels import was_fitted_on
from .cut_offs import Eligibility
from .history import cases_in, entities_in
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
            "The model ranks only entities with no case yet. Pass cases (--cases)."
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
) -> tuple[Task, bool]:
    """The cut-offs that training knew nothing of; or its own, and then True."""
    log = log_for(model, events)
    task = make_task(model, log, outcomes, entities, as_of, cases, model._known_until_)
    if len(task.snapshots.labels):
        return task, False
    needed = model._known_until_ + task.history.horizon
    if log.today(as_of) < needed + task.history.horizon:
        task = make_task(model, log, outcomes, entities, as_of, cases)
        if was_fitted_on(model.estimator_, task.snapshots.labels):
            return task, True
    raise ValueError(
        f"The model knows the outcomes up to {log.clock.shown(model._known_until_)}, "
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
