"""A model's report, from Python."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from .._base import ranking_scores, warn_if_misaligned
from .._core.types import Array
from .._labels import (
    SET_NAMES,
    LabeledSets,
    as_fitted,
    before_review,
    check_same_length,
    judged_by,
    last_step,
    read_labels,
    read_test_labels,
    with_flags,
)
from ..model_selection._shared import interval_or_nan
from ._checks import check_table
from ._effects import MOST_COLUMNS, column_effects
from ._facts import Facts
from ._page import Report, rendered
from ._sections import page_of

_LEAST_Z = 5  # of the correlation between held-out scores and those of the same rows


def report(
    estimator: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
    is_training: bool | str = "auto",
) -> Report:
    """Make the page that ``--report`` writes. It needs the extra ``cli``.

    It tells how many positives to expect at the top of the list, how far to trust that,
    which way the main columns push, and which rows to check.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker, or a pipeline or a search that ends in one.
    X : data frame or array-like of shape (n_samples, n_features)
        The training rows in their order, or new ones.
    y : array-like, default=None
        Their labels, as for ``fit``.
    reviewed, flagged : array-like of shape (n_samples,), default=None
        As in ``fit``.
    is_training : bool or "auto", default="auto"
        Whether X is the training table, so that its held-out scores are used.
        ``"auto"`` says so if the scores of X follow those row by row.

    Returns
    -------
    Report
        It shows in a notebook, and has ``save(path)``.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC, datasets, inspection
    >>> table, truth = datasets.make_claims(600, random_state=0)
    >>> model = AutoAUC().fit(table, truth)
    >>> inspection.report(model, table, truth).summary
    'Expect about ... in the top 100 of 600 rows, against ... by chance. The AUC is ...'
    """
    check_is_fitted(estimator)
    warn_if_misaligned(X, y=y, reviewed=reviewed, flagged=flagged)
    ranker, scores = last_step(estimator), ranking_scores(estimator, X)
    held_out = _held_out(ranker, scores, is_training)
    facts = Facts(
        ranker, held_out is not None, scores if held_out is None else held_out
    )
    if np.shape(X)[1:] < (MOST_COLUMNS + 1,):
        facts = replace(facts, effects=column_effects(estimator, X))
    if hasattr(X, "iloc"):
        name_row = lambda row: [str(X.index[row])]  # noqa: E731
        facts = replace(facts, row_heads=["Index"], name_row=name_row)
    if is_classifier(ranker) and not hasattr(ranker, "bag_decision_function"):
        read_test_labels(estimator, y)
        labeled = read_labels(np.zeros(len(scores), int) if y is None else y)
        check_same_length("X", len(scores), labeled.n_rows)
        labeled = with_flags(before_review(labeled, reviewed), flagged)
        facts = _of_rows(
            facts, as_fitted(estimator, labeled) if facts.is_training else labeled
        )
        if facts.is_training and len(labeled.sets) > 1 and hasattr(X, "columns"):
            found = check_table(X, labeled.row_codes)
            facts = replace(facts, warnings=[each["message"] for each in found])
    else:
        auc = ranker.held_out_auc_ if facts.is_training else estimator.score(X, y)
        aucs = [(type(ranker).__name__, auc, np.nan, np.nan)]
        facts = replace(facts, aucs=aucs, what="higher bags or sets against lower ones")
    return rendered(page_of(facts))


def _held_out(ranker: Any, scores: Array, is_training: bool | str) -> Array | None:
    """None if the rows are new."""
    held_out = getattr(ranker, "held_out_scores_", np.zeros(0))
    if is_training not in ("auto", True, False):
        raise ValueError(
            f"is_training must be True, False or 'auto'; got {is_training!r}."
        )
    if len(held_out) != len(scores) and is_training is True:
        raise ValueError(
            "The model has no held-out scores for these rows. Pass all of an Auto "
            "estimator's training rows, or rows that the model has not seen."
        )
    if len(held_out) != len(scores) or not is_training:
        return None
    if is_training == "auto":
        known = ~np.isnan(held_out)
        pairs = np.array([held_out[known], scores[known]])
        if known.sum() < 3 or not pairs.std(axis=1).all():
            return None
        if np.corrcoef(pairs)[0, 1] < min(_LEAST_Z / np.sqrt(known.sum()), 0.5):
            return None
    forecast = getattr(ranker, "forecast_scores_", None)
    return held_out if forecast is None else forecast


def _of_rows(facts: Facts, labeled: LabeledSets) -> Facts:
    ranker, name = facts.ranker, type(facts.ranker).__name__
    pairs = zip(labeled.codes, labeled.sets, strict=True)
    sizes = [f"{len(rows):,} {SET_NAMES[code]}" for code, rows in pairs]
    facts = replace(facts, labeled=labeled, read=[f"Rows: {', '.join(sizes[::-1])}"])
    if labeled.verdicts is not None:
        refuted, confirmed = map(len, labeled.verdicts)
        goal = "find" if labeled.chances is None else "learn or measure"
        facts = replace(facts, rounds=[("all", goal, refuted + confirmed, confirmed)])
    if facts.is_training and hasattr(ranker, "held_out_basis_"):
        auc, (low, high) = ranker.held_out_auc_, ranker.held_out_interval_
        aucs = [] if np.isnan(auc) else [(name, auc, low, high)]
        facts = replace(facts, aucs=aucs, basis=ranker.held_out_basis_)
    if len(labeled.sets) < 2 or facts.scores is None:
        return replace(facts, what="the labelled rows")
    judged = judged_by(labeled)
    if facts.basis:
        return replace(facts, what=f"{judged.what} rows")
    aucs = [(name, *interval_or_nan(judged, facts.scores))]
    return replace(facts, aucs=aucs, what=f"{judged.what} rows", basis=judged.basis)
