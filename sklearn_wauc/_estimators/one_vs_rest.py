"""OneVsRestAUC: a ranking for each of several classes or outcomes."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, MetaEstimatorMixin
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .._auto import (
    are_finds,
    as_rivals,
    can_rank,
    decision_columns,
    fit_any,
    fit_as_finds,
    fit_blends,
    fit_rivalry,
    marks_of_each,
    outcomes_with_votes,
    table_of,
)
from .._base import (
    AUTO,
    Estimator,
    ranking_scores,
    shared_docs,
)
from .._core.types import Array
from .._evaluation import (
    ScoreSummary,
    basis_of,
    calibration_of,
    figure_of,
    percentiles_of,
    score_quantiles,
    summarise_scores,
)
from .._labels import (
    NEGATIVE,
    POSITIVE,
    UNLABELED,
    Labels,
    Outcomes,
    check_same_length,
    check_weights,
    read_outcomes,
    refuse_gaps_as_classes,
    refuse_lazy,
    refuse_unlike_classes,
    show_values,
)
from .._tables import remember_table
from .._utils.sklearn_private import HasMethods
from .._utils.warn import warn
from .._utils.wording import either
from ..exceptions import LabelConventionWarning
from ..metrics import weak_auc_score
from .auto import AutoAUC

_FEWEST_LABELS = 5  # an outcome with fewer positives or other rows gets a warning


@shared_docs
class OneVsRestAUC(MetaEstimatorMixin, ClassifierMixin, Estimator):
    """Rank the rows for each of several classes or outcomes, with missing labels.

    Parameters
    ----------
    estimator : estimator, default=None
        The ranker to clone for each outcome, by default :class:`AutoAUC`. Clones of
        :class:`AutoAUC` share the encoder, the embeddings, the folds and a forest. For
        mutually exclusive classes, their scores are then normalised with a softmax. In
        the ranker's ``rules`` columns, a vote is the name of a class.
    finds : bool or "auto", default="auto"
        Whether the labels are presence-only records ("finds"), such as sightings of
        species, where one place can have several outcomes. Each outcome is then
        compared with the places of the other finds, which share its sampling bias, and
        rare outcomes borrow strength from common ones. ``flagged`` may name the survey
        of each find. ``"auto"`` is True if identical rows often have different
        outcomes.

    Attributes
    ----------
    finds_ : bool
        The value of `finds`, with ``"auto"`` resolved.
    classes_ : ndarray of shape (n_outcomes,)
        The sorted classes. For a 2-d y, the names or positions of its columns.
    estimators_ : list
        The fitted ranker of each outcome. It is None for an outcome that has no
        positives, or nothing to compare them with.
    encoder_ : transformer or None
        The encoder that the clones of :class:`AutoAUC` share.
    held_out_scores_ : ndarray of shape (n_samples, n_outcomes)
        The out-of-fold scores, as in :class:`AutoAUC`. They are NaN if the ranker
        provides none.
    held_out_aucs_ : ndarray of shape (n_outcomes,)
        The held-out AUC of each outcome. It is NaN unless the ranker is
        :class:`AutoAUC`, and so are the next two attributes.
    held_out_intervals_ : ndarray of shape (n_outcomes, 2)
        The 95% intervals of `held_out_aucs_`.
    held_out_auc_ : float
        The mean of `held_out_aucs_`, ignoring NaN.
    held_out_basis_ : str
        A plain-language note on which rows the AUCs compare.
    $findings
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names seen during `fit`. Defined only if they are all strings.

    Examples
    --------
    >>> from sklearn_wauc import OneVsRestAUC
    >>> X = [[weight] for weight in range(90)]
    >>> y = ["light"] * 30 + ["middle"] * 30 + ["heavy"] * 30
    >>> y[::2] = [None] * 45
    >>> model = OneVsRestAUC().fit(X, y)
    >>> model.decision_function([[4], [44]]).shape
    (2, 3)
    >>> model.predict([[4], [44]]).tolist()
    ['light', 'middle']
    """

    _constraints = {"estimator": [HasMethods("fit"), None], "finds": ["boolean", AUTO]}
    __metadata_request__fit = dict.fromkeys(
        ["groups", "reviewed", "flagged", "time"], True
    )
    __metadata_request__score = {"reviewed": True, "flagged": True}

    def __init__(self, estimator: Any = None, *, finds: bool | str = "auto") -> None:
        self.estimator, self.finds = estimator, finds

    @shared_docs
    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Fit a ranker for each outcome.

        If fitting fails, any previously fitted model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outcomes)
            A 1-d y holds each row's class, with None, NaN or a blank for an unlabeled
            row. A 2-d y has one column per outcome, with +1 for positive, -1 for
            negative, and 0 or a missing value for unlabeled. A column need not have
            negatives. y may be None if the ranker has ``rules``.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.
        $groups
        reviewed, flagged : array-like, default=None
            As in :meth:`AutoAUC.fit`. Give one column for all outcomes, or one column
            per outcome.
        time : array-like of shape (n_samples,), default=None
            The time of each row, as in :meth:`AutoAUC.fit`.

        Returns
        -------
        self
            The fitted estimator.
        """
        shared = {"sample_weight": sample_weight, "groups": groups, "time": time}
        with self._transaction(afresh=True):
            refuse_lazy(X, "X")
            ranker = self._ranker()
            rules = ranker.rules if _shares_steps(ranker) else None
            refuse_unlike_classes(y)
            outcomes = outcomes_with_votes(X, y, rules)
            weights = check_weights(sample_weight, len(outcomes.codes))
            self.finds_ = self._are_finds(X, outcomes, reviewed, flagged, time)
            is_learnt = self._note(
                outcomes, weights, rules is not None and len(rules) > 0
            )
            marks = marks_of_each(outcomes.names, reviewed=reviewed, flagged=flagged)
            wanted = {k: marks[k] | shared for k in np.flatnonzero(is_learnt).tolist()}
            with warnings.catch_warnings():
                if outcomes.are_classes:  # we made the codes, so they cannot be swapped
                    warnings.simplefilter("ignore", LabelConventionWarning)
                if self.finds_:
                    models, labels = fit_as_finds(ranker, X, outcomes, wanted)
                elif _shares_steps(ranker):
                    models, labels = fit_blends(ranker, X, outcomes, wanted)
                else:
                    labels = {}
                    models = {
                        k: fit_any(ranker, X, outcomes.codes[:, k], wanted[k])
                        for k in wanted
                    }

            self.estimators_: list[Any] = [models.get(k) for k in range(len(is_learnt))]
            first = next(iter(models.values()))
            for name in "n_features_in_", "feature_names_in_":
                if hasattr(first, name):
                    setattr(self, name, getattr(first, name))
            self.encoder_ = first.encoder_ if _shares_steps(ranker) else None
            self._judge(outcomes, weights, labels)
            self._training_table_ = remember_table(
                self.encoder_,
                table_of(X) if self.encoder_ else X,
                self.held_out_scores_,
                rules=rule_names(self),
            )
            found = (f for m in models.values() for f in getattr(m, "findings_", ()))
            self.findings_ = list({(f["kind"], f["column"]): f for f in found}.values())
        return self

    @shared_docs
    def decision_function(self, X: Any) -> Array:
        """Score the rows for each outcome. A higher score means more likely.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, n_outcomes)
            The scores, in the order of `classes_`. For exactly two classes the shape is
            (n_samples,), as elsewhere in scikit-learn: the score of the second class
            minus that of the first.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if self._is_binary() else scores

    @shared_docs
    def predict(self, X: Any) -> Array:
        """Return the class with the highest score, or a label for each outcome.

        The predictions are not adjusted for how rare a class is.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_outcomes)
            The classes, if y was 1-d. Otherwise each outcome is 1 where its score is
            above zero. Elsewhere it is -1, or 0 if y had no -1.
        """
        scores = self._scores(X)
        if not self._are_classes_:
            return np.where(scores > 0, POSITIVE, self._low_code_)
        scores[:, [model is None for model in self.estimators_]] = -np.inf
        return self.classes_[scores.argmax(axis=1)]

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
    ) -> float:
        """Return the macro-averaged AUC, not the accuracy.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The test rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outcomes)
            The labels, as in `fit`. A class that `fit` did not see counts as negative
            for every class.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.
        reviewed, flagged : array-like, default=None
            As in `fit`.

        Returns
        -------
        float
            The mean of :func:`~sklearn_wauc.metrics.weak_auc_score` over the outcomes
            for which y has both positives and other rows.
        """
        scores = self._scores(X)
        codes = read_outcomes(y).codes_for(self.classes_, self._are_named_)
        check_same_length("X", len(scores), len(codes))
        marks = marks_of_each(self.classes_, reviewed=reviewed, flagged=flagged)
        aucs = [
            weak_auc_score(
                codes[:, k], scores[:, k], sample_weight=sample_weight, **marks[k]
            )
            for k in range(len(self.classes_))
            if can_rank(codes[:, k], sample_weight, self._are_classes_)
        ]
        if not aucs:
            warn(
                "No outcome has both positive rows and others.", UndefinedMetricWarning
            )
        return float(np.mean(aucs)) if aucs else float("nan")

    @shared_docs
    def probability(
        self, X: Any, *, unlabeled_prior: float | str | None = None
    ) -> Array:
        """Return each outcome's probability, as in :meth:`AutoAUC.probability`.

        $rows
        $prior_argument

        Returns
        -------
        ndarray of shape (n_samples, n_outcomes)
            The probabilities, in the order of `classes_`. They are NaN for an outcome
            with too few labels. Each column is calibrated separately, so the
            probabilities of classes need not sum to exactly 1.
        """
        scores = self._scores(X)
        chances = np.full(scores.shape, np.nan)
        known = [k for k, summary in enumerate(self._score_summaries_) if summary]
        for k in known or [0]:  # if none is known, outcome 0 raises the error
            chances[:, k] = calibration_of(self, unlabeled_prior, k).curve(scores[:, k])
        return chances

    @shared_docs
    def percentile(self, X: Any) -> Array:
        """Return each outcome's percentile, as :meth:`AutoAUC.percentile` does for one.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, n_outcomes)
            The percentiles, from 0 to 100, in the order of `classes_`.
        """
        columns = enumerate(self._scores(X).T)
        return np.transpose([percentiles_of(self, scores, k) for k, scores in columns])

    def _ranker(self) -> Any:
        return AutoAUC() if self.estimator is None else self.estimator

    def _are_finds(
        self, X: Any, outcomes: Outcomes, reviewed: Any, flagged: Any, time: Any
    ) -> bool:
        ranker = self._ranker()
        is_plain = (
            _shares_steps(ranker)
            and isinstance(ranker.members, str)
            and all(v is None for v in (ranker.rules, ranker.monotonic_cst, reviewed))
            and (time is None or time is False)
            and np.ndim(flagged) < 2
        )
        if self.finds != "auto" and self.finds and not is_plain:
            raise ValueError(
                either(
                    "finds=True needs AutoAUC with its own members, and takes no "
                    "rules, monotonic_cst, reviewed or time. Leave those out.",
                    "--finds takes no --rule, --increasing, --decreasing, "
                    "--reviewed or --time. Leave those out.",
                )
            )
        if self.finds != "auto" or not is_plain:
            return is_plain and bool(self.finds)
        check_same_length("X", (table := table_of(X)).shape[0], len(outcomes.codes))
        return are_finds(table, outcomes)

    def _is_binary(self) -> bool:
        return self._are_classes_ and len(self.classes_) == 2

    def _note(self, outcomes: Outcomes, weights: Any, has_rules: bool) -> Array:
        """Store the outcomes' names, and return a mask of those that can be learnt."""
        self.classes_, codes = outcomes.names, outcomes.codes
        self._are_classes_, self._are_named_ = outcomes.are_classes, outcomes.are_named
        self._low_code_ = NEGATIVE if (codes < 0).any() else UNLABELED
        if has_rules:
            return np.ones(len(self.classes_), dtype=bool)
        is_learnt = np.array(
            [can_rank(column, weights, outcomes.are_classes) for column in codes.T]
        )
        if not is_learnt.any():
            raise ValueError(
                "There is nothing to rank: the labels have only one class, or none "
                "of non-zero weight. Label rows of two classes or more."
            )
        if not is_learnt.all():
            warn(
                "There are no positives, or no other rows, for "
                f"{show_values(self.classes_[~is_learnt])}, so all rows score 0 "
                "there."
            )
        counts = np.ones(len(codes)) if weights is None else np.ceil(weights)
        fewest = np.minimum(counts @ (codes == codes.min(axis=0)), counts @ (codes > 0))
        rare = self.classes_[is_learnt & (fewest < _FEWEST_LABELS)]
        if len(rare) and not self.finds_:
            warn(
                f"Too rare to learn well, with under {_FEWEST_LABELS} labelled rows: "
                f"{show_values(rare, 30)}. Label more of them, or merge classes."
            )
        return is_learnt

    def _judge(
        self, outcomes: Outcomes, weights: Any, labels: dict[int, Labels]
    ) -> None:
        """Fit the softmax over classes, then evaluate each outcome in ``labels``."""
        unknown = np.full(len(outcomes.codes), np.nan)
        own = np.transpose(
            [getattr(model, "held_out_scores_", unknown) for model in self.estimators_]
        )
        refuse_gaps_as_classes(outcomes, own)
        # The softmax mixes the classes' scores, which would invalidate each class's
        # forecast and monotonicity constraints.
        must_stay = getattr(self.estimator, "monotonic_cst", None) is not None or any(
            each.given_times is not None for each in labels.values()
        )
        may_compete = outcomes.are_classes and not (
            self.finds_ or must_stay or np.isnan(own).any()
        )
        self._rivalry_ = (
            fit_rivalry(own, outcomes.codes, weights) if may_compete else None
        )
        self.held_out_scores_ = as_rivals(own, self._rivalry_)
        self._score_quantiles_ = [
            score_quantiles(s, weights) for s in self.held_out_scores_.T
        ]
        figures = np.full((len(self.classes_), 3), np.nan)
        self._score_summaries_: list[ScoreSummary | None] = [None] * len(figures)
        bases = []
        for k, of_outcome in labels.items():
            model, scores = self.estimators_[k], self.held_out_scores_[:, k]
            if of_outcome.no_auc_reason or POSITIVE not in of_outcome.codes:
                continue  # only rules supervise this outcome, so it has no AUC
            figures[k] = model.held_out_auc_, *model.held_out_interval_
            if may_compete and of_outcome.times is None:
                figures[k] = figure_of(of_outcome, scores)[0]
            if summary := summarise_scores(of_outcome, scores):
                summary = summary.of_named_labels() if outcomes.are_classes else summary
                self._score_summaries_[k] = summary.with_prior_of(model)
            bases.append(basis_of(of_outcome))
        bases = bases or [each.no_auc_reason for each in labels.values()]
        self.held_out_basis_ = max(bases, key=bases.count, default="")
        self.held_out_aucs_, self.held_out_intervals_ = figures[:, 0], figures[:, 1:]
        known = figures[~np.isnan(figures[:, 0]), 0]
        self.held_out_auc_ = float(known.mean()) if len(known) else float("nan")

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        models = [model for model in self.estimators_ if model is not None]
        if _shares_steps(models[0]):
            found = decision_columns(models, X)
        else:
            found = np.transpose([ranking_scores(model, X) for model in models])
        scores = np.zeros((len(found), len(self.classes_)))
        scores[:, [model is not None for model in self.estimators_]] = found
        return as_rivals(scores, self._rivalry_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._ranker()).input_tags
        tags.classifier_tags.multi_label = True
        return tags


def class_scores(model: OneVsRestAUC, X: Any) -> Array:
    """Return one column of scores per class, even if there are only two classes."""
    return model._scores(X)


def rule_names(model: Any) -> list[str]:
    """Return the names of the rule columns whose votes a fitted model uses."""
    is_of_many = isinstance(model, OneVsRestAUC)
    rankers = [r for r in model.estimators_ if r is not None] if is_of_many else [model]
    return [rule["rule"] for rule in getattr(rankers[0], "rules_", None) or ()]


def _shares_steps(ranker: Any) -> bool:
    """Return whether clones of this ranker can share one encoded dataset.

    Subclasses of AutoAUC cannot, because they may override ``fit``.
    """
    return type(ranker) is AutoAUC
