"""How far each row's place in the list rests on the luck of the labels."""

import warnings
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_scalar

from .._base import (
    cannot_take,
    final_step,
    labels_for,
    params_for,
    ranking_scores,
    seeded_generator,
)
from .._core.types import Array
from .._estimators.one_vs_rest import OneVsRestAUC
from .._labels import check_share, number_groups
from .._utils.alignment import pairs_rows
from ..model_selection import evaluate_fit


@dataclass(frozen=True, eq=False)
class RankIntervals:
    """Each row's ranks over refits, where 1 is the top of the list.

    Attributes
    ----------
    median, low, high : ndarray of shape (n_samples,)
        The typical rank, and the ends of its interval.
    ranks : ndarray of shape (n_resamples, n_samples)
        Those of every refit.
    """

    median: Array
    low: Array
    high: Array
    ranks: Array = field(repr=False)

    def chance_in_top(self, k: int) -> Array:
        """Return the share of the refits in which each row is among the highest k.

        Parameters
        ----------
        k : int
            The length of the list.

        Returns
        -------
        ndarray of shape (n_samples,)
            From 0 to 1.
        """
        return np.mean(self.ranks <= k, axis=0)


@pairs_rows
def rank_intervals(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    n_resamples: int = 20,
    confidence: float = 0.9,
    random_state: Any = 0,
    **fit_params: Any,
) -> RankIntervals:
    """Fit again on bootstrap samples, and see how far each row moves in the list.

    Every row is ranked by a held-out score, among all rows, the labelled ones too.

    Parameters
    ----------
    estimator : estimator
        A ranker of rows that takes ``sample_weight``, fitted or not. It is cloned.
    X : data frame or array-like of shape (n_samples, n_features)
        The training rows.
    y : array-like of shape (n_samples,)
        Their labels.
    n_resamples : int, default=20
        The number of refits.
    confidence : float in (0, 1), default=0.9
        The share of the refits that an interval holds.
    random_state : int, RandomState or None, default=0
        Seeds the samples.
    **fit_params : array-like
        As for ``fit``. With ``groups``, whole groups are drawn.

    Returns
    -------
    RankIntervals
        The intervals, and ``chance_in_top(k)``.

    Examples
    --------
    >>> from sklearn_wauc import WSAUC, datasets, inspection
    >>> X, truth = datasets.make_gaussian_ranking(300, 3, random_state=0)
    >>> found = inspection.rank_intervals(WSAUC(), X, truth)
    >>> int(found.chance_in_top(10).sum().round())
    10
    """
    check_scalar(n_resamples, "n_resamples", Integral, min_val=2)
    tail, random = (
        (1 - check_share(confidence, "confidence")) / 2,
        seeded_generator(random_state),
    )
    if isinstance(final_step(estimator), OneVsRestAUC):
        raise ValueError(
            "rank_intervals is for one outcome. Pass its ranker and its labels."
        )
    labels = labels_for(
        estimator, y, fit_params.pop("sample_weight", None)
    ).require_two()
    if not labels.are_of_single_rows:
        raise ValueError(
            "rank_intervals is for labels on rows, and not on bags or sets."
        )
    if not params_for(estimator, {"sample_weight": 1}):
        raise cannot_take(final_step(estimator), "sample_weight")
    groups, ranks = number_groups(fit_params.get("groups"), labels.n_rows), []
    for _ in range(n_resamples):
        weights = _drawn(labels.set_of_row, groups, random)
        marks = fit_params | {
            "sample_weight": weights * (1 if labels.weights is None else labels.weights)
        }
        model = clone(estimator)
        seeds = [name for name in model.get_params() if name.endswith("random_state")]
        model.set_params(**dict.fromkeys(seeds, int(random.integers(2**30))))
        # A fit to all rows gives the same warnings once.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            scores = _held_out(model.fit(X, y, **params_for(model, marks)), X, y, marks)
        ranks.append(np.lexsort([random.random(len(scores)), -scores]).argsort() + 1)
    median = np.quantile(ranks, 0.5, axis=0, method="nearest")
    low = np.quantile(ranks, tail, axis=0, method="lower")
    high = np.quantile(ranks, 1 - tail, axis=0, method="higher")
    return RankIntervals(median, low, high, np.array(ranks))


def _drawn(strata: Array, groups: Array | None, random: np.random.Generator) -> Array:
    """How often each row is drawn. Groups are drawn among those with like labels."""
    units = (
        np.arange(len(strata))
        if groups is None
        else np.unique(groups, return_inverse=True)[1]
    )
    of_units = np.zeros(units.max() + 1, int)
    np.bitwise_or.at(of_units, units, 1 << strata)
    alike = (np.flatnonzero(of_units == kind) for kind in np.unique(of_units))
    drawn = np.concatenate([random.choice(each, len(each)) for each in alike])
    return np.bincount(drawn, minlength=len(of_units))[units].astype(float)


def _held_out(model: Any, X: Any, y: Any, marks: dict[str, Any]) -> Array:
    scores = getattr(model, "held_out_scores_", None)
    if scores is None:
        scores = evaluate_fit(model, X, y, **marks, baseline=False).scores
    if scores is None or np.isnan(scores).any():
        own = ranking_scores(model, X)
        return own if scores is None else np.where(np.isnan(scores), own, scores)
    return scores
