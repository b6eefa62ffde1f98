"""CalibratedRanker: probabilities and a threshold from weak labels."""

from dataclasses import field, replace
from numbers import Real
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
    SetRanker,
    bag_scores_by_row,
    bag_scores_of,
    final_step,
    ranking_scores,
    requests_of,
    shared_docs,
    takes_codes,
    warn_if_misaligned,
    with_parameters,
)
from .._core.types import Array, Matrix
from .._labels import (
    Bags,
    Labels,
    are_codes,
    as_fitted,
    before_review,
    check_same_length,
    check_test_labels,
    check_weights,
    factorize,
    group_by_label,
    label_column,
    last_step,
    order_of,
    read_bags,
    read_rated_sets,
    refuse_lazy,
    scores_show_review,
    warn_of_picked,
    with_flags,
)
from .._utils.sklearn_private import HasMethods, Interval, StrOptions
from .._utils.warn import warn
from ..metrics import bag_auc_score, set_auc_score
from ..metrics._shared import by_bag
from .calibrating import CalibratingRanker
from .held_out import Task, held_out_or_final, labels_for, task_for
from .multi_instance import MultiInstanceAUC
from .wsauc import WSAUC


@shared_docs
@with_parameters
class CalibratedRanker(MetaEstimatorMixin, CalibratingRanker):
    """Give a ranker probabilities of the true class, and a threshold.

    Both are fitted to held-out scores, allowing for how mixed each set is. The
    probability is a mean of logistic curves of the score, over all that the labels
    allow, so it never reorders rows. It warns if they allow too much.

    Parameters
    ----------
    estimator : estimator, default=None
        A ranker of this package or any classifier; by default :class:`WSAUC`, or
        :class:`MultiInstanceAUC` for bags. Of three label codes, a classifier is
        fitted on the labelled rows.
    unlabeled_prior : float in [0, 1], "auto" or None, default=None
        The share of positives among the unlabeled rows, which is needed if they
        stand in for one of the classes. ``"auto"`` takes the ranker's own
        estimate, or else that of :func:`~sklearn_wauc.metrics.prior_interval`;
        the probabilities then average over every plausible prior. Random verdicts
        in ``reviewed`` tell the prior, so that it is not needed.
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
        budget is a count, out of as many rows as `fit` had. They are taken to be like
        those rows, unless you give a `base_rate`.
    cv : int, splitter, iterable of splits or "prefit", default=5
        The folds for held-out scores. A number of them keeps bags, groups and the
        copies of a row whole. With ``"prefit"``, or a ``FrozenEstimator``, the
        estimator is already fitted, and `fit` must be given other rows.
    n_jobs : int, default=None
        The number of folds to fit at once.

    Attributes
    ----------
    estimator_ : estimator
        The ranker, fitted on all rows.
    threshold_ : float
        The cut, on the ranker's scores. `decision_function` is those less this.
    unlabeled_prior_ : float or None
        The prior given or estimated.
    $prior_attributes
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

    __metadata_request__fit = {"groups": True}
    _pooling_ = cast("str | None", None)  # an annotation would make it a parameter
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
            Whatever the ranker takes.
        y : array-like of shape (n_samples,) or (n_samples, 2)
            +1 for positive, -1 for negative and 0 for unlabeled; any two values; or
            [bag label, bag id], in which case it is the bags that are calibrated. For
            a ranker of ordered sets, their ids, if it knows their rates.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.
        $groups
        $reviewed
        $flagged
        **params
            Further arguments of the ranker's ``fit``.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            warn_if_misaligned(X, y=y, sample_weight=sample_weight, groups=groups)
            refuse_lazy(X, "X")
            given = {"groups": groups, "reviewed": reviewed, "flagged": flagged}
            given |= params
            if (rated := _rated_sets(self.estimator, y, sample_weight)) is None:
                self._fit_on_labels(X, y, sample_weight, given)
            else:
                self._fit_on_sets(X, y, sample_weight, given, *rated)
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
        if self._pooling_ is not None:
            warn(
                "This model was calibrated on bags. These are the probabilities of "
                "bags that score as the rows do, and far too high for the rows "
                "themselves. Use bag_predict_proba."
            )
        return self._curve_.of_both(ranking_scores(self.estimator_, X))

    @available_if(lambda self: self._pooling_ is not None)
    @shared_docs
    def bag_decision_function(self, X: Matrix, bags: ArrayLike) -> Array:
        """Return each bag's score less the threshold, if the model was fitted on bags.

        $bags

        Returns
        -------
        ndarray of shape (n_bags,)
            In the order in which the bags first appear.
        """
        return self._pooled(X, bags)

    @shared_docs
    def bag_predict_proba(self, X: Matrix, bags: ArrayLike) -> Array:
        """Return each bag's probabilities, if the model was fitted on bags.

        $bags

        Returns
        -------
        ndarray of shape (n_bags, 2)
            In the order in which the bags first appear.
        """
        scores = self._pooled(X, bags) + self.threshold_
        return self._curve_.of_both(scores)

    @shared_docs
    def bag_predict(self, X: Matrix, bags: ArrayLike) -> Array:
        """Return each bag's label by the `rule`, if the model was fitted on bags.

        $bags

        Returns
        -------
        ndarray of shape (n_bags,)
            In the order in which the bags first appear.
        """
        return self.classes_[(self._pooled(X, bags) > 0).astype(int)]

    def get_metadata_routing(self) -> Any:
        """Request what this estimator takes, and what its ranker has requested.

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
        scores = self._scores_to_pool(X, read_bags(y))
        return bag_auc_score(y, scores, pooling=self._pooling_, sample_weight=weights)

    def _scores_to_pool(self, X: Matrix, bags: Bags | None) -> Array:
        if bags is not None and _blends_bags(self.estimator_):
            return bag_scores_by_row(self.estimator_, X, bags.bag_of_row)
        return ranking_scores(self.estimator_, X)

    def _ranker(self, has_bags: bool = False) -> Any:
        default = MultiInstanceAUC if has_bags else WSAUC
        return default() if self.estimator is None else self.estimator

    def _fit_on_labels(
        self, X: Matrix, y: Any, sample_weight: Any, given: dict[str, Any]
    ) -> None:
        bags = read_bags(y)
        ranks, has_bags = bags.label_of_bag[bags.bag_of_row], bags.ids is not None
        plain = group_by_label(bags.labels, ranks, sample_weight).require_two()
        weights = check_weights(sample_weight, plain.n_rows)
        labeled = before_review(plain, given["reviewed"]).require_two()
        labeled = with_flags(labeled, given["flagged"])
        ranker, groups = self._ranker(has_bags), given["groups"]
        given = {"sample_weight": weights} | given
        task = self._fit_ranker(ranker, X, labels_for(ranker, bags), labeled, given)
        if task is None:
            check_test_labels(ranker, bags.labels)
        held_out = final = self._final_scores(X, labeled, bags if has_bags else None)
        if has_bags:
            groups = bags.bag_of_row if groups is None else groups
            if task and _blends_bags(self.estimator_):
                task = replace(task, bags=bags.bag_of_row)
        elif labeled.verdicts is None:
            labeled = as_fitted(self.estimator_, labeled)
            ranked = getattr(last_step(self.estimator_), "_ranked_", {})
            if task and labeled.verdicts and not ranked["shares"][0]:
                task = replace(task, y=np.maximum(task.y, 0))
        if task:
            held_out = held_out_or_final(
                task, self.cv, labeled, groups, final, self.n_jobs
            )
            if not takes_codes(ranker) and scores_show_review(held_out.take, labeled):
                warn_of_picked(pooled=False)
        self._note_labels(labeled)
        if has_bags:
            pooling = getattr(last_step(self.estimator_), "pooling", "max")
            self._pooling_ = "max" if pooling == "auto" else pooling
            both: list[Any] = [final, np.nan_to_num(held_out, nan=np.inf)]
            labeled, (final, held_out) = by_bag(bags, both, self._pooling_, weights)
        self._calibrate(labeled, final, held_out)

    def _fit_on_sets(
        self,
        X: Matrix,
        y: Any,
        sample_weight: Any,
        given: dict[str, Any],
        labeled: Labels,
        rates: Array,
    ) -> None:
        if self.unlabeled_prior is not None or self.contamination is not None:
            raise ValueError(
                "The sets' rates say how mixed they are. Leave out unlabeled_prior and "
                "contamination."
            )
        given = {"sample_weight": check_weights(sample_weight, labeled.n_rows)} | given
        task = self._fit_ranker(self.estimator, X, label_column(y), labeled, given)
        held_out = final = self._final_scores(X, labeled, None)
        if task:
            groups = given["groups"]
            held_out = held_out_or_final(
                task, self.cv, labeled, groups, final, self.n_jobs
            )
        self.classes_, self._sets_ = np.array([-1, 1]), labeled.values.tolist()
        self._calibrate(labeled, final, held_out, rates)

    def _fit_ranker(
        self,
        ranker: Any,
        X: Matrix,
        y: Array,
        labeled: Labels,
        given: dict[str, Any],
    ) -> Task | None:
        """Set ``estimator_``. There is no task if it was fitted already."""
        self._target(1)
        task = None
        if isinstance(self.cv, str) or isinstance(ranker, FrozenEstimator):
            check_is_fitted(ranker)
        else:
            task = task_for(ranker, X, y, labeled, given)
        self.estimator_ = task.fit() if task else ranker
        for name in "n_features_in_", "feature_names_in_":
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return task

    def _final_scores(self, X: Matrix, labeled: Labels, bags: Bags | None) -> Array:
        final = self._scores_to_pool(X, bags)
        if np.ndim(final) != 1:
            raise ValueError(
                f"{type(self.estimator_).__name__} takes the three label codes for "
                "three classes. Fit it on the labelled rows alone."
            )
        check_same_length("X", len(final), labeled.n_rows)
        return final

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._ranker()).input_tags
        return tags


def _blends_bags(estimator: Any) -> bool:
    return getattr(last_step(estimator), "pooling", None) == "auto"


def _rated_sets(
    estimator: Any, y: Any, sample_weight: Any
) -> tuple[Labels, Array] | None:
    """The sets and their rates, if y holds those for a ranker of sets."""
    ranker = final_step(
        estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator
    )
    if not isinstance(ranker, SetRanker):
        return None
    rates = getattr(ranker, "rates", "auto")
    known = order_of(ranker.order, rates)
    if _are_true_labels(y, () if known is None else known):
        return None
    labeled, found = read_rated_sets(y, ranker.order, rates, sample_weight)
    if found is None and len(labeled.sets) > 2 and not are_codes(labeled.values):
        raise ValueError(
            "Probabilities need each set's share of positives. Use those shares as the "
            "ids, or give them to AutoSetAUC as rates={id: share, ...}."
        )
    return None if found is None else (labeled, found)


def _are_true_labels(y: Any, set_ids: Any) -> bool:
    """Whether y holds label codes or booleans, and not the ids of these sets."""
    values = {*factorize(label_column(y))[0]}
    return values <= {-1, 0, 1} and not values <= {*set_ids}
