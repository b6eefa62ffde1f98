"""WSAUC: one estimator for clean, noisy, positive-only and partly labelled data."""

from typing import Any

import numpy as np
from scipy.special import expit

from .._base import AUTO, SHARE, TRIM, BinaryRanker, Kernel, LearningRanker, shared_docs
from .._core.data import Features
from .._core.losses import Loss
from .._core.types import Array
from .._core.weak import Share, Trimmed, train
from .._labels import POSITIVE, UNLABELED, LabeledSets, given_shares


@shared_docs
class WSAUC(LearningRanker, BinaryRanker):
    """Maximise AUC from clean, noisy, positive-only or partly labelled data.

    It ranks positives over negatives, or over unlabeled rows. Then it trims the
    rows that look mislabelled and fits again, which maximises the reversed partial
    AUC. The defaults need neither tuning nor scaled columns.

    Parameters
    ----------
    trim_positive : float in [0, 1) or "auto", default="auto"
        The share of the positives to drop, lowest scores first. ``"auto"`` weighs
        each row by the chance that its label is right, if held-out scores show
        that some are wrong; without negatives it trusts the positives.
    trim_negative : float in [0, 1) or "auto", default="auto"
        The same for the negatives, highest scores first.
    unlabeled_prior : float in [0, 1], "auto" or None, default="auto"
        The share of positives among the unlabeled rows. That share is trimmed off
        their top where they rank low, and the rest off their bottom where they
        rank high. ``"auto"`` estimates it, and ``None`` leaves them whole.
    supervised_weight : float in [0, 1] or "auto", default="auto"
        With all three sets, the weight of ranking positives over negatives; the
        rest goes to the two terms with unlabeled rows. ``"auto"`` instead adds the
        trimmed unlabeled rows to the positives and the negatives.
    max_rounds : int, default=4
        The most times to trim and fit again.
    $loss
    $penalty
    $kernel
    $iteration
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    trim_positive_, trim_negative_ : float
        The shares trimmed. An estimate is zero without clear evidence, and may be
        off by 0.1 or more where the classes overlap.
    unlabeled_prior_ : float or None
        The prior, given or (as roughly) estimated; ``None`` if none applies.
    supervised_weight_ : float or None
        The weight used; ``None`` if the unlabeled rows joined the other sets.
    suspicion_ : ndarray of shape (n_samples,)
        For each training row, from its held-out score: the chance that its label
        is wrong or, if unlabeled, that it is positive. Compare rows within a set.
    n_rounds_ : int
        How many times it trimmed.
    $learner_attributes
    $attributes
    $kernel_attributes

    References
    ----------
    Z. Xie, "Weakly Labeled AUC Optimization", thesis, Nanjing University, 2023,
    chapter 4.

    Examples
    --------
    >>> from sklearn_wauc import WSAUC
    >>> from sklearn_wauc.datasets import flip_labels, make_gaussian_ranking
    >>> X, truth = make_gaussian_ranking(4000, auc=0.99, random_state=0)
    >>> model = WSAUC().fit(X, flip_labels(truth, rate=0.2, random_state=0))
    >>> round(model.score(X, truth), 2), round(model.trim_positive_, 1)
    (0.99, 0.2)
    """

    _constraints = {
        "trim_positive": [AUTO, TRIM],
        "trim_negative": [AUTO, TRIM],
        "unlabeled_prior": [AUTO, SHARE, None],
        "supervised_weight": [AUTO, SHARE],
    }

    def __init__(
        self,
        *,
        trim_positive: float | str = "auto",
        trim_negative: float | str = "auto",
        unlabeled_prior: float | str | None = "auto",
        supervised_weight: float | str = "auto",
        max_rounds: int = 4,
        loss: str | Loss = "auto",
        penalty: str = "adaptive",
        alpha: float | str = "auto",
        damp_outliers: bool | str = "auto",
        kernel: Kernel = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        n_components: int | str | None = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.trim_positive = trim_positive
        self.trim_negative = trim_negative
        self.unlabeled_prior = unlabeled_prior
        self.supervised_weight = supervised_weight
        self.max_rounds = max_rounds
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.damp_outliers = damp_outliers
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _learn(self, features: Features, labeled: LabeledSets) -> tuple[Array, float]:
        shares = given_shares(self, labeled.codes)
        self.supervised_weight_: float | None = None
        if self.supervised_weight != "auto":
            self.supervised_weight_ = float(self.supervised_weight)
        elif self.unlabeled_prior is None or len(shares) == 2:
            self.supervised_weight_ = 0.9 if len(shares) == 3 else 1.0
        learner = self._learner(features, labeled.sets)
        trimmed = train(learner, shares, self.supervised_weight_, self.max_rounds)
        self._describe(trimmed, labeled, shares)
        return self._model(learner, trimmed.coef, features, labeled.sets)

    def _describe(
        self, trimmed: Trimmed, labeled: LabeledSets, shares: list[Share]
    ) -> None:
        self.alpha_, self.n_rounds_ = trimmed.alpha, trimmed.n_rounds
        self.trim_positive_ = self.trim_negative_ = 0.0
        self.unlabeled_prior_: float | None = None
        self.suspicion_ = np.zeros(labeled.n_rows)
        for index, (code, rows) in enumerate(
            zip(labeled.codes, labeled.sets, strict=True)
        ):
            odds = trimmed.mixture.log_odds(index, rows)
            self.suspicion_[rows.rows] = expit(-odds if code == POSITIVE else odds)
            share = shares[index]
            if share == "auto":
                if code != UNLABELED and not trimmed.trusted:
                    continue
                share = float(trimmed.mixture.shares[index])
            if code == UNLABELED or share is None:
                self.unlabeled_prior_ = share
            elif code == POSITIVE:
                self.trim_positive_ = round(1 - share, 15)
            else:
                self.trim_negative_ = share
