"""AutoAUC: one call on a raw table, whatever the labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base import seeded_generator, shared_docs, with_parameters
from .._core.data import as_counts
from .._core.types import Array
from .._core.weak import doubting_mixture, fit_mixture
from .._labels import UNLABELED, LabeledSets, prior_interval_of, suspicion
from .blended import BlendedRanker, auc_of_tested
from .folded import FoldedRowRanker, Given


@shared_docs
@with_parameters
class AutoAUC(FoldedRowRanker, BlendedRanker):
    """Rank the rows of a raw table, from clean, noisy, positive-only or few labels.

    It encodes the table, fits linear, additive, kernel and tree models in folds, and
    blends them by how well each ranks the rows that it did not see.

    Parameters
    ----------
    $members
    max_fpr : float in (0, 1], default=1.0
        Below 1, the blend's weights favour the top of the list, down to this
        false-positive rate. `score` and the held-out AUCs are still of the whole list.
    $blend_effort

    Attributes
    ----------
    held_out_auc_ : float
        :func:`~sklearn_wauc.metrics.weak_auc_score` of the held-out scores; NaN if
        the labels are too few for that.
    suspicion_ : ndarray of shape (n_samples,)
        For each training row, from its held-out score: the chance that its label
        is wrong or, if unlabeled, that it is positive.
    unlabeled_prior_ : float or None
        The estimated share of positives among the unlabeled rows, if there are any.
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
    cv: Any = 4
    max_fpr: float = 1.0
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
        reviewed: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may hold text, dates and gaps.
        $labels
        $groups
        $reviewed

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            X, random = self._table(X, reset=True), seeded_generator(self.random_state)
            given = Given(X, sample_weight, groups)
            labeled, supervision, problem = self._row_problem(
                given, y, reviewed, random
            )
            held_out = self._fit_blend(problem, supervision, random).held_out
            sample = problem.distinct.sample
            del problem  # its views are the largest arrays, and scoring needs room
            self._judge(labeled, self._place_scores(X, held_out, sample, labeled.outer))
        return self

    def _judge(self, labeled: LabeledSets, final: Array) -> None:
        """Set all that comes from held-out scores, or else from the final ones."""
        is_tested = ~np.isnan(self.held_out_scores_)
        scores = np.where(is_tested, self.held_out_scores_, final)
        self.held_out_auc_ = auc_of_tested(self.held_out_scores_, *labeled.outer)
        self._report(f"held-out AUC {self.held_out_auc_:.4f}")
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
