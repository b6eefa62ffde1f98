"""`Evaluation`: a model's reported metrics, from labels and out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .._core.data import Fold, as_counts
from .._core.types import Array
from .._labels import UNLABELED, ComparedRows, Interval, Labels, weighed_verdicts
from .._utils.warn import warn
from .._utils.wording import setting
from .forecast import by_period, forecast_of
from .intervals import NO_FIGURE, interval_or_nan, true_auc_interval
from .prior import prior_interval_of
from .probabilities import ScoreSummary, summarise_scores

_A_HANDFUL = 5
_IN_TWO_FOLDS = (
    " In two folds, each model learns from only half of the rows. So the final model "
    "is usually better than this, and may lie above the interval."
)
_AS_A_FORECAST = (
    "This is a forecast: each of the latest periods was scored by a "
    "model that was fitted on earlier ones. The interval says what to "
    "expect in the next period. "
)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How well a model ranks, and how that was measured.

    Attributes
    ----------
    auc : Interval
        The AUC with its 95% interval. The values are NaN if there are too few labels.
    compares : str
        What the AUC compares, such as "positive against unlabeled rows".
    basis : str
        A plain-language note on what could bias the AUC, or on why there is none.
    scores : ndarray of shape (n_samples,) or None
        The scores that were evaluated, with NaN for a row that was never held out. A
        row in a bag has its bag's score.
    n_splits : int
        The number of folds that produced the scores.
    periods : list of dict, or None
        For a forecast, the ``start``, ``end``, ``n_rows``, ``n_positives``, ``auc``,
        ``low`` and ``high`` of each period.
    verdict_auc : float or None
        The AUC among the reviewed rows, if they include both positives and negatives.
    prior : Interval or None
        The estimated share of positives among the unlabeled rows.
    baseline : Interval or None
        The AUC of tuned logistic regression in the same folds, if a baseline was
        requested.
    difference : Interval or None
        The model's AUC minus that of the baseline. It is None for a forecast.
    best_column : str or None
        With a baseline, the single column that ranked the training rows best in the
        most folds.
    best_column_auc : Interval or None
        The out-of-fold AUC of ranking each fold by the column that it chose.
    """

    auc: Interval
    compares: str
    basis: str
    scores: Array | None = field(default=None, repr=False)
    n_splits: int = 0
    periods: list[dict[str, Any]] | None = None
    verdict_auc: float | None = None
    prior: Interval | None = None
    baseline: Interval | None = None
    difference: Interval | None = None
    best_column: str | None = None
    best_column_auc: Interval | None = None
    #: The summary of the scores from which probabilities are calibrated.
    _summary: ScoreSummary | None = field(default=None, repr=False)

    def named_aucs(self, name: str) -> dict[str, Interval]:
        """Return the available AUCs by name, for display in a table.

        Parameters
        ----------
        name : str
            The name to show for the model.

        Returns
        -------
        dict of str to Interval
            The model's AUC, and then any baseline, difference and best column.
        """
        every = {
            name: self.auc,
            "logistic regression, tuned": self.baseline,
            "difference": self.difference,
            f"best column: {self.best_column}": self.best_column_auc,
        }
        return {k: v for k, v in every.items() if v and not np.isnan(v.estimate)}


class HeldOut(NamedTuple):
    """The out-of-fold scores of the training rows, with NaN for rows never tested."""

    scores: Array
    #: The folds behind the reported AUC. For a forecast they are the temporal folds.
    folds: Sequence[Fold] = ()
    #: Each row's score from a model of earlier periods.
    forecast: Array | None = None
    #: The final model's scores, which `filled` uses where ``scores`` is NaN.
    final: Array | None = None

    @property
    def filled(self) -> Array:
        if self.final is None:
            return self.scores
        return np.where(np.isnan(self.scores), self.final, self.scores)

    def shifted(self, shift: float) -> "HeldOut":
        """Return a copy with ``shift`` added to every score."""
        forecast, final = (None if s is None else s + shift for s in self[2:])
        return HeldOut(self.scores + shift, self.folds, forecast, final)


def evaluate(labels: Labels, held_out: HeldOut, remark: str = "") -> Evaluation:
    """Evaluate out-of-fold scores. ``remark`` is appended to the ``basis`` text."""
    scores, verdict_auc = held_out.scores, _verdict_auc(labels, held_out.scores)
    if labels.no_auc_reason:
        reason = labels.no_auc_reason
        return Evaluation(NO_FIGURE, "", reason, scores, verdict_auc=verdict_auc)
    compared, is_forecast = labels.compared(), held_out.forecast is not None
    judged = scores if held_out.forecast is None else held_out.forecast
    auc, periods = figure_of(labels, judged, is_forecast)
    if is_forecast and np.isnan(auc.estimate):
        warn(
            "There is no forecast. It needs positive and other rows in the "
            "later half of the table, and earlier rows to learn from that are "
            f"not of the same groups. Leave {setting('time')} out for an AUC "
            "from shuffled folds."
        )
    is_halved = len(held_out.folds) == 2 and not is_forecast
    basis = basis_of(labels, _IN_TWO_FOLDS * is_halved + remark)
    if np.isnan(auc.estimate) and not np.isnan(auc.low):
        basis = (
            "There are too few labels to tell how well the model ranks: its "
            f"AUC may be anywhere from {auc.low:.2f} to 1. Review the top of "
            "the list, and fit again with the verdicts."
        )
    prior, summary = _prior(labels, held_out.filled), summarise_scores(labels, scores)
    return Evaluation(
        auc,
        compared.what,
        basis,
        judged,
        len(held_out.folds),
        periods,
        verdict_auc,
        prior,
        _summary=summary and replace(summary, prior=list(prior or ())),
    )


def basis_of(labels: Labels, remark: str = "") -> str:
    """Return the text that explains how a held-out AUC was measured."""
    return (
        _AS_A_FORECAST * (labels.times is not None) + labels.compared().basis + remark
    )


def figure_of(
    labels: Labels, scores: Array, is_forecast: bool = False
) -> tuple[Interval, list[dict[str, Any]] | None]:
    """Return the reported AUC and, for a forecast, a record for each period."""
    if not is_forecast:
        compared = replace(labels.compared(), is_cross_fitted=True)
        found = interval_or_nan(compared, scores)
        if labels.has_unmarked_finds:
            found = _allowing_for_unmarked_review(found, labels, compared, scores)
        if _has_a_handful(compared):
            # With so few labels, each fold's model misses a large share of them, and
            # the final model may be far better. So the upper end is 1.
            estimate = found.estimate if found.low > 0.5 else np.nan
            high = np.nan if np.isnan(found.low) else 1.0
            found = Interval(estimate, found.low, high)
        return found, None
    assert labels.periods is not None
    assert labels.times is not None
    periods = by_period(labels.compared(), scores, labels.periods, labels.times)
    return forecast_of(periods), periods


def _has_a_handful(compared: ComparedRows) -> bool:
    sides = compared.sides()
    return (
        all(sides) and min(rows.mass.sum() for rows in as_counts(sides)) <= _A_HANDFUL
    )


def _allowing_for_unmarked_review(
    found: Interval, labels: Labels, compared: ComparedRows, scores: Array
) -> Interval:
    """Correct an AUC that is inflated by positives from an unmarked review.

    The review found them at the top of the ranking, so the AUC on all rows is too high.
    The AUC on the rows below the reviewed range is too low. The estimate is the mean of
    the two, and the interval covers both.
    """
    assert labels.verdicts is not None
    reached = scores[labels.verdicts[0].rows]
    if np.isnan(reached).all():
        return found
    below = interval_or_nan(
        compared.part(scores < np.nanquantile(reached, 0.1)), scores
    )
    if not below.estimate < found.estimate:
        return found
    estimate = (found.estimate + below.estimate) / 2
    return Interval(estimate, float(np.fmin(below.low, found.low)), found.high)


def evaluate_new_rows(
    labels: Labels, scores: Array, unlabeled_prior: float | None = None
) -> Evaluation:
    """Evaluate scores of rows that the model did not see. Too few raise an error."""
    compared = labels.compared()
    compares = compared.what
    if not labels.are_classes:
        if unlabeled_prior is not None:
            raise ValueError(
                f"Ordered sets have no use for {setting('unlabeled_prior')}. Leave "
                "it out."
            )
        return Evaluation(
            interval_or_nan(compared, scores), compares, compared.basis, scores
        )
    auc = true_auc_interval(labels.per_case(), scores, unlabeled_prior, None, 0.95)
    if unlabeled_prior is not None and UNLABELED in (labels.codes[0], labels.codes[-1]):
        compares = f"the true classes, estimated from {compares}"
    if compared.strata is not None:
        compares += ", within the flagged and within the others"
    return Evaluation(auc, compares, compared.basis, scores)


def remark_on_dates(encoder: Any, labels: Labels) -> str:
    """Return a caveat for an AUC from shuffled folds, if the table has dates."""
    kinds = getattr(encoder, "kinds_", {}) if labels.times is None else {}
    dates = [name for name, kind in kinds.items() if kind == "date"]
    if not dates:
        return ""
    return (
        " The folds mix earlier and later rows, so the figure is likely too high for "
        f"later rows. AutoAUC checks that along column {dates[0]!r}."
    )


def evaluation_attributes(evaluation: Evaluation) -> dict[str, Any]:
    """Return the fitted attributes that an estimator takes from its evaluation."""
    return {
        "held_out_auc_": evaluation.auc.estimate,
        "held_out_interval_": evaluation.auc[1:],
        "held_out_basis_": evaluation.basis,
        "periods_": evaluation.periods,
        "_score_summary_": evaluation._summary,
    }


def _verdict_auc(labels: Labels, scores: Array) -> float | None:
    verdicts = weighed_verdicts(labels)
    if not (verdicts and all(verdicts)):
        return None
    return ComparedRows(verdicts[0], verdicts[1], "", "").auc(scores)


def _prior(labels: Labels, scores: Array) -> Interval | None:
    if not labels.are_classes or UNLABELED not in labels.codes:
        return None
    cases = labels.per_case()
    sets = [rows[~np.isnan(scores[rows.rows])] for rows in cases.sets]
    if not all(sets):
        return None
    return prior_interval_of(cases, as_counts(sets), np.nan_to_num(scores))
