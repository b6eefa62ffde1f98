"""AutoSetAUC: one call on a raw table whose rows come in ordered sets."""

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
    """Rank the rows of a raw table with no labels, from sets with different rates.

    It is :class:`AutoAUC` for a y that holds each row's set, where a greater id means
    a greater share of positives. It warns if held-out rows show no such order.

    Parameters
    ----------
    order : array-like, default=None
        The ids from the lowest share to the highest; needed if they are names that
        `rates` does not rank.
    rates : dict, "auto" or None, default="auto"
        Each id's share of positives, which gives the model `predict_proba`. ``"auto"``
        takes the ids as those shares if all lie in [0, 1] and some are fractions. With
        ``None`` only their order is used.
    $members
    $monotonic_cst
    $blend_effort

    Attributes
    ----------
    sets_ : ndarray of shape (n_sets,)
        The ids, from the lowest share to the highest.
    rates_ : ndarray of shape (n_sets,) or None
        Their shares of positives, if those are known.
    base_rate_ : float or None
        Then the share of positives among all the training rows.
    set_scores_ : ndarray of shape (n_sets,)
        Each set's mean held-out score, which should rise.
    held_out_auc_ : float
        :func:`~sklearn_wauc.metrics.set_auc_score` of the held-out scores. It lies
        nearer to 0.5 than the true AUC, by far if the sets' shares are close.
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
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may hold text, dates and gaps.
        y : array-like of shape (n_samples,)
            Each row's set.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.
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
            del dataset  # to make room for the rows outside its sample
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
        """Return the probabilities of being truly negative and truly positive.

        They need the sets' `rates`, and hold for rows like all the training rows
        together. `predict` does not use them.

        $rows

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A rising curve of the score, so it never reorders rows.
        """
        return self._curve_.of_both(self.decision_function(X))

    @shared_docs
    def percentile(self, X: Any) -> Array:
        """Return each row's place among the training rows, as in ``AutoAUC``.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            From 0 to 100.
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
    # If no row of a set could be held out, the model's own scores must do.
    summary = summarise_scores(labels, held_out.scores) or summarise_scores(
        labels, held_out.filled
    )
    if summary is not None:
        curve, base_rate, *_ = summary.calibration(None)
        found |= {"_curve_": curve, "base_rate_": base_rate}
    return found
