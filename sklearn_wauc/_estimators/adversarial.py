"""AdversarialAUC: a linear ranker that holds up when rows are tampered with."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .._base import SHARE, BinaryRanker, shared_docs, with_parameters
from .._core.data import Features, as_counts, mean_scores, semi_supervised_terms
from .._core.linear import auto_alpha, minimise_worst_case
from .._core.losses import get_loss
from .._core.types import Matrix
from .._core.weak import purified
from .._evaluation import NORMS, read_attack
from .._labels import Labels, earlier_codes, labels_to_score, needed_shares, prior_for
from .._utils.sklearn_private import StrOptions
from .._utils.warn import warn
from ..metrics import robust_auc_score


@shared_docs
@with_parameters
class AdversarialAUC(BinaryRanker):
    """Maximise the AUC that is left when every row may be moved by `epsilon`.

    For a linear model the worst case is exact: each pair's margin shrinks by
    ``2 * epsilon`` times the dual norm of the weights.

    Parameters
    ----------
    epsilon : float >= 0, default=0.05
        How far a row may move, in the units of X. If that could erase the gap
        between the classes' means, it warns and trains for half the largest usable.
    norm : {"max", "l2", "l1"}, default="max"
        The norm in which that is measured.
    features : array-like, default=None
        The columns that may change, by number, name or mask; by default all.
    $needed_prior
    loss : {"squared_hinge", "hinge", "logistic", "exponential"}, \
            default="squared_hinge"
        The loss of the attacked margin.
    alpha : float >= 0 or "auto", default="auto"
        The L2 penalty. ``"auto"`` is :class:`SAMULT`'s.
    $iteration
    $n_jobs
    $verbose

    Attributes
    ----------
    epsilon_ : float
        The epsilon trained for.
    alpha_ : float
        The penalty used.
    $scales
    $attributes

    References
    ----------
    Z. Yang, "AUC Optimization in Complex Scenarios", talk, 2022.

    Examples
    --------
    >>> from sklearn_wauc import AdversarialAUC
    >>> X, y = [[0, 0.0], [1, 0.0], [3, 0.1], [4, 0.1]], [-1, -1, 1, 1]
    >>> AdversarialAUC(epsilon=0.2).fit(X, y).coef_[0] > 0
    array([ True, False])
    """

    _constraints = {
        "norm": [StrOptions(set(NORMS))],
        "features": ["array-like", None],
        "unlabeled_prior": [SHARE, None],
        "loss": [StrOptions({"squared_hinge", "hinge", "logistic", "exponential"})],
    }

    epsilon: float = 0.05
    norm: str = "max"
    features: ArrayLike | None = None
    unlabeled_prior: float | None = None
    loss: str = "squared_hinge"
    alpha: float | str = "auto"
    max_iter: int = 1000
    tol: float = 1e-4
    n_jobs: int | None = None
    verbose: int = 0

    @shared_docs
    def score(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
    ) -> float:
        """Return the worst-case AUC under the attack that the parameters describe.

        $reviewed_score
        """
        y = earlier_codes(y, reviewed)
        if (y := labels_to_score(self, y, reviewed is not None)) is None:
            return float("nan")
        return robust_auc_score(
            self,
            X,
            y,
            epsilon=self.epsilon,
            norm=self.norm,
            features=self.features,
            unlabeled_prior=prior_for(self, y),
            sample_weight=sample_weight,
        )

    def _fit(self, features: Features, labeled: Labels) -> None:
        attack = read_attack(self, self.epsilon, self.norm, self.features)
        purity = needed_shares(labeled, self.unlabeled_prior)
        terms = semi_supervised_terms(2)
        sets = as_counts(labeled.sets)
        auto = self.alpha == "auto"
        ridge = self._ridge(features, [sets[0], sets[-1]], auto)
        given, scales = ridge.moments, ridge.scales if auto else np.ones(1)
        self.alpha_ = (
            auto_alpha(ridge.scaled_moments, terms) if auto else float(self.alpha)
        )
        start = ridge.solve(terms, self.alpha_, self._stopping()).coef
        lower, higher = sets[0], sets[-1]
        low, high = given
        if purity != (1, 0):
            lower, higher = purified(lower, higher, features.dot(start), purity)
            low, high = (features.moments(s, diagonal=True) for s in (lower, higher))
        limit = attack.largest_usable(high.mean - low.mean)
        if attack.epsilon and attack.epsilon >= limit:
            warn(
                f"epsilon={self.epsilon} can erase the gap between the classes, so the "
                f"best model would be constant. The largest usable epsilon is "
                f"{limit:.4g}; training for half of that instead."
            )
            attack = replace(attack, epsilon=limit / 2)
        self.epsilon_ = attack.epsilon
        solution = minimise_worst_case(
            features,
            lower,
            higher,
            get_loss(self.loss),
            attack,
            self.alpha_ / np.where(scales > 0, scales, 1) ** 2,
            low.variances + high.variances,
            start,
            self._stopping(),
        )
        self._record(solution)
        self._set_coef(solution.coef, mean_scores(given, solution.coef))
