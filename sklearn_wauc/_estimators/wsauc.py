"""WSAUC: one estimator for clean, noisy, positive-only and partly labelled data."""

from functools import partial
from numbers import Real
from typing import Self, cast

from numpy.typing import ArrayLike

from .._base import (
    AUTO,
    SHARE,
    TRIM,
    FlaggedRanker,
    LearningRanker,
    shared_docs,
    with_parameters,
)
from .._core.data import Features, RowSet, as_counts
from .._core.losses import Loss
from .._core.protocols import Supervision
from .._core.types import Array, Matrix
from .._core.weak import (
    ReviewedLabels,
    RowLabels,
    Training,
    fit_mixture,
    train,
)
from .._evaluation import prior_interval_of, suspicion
from .._labels import (
    POSITIVE,
    UNLABELED,
    Labels,
    corrected_labels,
    given_shares,
    held_out_linear_scores,
    prior_before_review,
    trimmed_shares,
    with_hedge_as_a_term,
)

# supervised_weight="auto" when unlabeled rows are not trimmed: SAMULT's default.
_UNTRIMMED_WEIGHT = 0.9


@shared_docs
@with_parameters
class WSAUC(LearningRanker, FlaggedRanker):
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
        The prior, given or estimated by :func:`~sklearn_wauc.metrics.prior_interval`
        from held-out scores; ``None`` if none applies.
    $prior_attributes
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

    _tries_fewer_landmarks = True
    _constraints = {
        "trim_positive": [AUTO, TRIM],
        "trim_negative": [AUTO, TRIM],
        "unlabeled_prior": [AUTO, SHARE, None],
        "supervised_weight": [AUTO, SHARE],
    }

    trim_positive: float | str = "auto"
    trim_negative: float | str = "auto"
    unlabeled_prior: float | str | None = "auto"
    supervised_weight: float | str = "auto"
    max_rounds: int = 4
    loss: str | Loss = "auto"

    @shared_docs
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        $labels
        $reviewed
        $flagged

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._fit_checked(X, y, sample_weight, reviewed, flagged)

    def _pools_picked_negatives(self) -> bool:
        return self.supervised_weight == self.trim_negative == "auto"

    def _train(
        self, features: Features, labeled: Labels, earlier: RowLabels
    ) -> tuple[Training, list[RowSet]]:
        """The outcome, and the labels' sets as they index its scores."""
        supervision: Supervision = earlier
        if labeled.verdicts and all(labeled.verdicts):
            supervision = ReviewedLabels(earlier, *labeled.verdicts)
        is_free = (
            self._pools_picked_negatives()
            and self.trim_positive == "auto"
            and self.unlabeled_prior in ("auto", None)
        )
        if labeled.channels is not None and not is_free:
            raise ValueError(
                "flagged cannot be combined with a number for trim_positive, "
                "trim_negative, unlabeled_prior or supervised_weight, which take the "
                "labels for a random sample. Leave those at 'auto'."
            )
        corrected = corrected_labels(
            labeled, partial(held_out_linear_scores, features) if is_free else None
        )
        if (
            corrected.is_reweighted
        ):  # trimming would take its labels for a random sample
            supervision = with_hedge_as_a_term(labeled, corrected)
        learner = self._learner(features, supervision)
        training = train(supervision, learner, self.max_rounds, self._report)
        sets = [*learner.sets[: len(labeled.sets) - 1], learner.sets[-1]]
        if corrected.is_reweighted:
            sets = sets if labeled.pooled_share else as_counts(labeled.sets)
            earlier.start(sets, training.model)
        return training, sets

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        shares = given_shares(self, labeled.codes)
        is_given = isinstance(self.unlabeled_prior, Real) and UNLABELED in labeled.codes
        if is_given:
            prior = prior_before_review(labeled, cast(float, self.unlabeled_prior))
            shares[labeled.codes.index(UNLABELED)] = float(prior)
        self.supervised_weight_: float | None = None
        if self.supervised_weight != "auto":
            self.supervised_weight_ = float(self.supervised_weight)
        elif self.unlabeled_prior is None or len(shares) == 2:
            self.supervised_weight_ = _UNTRIMMED_WEIGHT if len(shares) == 3 else 1.0
        earlier = RowLabels(labeled.sets, shares, self.supervised_weight_)
        training, sets = self._train(features, labeled, earlier)
        self.n_rounds_ = training.n_rounds
        mixture = earlier.mixture(sets, training.reweighted)
        held_out = (training.reweighted or earlier.first).held_out
        doubting = mixture
        if labeled.codes == [UNLABELED, POSITIVE] and self.trim_positive == "auto":
            # The zeros may be negatives, and then ones can be wrong too.
            doubting = fit_mixture(held_out, sets, [shares[0], "auto"])
        self.suspicion_ = suspicion(labeled, doubting)
        trusted = bool(training.reweighted and earlier.first_mixture.shows_wrong_labels)
        found = trimmed_shares(labeled.codes, shares, mixture, trusted)
        self.trim_positive_, self.trim_negative_, self.unlabeled_prior_ = found
        self.unlabeled_prior_interval_: tuple[float, float] | None = None
        if is_given:
            self.unlabeled_prior_ = float(cast(float, self.unlabeled_prior))
        elif self.unlabeled_prior_ is not None:
            self.unlabeled_prior_, low, high = prior_interval_of(
                labeled, sets, held_out
            )
            self.unlabeled_prior_interval_ = low, high
        return self._model(training.model)
