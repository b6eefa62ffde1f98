"""AutoSetAUC: one call on a raw table whose rows come in ordered sets."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from .._base import (
    AUTO,
    SetRanker,
    seeded_generator,
    shared_docs,
    warn_if_misaligned,
    with_parameters,
)
from .._core.data import as_counts
from .._core.types import Array
from .._core.weak import ContrastedSets
from .._labels import (
    Labels,
    calibrate,
    check_same_length,
    read_rated_sets,
    require_few_sets,
    summarise_sets,
)
from .blended import BlendedRanker, judge_held_out
from .folded import Given


def _knows_rates(model: "AutoSetAUC") -> bool:
    if getattr(model, "rates_", None) is None:
        raise AttributeError(
            "Probabilities need a model fitted on sets whose shares of positives are "
            "known. Use those shares as ids, or pass rates={id: share, ...}."
        )
    return True


@shared_docs
@with_parameters
class AutoSetAUC(SetRanker, BlendedRanker):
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

    _constraints = BlendedRanker._constraints | {"rates": [AUTO, Mapping, None]}
    __metadata_request__fit = {"groups": True}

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

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            warn_if_misaligned(X, y=y, sample_weight=sample_weight, groups=groups)
            X, random = self._table(X, reset=True), seeded_generator(self.random_state)
            labeled, rates = read_rated_sets(y, self.order, self.rates, sample_weight)
            check_same_length("X", X.shape[0], labeled.n_rows)
            require_few_sets(len(labeled.sets))
            self._note_labels(labeled)
            self.sets_, self.rates_ = labeled.values, rates
            supervision = ContrastedSets(labeled.sets, rates, labeled.n_rows)
            given = Given(X, sample_weight, groups)
            problem = self._problem(given, supervision, random)
            held_out = self._fit_blend(problem, supervision, random).held_out
            sample = problem.distinct.sample
            del problem  # its views are the largest arrays, and scoring needs room
            final = self._place_scores(X, held_out, sample, labeled.outer)
            self.held_out_auc_ = judge_held_out(supervision, self.held_out_scores_)
            self._report(f"held-out AUC {self.held_out_auc_:.4f}")
            self._warn_unless_ordered(self.held_out_auc_, labeled.sets)
            self._calibrate(labeled, final)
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

    def _calibrate(self, labeled: Labels, final: Array) -> None:
        is_untested, sets = np.isnan(self.held_out_scores_), as_counts(labeled.sets)
        scores = np.where(is_untested, final, self.held_out_scores_)
        self.set_scores_ = np.array([rows.mean(scores) for rows in labeled.sets])
        self.base_rate_: float | None = None
        if self.rates_ is not None:
            if not is_untested.all():
                sets = [rows[~is_untested[rows.rows]] for rows in sets]
            evidence = summarise_sets(sets, scores, [1] * len(sets))
            found = calibrate(evidence, shares=self.rates_.tolist())
            self._curve_, self.base_rate_ = found.curve, found.base_rate
