"""PartialAUC: training for the top of the ranking."""

from dataclasses import replace

import numpy as np

from .._base import SHARE, BoxRanker, LearningRanker, shared_docs, with_parameters
from .._core.curves import Box
from .._core.data import Features, RowSet
from .._core.linear import (
    Objective,
    hard_counts,
    hard_risk,
    logistic_start,
    minimise_partial_risk,
    plain_logistic,
    sharpnesses,
    weighted_risk,
)
from .._core.types import Array
from .._core.weak import RowLabels, purified
from .._labels import Labels, needed_shares

# Logistic regression gets at most this share of the model, and half as much where the
# other's lead, squared, times the hard rows is _HALVING_LEAD. Set by hand.
_MOST_LOGISTIC, _HALVING_LEAD = 0.5, 4
# Scores count as normal within this skewness and excess kurtosis. Set by hand.
_MOST_SKEW, _MOST_KURTOSIS = 0.05, 0.1


@shared_docs
@with_parameters
class PartialAUC(BoxRanker, LearningRanker):
    """Maximise the area under the ROC curve where FPR is low and TPR high.

    It starts from the full-AUC model and turns it toward the rows that decide the
    box: the highest-scored negatives and the lowest-scored positives. By default a
    linear model is then averaged with logistic regression, unless it leads that
    clearly. No step is kept that leaves the training partial AUC below the start's.

    Parameters
    ----------
    max_fpr : float in (0, 1], default=0.1
        The highest false-positive rate that matters.
    min_tpr : float in [0, 1), default=0.0
        The lowest true-positive rate that matters; 0 gives one-way partial AUC.
    weighting : {"hard", "poly", "exp"}, default="hard"
        ``"hard"`` trains on just those rows. The others weigh every row by how
        wrong its score is, t in [0, 1]: ``t ** (1 / (sharpness - 1))`` or
        ``1 - exp(-sharpness * t)``.
    sharpness : float or "auto", default="auto"
        Above 2 for ``"poly"``, above 0 for ``"exp"``. ``"auto"`` tries three, and
        keeps the best for the box on the training rows.
    $needed_prior
    $penalty
    $kernel
    max_iter : int, default=1000
        The most steps of the solver.
    tol : float, default=1e-3
        The solver stops once its gradient has shrunk by this factor.
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    sharpness_ : float or None
        The sharpness used; ``None`` for hard weighting.
    alpha_ : float
        The penalty of the full-AUC start.
    $attributes
    $kernel_attributes

    References
    ----------
    Z. Yang, "AUC Optimization in Complex Scenarios", talk, 2022.

    Examples
    --------
    >>> from sklearn_wauc import PartialAUC
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(4000, auc=0.95, random_state=0)
    >>> round(PartialAUC(max_fpr=0.1).fit(X, y).score(X, y), 1)
    0.7
    """

    _constraints = {"unlabeled_prior": [SHARE, None]}

    max_fpr: float = 0.1
    min_tpr: float = 0.0
    weighting: str = "hard"
    sharpness: float | str = "auto"
    unlabeled_prior: float | None = None
    tol: float = 1e-3

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        box = Box(
            self.max_fpr, self.min_tpr, needed_shares(labeled, self.unlabeled_prior)
        )
        supervision = RowLabels(labeled.sets, labeled.known_shares, 1.0)
        learner = self._learner(features, supervision)
        start = learner.fit(learner.sets, supervision.terms)
        given = learner.sets  # in which stray rows are weighed down
        space, (lower, higher) = learner.ridge.space.restricted_to(
            [given[0], given[-1]]
        )
        square, scores = start.square, space.dot(start.coef)
        is_auto, is_normal = self.alpha == "auto", _is_bell_shaped(scores, lower)
        best_area = least_area = box.area(scores, higher, lower)
        if is_auto and not is_normal:
            other = logistic_start(space, lower, higher, square, self._stopping())
            other_scores = space.dot(other.solution.coef)
            if (area := box.area(other_scores, higher, lower)) > best_area + 1e-12:
                square, scores, best_area = other, other_scores, area
        best = square.solution.coef
        risks = self._risks(box, lower, higher, scores)
        self.sharpness_ = next(iter(risks))
        for sharpness, risk in risks.items():
            arguments = space, lower, higher, box, square, self._stopping()
            coef = learner.note(minimise_partial_risk(risk, *arguments, is_normal))
            if coef is square.solution.coef:
                continue
            if (area := box.area(space.dot(coef), higher, lower)) > best_area + 1e-12:
                best, best_area, self.sharpness_ = coef, area, sharpness
        is_default = is_auto and self.penalty == "adaptive"
        if is_default and not is_normal and features.is_narrow_input:
            pooled = learner.ridge.moments[0] + learner.ridge.moments[-1]
            plain = plain_logistic(space, lower, higher, pooled, self._stopping())
            mixed = _mix_in_logistic(best, plain, space, lower, higher, box)
            if box.area(space.dot(mixed), higher, lower) >= least_area:
                best = mixed
        return self._model(replace(start, coef=best))

    def _choose_loss(self, is_narrow_input: bool) -> str:
        return "square"  # of the start

    def _risks(
        self, box: Box, lower: RowSet, higher: RowSet, scores: Array
    ) -> dict[float | None, Objective]:
        if self.weighting == "hard":
            return {None: hard_risk(box, lower, higher)}
        values = sharpnesses(self.weighting, self.sharpness)
        sets = purified(lower, higher, scores, box.purity)
        return {
            v: weighted_risk(self.weighting, v, self.min_tpr > 0, *sets) for v in values
        }


def _mix_in_logistic(
    partial_coef: Array,
    plain: Array,
    space: Features,
    lower: RowSet,
    higher: RowSet,
    box: Box,
) -> Array:
    """Mix in the ``plain`` logistic model: the further it lags in the box, the less."""
    scores = space.dot(np.c_[partial_coef, plain]).T
    deviations = [(lower + higher).deviation(model_scores) for model_scores in scores]
    if not all(deviations):
        return partial_coef
    lead = box.area(scores[0], higher, lower) - box.area(scores[1], higher, lower)
    lead /= box.max_fpr * (1 - box.min_tpr)
    n_hard = hard_counts(box, lower, higher).min()
    # The lead is measured on training rows, so a small one may be only overfitting.
    share = _MOST_LOGISTIC / (1 + (max(lead, 0) ** 2 * n_hard / _HALVING_LEAD) ** 2)
    return (1 - share) * partial_coef + share * plain * deviations[0] / deviations[1]


def _is_bell_shaped(scores: Array, rows: RowSet) -> bool:
    """Whether many scores are normal, so that the square loss is already the best."""
    standardised = (scores[rows.rows] - rows.mean(scores)) / (
        rows.deviation(scores) or 1
    )
    squares = standardised * standardised
    skew, tails = (
        rows.shares @ (squares * standardised),
        rows.shares @ (squares * squares) - 3,
    )
    return bool(abs(skew) < _MOST_SKEW and abs(tails) < _MOST_KURTOSIS)
