"""Training for partial AUC, by turning the full-AUC solution at a fixed scale.

When the hard rows overlap, a convex loss on them is least at w = 0. So the scores
are held at unit variance, and the loss is bounded.
"""

import numpy as np
from scipy.special import expit

from ..curves import Box
from ..data import Features, RowSet, join, semi_supervised_terms, top_fractions
from ..losses import PiecewiseLoss, risk_of_scores
from ..types import Array
from .descent import Objective, Turning, descend
from .iterative import Solution, Stopping
from .ridge_direct import Ridge

_SMOOTH_STEP = PiecewiseLoss([-1, 0, 1], [(1,), (0.5, -1, -0.5), (0.5, -1, 0.5), (0,)])
_WIDTH = 0.2  # of the step's halves, in standard deviations of the scores
_TETHER = 0.3
SQUASH = 1.7  # makes the logistic curve close to the normal distribution function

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


def hard_risk(box: Box, lower: RowSet, higher: RowSet) -> Objective:
    """The loss on the rows that decide the box, chosen afresh for every score.

    A true class is a difference of the two sets, so an unlabeled set is corrected by
    negative weights. Trimming its top would drop the very negatives that matter.
    """
    a, b = box.purity
    rows = np.r_[lower.rows, higher.rows]

    def true_class(own: RowSet, of_lower: float, of_higher: float) -> RowSet:
        if not (of_lower and of_higher):
            return own
        return RowSet(rows, np.r_[of_lower * lower.shares, of_higher * higher.shares])

    negatives, positives = true_class(lower, a, -b), true_class(higher, a - 1, 1 - b)

    def top(own: RowSet, values: Array, share: float) -> RowSet:
        fractions = top_fractions(values, own.weights, share)
        return RowSet(own.rows, own.mass * fractions)[fractions > 0]

    def risk(scores: Array) -> tuple[float, Array]:
        hard = [
            top(negatives, scores[negatives.rows], box.max_fpr),
            top(positives, -scores[positives.rows], 1 - box.min_tpr),
        ]
        terms = semi_supervised_terms(2)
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
            (weight, growth), own, (c, f, F) = v[k], t[k], sums[1 - k]
            loss = c * own**2 + 2 * f * own + F
            value = float(sides[k].shares @ (weight * loss))
            slope = growth * loss + 2 * weight * (c * own + f)
            slopes[sides[k].rows] += (
                sides[k].shares * slope * signs[k] * SQUASH * own * (1 - own)
            )
        return value, slopes

    return risk


def turn_toward(
    risk: Objective,
    features: Features,
    lower: RowSet,
    higher: RowSet,
    box: Box,
    ridge: Ridge,
    stopping: Stopping,
) -> Solution:
    """Minimise ``risk`` of the standardised scores, tethered to the warm-up."""
    both, start = join([lower, higher]), ridge.solution.coef

    def standardise(scores: Array) -> tuple[Array, float]:
        deviation = both.deviation(scores)
        return (scores - both.mean(scores)) / (deviation or 1), deviation

    deviation = both.deviation(features.dot(start))
    if not deviation:
        return Solution(start)
    turning = Turning(ridge, start / deviation)
    n_hard = np.array(
        [lower.mass.sum() * box.max_fpr, higher.mass.sum() * (1 - box.min_tpr)]
    )
    freedom = (1 - ridge.alpha / ridge.curvature).sum()
    width = features.shape[1] if features.is_table else freedom
    # Halved, as the curvature that sets the step sums two covariances.
    tether = _TETHER * width * (1 / np.maximum(n_hard, 1)).sum() / 2

    def objective(point: Array) -> tuple[float, Array]:
        scores, deviation = standardise(features.dot(turning.coef(point)))
        value, slopes = risk(scores)
        slopes[both.rows] -= both.shares * (
            slopes.sum() + (slopes @ scores) * scores[both.rows]
        )
        gradient = turning.gradient(features.tdot(slopes / deviation))
        return value + tether * point @ point, gradient + 2 * tether * point

    found = descend(objective, np.zeros(len(ridge.position)), stopping)
    return Solution(turning.coef(found.coef), found.n_iter, found.converged)
