"""`Evaluation`: every figure about a model, from labels and held-out scores."""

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
_AS_A_FORECAST = (
    "This is a forecast: each of the latest periods was scored by a "
    "model that was fitted on earlier ones. The interval says what to "
    "expect in the next period. "
)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How well a model ranks, and what that figure rests on.

    Attributes
    ----------
    auc : Interval
        The AUC with its 95% interval; NaN where the labels are too few.
    compares : str
        What it compares, such as "positive against unlabeled rows".
    basis : str
        In plain words, what would make it wrong; or why there is none.
    scores : ndarray of shape (n_samples,) or None
        The scores that were judged; NaN for a row that was never held out. A row of
        a bag has its bag's score.
    n_splits : int
        The number of folds behind them.
    periods : list of dict, or None
        For a forecast, the ``start``, ``end``, ``n_rows``, ``n_positives``, ``auc``,
        ``low`` and ``high`` of each period.
    verdict_auc : float or None
        The AUC of the reviewed rows alone, if they hold both verdicts.
    prior : Interval or None
        The estimated share of positives among the unlabeled rows.
    baseline : Interval or None
        The AUC of tuned logistic regression in the same folds, if that was asked for.
    difference : Interval or None
        Then the model's AUC less that one. A forecast has none.
    best_column : str or None
        Then also the single column that most folds found best on their training rows.
    best_column_auc : Interval or None
        The AUC of ranking each fold by its own choice.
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
    #: For probabilities.
    _summary: ScoreSummary | None = field(default=None, repr=False)

    def named_aucs(self, name: str) -> dict[str, Interval]:
        """Return the figures that there are, for a table.

        Parameters
        ----------
        name : str
            What to call the model.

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
    """A model's scores of its training rows. Those of untested rows are NaN."""

    scores: Array
    #: The folds behind the figure, which for a forecast are the forward ones.
    folds: Sequence[Fold] = ()
    #: Each row's score from a model of earlier periods.
    forecast: Array | None = None
    #: The model's own scores, which stand in for those that are NaN.
    final: Array | None = None

    @property
    def filled(self) -> Array:
        if self.final is None:
            return self.scores
        return np.where(np.isnan(self.scores), self.final, self.scores)

    def shifted(self, shift: float) -> "HeldOut":
        """With this much added to every score."""
        forecast, final = (None if s is None else s + shift for s in self[2:])
        return HeldOut(self.scores + shift, self.folds, forecast, final)


def evaluate(labels: Labels, held_out: HeldOut, remark: str = "") -> Evaluation:
    """Judge a model by its training rows. The ``remark`` ends the basis."""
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
    basis = basis_of(labels, remark)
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
    """What a held-out figure rests on."""
    return (
        _AS_A_FORECAST * (labels.times is not None) + labels.compared().basis + remark
    )


def figure_of(
    labels: Labels, scores: Array, is_forecast: bool = False
) -> tuple[Interval, list[dict[str, Any]] | None]:
    """The AUC that is reported, and for a forecast that of each period."""
    if not is_forecast:
        compared = replace(labels.compared(), is_cross_fitted=True)
        found = interval_or_nan(compared, scores)
        if labels.has_unmarked_finds:
            found = _without_flattery(found, labels, compared, scores)
        if _has_a_handful(compared):
            # Each fold's model lacks one of them, so the whole may be far better.
            says_little = not found.low > 0.5
            found = Interval(
                np.nan if says_little else found.estimate, found.low, found.low * 0 + 1
            )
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


def _without_flattery(
    found: Interval, labels: Labels, compared: ComparedRows, scores: Array
) -> Interval:
    """An unmarked review found positives at the top, which raise the AUC.

    Below the part that it reached the AUC is too low, so the truth lies between.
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
    """Judge the scores of rows that the model did not see. Too few are refused."""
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
    """For the basis of a figure from shuffled folds, if the table has a date."""
    kinds = getattr(encoder, "kinds_", {}) if labels.times is None else {}
    dates = [name for name, kind in kinds.items() if kind == "date"]
    if not dates:
        return ""
    return (
        " The folds mix earlier and later rows, so the figure is likely too high for "
        f"later rows. AutoAUC checks that along column {dates[0]!r}."
    )


def evaluation_attributes(evaluation: Evaluation) -> dict[str, Any]:
    """What a fitted estimator shows of its evaluation."""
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
