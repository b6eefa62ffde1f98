"""PNU-AUC: the semi-supervised comparator that needs the class prior."""

from numbers import Real

import numpy as np

from .._base import (
    AUTO,
    BinaryRanker,
    IterativeKernelRanker,
    shared_docs,
    with_parameters,
)
from .._core.data import Features, Terms, mean_scores, row_counts, semi_supervised_terms
from .._core.linear import LinearSettings, Ridge, auto_alpha, learner_for
from .._core.losses import get_loss
from .._core.types import Array
from .._evaluation import prior_interval_of
from .._labels import POSITIVE, UNLABELED, Labels, unused_prior
from .._utils.sklearn_private import Interval
from .._utils.warn import warn


@shared_docs
@with_parameters
class PNUAUC(IterativeKernelRanker, BinaryRanker):
    """Maximise AUC with a risk that is corrected by the class prior.

    With ``R`` as for :class:`SAMULT` and ``p`` the `unlabeled_prior`, it minimises
    ``(1 - |eta|) * R(P, N) + |eta| * C + alpha * ||w||^2``, where ``C`` is::

        (R(P, U) - p * R(P, P)) / (1 - p)      if eta >= 0
        (R(U, N) - (1 - p) * R(N, N)) / p      otherwise

    ``eta=1`` is PU-AUC. :class:`SAMULT` does about as well without the prior.

    Parameters
    ----------
    unlabeled_prior : float in (0, 1) or "auto", default="auto"
        The share of positives among the unlabeled rows. ``"auto"`` estimates it
        from held-out scores, roughly.
    eta : float in [-1, 1], default=0.1
        The weight of the corrected risk. With two sets it is set by which they are.
    alpha : float >= 0 or "auto", default="auto"
        The L2 penalty. The corrected risk can lack a minimum; ``"auto"`` is always
        large enough to give it one, and a number that is too small is refused.
    $kernel
    $iteration
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    unlabeled_prior_ : float or None
        The prior used; ``None`` if there are no unlabeled rows.
    alpha_ : float
        The penalty used.
    $scales
    $attributes
    $kernel_attributes

    References
    ----------
    T. Sakai, G. Niu and M. Sugiyama, "Semi-supervised AUC optimization based on
    positive-unlabeled learning", Machine Learning, 2018.

    Examples
    --------
    >>> from sklearn_wauc import PNUAUC
    >>> X, y = [[2.0], [3.0], [0.5], [2.5], [0.0], [1.0]], [1, 1, 0, 0, 0, 0]
    >>> PNUAUC(unlabeled_prior=0.25).fit(X, y).predict([[0.2], [2.8]])
    array([0, 1])
    """

    _constraints = {
        "unlabeled_prior": [AUTO, Interval(Real, 0, 1, closed="neither")],
        "eta": [Interval(Real, -1, 1, closed="both")],
    }

    unlabeled_prior: float | str = "auto"
    eta: float = 0.1
    alpha: float | str = "auto"

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        ridge = self._ridge(features, labeled.sets, self.alpha == "auto")
        terms = semi_supervised_terms(len(labeled.sets))
        self.unlabeled_prior_: float | None = None
        if UNLABELED in labeled.codes:
            self.unlabeled_prior_ = self._prior(features, labeled)
            counts = row_counts([m.size for m in ridge.moments])
            terms = self._terms(labeled.codes, counts, self.unlabeled_prior_)
        elif self.unlabeled_prior != "auto":
            warn(unused_prior())
        self.alpha_ = self._alpha(ridge, terms)
        solution = ridge.solve(terms, self.alpha_, self._stopping())
        self._record(solution)
        return solution.coef, mean_scores(ridge.moments, solution.coef)

    def _prior(self, features: Features, labeled: Labels) -> float:
        if self.unlabeled_prior != "auto":
            return float(self.unlabeled_prior)
        settings = LinearSettings(
            get_loss("square"), None, True, True, self._stopping()
        )
        learner = learner_for(features, labeled.sets, settings)
        fit = learner.fit(learner.sets, semi_supervised_terms(len(labeled.sets)))
        found = prior_interval_of(labeled, learner.sets, fit.held_out)
        return float(np.clip(found.estimate, 0.01, 0.99))

    def _terms(self, codes: list[int], counts: Array, prior: float) -> Terms:
        eta = self.eta if len(codes) == 3 else 1 if POSITIVE in codes else -1
        top, middle = len(codes) - 1, codes.index(UNLABELED)
        labelled, pair, share = (
            (top, (top, middle), prior) if eta >= 0 else (0, (middle, 0), 1 - prior)
        )
        weight = abs(eta) / (1 - share)
        # A set's risk against itself leaves out each row's pair with itself.
        distinct = (
            counts[labelled] / (counts[labelled] - 1) if counts[labelled] > 1 else 0.0
        )
        terms = [
            (1 - abs(eta), top, 0),
            (weight, *pair),
            (-weight * share * distinct, labelled, labelled),
        ]
        return Terms.of(len(codes), terms)

    def _alpha(self, ridge: Ridge, terms: Terms) -> float:
        least = ridge.least_curvature(terms) if terms.spread.min() < 0 else np.inf
        if self.alpha == "auto":
            plain = auto_alpha(
                ridge.scaled_moments, semi_supervised_terms(len(ridge.sets))
            )
            return float(plain * max(terms.spread.max(), 1) + 2 * max(-least, 0))
        if least + float(self.alpha) <= 0:
            raise ValueError(
                f"With unlabeled_prior={self.unlabeled_prior_:.3g} the corrected risk "
                f"is indefinite, and has no minimum at alpha={self.alpha}. Use an "
                f"alpha above {-least:.3g} or 'auto', or check the prior."
            )
        return float(self.alpha)
