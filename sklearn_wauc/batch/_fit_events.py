"""``batch.fit`` for an event log."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from .._core.types import Array
from .._estimators.auto_events import AutoEventAUC, fit_task, marks_of
from .._files import FileOptions
from .._folds import as_trained
from .._labels import read_labels
from .._logs import Task, make_task, read_log
from .._reports import ReportContents
from .._tables import TableEncoder, find_columns
from ..inspection import column_effects
from ..model_selection import evaluate_fit
from ._events import EventLog, read_sources, settings_of, verdicts_on
from ._result import Result
from ._training_data import ColumnRoles

_KINDS = {
    "drop": "drop",
    "number": "numbers",
    "text": "categories",
    "date": "dates",
    "free_text": "texts",
}
_NOT_FOR_LOGS = "rule", "group", "flagged", "reviewed", "known_at", "no_time"


def fit_events(
    data: Any,
    events: EventLog,
    roles: ColumnRoles,
    estimator: Any,
    verdicts: Sequence[Any],
    folds: int | None,
    options: FileOptions,
) -> Result:
    needed = {
        "entity": events.entity,
        "time": roles.time,
        "cases": events.cases,
        "horizon": events.horizon,
    }
    if absent := [f"--{name}" for name, value in needed.items() if value is None]:
        raise ValueError(f"An event log needs {' and '.join(absent)} too.")
    for name in (name for name in _NOT_FOR_LOGS if getattr(roles, name)):
        raise ValueError(
            f"--{name.replace('_', '-')} is not for an event log. Leave it out."
        )
    model = _unfitted(events, roles, estimator, folds, options)
    source, cases, entities = read_sources(
        data, events, model.entity, model.time, options
    )
    tables = list(filter(None, [source, entities]))
    for name in (name for flag in _KINDS for name in getattr(roles, flag)):
        find_columns(
            [name], list({n: 0 for table in tables for n in table.names}), source.name
        )
    log = read_log(source, model.entity, model.time, model.encoder)
    judged, are_found, rounds = verdicts_on(log, verdicts, options)
    task = make_task(
        model, log, cases, entities, events.as_of, finds=judged.take(are_found > 0)
    )
    fit_task(model, task)
    ranker, table, y = model.estimator_, task.table, task.snapshots.labels
    weights = task.training_weights
    evaluation = evaluate_fit(
        ranker, table, y, weights, **marks_of(task), baseline=folds != 1
    )

    def contents() -> ReportContents:
        labels, effects = (
            as_trained(ranker, read_labels(y, weights)),
            column_effects(ranker, table),
        )
        return ReportContents(
            ranker,
            True,
            labeled=labels,
            effects=effects,
            rounds=rounds,
            **task.row_names,
        )

    sizes = {
        name: int(np.sum(y == code))
        for name, code in (("positive", 1), ("negative", -1))
    }
    return Result(
        model,
        evaluation,
        [],
        len(y),
        sizes,
        _description(task, sizes) + _use_of_verdicts(task, are_found),
        rounds,
        model.findings_,
        _contents=contents,
        _sources=[f"File: {table.name}" for table in (*tables, cases)],
    )


def _unfitted(
    events: EventLog,
    roles: ColumnRoles,
    estimator: Any,
    folds: int | None,
    options: FileOptions,
) -> AutoEventAUC:
    kinds = {name: list(getattr(roles, flag)) for flag, name in _KINDS.items()}
    kinds["drop"] += roles.id
    formats: Any = dict(flag.rpartition("=")[::2] for flag in roles.date_format)
    encoder = TableEncoder(date_format=formats.get("", formats or None)).set_params(
        **kinds
    )
    estimator = None if estimator is None else clone(estimator)
    if (folds or 0) > 1 and hasattr(estimator, "members"):
        estimator.set_params(cv=folds)
    return AutoEventAUC(estimator).set_params(
        entity=events.entity,
        time=roles.time,
        horizon=events.horizon,
        every=events.every or "auto",
        quiet=events.quiet,
        until_case=events.until_case,
        earlier_cases=events.earlier_cases,
        encoder=settings_of(options, encoder),
        random_state=getattr(estimator, "random_state", 0),
    )


def _description(task: Task, sizes: dict[str, int]) -> list[str]:
    log, history, made = task.log, task.history, task.snapshots
    shown, cut_offs = log.clock.shown, np.unique(made.rows.times)
    lines = [
        f"Log: {len(log.events.times):,} events of {len(log.ids):,} entities, from "
        f"{shown(log.events.times.min())} to {shown(log.events.times.max())}",
        f"Cut-offs: {len(cut_offs):,}, from {shown(cut_offs[0])} to "
        f"{shown(cut_offs[-1])}",
        "Rows: {positive:,} positive, {negative:,} negative".format(**sizes)
        + " (a sample)" * (made.weights is not None),
        f"Columns: {len(task.columns):,}, built from the events' times"
        + "".join(f", {name}" for name in history.of_events | history.of_entities),
    ]
    others = log.source.others(log.entity, log.time)
    if unused := [name for name in others if name not in history.of_events]:
        lines.append(f"Left out of the log: {', '.join(unused)}")
    return lines


def _use_of_verdicts(task: Task, verdicts: Array) -> list[str]:
    if not len(verdicts):
        return []
    owners = task.snapshots.rows.owners
    n_new = 0 if task.reviewed is None else len(np.unique(owners[task.reviewed]))
    return [
        f"Verdicts: {n_new:,} of the {np.sum(verdicts > 0):,} positive ones add a case "
        "to training. One adds nothing if its case is listed already, or until the log "
        "runs past its date. Negative ones add nothing, since an entity with no case "
        "is negative anyway."
    ]
