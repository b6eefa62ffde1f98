"""Choose ensemble weights from the members' out-of-fold scores."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtri, softmax

from ..curves import Box, auc_of_terms
from ..data import RowSet, Terms, thin
from ..types import Array

# The number of random weight vectors that are averaged.
_DRAWS = 1000
# The number of pairs drawn for the logistic loss, which is ample for a few weights.
_PAIRS = 60_000
# The parameter of the Dirichlet prior. Below 1, it prefers blends of a few members.
_CONCENTRATION = 0.6
# A partial AUC needs a sort, so it is computed for fewer weight vectors and rows.
_TRIED_AT_THE_TOP, _MOST_RANKED = 120, 20_000
# This multiplies the partial AUC's log likelihood, which rests on few rows.
_SHARPNESS_AT_THE_TOP = 3.0


def blend_weights(
    scores: Array,
    sets: Sequence[RowSet],
    terms: Terms,
    favour: Array,
    max_fpr: float = 1.0,
    sharpness: float = 1.0,
) -> Array:
    """Return ensemble weights that sum to 1, by Bayesian averaging.

    ``scores`` has one row of standardised out-of-fold scores for each member. They are
    too noisy to pick a single best weight vector. So candidates are drawn from a
    Dirichlet prior, multiplied by the prior weights ``favour``, and averaged in
    proportion to their likelihood. With few labels the result stays near ``favour``.

    Each pair of sets adds ``sharpness * n * log(1 + d ** 2 / 2)`` to a candidate's log
    likelihood, where ``n = 1 / (1 / n_high + 1 / n_low)`` and d is from `_separations`.
    A larger ``sharpness`` moves the result toward the best candidate. With
    ``max_fpr < 1``, the likelihood comes mainly from the partial AUC.
    """
    n_members = len(scores)
    random = np.random.default_rng(0)
    draws = random.dirichlet(
        np.full(n_members, _CONCENTRATION), _DRAWS // n_members + 1
    )
    # Use every cyclic shift of each draw, so that chance favours no member.
    blends = np.concatenate([np.roll(draws, k, axis=1) for k in range(n_members)])
    blends = np.r_[blends, np.eye(n_members)] * favour
    blends /= blends.sum(axis=1, keepdims=True)
    evidence = np.zeros(len(blends))
    for _, higher, lower in terms.main:
        A, B = sets[higher], sets[lower]
        if A and B:
            size = 1 / (1 / A.mass.sum() + 1 / B.mass.sum())
            squared = _separations(scores, blends, A, B) ** 2
            evidence += sharpness * size * np.log1p(squared / 2)
    if max_fpr < 1 and sets[0] and sets[-1]:
        best = np.argsort(-evidence, kind="stable")[
            :: max(len(blends) // _TRIED_AT_THE_TOP, 1)
        ]
        at_the_top = _top_evidence(scores, blends[best], sets[-1], sets[0], max_fpr)
        return softmax(evidence[best] * max_fpr / 2 + at_the_top) @ blends[best]
    return softmax(evidence) @ blends


def best_by_auc(
    scores: Array, sets: Sequence[RowSet], terms: Terms, weights: Array
) -> Array:
    """Return the candidate weights with the highest out-of-fold AUC.

    The candidates are ``weights``, each member alone, and the non-negative weights that
    minimise the pairwise logistic loss. This is for many labels, where the Gaussian
    approximation in `blend_weights` costs more than noise in the AUC does.
    """
    random, gaps = np.random.default_rng(0), []
    for weight, *sides in terms.main:
        count = round(_PAIRS * weight / terms.main.weights.sum())
        high, low = (
            random.choice(sets[k].rows, count, p=sets[k].shares) for k in sides
        )
        gaps.append(scores[:, high] - scores[:, low])
    if not gaps:
        return weights
    pairs = np.hstack(gaps)

    def objective(point: Array) -> tuple[float, Array]:
        margins = point @ pairs
        return np.logaddexp(0, -margins).mean(), -pairs @ expit(-margins) / len(margins)

    found = minimize(objective, weights, jac=True, bounds=[(0, None)] * len(weights)).x
    tried = [
        weights,
        found / found.sum() if found.any() else weights,
        *np.eye(len(weights)),
    ]
    return max(tried, key=lambda w: auc_of_terms(w @ scores, sets, terms.main)).copy()


def _top_evidence(
    scores: Array, blends: Array, higher: RowSet, lower: RowSet, max_fpr: float
) -> Array:
    """Return each candidate's log likelihood, from its partial AUC.

    The area is standardised as by McClish, and ``d = ndtri(area)`` then takes the place
    of the separation in the formula of `blend_weights`.
    """
    size = 1 / (1 / higher.mass.sum() + 1 / (max_fpr * lower.mass.sum()))
    higher, lower = (thin(rows, at_most=_MOST_RANKED) for rows in (higher, lower))
    box, chance = Box(max_fpr, 0.0, (1.0, 0.0)), max_fpr**2 / 2
    areas = np.array([box.area(blend @ scores, higher, lower) for blend in blends])
    aucs = np.clip((1 + (areas - chance) / (max_fpr - chance)) / 2, 0.5, 0.9999)
    return _SHARPNESS_AT_THE_TOP * size * np.log1p(ndtri(aucs) ** 2 / 2)


def _separations(scores: Array, blends: Array, higher: RowSet, lower: RowSet) -> Array:
    """Return ``max(mean_high - mean_low, 0) / sqrt(var_high + var_low)`` per blend."""
    means, covariance = [], 1e-9 * np.eye(len(scores))
    for rows in higher, lower:
        means.append(scores[:, rows.rows] @ rows.shares)
        centred = scores[:, rows.rows] - means[-1][:, None]
        covariance += centred * rows.shares @ centred.T
    gaps = np.maximum(blends @ (means[0] - means[1]), 0)
    return gaps / np.sqrt(np.einsum("ij,jk,ik->i", blends, covariance, blends))
