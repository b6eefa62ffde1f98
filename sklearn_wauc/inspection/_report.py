"""A model's report, from Python."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from .._base import case_scores, encoder_of, labels_for, ranking_scores
from .._core.types import Array
from .._estimators.auto_events import AutoEventAUC
from .._evaluation import Comparison, Evaluation, evaluate_new_rows, interval_or_nan
from .._folds import as_trained
from .._labels import (
    POSITIVE,
    SET_NAMES,
    UNLABELED,
    Interval,
    Labels,
    before_review,
    check_same_length,
    last_step,
    read_labels,
    read_test_labels,
    refuse_lost_marks,
    was_fitted_on,
    with_flags,
)
from .._logs import task_to_judge
from .._reports import Report, ReportContents, figures_of, page_of, rendered
from .._tables import IDENTIFIER, column_of, id_to_show, names_of
from .._utils.alignment import pairs_rows
from ._effects import MOST_COLUMNS, column_effects

_LEAST_Z = 5  # of the correlation between held-out scores and those of the same rows


@pairs_rows
def report(
    estimator: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
    is_training: bool | str = "auto",
    comparison: Comparison | None = None,
    **tables: Any,
) -> Report:
    """Make the page that ``--report`` writes. It needs the extra ``cli``.

    It tells how many positives to expect at the top of the list, how far to trust that,
    which way the main columns push, and which rows to check.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker, or a pipeline or a search that ends in one.
    X : data frame or array-like of shape (n_samples, n_features)
        All the training rows in their order, or else only new ones.
    y : array-like, default=None
        Their labels, as for ``fit``.
    sample_weight, reviewed, flagged : array-like of shape (n_samples,), default=None
        As in ``fit``. For the training rows, pass those that it was given.
    is_training : bool or "auto", default="auto"
        Whether X is the training table, so that its held-out scores are used.
        ``"auto"`` says so if the scores of X follow those row by row.
    comparison : Comparison, default=None
        From :func:`compare`, to show as a section, such as for the money caught.
    **tables : data frames or a date
        For :class:`~sklearn_wauc.AutoEventAUC`, X is the log and y the outcomes, and
        these are any ``entities``, ``cases`` and ``as_of``, as in its ``score``.

    Returns
    -------
    Report
        It shows in a notebook, and has ``save(path)``.

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC, datasets, inspection
    >>> table, truth = datasets.make_claims(600, random_state=0)
    >>> model = AutoAUC().fit(table, truth)
    >>> print(inspection.report(model, table, truth).summary)
    Expect about ... in the top 100 of 600 rows, against ... by chance. The AUC is ...
    """
    check_is_fitted(estimator)
    if isinstance(estimator, AutoEventAUC):
        task, is_training = task_to_judge(estimator, X, y, **tables)
        estimator, X, y = estimator.estimator_, task.table, task.snapshots.labels
        sample_weight, names = (
            task.training_weights if is_training else None,
            task.row_names,
        )
        groups = np.unique(task.snapshots.rows.owners, return_inverse=True)[1]
    elif tables:
        raise TypeError(f"report takes {[*tables]} only for a model of an event log.")
    else:
        names, groups = _row_names(estimator, X), None
    marks = {"sample_weight": sample_weight, "reviewed": reviewed, "flagged": flagged}
    ranker, scores = last_step(estimator), ranking_scores(estimator, X)
    held_out = _held_out(ranker, scores, is_training)
    contents = ReportContents(
        ranker,
        held_out is not None,
        scores if held_out is None else held_out,
        comparison=comparison,
        **names,
    )
    if np.shape(X)[1:] < (MOST_COLUMNS + 1,):
        contents = replace(contents, effects=column_effects(estimator, X))
    if _are_groups(ranker, y):
        contents = replace(
            contents, **figures_of(ranker, _of_groups(contents, estimator, X, y))
        )
        return rendered(page_of(contents))
    if is_classifier(ranker):
        read_test_labels(estimator, y)
    given = np.zeros(len(scores), int) if y is None else y
    labeled = read_labels(given, sample_weight)
    check_same_length("X", len(scores), labeled.n_rows)
    is_as_fitted = contents.is_training and was_fitted_on(ranker, y)
    if is_as_fitted or (contents.is_training and UNLABELED in labeled.codes):
        refuse_lost_marks(ranker, **marks)
    notes = _notes(contents, labeled)
    labeled = with_flags(before_review(labeled, reviewed), flagged)
    labeled = (
        as_trained(estimator, labeled)
        if is_as_fitted
        else replace(labeled, groups=groups)
    )
    contents = _of_rows(replace(contents, warnings=notes), labeled, is_as_fitted)
    return rendered(page_of(contents))


def _are_groups(ranker: Any, y: Any) -> bool:
    """Whether y holds bags or sets. A model of those may be given rows' labels too."""
    if hasattr(ranker, "sets_"):
        return y is None or {*np.unique(y).tolist()} <= {*np.ravel(ranker.sets_)}
    return np.ndim(y) == 2 and hasattr(ranker, "bag_decision_function")


def _of_groups(contents: ReportContents, estimator: Any, X: Any, y: Any) -> Evaluation:
    ranker = contents.ranker
    if not contents.is_training:
        labels = labels_for(estimator, y)
        return evaluate_new_rows(labels, case_scores(estimator, X, labels))
    ends = getattr(ranker, "held_out_interval_", (np.nan, np.nan))
    basis = getattr(ranker, "held_out_basis_", "")
    what = "higher bags or sets against lower ones"
    return Evaluation(Interval(ranker.held_out_auc_, *ends), what, basis)


def _row_names(estimator: Any, X: Any) -> dict[str, Any]:
    """For `ReportContents`: a row's index or position, and one identifier."""
    kinds = getattr(encoder_of(estimator), "kinds_", {})
    shown = id_to_show([name for name in kinds if kinds[name] == IDENTIFIER])
    ids = {
        name: column_of(X, position, name)
        for position, name in enumerate(names_of(X) or ())
        if name in shown
    }
    index = X.index if hasattr(X, "iloc") else None

    def name_row(row: int) -> list[str]:
        cells = [column.texts_of(np.array([row]))[0] for column in ids.values()]
        return [str(row if index is None else index[row]), *cells]

    first = "Position" if index is None else "Index"
    return {"row_heads": [first, *ids], "name_row": name_row}


def _notes(contents: ReportContents, labeled: Labels) -> list[str]:
    notes = []
    if list(labeled.codes) == [UNLABELED, POSITIVE]:
        notes.append("A 0 in y means unlabeled. If you know negatives, label them -1.")
    return notes + [
        each["message"] for each in getattr(contents.ranker, "findings_", ())
    ]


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
    forecast: Any = getattr(ranker, "forecast_scores_", None)
    return held_out if np.shape(forecast) != held_out.shape else forecast


def _of_rows(
    contents: ReportContents, labeled: Labels, is_as_fitted: bool
) -> ReportContents:
    ranker, name = contents.ranker, type(contents.ranker).__name__
    pairs = zip(labeled.codes, labeled.sets, strict=True)
    sizes = [f"{len(rows):,} {SET_NAMES[code]}" for code, rows in pairs]
    contents = replace(
        contents, labeled=labeled, read=[f"Rows: {', '.join(sizes[::-1])}"]
    )
    if labeled.verdicts is not None:
        refuted, confirmed = map(len, labeled.verdicts)
        goal = "find" if labeled.chances is None else "learn or measure"
        contents = replace(
            contents, rounds=[("all", goal, refuted + confirmed, confirmed)]
        )
    if is_as_fitted:
        auc, (low, high) = ranker.held_out_auc_, ranker.held_out_interval_
        aucs = [] if np.isnan(auc) else [(name, auc, low, high)]
        contents = replace(contents, aucs=aucs, basis=ranker.held_out_basis_)
    if len(labeled.sets) < 2 or contents.scores is None:
        return replace(contents, what="the labelled rows")
    compared = labeled.compared()
    if contents.basis:
        return replace(contents, what=compared.what)
    aucs = [(name, *interval_or_nan(compared, contents.scores))]
    return replace(contents, aucs=aucs, what=compared.what, basis=compared.basis)
