"""``batch.fit``: reading a training table, fitting a model and evaluating it."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._base import (
    TABLE_NOTES,
    BagRanker,
    SetRanker,
    cannot_take,
    encoder_of,
    params_for,
    shared_docs,
)
from .._core.data import linked_units
from .._estimators.auto import AutoAUC
from .._estimators.auto_bags import AutoBagAUC
from .._estimators.auto_sets import AutoSetAUC
from .._estimators.calibrated import CalibratedRanker
from .._estimators.one_vs_rest import OneVsRestAUC
from .._evaluation import NO_FIGURE, Evaluation, score_quantiles
from .._files import FileOptions, note
from .._folds import as_trained, near_copies
from .._labels import (
    before_review,
    last_step,
    number_groups,
    read_labels,
    with_flags,
)
from .._reports import ReportContents
from .._tables import event_dates, refuse_log_as_bags, remember_table, schema_of
from .._utils.wording import speaking_flags
from ..exceptions import LabelConventionWarning
from ..model_selection import evaluate_fit
from ._candidates import candidates_of
from ._classes import held_out_of_classes
from ._drift import Drift
from ._events import EventLog
from ._fit_events import fit_events
from ._id_lists import LISTED
from ._label_columns import (
    LabelColumns,
    check_label_columns,
    describe,
    sizes,
    without_lists,
)
from ._model import AppliedModel
from ._output_columns import check_counts
from ._reasons import Explainer
from ._result import Result, row_names
from ._screening import screened
from ._training_data import (
    ColumnRoles,
    TrainingData,
    describe_columns,
    read_training_data,
)
from ._verdicts import tables_in

_FOLDS = 5  # for an estimator that does not cross-validate itself


@speaking_flags
@shared_docs
def fit(
    data: Any,
    labels: LabelColumns | None = None,
    roles: ColumnRoles | None = None,
    *,
    events: EventLog | None = None,
    estimator: Any = None,
    verdicts: Any = (),
    append: Any = (),
    embedder: Any = None,
    folds: int | None = None,
    options: FileOptions | None = None,
) -> Result:
    """Read a table, fit a model and cross-validate it, as ``sklearn-wauc fit`` does.

    Parameters
    ----------
    data : str, path-like or data frame
        The training table.
    labels : LabelColumns, default=None
        Which columns hold the labels and what they mean. Labels are optional if there
        are rules or verdicts.
    roles : ColumnRoles, default=None
        The roles and types of the other columns. Those not given are inferred.
    $batch_events
    estimator : estimator, default=None
        An unfitted ranker of this package, which is cloned. The default is ``AutoAUC``,
        or ``AutoBagAUC`` for bags and ``AutoSetAUC`` for sets. A ranker that needs a
        numeric matrix is put in a pipeline after a ``TableEncoder``.
    verdicts : worklist or list of worklists, default=()
        Worklists from :func:`review` with their verdicts filled in, as files or data
        frames. The verdicts are added to the labels.
    append : table or list of tables, default=()
        More tables of training rows. A table without the label column is unlabeled.
    embedder : str or path-like, default=None
        The name or folder of a sentence-transformers model that embeds free text.
    folds : int, default=None
        The number of cross-validation folds. With 1, the fits that serve only to
        measure the AUC are skipped.
    options : FileOptions, default=None
        How to read the files.

    Returns
    -------
    Result
        The fitted model and its held-out AUC.
    """
    check_counts(folds=folds)
    (target, lists), roles = without_lists(labels), roles or ColumnRoles()
    verdicts, options = tables_in(verdicts), options or FileOptions()
    if events is not None and events.is_given:
        if target != LabelColumns() or tables_in(append) or embedder:
            raise ValueError(
                "An event log takes its labels from --cases, and no --label, --bag, "
                "--set, --append or --embedder. Leave those out."
            )
        return fit_events(data, events, roles, estimator, verdicts, folds, options)
    is_by_novelty = getattr(estimator, "members", None) == ["novelty"]
    check_label_columns(
        target, may_lack_labels=bool(roles.rule or verdicts or is_by_novelty)
    )
    ranker = _ranker(estimator, target, roles, bool(verdicts), folds)
    read = read_training_data(
        data, target, roles, options, tables_in(append), verdicts, lists
    )
    directions = getattr(_inner(ranker), "monotonic_cst", None)
    directed = list(directions) if isinstance(directions, Mapping) else []
    read = screened(read, target, roles, directed)
    # The user named each label's meaning, so the warning about codes does not apply.
    with warnings.catch_warnings(action="ignore", category=LabelConventionWarning):
        model = _fitted(ranker, read, target, embedder, roles.finds)
    encoder, classes = encoder_of(model), list[dict[str, Any]]()
    if target.each:
        evaluation, classes = held_out_of_classes(model, read.y)
    else:
        evaluation = _evaluated(model, read, folds)
    ranker = last_step(model)
    for owner in ranker, getattr(ranker, "estimator_", ranker):
        if summary := getattr(owner, "_score_summary_", None):
            owner._score_summary_ = summary.of_named_labels().with_prior_of(owner)
    _tell_of_appended(read, encoder)
    own = getattr(ranker, "findings_", [])
    ranker.findings_ = [
        *read.findings,
        *(f for f in own if f not in read.findings),
    ]
    notes = {
        "target": {k: v for k, v in asdict(target).items() if v is not None},
        "ids": read.ids,
        "n_labelled": 0
        if target.each or read.y.ndim > 1
        else int(np.count_nonzero(read.y)),
        "likely_ids": ([target.bag] if target.bag else []) + read.likely_ids,
        "reviewed": roles.reviewed,
        "flagged": roles.flagged,
        "group": roles.group,
        "time": roles.time,
        "auc": None if np.isnan(auc := evaluation.auc.estimate) else float(auc),
        "header": [name for name in read.parts[0][0].names if name != LISTED],
    }
    setattr(ranker, TABLE_NOTES, notes)
    return Result(
        model,
        evaluation,
        classes,
        len(read.y),
        sizes(target, read.y),
        _description(read, target, encoder),
        read.rounds,
        ranker.findings_,
        _contents=partial(_contents, model, read, target),
        _candidates=partial(candidates_of, model, read, target),
        _sources=[f"File: {table.source}" for table, _ in read.parts],
    )


def _ranker(
    estimator: Any,
    target: LabelColumns,
    roles: ColumnRoles,
    has_verdicts: bool,
    folds: int | None,
) -> Any:
    """Return the unfitted ranker, refusing unsupported options before data is read."""
    default = AutoBagAUC if target.bag else AutoSetAUC if target.set else AutoAUC
    ranker = default() if estimator is None else clone(estimator)
    if isinstance(ranker, CalibratedRanker) and ranker.estimator is None:
        ranker.set_params(estimator=default())
    inner = _inner(ranker)
    for flag, base, methods in (
        ("bag", BagRanker, "AutoBagAUC (or MultiInstanceAUC)"),
        ("set", SetRanker, "AutoSetAUC (or UmAUC)"),
    ):
        if isinstance(inner, base) != bool(getattr(target, flag)):
            raise ValueError(f"--{flag} and --method {methods} go together.")
    if target.each and type(ranker) is not AutoAUC:
        raise ValueError(
            "--each needs AutoAUC, whose classes share their encoder and folds."
        )
    if roles.finds is not None and not target.each:
        raise ValueError(
            "--finds and --no-finds are for --each. Give both, or neither."
        )
    if target.each and roles.known_at:
        raise ValueError("--known-at is for one outcome. Name it with --positive.")
    if target.each and has_verdicts:
        raise ValueError(
            "A verdict says only whether a row is of one class, so --verdicts cannot "
            "go with --each. Fit that class with --positive VALUE --negative-rest."
        )
    marks = {
        "reviewed": roles.reviewed or has_verdicts,
        "flagged": roles.flagged,
        "time": roles.time,
        "known_at": roles.known_at,
    }
    for name in filter(marks.get, marks):
        if not has_fit_parameter(inner, name):
            raise cannot_take(inner, name)
    if roles.rule and "rules" not in inner.get_params():
        raise cannot_take(inner, "rules")
    if (folds or 0) > 1 and _takes_tables(inner):
        inner.set_params(cv=folds)
    return ranker


def _inner(ranker: Any) -> Any:
    return ranker.estimator if isinstance(ranker, CalibratedRanker) else ranker


def _takes_tables(ranker: Any) -> bool:
    return "encoder" in ranker.get_params(deep=False)


def _fitted(
    ranker: Any,
    read: TrainingData,
    target: LabelColumns,
    embedder: Any,
    finds: bool | None,
) -> Any:
    """Fit the ranker together with a table encoder, and return the model.

    A ranker that accepts raw tables gets the encoder as a parameter. Any other ranker
    follows the encoder in a pipeline.
    """
    inner, marks = _inner(ranker), dict(read.marks)
    embedder = embedder or getattr(inner, "embedder", None)
    encoder = read.encoder().set_params(embedder=embedder)
    if _takes_tables(inner):
        if inner.encoder != "auto":
            raise ValueError(
                "The columns' roles decide the encoder. Leave encoder at 'auto'."
            )
        inner.set_params(
            encoder=encoder, **{"rules": list(read.votes)} if read.votes else {}
        )
        model = (
            OneVsRestAUC(ranker, finds="auto" if finds is None else finds)
            if target.each
            else ranker
        )
        model.fit(read.with_votes, read.y, **marks)
    else:
        if target.bag and "time" not in marks:
            refuse_log_as_bags(
                event_dates(
                    clone(encoder).set_params(embedder=None).fit(read.X), read.X
                ),
                read.y[:, 1],
            )
        if marks.get("time") is False:
            del marks["time"]
        # The ranker sees only encoded rows, where it cannot detect ids or
        # near-duplicates. So they are passed to it as groups.
        marks |= {} if read.groups is None else {"groups": read.groups}
        if not target.bag and (near := near_copies(read.X)) is not None:
            groups = number_groups(marks.get("groups"), len(near))
            marks["groups"] = linked_units([near, near if groups is None else groups])
        model = Pipeline([("encoder", encoder), ("ranker", ranker)])
        model.fit(read.X, read.y, **params_for(model, marks))
    # X is already parsed, so the encoder could not learn the file's cell formats.
    for name, known in schema_of(encoder_of(model)).items():
        known |= {k: v for k, v in read.schema[name].items() if k != "kind"}
    return model


def _evaluated(model: Any, read: TrainingData, folds: int | None) -> Evaluation:
    """Return the model's held-out evaluation.

    A model that does not cross-validate itself also gets the held-out scores and their
    summary stored on it, for probabilities and percentiles.
    """
    has_own = _takes_tables(_inner(model))
    if folds == 1 and not has_own:
        unknown = np.full(len(read.y), np.nan)
        last_step(model)._training_table_ = remember_table(
            encoder_of(model), read.X, unknown
        )
        return Evaluation(NO_FIGURE, "", "With --folds 1, no AUC is measured.")
    marks: dict[str, Any] = read.marks
    found = evaluate_fit(
        model, read.with_votes, read.y, **marks, cv=folds or _FOLDS, baseline=folds != 1
    )
    if not has_own:
        ranker = last_step(model)
        ranker._score_summary_ = found._summary
        if (scores := found.scores) is not None:
            # With bags, only the bags have held-out scores. NaN means that a row keeps
            # the model's in-sample score.
            of_rows = scores if read.y.ndim == 1 else np.nan * scores
            ranker._score_quantiles_ = score_quantiles(of_rows)
            both = np.array([of_rows, scores]) + getattr(ranker, "threshold_", 0.0)
            ranker._training_table_ = remember_table(encoder_of(model), read.X, *both)
    return found


def _tell_of_appended(read: TrainingData, encoder: Any) -> None:
    if len(read.parts) == 1:
        return
    n_first = len(read.parts[0][1].lines)
    drift = Drift(encoder, read.X[:n_first])
    drift.add(read.X[n_first:])
    drift.tell()
    if any(each.goal != "find" for each in read.rounds):
        note(
            "the randomly drawn verdicts are assumed to represent the unlabeled rows "
            "of all the files. If they come from one file, the estimates are most "
            "reliable for that file."
        )


def _description(read: TrainingData, target: LabelColumns, encoder: Any) -> list[str]:
    lines = [describe(target, read.y)]
    if "flagged" in read.marks:
        lines.append(f"Flagged: {np.sum(read.marks['flagged'] != ''):,} rows")
    if "reviewed" in read.marks:
        count = np.count_nonzero(read.y[read.marks["reviewed"] > 0])
        lines.append(f"Reviewed: {count:,} of the labelled rows")
    return lines + describe_columns(read.columns, encoder)


def _contents(model: Any, read: TrainingData, target: LabelColumns) -> ReportContents:
    applied, labels = AppliedModel(model), None
    if not (target.bag or target.set or target.each):
        labels = before_review(read_labels(read.y), read.marks.get("reviewed"))
        labels = as_trained(model, with_flags(labels, read.marks.get("flagged")))
    return ReportContents(
        applied.ranker,
        True,
        labeled=labels,
        effects=[] if target.each else Explainer(applied).effects(read.with_votes),
        rounds=read.rounds,
        **row_names(read.parts, read.ids or read.likely_ids),
    )
