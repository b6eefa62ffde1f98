"""CalibratedRanker: probabilities and a threshold from weak labels."""

from dataclasses import field
from numbers import Integral, Real
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._base import (
    AUTO,
    POSITIVE_NUMBER,
    SHARE,
    FlaggedRanker,
    SetRanker,
    bag_scores_of,
    case_scores,
    final_step,
    labels_for,
    ranking_scores,
    requests_of,
    shared_docs,
    takes_codes,
    with_parameters,
)
from .._core.curves import budget_cut
from .._core.data import as_counts, as_counts_together, join
from .._core.types import Array, Matrix
from .._evaluation import (
    HeldOut,
    calibrate_scores,
    clipped_scores,
    cut_by_rates,
    prior_interval_of,
    warn_of_unused_budget,
)
from .._folds import Refits, as_trained, own_held_out
from .._labels import (
    UNLABELED,
    Labels,
    are_codes,
    as_fitted,
    check_same_length,
    check_test_labels,
    check_weights,
    factorize,
    has_bags,
    label_column,
    last_step,
    order_of,
    read_labels_on_bags,
    refuse_lazy,
    refuse_picked,
    scores_show_review,
)
from .._utils.sklearn_private import HasMethods, Interval, StrOptions
from .._utils.warn import warn
from ..metrics import bag_auc_score, set_auc_score
from .auto import AutoAUC
from .auto_bags import AutoBagAUC


@shared_docs
@with_parameters
class CalibratedRanker(MetaEstimatorMixin, FlaggedRanker):
    """Calibrate a ranker's probabilities of the true class, and choose a threshold.

    Both are fitted on out-of-fold scores, correcting for label noise and for the
    positives among the unlabeled rows. The probability is an average of logistic curves
    of the score, weighted by how well each explains the labels, so it never reorders
    rows. If the labels leave the curve too uncertain, an error asks for
    `unlabeled_prior`.

    Parameters
    ----------
    estimator : estimator, default=None
        A ranker of this package, or any classifier. The default is :class:`AutoAUC`, or
        :class:`AutoBagAUC` for bags. If y has positive, negative and unlabeled rows, a
        classifier is fitted on the labelled rows only.
    unlabeled_prior : float in [0, 1], "auto" or None, default=None
        The share of positives among the unlabeled rows. It is needed if y has only one
        labelled class, unless ``reviewed`` includes randomly drawn rows, from which it
        is estimated. ``"auto"`` uses the ranker's own estimate if it has one, and
        otherwise that of :func:`~sklearn_wauc.metrics.prior_interval`. The
        probabilities are then averaged over all plausible priors.
    contamination : (float, float), default=None
        The label noise: the share of wrong labels among the rows labelled positive, and
        among the rows labelled negative.
    base_rate : float in (0, 1), default=None
        The share of positives among the rows that you will score. The default is
        `unlabeled_prior` if there is one, and otherwise the share of true positives
        among the labelled rows.
    rule : {"probability", "f1", "fpr", "budget"}, default="probability"
        How to choose the threshold of `predict`: at a given probability, at the best F1
        score, at a given false-positive rate, or so that a given share of the rows (the
        budget) is predicted positive.
    target : float or int, default=None
        The probability (default 0.5), false-positive rate (default 0.05) or budget
        (default 0.01) that `rule` aims for. An integer budget is a number of rows, out
        of as many as `fit` was given. A budget assumes that the scored rows are like
        the training rows, unless you give `base_rate`.
    cv : int, splitter, iterable of splits, "auto" or "prefit", default="auto"
        The folds for the out-of-fold scores. An integer gives folds that keep bags,
        groups and the duplicates of a row together. ``"auto"`` reuses the out-of-fold
        scores of an Auto estimator, and uses five folds for any other. With
        ``"prefit"`` or a ``FrozenEstimator``, the estimator is already fitted, and
        `fit` must be given rows that it was not trained on.
    n_jobs : int, default=None
        The number of folds to fit in parallel.

    Attributes
    ----------
    estimator_ : estimator
        The ranker, fitted on all rows.
    threshold_ : float
        The decision threshold on the ranker's scores. `decision_function` returns those
        scores minus this value.
    unlabeled_prior_ : float or None
        The share of positives among the unlabeled rows, as given or estimated.
    $prior_attributes
    base_rate_ : float
        The base rate used.
    classes_ : ndarray of shape (2,)
        The labels of the lowest and the highest label set, which `predict` returns.
    $findings
    n_features_in_, feature_names_in_
        Copied from the ranker, if it has them.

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
        "cv": ["cv_object", StrOptions({"auto", "prefit"})],
    }

    estimator: Any = field(default=None, kw_only=False)
    unlabeled_prior: float | str | None = None
    contamination: tuple[float, float] | None = None
    base_rate: float | None = None
    rule: str = "probability"
    target: float | None = None
    cv: Any = "auto"
    n_jobs: int | None = None

    __metadata_request__fit = {"groups": True}
    _pooling_ = cast("str | None", None)  # an annotation would make it a parameter
    _refusal_ = ""
    _sets_ = cast("list[Any] | None", None)

    @shared_docs
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Fit the ranker, then its probabilities and threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training rows, in any form that the ranker accepts.
        y : array-like of shape (n_samples,) or (n_samples, 2)
            The labels: +1 for positive, -1 for negative and 0 for unlabeled, or any two
            distinct values. With two columns, [bag label, bag id], the bags are
            calibrated instead of the rows. For a ranker of ordered sets with known
            rates, y holds the set ids.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.
        $groups
        $reviewed
        $flagged
        **params
            Additional arguments for the ranker's ``fit``.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            refuse_lazy(X, "X")
            labels = self._read_labels_of(y, sample_weight, reviewed, flagged)
            self._target(1)  # validates the target before any fitting
            ranker, refits = self._ranker(has_bags(labels)), None
            if self.cv == "prefit" or isinstance(ranker, FrozenEstimator):
                check_is_fitted(ranker)
                if labels.are_classes:
                    check_test_labels(ranker, labels.classes)
            else:
                given = {"groups": groups, "reviewed": reviewed, "flagged": flagged}
                given |= {"sample_weight": check_weights(sample_weight, labels.n_rows)}
                refits = Refits.of(ranker, X, y, labels, given | params)
                ranker = refits.fit()
            labels = (as_fitted if refits is None else as_trained)(ranker, labels)
            if refits is not None and not self._takes_own_scores(ranker):
                refits = refits.as_fitted(ranker).grouped(groups, self.cv)
            held_out = self._held_out(ranker, X, labels, refits, groups)
            self._adopt_ranker(ranker, labels)
            if refits is not None:
                found = refits.labels.findings
                self.findings_ += [f for f in found if f not in self.findings_]
            self._calibrate(labels.per_case(), held_out, is_prefit=refits is None)
        return self

    @shared_docs
    def decision_function(self, X: Matrix) -> Array:
        """Return the ranker's scores minus the threshold.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            The shifted scores. `predict` returns the positive class where they are
            above zero.
        """
        check_is_fitted(self)
        return ranking_scores(self.estimator_, X) - self.threshold_

    @shared_docs
    def predict_proba(self, X: Matrix) -> Array:
        """Return the probabilities that each row is truly negative and truly positive.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The probabilities, which do not depend on `rule`.
        """
        check_is_fitted(self)
        if self._pooling_ is not None:
            raise ValueError(
                "This model was calibrated on labels of bags, which do not tell a "
                "single row's probability. Use bag_predict_proba."
            )
        return self._probabilities(self.decision_function(X))

    @available_if(lambda self: self._pooling_ is not None)
    @shared_docs
    def bag_decision_function(self, X: Matrix, bags: ArrayLike) -> Array:
        """Return each bag's score minus the threshold, for a model fitted on bags.

        $bags

        Returns
        -------
        ndarray of shape (n_bags,)
            The shifted scores, in the order in which the bags first appear.
        """
        return self._pooled(X, bags)

    @shared_docs
    def bag_predict_proba(self, X: Matrix, bags: ArrayLike) -> Array:
        """Return each bag's probabilities, if the model was fitted on bags.

        $bags

        Returns
        -------
        ndarray of shape (n_bags, 2)
            The probabilities of being negative and positive, in the order in which the
            bags first appear.
        """
        return self._probabilities(self._pooled(X, bags))

    @shared_docs
    def bag_predict(self, X: Matrix, bags: ArrayLike) -> Array:
        """Return each bag's label according to `rule`, for a model fitted on bags.

        $bags

        Returns
        -------
        ndarray of shape (n_bags,)
            The labels, in the order in which the bags first appear.
        """
        return self.classes_[(self._pooled(X, bags) > 0).astype(int)]

    def get_metadata_routing(self) -> Any:
        """Return this estimator's metadata requests, merged with its ranker's.

        Returns
        -------
        MetadataRequest
            The requests.
        """
        routing = super().get_metadata_routing()
        for name, request in requests_of(self._ranker()).items():
            name = request if isinstance(request, str) else name
            if routing.fit.requests.get(name) is None:
                routing.fit.add_request(param=name, alias=bool(request))
        return routing

    def _probabilities(self, scores: Array) -> Array:
        if self._refusal_:
            raise ValueError(self._refusal_)
        return self._curve_.of_both(scores + self.threshold_)

    def _pooled(self, X: Matrix, bags: ArrayLike) -> Array:
        check_is_fitted(self)
        if self._pooling_ is None:
            raise ValueError(
                "This model was fitted on rows. Fit it on encode_bags(...)."
            )
        return bag_scores_of(self.estimator_, X, bags) - self.threshold_

    def _score(self, X: Matrix, y: Any, weights: Any, marks: dict[str, Any]) -> float:
        if self._sets_ is not None and not _are_true_labels(y, self._sets_):
            scores = self.decision_function(X)
            return set_auc_score(y, scores, order=self._sets_, sample_weight=weights)
        return super()._score(X, y, weights, marks)

    def _auc(self, X: Matrix, y: Any, weights: Any, marks: dict[str, Any]) -> float:
        if self._pooling_ is None:
            return super()._auc(X, y, weights, marks)
        scores = case_scores(self.estimator_, X, read_labels_on_bags(y))
        return bag_auc_score(y, scores, sample_weight=weights)

    def _ranker(self, has_bags: bool = False) -> Any:
        if self.estimator is not None:
            return self.estimator
        cv = "auto" if isinstance(self.cv, str) else self.cv
        return (AutoBagAUC if has_bags else AutoAUC)(cv=cv)

    def _read_labels_of(
        self, y: Any, weights: Any, reviewed: Any, flagged: Any
    ) -> Labels:
        ranker = self.estimator
        ranker = final_step(
            ranker.estimator if isinstance(ranker, FrozenEstimator) else ranker
        )
        if not _holds_rated_sets(ranker, y, weights):
            is_of_sets = isinstance(ranker, SetRanker)
            return labels_for(
                self if ranker is None or is_of_sets else ranker,
                y,
                weights,
                reviewed,
                flagged,
            )
        if self.unlabeled_prior is not None or self.contamination is not None:
            raise ValueError(
                "The sets' rates already give their shares of positives. Leave out "
                "unlabeled_prior and contamination."
            )
        return labels_for(ranker, y, weights, reviewed, flagged)

    def _takes_own_scores(self, ranker: Any) -> bool:
        is_open = self.cv == "auto" or self.estimator is None
        return is_open and hasattr(ranker, "_fold_roles_")

    def _held_out(
        self, ranker: Any, X: Matrix, labels: Labels, refits: Refits | None, groups: Any
    ) -> HeldOut:
        """Return the out-of-fold scores of the rows, and the final model's scores.

        ``refits`` is None for a prefit ranker. It has not seen these rows, so its own
        scores are already held out.
        """
        final = case_scores(ranker, X, labels)
        if np.ndim(final) != 1:
            raise ValueError(
                f"{type(ranker).__name__} takes the three label codes for three "
                "classes. Fit it on the labelled rows alone."
            )
        check_same_length("X", len(final), labels.n_rows)
        if refits is None:
            return HeldOut(final, final=final)
        if self._takes_own_scores(ranker) and (own := own_held_out(ranker, labels)):
            scores = own.scores
        else:
            scores = refits.held_out(self.cv, groups, final, self.n_jobs).scores
        if not takes_codes(ranker) and scores_show_review(
            scores.take, labels.per_case()
        ):
            refuse_picked()
        if any(np.isnan(scores[rows.rows]).all() for rows in labels.outer):
            warn(
                "A set has only one distinct row, or lies in one fold, so none can be "
                "held out and the probabilities are overconfident. Label more rows, or "
                "change cv."
            )
            scores = final
        return HeldOut(scores, final=final)

    def _adopt_ranker(self, ranker: Any, labels: Labels) -> None:
        self.estimator_ = ranker
        for name in "n_features_in_", "feature_names_in_":
            if hasattr(ranker, name):
                setattr(self, name, getattr(ranker, name))
        if labels.are_classes:
            self._note_labels(labels)
        else:
            self.classes_, self._sets_ = labels.classes, labels.values.tolist()
        if has_bags(labels):
            self._pooling_ = getattr(last_step(ranker), "pooling", "max")
        self.findings_ = list(getattr(last_step(ranker), "findings_", []))

    def _calibrate(self, labels: Labels, held_out: HeldOut, is_prefit: bool) -> None:
        """Set the prior, the calibration curve and the threshold."""
        prior: Any = self.unlabeled_prior
        self.unlabeled_prior_interval_: tuple[float, ...] | None = None
        if is_estimated := prior == "auto":
            prior, ranker = None, last_step(self.estimator_)
            if (
                ends := getattr(ranker, "unlabeled_prior_interval_", None)
            ) and not is_prefit:
                prior, self.unlabeled_prior_interval_ = ranker.unlabeled_prior_, ends
            elif UNLABELED in labels.codes:
                scores = clipped_scores(labels, held_out)
                found = prior_interval_of(labels, as_counts(labels.sets), scores)
                prior, self.unlabeled_prior_interval_ = found.estimate, found[1:]
        calibrated = calibrate_scores(
            labels, held_out, prior, is_estimated, self.contamination, self.base_rate
        )
        self.unlabeled_prior_ = prior
        self._curve_, self.base_rate_, *_ = calibrated.calibration
        self._refusal_ = calibrated.calibration.refusal
        if self._refusal_ and (self.rule != "budget" or self.base_rate is not None):
            raise ValueError(self._refusal_)
        rows = join(as_counts_together(labels.sets))
        target = self._target(rows.mass.sum())
        if self.rule == "probability":
            self.threshold_ = self._curve_.score_at(target)
        elif self.rule == "budget" and self.base_rate is None:
            final = cast(Array, held_out.final)
            self.threshold_, reached = budget_cut(final, held_out.filled, rows, target)
        else:
            self.threshold_, reached = cut_by_rates(calibrated, self.rule, target)
        if self.rule == "budget":
            warn_of_unused_budget(target, reached, len(rows))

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._ranker()).input_tags
        return tags


def _holds_rated_sets(ranker: Any, y: Any, sample_weight: Any) -> bool:
    """Return whether the ranker takes ordered sets and y holds sets of known rates."""
    if not isinstance(ranker, SetRanker):
        return False
    known = order_of(ranker.order, getattr(ranker, "rates", "auto"))
    if _are_true_labels(y, () if known is None else known):
        return False
    labels = labels_for(ranker, y, sample_weight)
    has_rates = None not in labels.known_shares
    if not has_rates and len(labels.sets) > 2 and not are_codes(labels.values):
        raise ValueError(
            "Probabilities need each set's share of positives. Use those shares as the "
            "ids, or give them to AutoSetAUC as rates={id: share, ...}."
        )
    return has_rates


def _are_true_labels(y: Any, set_ids: Any) -> bool:
    """Return whether y holds label codes or booleans rather than these set ids."""
    values = {*factorize(label_column(y))[0]}
    return values <= {-1, 0, 1} and not values <= {*set_ids}
