"""Fit one ranker for each of several outcomes."""

from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import cannot_take, check_parameters, final_step, params_for, rows_to_fit
from .._core.types import Array
from .._labels import (
    NEGATIVE,
    POSITIVE,
    UNLABELED,
    Labels,
    Outcomes,
    check_weights,
    columns_of,
    read_labels,
)
from .._tables import with_time
from .._utils.sklearn_private import take
from .encoding import table_of
from .finds import fit_finds
from .fitting import FittedBlend, evaluate_blend, finish_on_all_rows, fit_blend
from .models import row_attributes
from .outcomes import outcome_votes, shared_datasets
from .row_labels import read_row_labels
from .settings import BlendSettings


def fit_blends(
    ranker: Any, X: Any, outcomes: Outcomes, wanted: dict[int, dict[str, Any]]
) -> tuple[dict[int, Any], dict[int, Labels]]:
    """Run the steps of `AutoAUC.fit` for each outcome, on one shared dataset.

    ``wanted`` maps an outcome's index to its fit parameters. The fitted models and
    their labels are returned under the same keys.
    """
    check_parameters(ranker)
    table, shared = table_of(X), next(iter(wanted.values()))
    weights, times = shared["sample_weight"], shared["time"]
    votes = {
        k: outcome_votes(table, ranker.rules, weights, outcomes, k) for k in wanted
    }
    labels = {}
    for k, marks in wanted.items():
        read = read_row_labels(
            outcomes.codes[:, k], weights, marks["reviewed"], marks["flagged"], votes[k]
        )
        labels[k] = with_time(read, times, ranker.cv, ranker.encoder)
    every_vote = outcome_votes(table, ranker.rules, weights, outcomes, None)
    datasets = shared_datasets(
        table,
        [*labels.values()],
        shared["groups"],
        BlendSettings.of(ranker),
        every_vote,
    )
    models = {}
    for k, dataset in zip(wanted, datasets, strict=True):
        settings, labels[k] = BlendSettings.of(ranker), dataset.screened(labels[k])
        fitted = fit_blend(dataset, labels[k], settings, votes[k])
        fitted = finish_on_all_rows(fitted, labels[k], settings)
        models[k], labels[k] = (
            _model_of(ranker, table, labels[k], fitted),
            fitted.labels,
        )
    return models, labels


def fit_as_finds(
    ranker: Any, X: Any, outcomes: Outcomes, wanted: dict[int, dict[str, Any]]
) -> tuple[dict[int, Any], dict[int, Labels]]:
    """Do as `fit_blends` does, for presence-only records (see `fit_finds`)."""
    check_parameters(ranker)
    table, given = table_of(X), next(iter(wanted.values()))
    weights = check_weights(given["sample_weight"], len(outcomes.codes))
    is_found, settings = outcomes.codes[:, list(wanted)] > 0, BlendSettings.of(ranker)
    every = fit_finds(
        table, is_found, weights, given["groups"], given["flagged"], settings
    )
    fitted = dict(zip(wanted, every, strict=True))
    models = {k: _model_of(ranker, table, one.labels, one) for k, one in fitted.items()}
    return models, {k: one.labels for k, one in fitted.items()}


def _model_of(ranker: Any, table: Any, labels: Labels, fitted: FittedBlend) -> Any:
    model, evaluation = clone(ranker), evaluate_blend(fitted)
    vars(model).update(
        row_attributes(table, labels, fitted, evaluation, is_alone=False)
    )
    return model


def marks_of_each(names: Array, **marks: Any) -> list[dict[str, Any]]:
    """Split per-row fit parameters, such as ``reviewed``, into a dict per outcome.

    A 2-d value has a column for each outcome, matched by name if the names agree and
    otherwise by position. Any other value is shared by all outcomes.
    """
    found = [dict(marks) for _ in names]
    for name, mark in marks.items():
        if np.ndim(mark) != 2:
            continue
        columns, heads = columns_of(mark), list(getattr(mark, "columns", ()))
        if len(columns) != len(names):
            raise ValueError(
                f"{name} has {len(columns)} columns, but there are {len(names)} "
                "outcomes. Give one for each, or a single one for all."
            )
        if {*heads} == {*names.tolist()}:
            columns = [columns[heads.index(outcome)] for outcome in names.tolist()]
        for of_outcome, column in zip(found, columns, strict=True):
            of_outcome[name] = column
    return found


def can_rank(codes: Array, weights: Any, needs_negatives: bool) -> bool:
    """Return whether there are positives, and also rows to rank below them."""
    present = read_labels(codes, weights).values.tolist()
    lower = {NEGATIVE} if needs_negatives else {NEGATIVE, UNLABELED}
    return POSITIVE in present and not lower.isdisjoint(present)


def fit_any(ranker: Any, X: Any, codes: Array, marks: dict[str, Any]) -> Any:
    """Fit a clone of any estimator on one outcome, through its public ``fit``."""
    model, rows = clone(ranker), rows_to_fit(ranker, codes)
    for name, value in marks.items():
        if value is not None and not params_for(model, {name: value}):
            raise cannot_take(final_step(model), name)
    if rows is not None:
        X, codes = take(X, rows), codes[rows]
        marks = {name: v if v is None else take(v, rows) for name, v in marks.items()}
    return model.fit(X, codes, **params_for(model, marks))
