"""AutoSetAUC: an ensemble ranker for raw tables whose rows come in ordered sets."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from .._auto import (
    BLEND_CONSTRAINTS,
    BlendSettings,
    blend_attributes,
    build_dataset,
    decision_columns,
    evaluate_blend,
    finish_on_all_rows,
    fit_blend,
    set_blend_params,
    table_of,
)
from .._base import AUTO, SetRanker, shared_docs, warn_unless_ordered, with_parameters
from .._core.types import Array
from .._evaluation import HeldOut, percentiles_of, summarise_scores
from .._labels import LabelsOnSets, read_labels_on_sets
from .._tables import with_time


def _knows_rates(model: "AutoSetAUC") -> bool:
    if getattr(model, "rates_", None) is None:
        raise AttributeError(
            "Probabilities need a model fitted on sets whose shares of positives are "
            "known. Use those shares as ids, or pass rates={id: share, ...}."
        )
    return True


@shared_docs
@with_parameters
class AutoSetAUC(SetRanker):
    """Rank the rows of a raw table, from unlabeled sets with different positive rates.

    This is :class:`AutoAUC` for data with no labels on rows. y holds the id of each
    row's set, and a greater id means a greater share of positives. `fit` warns if the
    out-of-fold scores do not reproduce that order.

    Parameters
    ----------
    order : array-like, default=None
        The set ids, from the lowest share of positives to the highest. It is required
        if the ids are names, unless `rates` is a dict.
    rates : dict, "auto" or None, default="auto"
        The share of positives in each set, keyed by id. Known rates enable
        `predict_proba`. ``"auto"`` uses the ids themselves as rates if they all lie in
        [0, 1] and some are fractional. ``None`` uses only the order of the ids.
    $members
    $monotonic_cst
    $blend_effort

    Attributes
    ----------
    sets_ : ndarray of shape (n_sets,)
        The set ids, from the lowest share of positives to the highest.
    rates_ : ndarray of shape (n_sets,) or None
        The share of positives in each set, or None if the shares are unknown.
    base_rate_ : float or None
        The share of positives among all training rows, or None if `rates_` is None.
    set_scores_ : ndarray of shape (n_sets,)
        The mean out-of-fold score of each set. It should increase along `sets_`.
    held_out_auc_ : float
        The :func:`~sklearn_wauc.metrics.set_auc_score` of the out-of-fold scores. It is
        closer to 0.5 than the AUC on true labels, and much closer if the sets have
        similar shares of positives.
    $figure_attributes
    $forecast_scores
    $blend_attributes

    Examples
    --------
    >>> from sklearn_wauc import AutoSetAUC
    >>> from sklearn_wauc.datasets import make_gaussian_ranking, make_sets
    >>> X, truth = make_gaussian_ranking(2000, auc=0.9, random_state=0)
    >>> rows, rates, _ = make_sets(X, truth, priors=[0.2, 0.4, 0.9], random_state=0)
    >>> model = AutoSetAUC().fit(rows, rates)
    >>> round(model.score(X, truth), 1)
    0.9
    >>> print(model.predict_proba(rows)[:, 1].mean().round(1))
    0.5
    """

    _constraints = BLEND_CONSTRAINTS | {"rates": [AUTO, Mapping, None]}
    _allows_nan = True
    __metadata_request__fit = {"groups": True, "time": True}
    set_params = set_blend_params

    order: ArrayLike | None = None
    rates: Any = "auto"
    members: Any = "auto"
    encoder: Any = "auto"
    embedder: Any = None
    monotonic_cst: Any = None
    cv: Any = "auto"
    max_samples: int = 200_000
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: int = 0

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Fit the ensemble. If fitting fails, any previously fitted model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may contain text, dates and missing values.
        y : array-like of shape (n_samples,)
            The id of each row's set.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.
        $groups
        $time

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            table, settings = table_of(X), BlendSettings.of(self)
            labels = read_labels_on_sets(y, self.order, self.rates, sample_weight)
            labels = with_time(labels, time, self.cv, self.encoder)

            dataset = build_dataset(table, labels, groups, settings)
            labels = dataset.screened(labels)
            fitted = fit_blend(dataset, labels, settings)
            del dataset  # frees memory for scoring the rows outside the sample
            fitted = finish_on_all_rows(fitted, labels, settings)
            evaluation = evaluate_blend(fitted)
            warn_unless_ordered(evaluation.auc.estimate, labels.sets)

            shared = blend_attributes(table, labels, fitted, evaluation)
            self._set_fitted(shared | _set_attributes(labels, fitted.held_out))
            self._report(f"held-out AUC {self.held_out_auc_:.4f}")
        return self

    @available_if(_knows_rates)
    @shared_docs
    def predict_proba(self, X: Any) -> Array:
        """Return the probabilities that each row is truly negative and truly positive.

        This method is available only if the sets' `rates` are known. The probabilities
        hold for rows drawn like the training set as a whole. `predict` does not use
        them.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The probabilities. The second column is an increasing function of the score,
            so it ranks the rows in the same order.
        """
        return self._curve_.of_both(self.decision_function(X))

    @shared_docs
    def percentile(self, X: Any) -> Array:
        """Return each row's percentile among the training rows, as in ``AutoAUC``.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            The percentiles, from 0 to 100.
        """
        return percentiles_of(self, self.decision_function(X))

    def _decision(self, X: Any) -> Array:
        return decision_columns([self], X)[:, 0]


def _set_attributes(labels: LabelsOnSets, held_out: HeldOut) -> dict[str, Any]:
    found: dict[str, Any] = {
        "sets_": labels.values,
        "rates_": labels.rates,
        "set_scores_": np.array([rows.mean(held_out.filled) for rows in labels.sets]),
        "base_rate_": None,
    }
    # Fall back on in-sample scores if an outer set has no out-of-fold score.
    summary = summarise_scores(labels, held_out.scores) or summarise_scores(
        labels, held_out.filled
    )
    if summary is not None:
        curve, base_rate, *_ = summary.calibration(None)
        found |= {"_curve_": curve, "base_rate_": base_rate}
    return found
