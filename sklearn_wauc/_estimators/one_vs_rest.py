"""OneVsRestAUC: a ranking for each of several classes or outcomes."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .._base import (
    Estimator,
    params_for,
    ranking_scores,
    rows_to_fit,
    shared_docs,
    warn_if_misaligned,
)
from .._core.types import Array
from .._labels import (
    NEGATIVE,
    POSITIVE,
    UNLABELED,
    Outcomes,
    check_same_length,
    check_weights,
    read_labels,
    read_outcomes,
    refuse_lazy,
    show_values,
    warn_if_a_gap_is_a_class,
)
from .._utils.sklearn_private import HasMethods, take
from .._utils.warn import warn
from ..metrics import auc_interval, weak_auc_score
from .auto import AutoAUC, Origins
from .folded import Given
from .outcome_models import fit_outcomes, outcome_scores, outcomes_with_votes

_FEWEST_LABELS = 5  # of either kind; with fewer, an outcome is named in a warning
#: Of the softmax over classes. On the design sets 0.5 gained 0.002, and 2.5 lost 0.008.
_SHARPNESS = 0.5


@shared_docs
class OneVsRestAUC(MetaEstimatorMixin, ClassifierMixin, Estimator):
    """Rank the rows for each of several classes or outcomes, with gaps in the labels.

    Parameters
    ----------
    estimator : estimator, default=None
        The ranker of one outcome; by default :class:`AutoAUC`. Copies of that share
        the encoder, embeddings, folds and a forest, and classes then compete for each
        row. In the columns of its ``rules``, a vote is the name of a class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_outcomes,)
        The classes in rising order, or the names or positions of y's columns.
    estimators_ : list
        Each outcome's fitted ranker; None where y has nothing to rank.
    encoder_ : transformer or None
        The encoder that copies of :class:`AutoAUC` share.
    held_out_scores_ : ndarray of shape (n_samples, n_outcomes)
        As in :class:`AutoAUC`. They and the next three are NaN for other rankers.
    held_out_aucs_ : ndarray of shape (n_outcomes,)
        Each outcome's held-out AUC. The ``held_out_basis_`` of its ranker says what
        that was measured against.
    held_out_intervals_ : ndarray of shape (n_outcomes, 2)
        Their 95% intervals.
    held_out_auc_ : float
        The mean of those that are known.
    n_features_in_ : int
        The number of columns seen in fitting.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had text names.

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

    _constraints = {"estimator": [HasMethods("fit"), None]}
    __metadata_request__fit = {"groups": True, "time": True}

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    @shared_docs
    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows for each outcome. If that fails, a model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outcomes)
            Each row's class, or None, NaN or a blank if it is unlabeled. Or a column
            for each outcome, of +1, -1, and 0 or gaps; it may have positives only.
            With rules it may be left out.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.
        $groups
        time : array-like of shape (n_samples,), default=None
            When each row arose, as in :meth:`AutoAUC.fit`.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            marks = {"sample_weight": sample_weight, "groups": groups, "time": time}
            warn_if_misaligned(X, y=y, **marks)
            refuse_lazy(X, "X")
            ranker = self._ranker()
            outcomes = outcomes_with_votes(ranker, X, y)
            weights = check_weights(sample_weight, len(outcomes.codes))
            is_learnt = self._note(outcomes, weights, bool(_rules_of(ranker)))
            if type(ranker) is AutoAUC:
                given = Given(X, sample_weight, groups, is_judged_by_cv=time is None)
                origins = Origins(time=time)
                models = fit_outcomes(ranker, given, outcomes, is_learnt, origins)
            else:
                columns = outcomes.codes.T[is_learnt]
                models = [_fit_any(ranker, X, codes, marks) for codes in columns]
            in_turn = iter(models)
            self.estimators_ = [next(in_turn) if k else None for k in is_learnt]
            for name in "n_features_in_", "feature_names_in_":
                if hasattr(models[0], name):
                    setattr(self, name, getattr(models[0], name))
            self.encoder_ = models[0].encoder_ if type(ranker) is AutoAUC else None
            self._judge(outcomes, weights, is_forecast=time is not None)
        return self

    @shared_docs
    def decision_function(self, X: Any) -> Array:
        """Score rows for each outcome: the higher, the more likely.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, n_outcomes)
            In the order of `classes_`. For just two classes it is, as everywhere in
            scikit-learn, the one column of the second.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if self._is_binary() else scores

    @shared_docs
    def predict(self, X: Any) -> Array:
        """Return the class that scores highest, or for each outcome 1 above zero.

        Nothing is corrected for how rare a class is.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_outcomes)
            Below zero an outcome has -1, or 0 if y had no -1.
        """
        scores = self._scores(X)
        if not self._are_classes_:
            return np.where(scores > 0, POSITIVE, self._low_code_)
        scores[:, [model is None for model in self.estimators_]] = -np.inf
        return self.classes_[scores.argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Return the macro AUC, not the accuracy.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The test rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outcomes)
            As in `fit`. A class that `fit` did not see is negative for all.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        float
            The mean of :func:`~sklearn_wauc.metrics.weak_auc_score` over the outcomes
            of which y has positives and other rows.
        """
        warn_if_misaligned(X, y=y, sample_weight=sample_weight)
        scores = self._scores(X)
        codes = read_outcomes(y).codes_for(self.classes_, self._are_named_)
        check_same_length("X", len(scores), len(codes))
        aucs = [
            weak_auc_score(column, of_outcome, sample_weight=sample_weight)
            for column, of_outcome in zip(codes.T, scores.T, strict=True)
            if _can_rank(column, sample_weight, self._are_classes_)
        ]
        if not aucs:
            warn("No outcome has rows of two kinds in y.", UndefinedMetricWarning)
        return float(np.mean(aucs)) if aucs else float("nan")

    def _ranker(self) -> Any:
        return AutoAUC() if self.estimator is None else self.estimator

    def _is_binary(self) -> bool:
        return self._are_classes_ and len(self.classes_) == 2

    def _note(self, outcomes: Outcomes, weights: Any, has_rules: bool) -> Array:
        """Keep what the outcomes are, and return the mask of those to learn."""
        self.classes_, codes = outcomes.names, outcomes.codes
        self._are_classes_, self._are_named_ = outcomes.are_classes, outcomes.are_named
        self._low_code_ = NEGATIVE if (codes < 0).any() else UNLABELED
        warn_if_a_gap_is_a_class(outcomes)
        if has_rules:
            return np.ones(len(self.classes_), dtype=bool)
        is_learnt = np.array(
            [_can_rank(column, weights, outcomes.are_classes) for column in codes.T]
        )
        if not is_learnt.any():
            raise ValueError(
                "There is nothing to rank: y has only one class, or no label of "
                "non-zero weight. Label rows of two classes or more."
            )
        if not is_learnt.all():
            warn(
                f"y has no positives, or no other rows, for "
                f"{show_values(self.classes_[~is_learnt])}, so all rows score 0 there."
            )
        counts = np.ones(len(codes)) if weights is None else np.ceil(weights)
        fewest = np.minimum(counts @ (codes == codes.min(axis=0)), counts @ (codes > 0))
        if len(rare := self.classes_[is_learnt & (fewest < _FEWEST_LABELS)]):
            warn(
                f"Too rare to learn well, with under {_FEWEST_LABELS} labelled rows: "
                f"{show_values(rare, 30)}. Label more of them, or merge classes."
            )
        return is_learnt

    def _judge(self, outcomes: Outcomes, weights: Any, is_forecast: bool) -> None:
        unknown = np.full(len(outcomes.codes), np.nan)
        own = np.transpose(
            [getattr(model, "held_out_scores_", unknown) for model in self.estimators_]
        )
        self._rivalry_: Array | None = None
        is_bound = getattr(self.estimator, "monotonic_cst", None) is not None
        if outcomes.are_classes and not (
            is_forecast or is_bound or np.isnan(own).any()
        ):
            self._rivalry_ = _rivalry(own, outcomes.codes, weights)
        self.held_out_scores_ = self._as_rivals(own)
        figures = np.full((len(self.classes_), 3), np.nan)
        for k, model in enumerate(self.estimators_):
            if not isinstance(model, AutoAUC) or np.isnan(model.held_out_auc_):
                continue
            if POSITIVE not in outcomes.codes[:, k]:  # only rules speak for it
                continue
            figures[k] = model.held_out_auc_, *model.held_out_interval_
            if self._rivalry_ is not None and not np.isnan(figures[k, 1]):
                scores, codes = self.held_out_scores_[:, k], outcomes.codes[:, k]
                figures[k] = auc_interval(codes, scores, sample_weight=weights)
        self.held_out_aucs_, self.held_out_intervals_ = figures[:, 0], figures[:, 1:]
        known = figures[~np.isnan(figures[:, 0]), 0]
        self.held_out_auc_ = float(known.mean()) if len(known) else float("nan")

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        models = [model for model in self.estimators_ if model is not None]
        if type(models[0]) is AutoAUC:
            found = outcome_scores(models, X)
        else:
            found = np.transpose([ranking_scores(model, X) for model in models])
        scores = np.zeros((len(found), len(self.classes_)))
        scores[:, [model is not None for model in self.estimators_]] = found
        return self._as_rivals(scores)

    def _as_rivals(self, scores: Array) -> Array:
        """A row that is likely of one class is less likely of the others."""
        if self._rivalry_ is None:
            return scores
        return _softened(scores, self._rivalry_[0]) - self._rivalry_[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._ranker()).input_tags
        tags.classifier_tags.multi_label = True
        return tags


def class_scores(model: OneVsRestAUC, X: Any) -> Array:
    """A column for each class, even if there are only two."""
    return model._scores(X)


def rule_names(model: Any) -> list[str]:
    """The columns whose votes a fitted model counts."""
    rankers = model.estimators_ if isinstance(model, OneVsRestAUC) else [model]
    return [rule["rule"] for rule in getattr(rankers[0], "rules_", None) or ()]


def _rules_of(ranker: Any) -> list[Any]:
    rules = ranker.rules if type(ranker) is AutoAUC else None
    return [] if rules is None else list(rules)


def _can_rank(codes: Array, weights: Any, needs_negatives: bool) -> bool:
    present = read_labels(codes, weights).values.tolist()
    lower = {NEGATIVE} if needs_negatives else {NEGATIVE, UNLABELED}
    return POSITIVE in present and not lower.isdisjoint(present)


def _fit_any(ranker: Any, X: Any, codes: Array, marks: dict[str, Any]) -> Any:
    model, rows = clone(ranker), rows_to_fit(ranker, codes)
    for name, value in marks.items():
        if value is not None and not params_for(model, {name: value}):
            raise ValueError(f"{type(model).__name__} takes no {name}. Use AutoAUC.")
    if rows is not None:
        X, codes = take(X, rows), codes[rows]
        marks = {name: v if v is None else take(v, rows) for name, v in marks.items()}
    return model.fit(X, codes, **params_for(model, marks))


def _softened(scores: Array, offsets: Array) -> Array:
    return log_softmax(_SHARPNESS * scores + offsets, axis=1) / _SHARPNESS


def _rivalry(scores: Array, codes: Array, weights: Array | None) -> Array:
    """For each class, its offset in the softmax, and the score that becomes zero."""
    mass = np.ones(len(codes)) if weights is None else weights
    counted = mass * (codes.any(axis=1) | ~codes.any())
    sizes = counted @ (codes > 0) + counted.sum() / 1000
    offsets = np.log(sizes) - _SHARPNESS * np.average(scores, 0, counted)
    # Each class's own score is zero at its midpoint; keep as many rows above that.
    above = np.average(scores > 0, 0, counted)
    softened = _softened(scores, offsets)
    cuts = [
        _upper_quantile(column, counted, share)
        for column, share in zip(softened.T, above, strict=True)
    ]
    return np.array([offsets, cuts])


def _upper_quantile(values: Array, mass: Array, share: float) -> float:
    distinct, places = np.unique(values[mass > 0], return_inverse=True)
    sizes = np.bincount(places, mass[mass > 0]) / mass.sum()
    return float(np.interp(1 - share, sizes.cumsum() - sizes / 2, distinct))
