"""AutoAUC: one call on a raw table, whatever the labels."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base import seeded_generator, shared_docs, warn_if_misaligned, with_parameters
from .._core.data import (
    as_counts,
    openmp_threads,
    serial_blas,
)
from .._core.types import Array
from .._core.weak import doubting_mixture, fit_mixture
from .._engine import Blender, BlendRound, Problem
from .._labels import (
    NEGATIVE,
    POSITIVE,
    UNLABELED,
    ComparedRows,
    Labels,
    check_weights,
    compared_rows,
    label_column,
    note_labels,
    periods_of,
    prior_interval_of,
    suspicion,
    weighed_verdicts,
)
from .._tables import VOTES, rows_of
from .._utils.sklearn_private import take
from .._utils.warn import warn
from ..model_selection._shared import (
    Times,
    by_period,
    forecast_of,
    forward_folds,
    interval_or_nan,
    read_times,
    units_of,
)
from .blended import auc_of_tested
from .folded import Given, warn_of_memorising
from .folded_rows import FoldedRowRanker, RowProblem
from .regrowth import Regrowth
from .ruled import (
    NO_LABELS,
    ONLY_PICKED_VERDICTS,
    RuledRanker,
    has_no_labels,
    has_only_verdicts,
    labels_beside_rules,
    remark_on_votes,
)
from .rules import Poll, Taught

_MANY_LABELS, _MANY_RARE_LABELS = 500, 50  # set by hand
_PERIODS = 4  # to forecast, unless cv is a number
_AS_A_FORECAST = (
    "Each of the latest periods was scored by a model of earlier ones, and the "
    "interval is for the next period. "
)


class Origins(NamedTuple):
    """The arguments of ``fit`` that say how the labels arose."""

    reviewed: Any = None
    flagged: Any = None
    time: Any = None


@shared_docs
@with_parameters
class AutoAUC(FoldedRowRanker, RuledRanker):
    """Rank the rows of a raw table, from clean, noisy, positive-only or few labels.

    It encodes the table, fits linear, additive, kernel and tree models in folds, and
    blends them by how well each ranks the rows that it did not see.

    Parameters
    ----------
    $members
    rules : list of str or int, default=None
        The columns in which rules of thumb vote: +1, -1, and 0 or blank for no vote;
        True votes +1. They teach the model, with or without labels, and are no
        features. A scored table need not have them; if it does, the votes count too.
    $monotonic_cst
    max_fpr : float in (0, 1], default=1.0
        Below 1, the blend's weights favour the top of the list, down to this
        false-positive rate. `score` and the held-out AUCs are still of the whole list.
    $blend_effort

    Attributes
    ----------
    held_out_auc_ : float
        :func:`~sklearn_wauc.metrics.weak_auc_score` of the held-out scores, among rows
        whose labels came about alike; NaN if such labels are too few. With
        ``time`` it is the mean AUC of the `periods_`.
    held_out_interval_ : (float, float)
        Its 95% interval. With ``time``, that is for the AUC of the next period.
    held_out_basis_ : str
        In plain words, what it was measured against and what would make it wrong.
    rules_ : list of dict, or None
        For each ``rule``: the shares of the rows on which it votes (``coverage``) and
        on which another votes against it (``conflicts``); its ``weight``, which sum to
        the rules' say beside the labels'; and the share of its votes that ``n_labels``
        labels bear out (``precision``), with a 95% interval (``low``, ``high``).
        That needs both kinds of label, and holds only for rows like the labelled ones.
    rule_agreement_ : float or None
        How well a model that sees no votes ranks held-out rows with high votes over
        those with low ones, from 0.5 to 1. It does not say that the rules are right.
    verdict_auc_ : float or None
        The held-out AUC of the reviewed rows alone, weighed by any chances, if they
        hold both verdicts. After checking just the top of a list it is low, as those
        rows are hard to tell apart.
    periods_ : list of dict, or None
        With ``time``, the ``start``, ``end``, ``n_rows``, ``n_positives``, ``auc``,
        ``low`` and ``high`` of each period that was forecast.
    forecast_scores_ : ndarray of shape (n_samples,), or None
        With ``time``, each row's score from a model of earlier periods; NaN for the
        earlier half of the rows.
    suspicion_ : ndarray of shape (n_samples,)
        For each training row, from its held-out score: the chance that its label
        is wrong or, if unlabeled, that it is positive.
    unlabeled_prior_ : float or None
        The estimated share of positives among the unlabeled rows, if there are any.
        It is far too low if a rule found the positives, even with ``flagged``.
    n_samples_boosted_ : int
        The rows that the histogram booster saw. Where more rows help it, that is up to
        five times ``max_samples``. The held-out figures are from before that step.
    $prior_attributes
    $blend_attributes

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC
    >>> rows = [[age, town] for age in range(20, 80) for town in ("Bern", "Basel")]
    >>> y = [int(age > 60 and town == "Bern") for age, town in rows]
    >>> model = AutoAUC().fit(rows, y)
    >>> model.held_out_auc_ > 0.95
    True
    >>> model.predict([[75, "Bern"], [30, "Bern"]])
    array([1, 0])
    """

    members: Any = "auto"
    encoder: Any = "auto"
    embedder: Any = None
    rules: Any = None
    monotonic_cst: Any = None
    cv: Any = "auto"
    max_fpr: float = 1.0
    max_samples: int = 200_000
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: int = 0

    __metadata_request__fit = {"time": True}

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may hold text, dates and gaps.
        y : array-like of shape (n_samples,), default=None
            +1 for positive, -1 for negative and 0 for unlabeled; or any two values, of
            which the greater is positive. With `rules` it may be all 0, or left out.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.
        $groups
        $reviewed
        $flagged
        time : array-like of shape (n_samples,), default=None
            When each row arose, as dates or numbers. The held-out AUC is then a
            forecast, which takes a second fit. And a period's rate of positives is not
            learnt, so that those reported late do not make recent rows look safe.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            warn_if_misaligned(
                X,
                y=y,
                sample_weight=sample_weight,
                groups=groups,
                reviewed=reviewed,
                flagged=flagged,
                time=time,
            )
            given = Given(X, sample_weight, groups, is_judged_by_cv=time is None)
            self._fit_table(given, y, Origins(reviewed, flagged, time), VOTES)
            note_labels(
                self, y, sample_weight=sample_weight, reviewed=reviewed, flagged=flagged
            )
        return self

    def _fit_table(
        self, given: Given, y: Any, origins: Origins, meanings: Mapping[str, int]
    ) -> None:
        given, poll = self._polled(given, meanings)
        random = seeded_generator(self.random_state)
        if poll is not None and has_no_labels(y, given):
            self._fit_rules_alone(given, poll, origins, random)
            return
        X, time = given.X, origins.time
        times = None if time is None else read_times(time, X.shape[0])
        periods = None if times is None else self._periods(times, given.sample_weight)
        rows = self._row_problem(given, y, *origins[:2], random, times, periods)
        labeled, judged = rows.labeled, compared_rows(rows.labeled)
        fitted, taught = self._learn(rows.problem, rows, poll, random)
        held_out = self._keep(fitted, judged.auc)
        sample, forecast = rows.problem.distinct.sample, None
        if periods is not None:
            forecast = self._forecast(given, rows, poll, periods, random)
        weights = check_weights(given.sample_weight, X.shape[0])
        regrowth = None
        if not rows.lesson.hedge_share:
            regrowth = Regrowth.plan(fitted, rows.supervision, weights, random)
        known = fitted.scores if sample.mask.all() else None
        self._keep_rules(poll, taught, labeled)
        remark = ""
        if taught is not None:
            known = self._with_votes(X, known, taught)
            remark = remark_on_votes(taught, judged)
        del rows, fitted, taught  # their views are the largest arrays
        final = self._place_scores(
            X, held_out, sample, labeled.outer, given.groups, known
        )
        self._judge(labeled, judged)
        if times and periods is not None and forecast is not None:
            self._judge_as_forecast(judged, forecast, periods, times)
        self.held_out_basis_ += remark
        self._doubt(labeled, final)
        if poll is not None and has_only_verdicts(labeled) and not judged.is_audited:
            self._withhold_auc(ONLY_PICKED_VERDICTS)
        self._report(f"held-out AUC {self.held_out_auc_:.4f}")
        self._regrow(X, regrowth)

    def _learn(
        self,
        problem: Problem,
        rows: RowProblem,
        poll: Poll | None,
        random: np.random.Generator,
    ) -> tuple[BlendRound, Taught | None]:
        fitted = _fit_lesson(self._blender(problem, rows.supervision, random), rows)
        if poll is None:
            return fitted, None
        labels = labels_beside_rules(rows.labeled, rows.lesson.comparison)
        taught = self._teach(poll, problem, random, fitted, labels)
        return taught.fitted, taught

    def _fit_rules_alone(
        self, given: Given, poll: Poll, origins: Origins, random: np.random.Generator
    ) -> None:
        if (supervision := poll.supervision()) is None:
            raise ValueError(
                "There are no labels, and the rules' votes are alike on every row or "
                "cancel out, so there is nothing to rank. Add a rule or some labels."
            )
        if origins.time is not None:
            warn("time is unused until there are labels to forecast.")
        # What a column can memorise matters only to a figure, and there is none.
        given = given._replace(is_judged_by_cv=False)
        problem = self._problem(given, supervision, random)
        taught = self._teach(poll, problem, random)
        self.classes_ = np.array([NEGATIVE, POSITIVE])
        held_out = self._keep(taught.fitted, lambda scores: np.nan)
        self._keep_rules(poll, taught, None)
        scores, sample = (
            self._with_votes(given.X, None, taught),
            problem.distinct.sample,
        )
        self._place_scores(
            given.X, held_out, sample, supervision.sets, given.groups, scores
        )
        self._withhold_auc(NO_LABELS)
        self._regrow(given.X, None)

    def _regrow(self, X: Any, regrowth: Regrowth | None) -> None:
        """This comes last, since it learns from rows that served as held out."""
        self.n_samples_boosted_ = self.n_samples_fit_
        if regrowth is not None:
            self.n_samples_boosted_ = len(regrowth.rows)
            self._report(f"boosting again on {len(regrowth.rows):,} rows")
            table = self._read(X)
            with serial_blas(), openmp_threads(self.n_jobs):
                self._blend_ = regrowth.apply(
                    self._blend_, lambda rows: self._encoded(rows_of(table, rows))
                )

    def _has_many_labels(self, problem: Problem) -> bool:
        sizes = [len(problem.whole.sets[side]) for side in (0, -1)]
        return sum(sizes) >= _MANY_LABELS and min(sizes) >= _MANY_RARE_LABELS

    def _periods(self, times: Times, sample_weight: Any) -> Array:
        weights = check_weights(sample_weight, len(times.values))
        weights = np.ones(len(times.values)) if weights is None else weights
        count = self.cv if isinstance(self.cv, Integral) else _PERIODS
        return periods_of(times.values, weights, int(count))

    def _forecast(
        self,
        given: Given,
        rows: RowProblem,
        poll: Poll | None,
        periods: Array,
        random: np.random.Generator,
    ) -> Array:
        """Each row's score by earlier periods' rows, less its copies and its group."""
        self._report("forecasting each period")
        distinct, sample = rows.problem.distinct, rows.problem.distinct.sample
        X, codes = given.X, rows.labeled.row_codes[sample.rows]
        table = X if len(sample.rows) == sample.n_rows else take(X, sample.rows)
        groups = (
            None if given.groups is None else label_column(given.groups)[sample.rows]
        )
        units = units_of(table, codes + 1, groups)[distinct.first]
        folds = forward_folds(periods[sample.rows][distinct.first], units)
        problem = replace(rows.problem, folds=folds)
        if folds:
            warn_of_memorising(table, problem)
        return distinct.scatter(self._learn(problem, rows, poll, random)[0].blended)

    def _judge(self, labeled: Labels, judged: ComparedRows) -> None:
        self.held_out_auc_, low, high = interval_or_nan(judged, self.held_out_scores_)
        self.held_out_interval_, self.held_out_basis_ = (low, high), judged.basis
        verdicts = weighed_verdicts(labeled)
        self.verdict_auc_: float | None = None
        if verdicts and all(verdicts):
            self.verdict_auc_ = auc_of_tested(self.held_out_scores_, *verdicts)
        self.periods_: list[dict[str, Any]] | None = None
        self.forecast_scores_: Array | None = None

    def _judge_as_forecast(
        self, judged: ComparedRows, scores: Array, periods: Array, times: Times
    ) -> None:
        self.forecast_scores_ = scores + self.intercept_[0]
        self.periods_ = by_period(judged, scores, periods, times)
        self.held_out_auc_, low, high = forecast_of(self.periods_)
        self.held_out_interval_ = low, high
        self.held_out_basis_ = _AS_A_FORECAST + judged.basis
        if np.isnan(self.held_out_auc_):
            warn(
                "There is no forecast: that needs rows of both kinds in the later half "
                "of time, and earlier ones of other groups. Leave time out for an AUC "
                "from shuffled folds."
            )

    def _doubt(self, labeled: Labels, final: Array) -> None:
        """Set the suspects and the prior, from held-out scores or else final ones."""
        scores = np.where(np.isnan(self.held_out_scores_), final, self.held_out_scores_)
        sets = as_counts(labeled.sets)
        if UNLABELED in (labeled.codes[0], labeled.codes[-1]):
            mixture = fit_mixture(scores, sets, ["auto", "auto"])
        else:
            mixture = doubting_mixture(scores, sets)
        self.suspicion_ = suspicion(labeled, mixture)
        self.unlabeled_prior_: float | None = None
        self.unlabeled_prior_interval_: tuple[float, float] | None = None
        if UNLABELED in labeled.codes:
            found = prior_interval_of(labeled, sets, scores)
            self.unlabeled_prior_ = found.estimate
            self.unlabeled_prior_interval_ = found.low, found.high

    def _withhold_auc(self, reason: str) -> None:
        """Unset every figure that needs labels which the rules did not choose."""
        self.held_out_auc_, self.held_out_basis_ = np.nan, reason
        self.held_out_interval_ = np.nan, np.nan
        self.member_aucs_ = np.full(len(self.members_), np.nan)
        self.suspicion_ = np.full(len(self.held_out_scores_), np.nan)
        self.periods_ = self.forecast_scores_ = None
        self.verdict_auc_ = getattr(self, "verdict_auc_", None)
        self.unlabeled_prior_ = self.unlabeled_prior_interval_ = None


def _fit_lesson(learner: Blender, rows: RowProblem) -> BlendRound:
    fitted = learner.fit(*rows.lesson.comparison)
    if not rows.lesson.hedge_share:
        return fitted
    hedge = learner.fit(*rows.lesson.hedge(rows.labeled))
    return learner.mix(fitted, hedge, rows.lesson.hedge_share)
