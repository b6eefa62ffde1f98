"""CalibratedRanker: probabilities and a threshold from weak labels."""

from dataclasses import field
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .._base import (
    AUTO,
    POSITIVE_NUMBER,
    SHARE,
    BinaryRanker,
    fit_names,
    ranking_scores,
    rows_to_fit,
    shared_docs,
    with_parameters,
)
from .._core.curves import auc, cuts_between, fit_log_ratio, share_above
from .._core.data import RowSet, as_counts, join
from .._core.types import Array, Matrix
from .._labels import (
    UNLABELED,
    LabeledSets,
    check_same_length,
    check_test_labels,
    check_weights,
    classes_of,
    distinct_labels,
    needed_shares,
    read_labels,
    refuse_lazy,
)
from .._utils.sklearn_private import HasMethods, Interval, StrOptions, take
from .._utils.warn import warn
from ..metrics import estimate_prior
from ..metrics._shared import corrected_auc
from ..model_selection import cross_val_decision
from .wsauc import WSAUC


@shared_docs
@with_parameters
class CalibratedRanker(MetaEstimatorMixin, BinaryRanker):
    """Give a ranker probabilities of the true class, and a threshold.

    Both are fitted to held-out scores, allowing for how mixed each set is. The
    probability is a logistic curve of the score, so it never reorders rows.

    Parameters
    ----------
    estimator : estimator, default=None
        A ranker of this package or any classifier; by default :class:`WSAUC`. Of
        three label codes, a classifier is fitted on the labelled rows.
    unlabeled_prior : float in [0, 1], "auto" or None, default=None
        The share of positives among the unlabeled rows, which is needed if they
        stand in for one of the classes. ``"auto"`` estimates it, roughly.
    contamination : (float, float), default=None
        The share of wrong labels within the rows labelled positive, and negative.
    base_rate : float in (0, 1), default=None
        The share of positives among the rows that you will score. By default the
        `unlabeled_prior`, or without one the true share among the labelled rows.
    rule : {"probability", "f1", "fpr", "budget"}, default="probability"
        Where `predict` cuts: at a probability, at the best F1, at a false-positive
        rate, or so that a given part of the rows is flagged.
    target : float or int, default=None
        That probability (0.5), rate (0.05) or share of rows (0.01). A whole-number
        budget is a count: out of as many new rows, at the `base_rate`, as `fit` had.
    cv : int, splitter, iterable of splits or "prefit", default=5
        The folds for held-out scores. With ``"prefit"``, or a ``FrozenEstimator``,
        the estimator is already fitted, and `fit` must be given other rows.
    n_jobs : int, default=None
        The number of folds to fit at once.

    Attributes
    ----------
    estimator_ : estimator
        The ranker, fitted on all rows.
    threshold_ : float
        The cut, on the ranker's scores. `decision_function` is those less this.
    unlabeled_prior_ : float or None
        The prior used.
    base_rate_ : float
        The base rate used.
    classes_ : ndarray of shape (2,)
        The labels of the lowest and the highest set.
    n_features_in_, feature_names_in_
        The ranker's, if it has them.

    Examples
    --------
    >>> from sklearn_wauc import CalibratedRanker
    >>> from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
    >>> X, truth = make_gaussian_ranking(5000, positive_share=0.4, random_state=0)
    >>> y = hide_labels(truth, keep=(0.25, 0), random_state=0)
    >>> model = CalibratedRanker(unlabeled_prior=1 / 3).fit(X, y)
    >>> print(model.predict_proba(X[y == 0])[:, 1].mean().round(1))
    0.3
    """

    _constraints = {
        "estimator": [
            HasMethods("decision_function"),
            HasMethods("predict_proba"),
            None,
        ],
        "unlabeled_prior": [AUTO, SHARE, None],
        "contamination": ["array-like", Real, None],
        "base_rate": [Interval(Real, 0, 1, closed="neither"), None],
        "rule": [StrOptions({"probability", "f1", "fpr", "budget"})],
        "target": [POSITIVE_NUMBER, None],
        "cv": ["cv_object", StrOptions({"prefit"})],
    }

    estimator: Any = field(default=None, kw_only=False)
    unlabeled_prior: float | str | None = None
    contamination: tuple[float, float] | None = None
    base_rate: float | None = None
    rule: str = "probability"
    target: float | None = None
    cv: Any = 5
    n_jobs: int | None = None

    def fit(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the ranker, then its probabilities and threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Whatever the ranker takes.
        y : array-like of shape (n_samples,)
            +1 for positive, -1 for negative and 0 for unlabeled; or any two values.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            refuse_lazy(X, "X")
            labels, ranks = distinct_labels(y)
            y = labels[ranks]
            labeled = read_labels(y, sample_weight).require_two()
            weights = check_weights(sample_weight, labeled.n_rows)
            sets = as_counts(labeled.sets)
            target = self._target(sum(rows.mass.sum() for rows in sets))
            with config_context(enable_metadata_routing=False):  # we route the weights
                scores = self._held_out(X, y, labeled, weights)
            if np.ndim(scores) != 1:
                raise ValueError(
                    f"{type(self.estimator_).__name__} takes the three label codes for "
                    "three classes. Use a ranker of sklearn_wauc, or two codes."
                )
            check_same_length("X", len(scores), labeled.n_rows)
            self.classes_ = classes_of(labeled.labels)
            for name in "n_features_in_", "feature_names_in_":
                if hasattr(self.estimator_, name):
                    setattr(self, name, getattr(self.estimator_, name))
            prior: Any = self.unlabeled_prior
            if prior == "auto":
                mixed = UNLABELED in labeled.codes
                prior = (
                    estimate_prior(y, scores, sample_weight=weights) if mixed else None
                )
            self.unlabeled_prior_ = prior
            purity = needed_shares(labeled, prior, self.contamination)
            corrected_auc(
                auc(scores, labeled.sets[-1], labeled.sets[0]),
                purity[0] - purity[1],
                labeled,
            )
            self._calibrate(
                scores, sets, purity, prior if UNLABELED in labeled.codes else None
            )
            self.threshold_ = self._threshold(scores, sets[-1], sets[0], purity, target)
        return self

    @shared_docs
    def decision_function(self, X: Matrix) -> Array:
        """Return the ranker's scores less the threshold.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            Above zero where `predict` says positive.
        """
        check_is_fitted(self)
        return ranking_scores(self.estimator_, X) - self.threshold_

    @shared_docs
    def predict_proba(self, X: Matrix) -> Array:
        """Return the probabilities of being truly negative and truly positive.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, 2)
            They do not depend on `rule`.
        """
        check_is_fitted(self)
        odds = self._slope_ * ranking_scores(self.estimator_, X) + self._offset_
        return np.c_[expit(-odds), expit(odds)]

    def _ranker(self) -> Any:
        return WSAUC() if self.estimator is None else self.estimator

    def _target(self, n_rows: float) -> float:
        if self.target is None:
            return {"fpr": 0.05, "budget": 0.01}.get(self.rule, 0.5)
        if self.rule == "budget" and isinstance(self.target, Integral):
            return min(self.target / n_rows, 1.0)
        if self.target >= 1 or self.rule == "f1":
            raise ValueError(
                f"target={self.target} does not fit rule={self.rule!r}. Give a share "
                "below 1, a whole number for 'budget', or None for 'f1'."
            )
        return self.target

    def _held_out(
        self, X: Matrix, y: Array, labeled: LabeledSets, weights: Array | None
    ) -> Array:
        ranker, cv = self._ranker(), self.cv
        if (isinstance(cv, str) and cv == "prefit") or isinstance(
            ranker, FrozenEstimator
        ):
            check_is_fitted(ranker)
            check_test_labels(ranker, labeled.labels)
            self.estimator_ = ranker
            return ranking_scores(ranker, X)
        params = (
            {}
            if weights is None
            else dict.fromkeys(fit_names(ranker) or ["sample_weight"], weights)
        )
        if (known := rows_to_fit(ranker, y)) is None:
            self.estimator_ = clone(ranker).fit(X, y, **params)
        else:
            own = {name: value[known] for name, value in params.items()}
            self.estimator_ = clone(ranker).fit(take(X, known), y[known], **own)
        if cv is None or isinstance(cv, Integral):
            if min(len(labeled.sets[0]), len(labeled.sets[-1])) < 2:
                warn(
                    "A set has only one distinct row, so none can be held out and the "
                    "probabilities are overconfident. Label more rows."
                )
                return ranking_scores(self.estimator_, X)
            # Each set's rows are dealt in turn, so every fit sees both outer sets.
            n_folds, fold = int(cv or 5), np.zeros(labeled.n_rows, dtype=int)
            for rows in labeled.sets:
                fold[rows.rows] = np.arange(len(rows)) % n_folds
            cv = PredefinedSplit(fold)
        return cross_val_decision(
            ranker, X, y, cv=cv, n_jobs=self.n_jobs, params=params
        )

    def _calibrate(
        self,
        scores: Array,
        sets: list[RowSet],
        purity: tuple[float, float],
        prior: float | None,
    ) -> None:
        used, shares = [sets[0], sets[-1]], [purity[1], purity[0]]
        rate = np.average(shares, weights=[rows.mass.sum() for rows in used])
        if prior is not None and 0 < prior < 1:
            rate = prior
        if prior is not None and len(sets) == 3:
            used, shares = [*used, sets[1]], [*shares, prior]
        self.base_rate_ = float(self.base_rate or rate)
        self._slope_, offset = fit_log_ratio(scores, used, shares)
        self._offset_ = offset + logit(self.base_rate_)

    def _threshold(
        self,
        scores: Array,
        higher: RowSet,
        lower: RowSet,
        purity: tuple[float, float],
        target: float,
    ) -> float:
        if self.rule == "probability":
            return float(logit(target) - self._offset_) / max(self._slope_, 1e-100)
        cuts = cuts_between(scores[np.r_[higher.rows, lower.rows]])
        # Counting each row by its chance of either class is exact for pure sets, and
        # far steadier for mixed ones than subtracting one set's rates from the other's.
        log_ratios = self._slope_ * scores + self._offset_ - logit(self.base_rate_)
        both = join([higher, lower])
        odds = log_ratios[both.rows] + logit(purity).repeat([len(higher), len(lower)])
        fpr, tpr = (
            share_above(scores, both.scaled(expit(k * odds)), cuts) for k in (-1, 1)
        )
        flagged = self.base_rate_ * tpr + (1 - self.base_rate_) * fpr
        if self.rule == "f1":
            return float(cuts[np.argmax(tpr / (self.base_rate_ + flagged))])
        rates = fpr if self.rule == "fpr" else flagged
        return float(cuts[np.sum(rates <= target + 1e-12) - 1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._ranker()).input_tags
        return tags
