"""AutoAUC: one call on a raw table, whatever the labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base import seeded_generator, shared_docs, with_parameters
from .._core.curves import auc
from .._core.data import as_counts
from .._core.types import Array
from .._core.weak import doubting_mixture, fit_mixture
from .._labels import UNLABELED, LabeledSets, prior_interval_of, suspicion
from .blended import BlendedRanker
from .folded import FoldedRowRanker, Given


@shared_docs
@with_parameters
class AutoAUC(FoldedRowRanker, BlendedRanker):
    """Rank the rows of a raw table, from clean, noisy, positive-only or few labels.

    It encodes the table, fits linear, additive, kernel and tree models in folds, and
    blends them by how well each ranks the rows that it did not see.

    Parameters
    ----------
    members : list or "auto", default="auto"
        The models to blend: any of ``"linear"``, ``"additive"``, ``"kernel"``,
        ``"forest"``, ``"boosted"`` and ``"wide"``, rankers of this package, and
        scikit-learn classifiers. ``"auto"`` is the first five, which see the 256 to
        512 fullest columns. If there are more, as with text, it adds ``"wide"``, a
        linear model of them all.
    encoder : transformer, "auto" or None, default="auto"
        Turns X into numbers, which may be NaN. ``"auto"`` is
        :class:`~sklearn_wauc.preprocessing.TableEncoder`, except for a matrix of
        numbers. ``None`` takes X as it is.
    cv : int, splitter or iterable of splits, default=4
        The folds. With a number they are stratified, and keep together the rows of
        each of ``groups`` and the copies of a row.
    max_fpr : float in (0, 1], default=1.0
        Below 1, the blend's weights favour the top of the list, down to this
        false-positive rate. `score` and the held-out AUCs are still of the whole list.
    max_samples : int, default=200000
        The most rows to fit on. Past it, the large sets are sampled and the rare
        ones kept whole. All rows are scored.
    n_jobs : int, default=None
        Threads. ``None`` takes as many as BLAS may use, and -1 all processors. The
        model does not depend on it.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the landmarks and the trees.
    $verbose

    Attributes
    ----------
    members_ : list
        The name of each built-in member, or the fitted estimator.
    weights_ : ndarray of shape (n_members,)
        Their weights in the blend, which sum to 1.
    member_aucs_ : ndarray of shape (n_members,)
        The held-out AUC of each alone.
    held_out_auc_ : float
        :func:`~sklearn_wauc.metrics.weak_auc_score` of the held-out scores; NaN if
        the labels are too few for that.
    held_out_scores_ : ndarray of shape (n_samples,)
        Each training row's score from models, and weights, that did not see its
        label. It is NaN for a row that `cv` trains on but never tests.
    suspicion_ : ndarray of shape (n_samples,)
        For each training row, from its held-out score: the chance that its label
        is wrong or, if unlabeled, that it is positive.
    unlabeled_prior_ : float or None
        The estimated share of positives among the unlabeled rows, if there are any.
    $prior_attributes
    encoder_ : transformer or None
        The fitted encoder.
    n_samples_fit_ : int
        The number of rows fitted on.
    intercept_ : ndarray of shape (1,)
        Puts zero midway between the highest and lowest sets' mean scores.
    classes_ : ndarray of shape (2,)
        The labels of the lowest and the highest set.
    n_features_in_ : int
        The number of columns seen in fitting.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had text names.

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
            held_out = self._fit_blend(problem, supervision, random)
            sample = problem.distinct.sample
            del problem  # its views are the largest arrays, and scoring needs room
            self._judge(labeled, self._place_scores(X, held_out, sample, labeled.outer))
        return self

    def _judge(self, labeled: LabeledSets, final: Array) -> None:
        """Set all that comes from held-out scores, or else from the final ones."""
        is_tested = ~np.isnan(self.held_out_scores_)
        scores = np.where(is_tested, self.held_out_scores_, final)
        low, high = (rows[is_tested[rows.rows]] for rows in labeled.outer)
        self.held_out_auc_ = auc(scores, high, low) if low and high else float("nan")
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
