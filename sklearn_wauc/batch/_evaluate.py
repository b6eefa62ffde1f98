"""``batch.evaluate``: the AUC on a table of labelled rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from .._base import shared_docs
from .._core.types import Array
from .._evaluation import Evaluation, evaluate_new_rows
from .._files import Chunk, FileOptions, Table, note, open_table
from .._labels import (
    UNLABELED,
    Interval,
    Labels,
    number_groups,
    read_labels_on_bags,
    read_labels_on_sets,
    read_marked_labels,
    was_fitted_on,
    with_flags,
)
from .._reports import (
    ReportContents,
    doubt_of_new_rows,
    fall_since_fitting,
    last_time_learnt,
)
from .._utils.wording import speaking_flags
from ._classes import evaluate_classes, held_out_of_classes
from ._compare import Rivals, compared, rivals_of
from ._events import EventLog, table_to_compare
from ._id_lists import with_listed_labels
from ._label_columns import (
    LabelColumns,
    check_label_columns,
    describe,
    named_columns,
    of_class,
    overruled,
    read_channels,
    read_keys,
    read_marks,
    read_target,
    require_lists,
    sizes,
    without_lists,
)
from ._model import AppliedModel
from ._output_columns import check_counts
from ._reasons import Explainer
from ._result import Result, row_names
from ._skipping import Clock
from ._verdicts import tables_in


@speaking_flags
@shared_docs
def evaluate(
    model: Any,
    data: Any,
    labels: LabelColumns | None = None,
    *,
    unlabeled_prior: float | None = None,
    flagged: str | None = None,
    reviewed: str | None = None,
    group: str | None = None,
    against: Any = (),
    by: str | None = None,
    time: str | None = None,
    value: str | None = None,
    top: int | None = None,
    events: EventLog | None = None,
    in_sample: bool = False,
    outcome: str | None = None,
    free_text: str | Sequence[str] = (),
    embedder: Any = None,
    options: FileOptions | None = None,
) -> Result:
    """Measure a model on new rows, as ``sklearn-wauc evaluate`` does.

    Parameters
    ----------
    $batch_model
    labels : LabelColumns, default=None
        Which columns hold the labels and what they mean. Give only what differs from
        the call to :func:`fit`.
    unlabeled_prior : float, default=None
        The share of positives among the unlabeled rows. If it is given, the AUC against
        the true labels is estimated.
    flagged, reviewed : str, default=None
        The columns that mark rows that an earlier rule flagged, and rows that were
        labelled in a review. By default they are those given to :func:`fit`.
    group : str, default=None
        The column of group ids, such as customers. The confidence interval treats the
        rows of a group as one observation. By default it is the column that :func:`fit`
        was given or detected.
    against : model, str or list of those, default=()
        What to compare the model with: other models, their files, or columns of the
        table to use as scores.
    by, time, value : str, default=None
        The columns of subgroups, of times and of the money at stake, as in
        :func:`~sklearn_wauc.inspection.compare`.
    top : int, default=None
        How many of the highest rows get checked, for the comparison. By default it is
        5% of the rows.
    $batch_events
    $batch_options

    Returns
    -------
    Result
        The AUC with its confidence interval, and the comparison if one was requested.
    """
    applied, options = (
        AppliedModel(model, outcome, free_text, embedder, in_sample),
        options or FileOptions(),
    )
    labels, lists = without_lists(labels)
    check_counts(top=top)
    target = _target(applied, labels)
    rivals = Rivals(
        *rivals_of(tables_in(against), outcome, in_sample), by, time, value, top
    )
    if rivals and (target.each or target.bag or target.set):
        raise ValueError(
            "--against, --by, --time, --value and --top are for one outcome with "
            "labels on rows. For a class, name it with --class."
        )
    if any(
        bool(other.of_events) != bool(applied.of_events)
        for other in rivals.models.values()
    ):
        raise ValueError(
            "A model of an event log can be compared only with another such."
        )
    if applied.of_events and rivals:
        rivals = replace(rivals, time=time or applied.of_events.time)
        logs = {applied.name: applied.of_events} | {
            n: m.of_events for n, m in rivals.models.items()
        }
        data = table_to_compare(logs, data, events or EventLog(), options, rivals.names)
    else:
        data = applied.table_in(data, events, options, None)
    require_lists(target, lists, applied.name)
    wanted = applied.features + named_columns(target)
    with open_table(data, options, wanted, headers=applied.headers) as table:
        table = with_listed_labels(table, lists, applied.ids_in(table.names), options)
        marks = {
            mark: name
            for mark, given in {"reviewed": reviewed, "flagged": flagged}.items()
            if (name := given or applied.notes.get(mark)) and (given or table.has(name))
        }
        ids = list(filter(table.has, applied.ids_in(table.names)))
        group = group or next(filter(table.has, applied.group_columns), None)
        marks |= {"groups": group} if group else {}
        if rivals and not time and not applied.of_events:
            own = next(filter(table.has, [applied.notes.get("time")]), None)
            rivals = replace(rivals, time=own)
        dated = (
            applied.of_events.time if applied.of_events else applied.notes.get("time")
        )
        dates = [dated] if dated and table.has(dated) else []
        names = [*named_columns(target), *ids, *marks.values(), *dates]
        # Keep every column if there are other models, since they may read any of them.
        names = (
            list(dict.fromkeys(table.names))
            if rivals.models
            else list(dict.fromkeys(names + rivals.names))
        )
        positions, kept, parts, features = table.find(names), [], [], list[Any]()
        for chunk, X, part in applied.scored(table, options):
            kept.append(chunk.select(positions))
            parts.append(part)
            if target.bag or not features:
                features.append(X)
    if applied.lacks_held_out:
        raise ValueError(
            f"{table.source} is the training table, and the model has no held-out "
            "scores. Fit it without --folds 1, use new rows, or pass --in-sample."
        )
    table = replace(table, names=names, chunks=iter(kept), spoilt={})
    rows, scores = table.whole(), np.concatenate(parts)
    y, read, curve = read_target(target, table, rows, options.decimal), None, None
    classes, comparison = list[dict[str, Any]](), None

    def labels_of(y: Array) -> Labels:
        labels = _labels_of(target, y, marks, table, rows, flagged is not None)
        if group:
            return replace(
                labels, groups=number_groups(read_keys(table, rows, group), len(y))
            )
        return labels

    if target.each and applied.is_training and applied.model.finds_:
        evaluation, classes = held_out_of_classes(applied.model, y)
    elif target.each:
        evaluation, classes = evaluate_classes(applied.model, y, scores, labels_of)
    else:
        read = labels_of(y)
        if target.bag:
            scores = applied.bag_scores(pa.concat_tables(features), y[:, 1], scores)[
                y[:, 1]
            ]
        evaluation = evaluate_new_rows(read, scores, unlabeled_prior)
        is_as_fitted = applied.is_training and (
            target == applied.target
            or (not (target.bag or target.set) and was_fitted_on(applied.ranker, y))
        )
        if is_as_fitted and unlabeled_prior is None:
            evaluation = _as_in_fitting(applied, evaluation)
        if rivals:
            comparison = compared(applied, scores, rivals, (table, rows), read, options)
        fall = fall_since_fitting(
            applied.ranker, evaluation.auc.estimate, evaluation.auc.high
        )
        if fall and not applied.is_training:
            note(fall)
        curve = _curve(read, scores) | {"unlabeled_prior": unlabeled_prior}
        doubt = doubt_of_new_rows(applied.ranker, evaluation.auc.low)
        if doubt and unlabeled_prior is None and not applied.is_training:
            note(doubt)

    description = [describe(target, y)]
    if applied.of_events:
        description += _describe_cut_offs(table, rows, dates[0])
    elif dates and not (rivals or applied.is_training):
        _note_rows_from_training(applied, (table, rows), dates[0], options)

    def contents() -> ReportContents:
        return ReportContents(
            applied.ranker,
            False,
            labeled=None if target.bag or target.set else read,
            effects=[] if target.each else Explainer(applied).effects(features[0]),
            comparison=comparison,
            **row_names([(table, rows)], ids),
        )

    return Result(
        applied.of_events or applied.model,
        evaluation,
        classes,
        len(y),
        sizes(target, y),
        description,
        comparison=comparison,
        _contents=contents,
        _sources=[f"File: {table.source}", f"Model: {applied.name}"],
        _curve=curve,
    )


def _describe_cut_offs(table: Table, rows: Chunk, time: str) -> list[str]:
    shown = rows.columns[table.find([time])[0]].unique().to_pylist()
    return [
        f"Cut-offs: {len(shown):,}, from {shown[0]} to {shown[-1]}",
        "A row is an entity at a cut-off, so one case can make several rows positive.",
    ]


def _note_rows_from_training(
    applied: AppliedModel, part: tuple[Table, Chunk], time: str, options: FileOptions
) -> None:
    """They may be a random test set, so they are judged all the same."""
    with suppress(ValueError):  # scoring does not need every row to have a time
        times = Clock(applied, part, time, options).now
        if count := np.sum(times <= last_time_learnt([applied.ranker])):
            note(
                f"{count:,} rows are from the period that {applied.name} learnt from. "
                "So this AUC is no forecast, and it is too high if the model was "
                "trained on these very rows."
            )


def _as_in_fitting(applied: AppliedModel, evaluation: Evaluation) -> Evaluation:
    """Return the AUC that fitting stored, where recomputing it would differ.

    This is for the training table. Only the fit knew which rows were too recent to have
    an outcome, which labels had been picked by a score, and the forecast by period.
    """
    ranker = getattr(applied.ranker, "estimator_", applied.ranker)
    is_plain = getattr(ranker, "periods_", None) is None and not ranker.findings_
    # An interval that reaches 1 means that labels were few.
    is_plain &= getattr(ranker, "held_out_interval_", [0])[-1] < 1
    if is_plain or not hasattr(ranker, "held_out_interval_"):
        return evaluation
    auc = Interval(ranker.held_out_auc_, *ranker.held_out_interval_)
    return replace(evaluation, auc=auc, basis=ranker.held_out_basis_)


def _target(applied: AppliedModel, given: LabelColumns | None) -> LabelColumns:
    target = overruled(applied.target, given)
    if target.label and not target.positive and applied.outcome is not None:
        target = of_class(target, str(applied.model.classes_[applied.outcome]))
    elif target.label and not target.positive and applied.classes:
        target = replace(target, each=True)
    check_label_columns(target)
    applied.require_same_positive(target)
    if applied.is_of_bags and not (applied.notes or target.bag or target.set):
        raise ValueError(
            f"{applied.name} ranks bags. Name their column with --bag. To judge single "
            "rows by their own labels, give a column that differs in every row."
        )
    if not target.each:
        applied.require_one_score("--positive")
    elif not applied.classes:
        raise ValueError("--each needs a model from 'fit --each', and no --class.")
    set_ids = np.asarray(getattr(applied.ranker, "sets_", [0]))
    are_rising = set_ids.dtype.kind in "biuf" and (set_ids[1:] > set_ids[:-1]).all()
    if target.set and not target.order and not are_rising:
        target = replace(target, order=list(map(str, set_ids)))  # the order in training
    return target


def _labels_of(
    target: LabelColumns,
    y: Array,
    marks: dict[str, str],
    table: Table,
    rows: Chunk,
    is_flag_given: bool,
) -> Labels:
    if target.set:
        return read_labels_on_sets(y, None, None)
    if target.bag:
        return read_labels_on_bags(y).require_two()
    reviewed = (
        read_marks(table, rows, marks["reviewed"]) if "reviewed" in marks else None
    )
    labels = read_marked_labels(y, reviewed=reviewed)
    # If every row has a label, the flags can no longer bias which rows have one.
    if "flagged" in marks and (is_flag_given or UNLABELED in labels.codes):
        return with_flags(labels, read_channels(table, rows, marks["flagged"]))
    return labels


def _curve(labels: Labels, scores: Array) -> dict[str, Array]:
    """Return the labels and scores for a ROC curve.

    Ordered sets are split into a lower and an upper half, which act as the classes.
    """
    low, high = labels.per_case().two_sides
    codes = (labels.codes[0], labels.codes[-1]) if labels.are_classes else (-1, 1)
    y = np.repeat(codes, [len(low), len(high)])
    return {"y": y, "scores": scores[(low + high).rows]}
