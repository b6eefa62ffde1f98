"""Is the new model better?"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from .._base import case_scores, encoder_of, labels_for
from .._core.types import Array
from .._estimators.auto_events import AutoEventAUC
from .._evaluation import Comparison
from .._labels import Labels, check_scores, last_step, number_groups, read_test_labels
from .._logs import rows_to_compare
from .._reports import column_as_scores, comparison_of, last_time_learnt
from .._tables import as_table, column_given, held_out_scores_of, names_of
from .._utils.alignment import pairs_rows


@pairs_rows
def compare(
    rankers: Any,
    X: Any,
    y: Any,
    *,
    by: str | ArrayLike | None = None,
    time: str | ArrayLike | None = None,
    groups: str | ArrayLike | None = None,
    value: str | ArrayLike | None = None,
    top: int | None = None,
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
    **tables: Any,
) -> Comparison:
    """Compare the first ranker with the others on the same rows.

    Parameters
    ----------
    rankers : list, or dict by name
        Each is a fitted model, the name of a column of X, or a score for each row. A
        column is turned round if its low values are clearly riskier, unless it is the
        ``value``.
    X : data frame or array-like of shape (n_samples, n_features)
        Rows that no model was fitted on. For a model's own training table, its held-out
        scores are used.
    y : array-like of shape (n_samples,)
        Their labels, as for ``fit``.
    by : str or array-like, default=None
        A column of X, or a value for each row, that gives subgroups. Many numbers are
        cut into fifths.
    time : str or array-like, default=None
        Likewise, when each row arose, for figures by period. If a model was fitted with
        ``time``, only the rows after those that it learnt from are judged.
    groups : str or array-like, default=None
        Likewise, whose row it is. The intervals count whole groups. By default they are
        those of any column that a model found to be a customer's.
    value : str or array-like, default=None
        Likewise, the money at stake, as in :func:`~sklearn_wauc.review.rank_by_value`.
    top : int, default=None
        The length of the list that gets checked. By default a twentieth of the rows.
    reviewed, flagged : array-like of shape (n_samples,), default=None
        How the labels arose, as in ``fit``.
    **tables : data frames or a date
        For :class:`~sklearn_wauc.AutoEventAUC`, X is the log and y the outcomes, and
        these are any ``entities``, ``cases`` and ``as_of``. The rows are then the
        cut-offs that no model knew, and a column is one of the history or of the
        entities.

    Returns
    -------
    Comparison
        Its ``summary`` is the answer, and printing it shows all figures.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC, datasets, inspection
    >>> old = AutoAUC().fit(*datasets.make_claims(100, random_state=0))
    >>> new = AutoAUC().fit(*datasets.make_claims(1000, random_state=0))
    >>> later = datasets.make_claims(2000, random_state=1)
    >>> print(inspection.compare({"new": new, "old": old}, *later).summary)
    new is better than old, by ...
    """
    if top is not None:
        check_scalar(top, "top", Integral, min_val=1)
    given = _named(rankers)
    models = {name: ranker for name, ranker in given.items() if hasattr(ranker, "fit")}
    cut_offs = None
    if of_logs := {n: m for n, m in models.items() if isinstance(m, AutoEventAUC)}:
        named = [v for v in (by, value, *given.values()) if isinstance(v, str)]
        rows = rows_to_compare(of_logs, X, y, named, **tables)
        X, y, given = rows.table, rows.labels, given | rows.scores
        cut_offs = rows.task.snapshots.rows.times
        time, groups = (
            rows.times if time is None else time,
            rows.owners if groups is None else groups,
        )
        models |= {name: model.estimator_ for name, model in of_logs.items()}
    elif tables:
        raise TypeError(f"compare takes {[*tables]} only for models of an event log.")
    labels = labels_for(next(iter(models.values()), None), y, None, reviewed, flagged)
    groups = _found_groups(models, X) if groups is None else groups
    if isinstance(groups, str):
        keys, places = column_given(X, groups, "groups", labels.n_rows).keys
        groups = np.array(keys, object)[places]
    labels, scores = replace(labels, groups=number_groups(groups, labels.n_rows)), {}
    in_time: list[Any] = []
    for name, ranker in given.items():
        if isinstance(ranker, str):
            own, values = column_as_scores(
                column_given(X, ranker, name, labels.n_rows),
                labels,
                isinstance(value, str) and ranker == value,
            )
            scores[name + own.removeprefix(ranker)] = values
        elif hasattr(ranker, "fit"):
            scores[name], is_held_out = _scores_of(ranker, X, y, labels)
            in_time += [last_step(ranker)] * (not is_held_out)
        else:
            scores[name] = check_scores(ranker, labels.n_rows).astype(float)
    by_, time_, value_ = (
        None if each is None else column_given(X, each, name, labels.n_rows)
        for name, each in (("by", by), ("time", time), ("value", value))
    )
    rankers = {name: (last_step(model), None) for name, model in models.items()}
    until = last_time_learnt(in_time)
    return comparison_of(
        scores, rankers, labels, by_, time_, value_, top, until, cut_offs=cut_offs
    )


def _named(rankers: Any) -> dict[str, Any]:
    if isinstance(rankers, Mapping):
        named = {str(name): ranker for name, ranker in rankers.items()}
    else:
        listed = rankers if isinstance(rankers, list | tuple) else [rankers]
        names = [
            each
            if isinstance(each, str)
            else type(last_step(each)).__name__
            if hasattr(each, "fit")
            else "scores"
            for each in listed
        ]
        named = {
            f"{name} {place}" if names.count(name) > 1 else name: ranker
            for place, (name, ranker) in enumerate(zip(names, listed, strict=True), 1)
        }
    if not named:
        raise ValueError("rankers is empty. Give a model, a column's name or scores.")
    return named


def _found_groups(models: Mapping[str, Any], X: Any) -> str | None:
    findings = (
        f for m in models.values() for f in getattr(last_step(m), "findings_", ())
    )
    names = [each["column"] for each in findings if each["kind"] == "groups"]
    return next((name for name in names if name in (names_of(as_table(X)) or ())), None)


def _scores_of(model: Any, X: Any, y: Any, labels: Labels) -> tuple[Array, bool]:
    """And whether they are the held-out scores of its own training table."""
    scores = case_scores(model, X, labels)
    if labels.are_of_single_rows:
        if hasattr(last_step(model), "classes_"):
            read_test_labels(model, y)
        if known := getattr(last_step(model), "_training_table_", None):
            held_out = held_out_scores_of(known, encoder_of(model), as_table(X))
            if held_out is not None and not np.isnan(held_out).any():
                return held_out, True
    return scores, False
