"""Training for partial AUC, by rotating the full-AUC solution at a fixed scale.

When the hard rows overlap, a convex loss on them is least at w = 0. So the scores
are held at unit variance, and the loss is bounded.
"""

import numpy as np
from scipy.special import expit

from ..curves import Box
from ..data import Features, RowSet, join, semi_supervised_terms, top_fractions
from ..losses import PiecewiseLoss, risk_of_scores
from ..types import Array
from .descent import Objective, Rotations, descend
from .iterative import Solution, Stopping
from .ridge_direct import RidgeSolution

_SMOOTH_STEP = PiecewiseLoss([-1, 0, 1], [(1,), (0.5, -1, -0.5), (0.5, -1, 0.5), (0,)])
# The width and the pull back to the full-AUC solution come from a trial on ijcnn1.
_WIDTH = 0.2  # of the step's halves, in standard deviations of the scores
_PULL_BACK = 0.6
SQUASH = 1.7  # makes the logistic curve close to the normal distribution function

# What sharpness="auto" tries. Set by hand.
_SHARPNESSES = {"poly": (2.1, 3.0, 8.0), "exp": (1.0, 4.0, 16.0)}


def sharpnesses(weighting: str, sharpness: float | str) -> tuple[float, ...]:
    """The one given, or the three that "auto" tries."""
    if sharpness == "auto":
        return _SHARPNESSES[weighting]
    if weighting == "poly" and float(sharpness) <= 2:
        raise ValueError(
            f"weighting='poly' needs a sharpness above 2; got {sharpness}."
        )
    return (float(sharpness),)


def hard_sets(box: Box, lower: RowSet, higher: RowSet, scores: Array) -> list[RowSet]:
    """The negatives and the positives that decide the box.

    A true class is a difference of the two sets, so an unlabeled set is corrected by
    negative weights. Trimming its top would drop the very negatives that matter.
    """
    a, b = box.purity

    def hardest(
        rows: RowSet, parts: tuple[float, float], sign: int, share: float
    ) -> RowSet:
        if all(parts):
            weights = np.r_[parts[0] * lower.shares, parts[1] * higher.shares]
            rows = RowSet(np.r_[lower.rows, higher.rows], weights)
        if share >= 1:
            return rows
        fractions = top_fractions(sign * scores[rows.rows], rows.weights, share)
        return RowSet(rows.rows, rows.mass * fractions)[fractions > 0]

    return [
        hardest(lower, (a, -b), 1, box.max_fpr),
        hardest(higher, (a - 1, 1 - b), -1, 1 - box.min_tpr),
    ]


def hard_counts(box: Box, lower: RowSet, higher: RowSet) -> Array:
    """How many negatives and positives decide the box."""
    return np.array(
        [lower.mass.sum() * box.max_fpr, higher.mass.sum() * (1 - box.min_tpr)]
    )


def hard_risk(box: Box, lower: RowSet, higher: RowSet) -> Objective:
    """The loss on the `hard_sets`, chosen afresh for every score."""

    def risk(scores: Array) -> tuple[float, Array]:
        hard, terms = hard_sets(box, lower, higher, scores), semi_supervised_terms(2)
        value, slopes = risk_of_scores(scores / _WIDTH, hard, terms, _SMOOTH_STEP)
        return value, slopes / _WIDTH

    return risk


def weighted_risk(
    weighting: str, sharpness: float, two_way: bool, lower: RowSet, higher: RowSet
) -> Objective:
    """The mean of ``v(1 - a) v(b) (1 - a + b) ** 2`` on scores squashed into [0, 1]."""

    def emphasis(t: Array) -> tuple[Array, Array]:
        if weighting == "exp":
            return -np.expm1(-sharpness * t), sharpness * np.exp(-sharpness * t)
        power = 1 / (sharpness - 1)
        return t**power, power * t ** (power - 1)

    def risk(scores: Array) -> tuple[float, Array]:
        # Each row's shortfall; a pair's loss is the square of their sum.
        signs, sides = (-1, 1), (higher, lower)
        t = [
            expit(np.clip(k * SQUASH * scores[s.rows], -30, 30))
            for k, s in zip(signs, sides, strict=True)
        ]
        flat = np.ones(len(higher)), np.zeros(len(higher))
        v = [emphasis(t[0]) if two_way else flat, emphasis(t[1])]
        sums = [
            [sides[k].shares @ (v[k][0] * t[k] ** p) for p in range(3)] for k in (0, 1)
        ]
        value, slopes = 0.0, np.zeros(len(scores))
        for k in 0, 1:
            (weight, growth), shortfall, (c, f, F) = v[k], t[k], sums[1 - k]
            loss = c * shortfall**2 + 2 * f * shortfall + F
            value = float(sides[k].shares @ (weight * loss))
            slope = growth * loss + 2 * weight * (c * shortfall + f)
            slopes[sides[k].rows] += (
                sides[k].shares
                * slope
                * signs[k]
                * SQUASH
                * shortfall
                * (1 - shortfall)
            )
        return value, slopes

    return risk


def minimise_partial_risk(
    risk: Objective,
    features: Features,
    lower: RowSet,
    higher: RowSet,
    box: Box,
    ridge: RidgeSolution,
    stopping: Stopping,
    needs_evidence: bool = False,
) -> Solution:
    """Minimise ``risk`` of the standardised scores, staying near the full-AUC fit.

    With ``needs_evidence``, a gradient that sampling noise explains is not followed.
    """
    both, start = join([lower, higher]), ridge.solution.coef

    def standardise(scores: Array) -> tuple[Array, float]:
        deviation = both.deviation(scores)
        return (scores - both.mean(scores)) / (deviation or 1), deviation

    first, deviation = standardise(features.dot(start))
    if not deviation:
        return Solution(start)
    rotations = Rotations(ridge, start / deviation)
    n_hard = hard_counts(box, lower, higher)
    freedom = (1 - ridge.alpha / ridge.curvature).sum()
    width = features.shape[1] if features.is_narrow_input else freedom
    # Halved, as the curvature that sets the step sums two covariances.
    pull_back = _PULL_BACK * width * (1 / np.maximum(n_hard, 1)).sum() / 2

    def risk_and_gradient(
        scores: Array, deviation: float
    ) -> tuple[float, Array, Array]:
        value, slopes = risk(scores)
        slopes[both.rows] -= both.shares * (
            slopes.sum() + (slopes @ scores) * scores[both.rows]
        )
        return value, slopes, rotations.gradient(features.tdot(slopes / deviation))

    def objective(point: Array) -> tuple[float, Array]:
        value, _, gradient = risk_and_gradient(
            *standardise(features.dot(rotations.coef(point)))
        )
        return value + pull_back * point @ point, gradient + 2 * pull_back * point

    if needs_evidence:
        _, slopes, gradient = risk_and_gradient(first, 1.0)
        # Under noise alone the squared gradient is chi-squared: allow two deviations.
        unit = np.sum(slopes[both.rows] ** 2 * both.copy_weights / both.mass) / 2
        if gradient @ gradient < unit * (freedom + 2 * np.sqrt(2 * freedom)):
            return Solution(start)
    found = descend(objective, np.zeros(len(ridge.position)), stopping)
    return Solution(rotations.coef(found.coef), found.n_iter, found.converged)
