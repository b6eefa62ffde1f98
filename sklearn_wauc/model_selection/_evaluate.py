"""How well a fitted model ranks, beside a baseline in the same folds."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from .._base import cannot_take, case_scores, encoder_of, final_step, labels_for
from .._core.types import Matrix
from .._evaluation import (
    NO_FIGURE,
    Evaluation,
    HeldOut,
    evaluate,
    remark_on_dates,
    with_baseline,
)
from .._folds import Refits, as_trained, own_held_out
from .._labels import refuse_other_labels, without_picked_auc
from .._tables import TableEncoder, along, dates_in, with_time
from .._utils.alignment import pairs_rows

_TOO_FEW = "Too few labels to cross-validate: each side needs three{}."


@pairs_rows
def evaluate_fit(
    estimator: Any,
    X: Any,
    y: ArrayLike | None,
    sample_weight: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
    time: ArrayLike | None = None,
    known_at: ArrayLike | None = None,
    cv: Any = 5,
    baseline: bool = True,
) -> Evaluation:
    """Judge a fitted model by its own training table, as ``sklearn-wauc fit`` does.

    An Auto estimator has held-out scores already, and its figure is its
    ``held_out_auc_``. Any other estimator is fitted again in folds.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker of one outcome, a classifier, or a pipeline that ends in one.
    X, y, sample_weight, groups, reviewed, flagged, time, known_at
        Exactly as they were given to ``fit``.
    cv : int, splitter or iterable of splits, default=5
        The folds, for an estimator that has none of its own.
    baseline : bool, default=True
        Whether to fit tuned logistic regression in the same folds too, and to find the
        best single column.

    Returns
    -------
    Evaluation
        The figures.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC, datasets
    >>> from sklearn_wauc.model_selection import evaluate_fit
    >>> table, truth = datasets.make_claims(400, random_state=0)
    >>> model = AutoAUC(members=["additive"]).fit(table, truth)
    >>> found = evaluate_fit(model, table, truth)
    >>> found.auc.estimate == model.held_out_auc_, found.baseline.low > 0.5
    (True, True)
    """
    check_is_fitted(estimator)
    marks = {"sample_weight": sample_weight, "reviewed": reviewed, "flagged": flagged}
    inner: Any = getattr(estimator, "estimator_", None)
    ranker = inner if hasattr(inner, "held_out_scores_") else estimator
    if hasattr(ranker, "held_out_aucs_"):
        raise ValueError(
            "evaluate_fit judges one ranking. Several outcomes have their figures in "
            "held_out_aucs_ and held_out_intervals_."
        )
    refuse_other_labels(ranker, y, **marks)
    needs_no_labels = getattr(ranker, "rules_", None) or getattr(
        ranker, "members_", None
    ) == ["novelty"]
    if needs_no_labels and np.isnan(ranker.held_out_auc_):
        scores, basis = ranker.held_out_scores_, ranker.held_out_basis_
        return Evaluation(NO_FIGURE, "", basis, scores, verdict_auc=ranker.verdict_auc_)
    given = without_picked_auc(labels_for(ranker, y, **marks))
    labels, time = as_trained(ranker, given), None if time is False else time
    if held_out := own_held_out(ranker, labels):
        for name in (f["column"] for f in ranker.findings_ if f["kind"] == "drift"):
            labels = along(labels, dates_in(ranker.encoder_, X, name), ranker.cv)
        labels = with_time(labels, time, ranker.cv, ranker.encoder, known_at)
        if (labels.times is None) != (held_out.forecast is None):
            raise ValueError("Pass time to evaluate_fit if, and only if, fit had it.")
        found = replace(evaluate(labels, held_out), basis=ranker.held_out_basis_)
    elif time is not None:
        raise cannot_take(final_step(estimator), "time")
    else:
        refits = Refits.of(estimator, X, y, given, marks | {"groups": groups})
        refits = refits.as_fitted(estimator).grouped(groups, cv)
        labels, held_out = refits.labels, _refitted(estimator, refits, cv, groups)
        remarks = [remark_on_dates(encoder_of(estimator), labels)]
        remarks += [f" {each['message']}" for each in labels.findings]
        found = evaluate(labels, held_out, "".join(remarks))
    if not held_out.folds and time is None:
        return replace(
            found, basis=_TOO_FEW.format(", in different groups" * (groups is not None))
        )
    if not baseline:
        return found
    encoded, names = _encoded(estimator, X)
    return with_baseline(found, encoded, labels, held_out.folds, names)


def _refitted(estimator: Any, refits: Refits, cv: Any, groups: Any) -> HeldOut:
    labels, X = refits.labels, refits.X
    final = case_scores(estimator, X, labels)
    if min(map(len, labels.per_case().two_sides)) < 3:
        return HeldOut(np.full(len(final), np.nan))
    # The fit to all rows has given these warnings already.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return refits.held_out(cv, groups, final)


def _encoded(estimator: Any, X: Any) -> tuple[Matrix, list[str]]:
    """X as numbers with no gaps, and their names; by the model's encoder, if ours."""
    encoder = encoder_of(estimator)
    if sparse.issparse(X):
        return sparse.csr_array(X), [f"x{k}" for k in range(X.shape[1])]
    if not (
        isinstance(encoder, TableEncoder) and hasattr(encoder, "feature_names_in_")
    ):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            encoder = TableEncoder().fit(X)
    return encoder.transform(X), list(encoder.get_feature_names_out())
