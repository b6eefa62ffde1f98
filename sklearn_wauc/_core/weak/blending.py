"""Weights for a blend of scorers, from their held-out scores."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtri, softmax

from ..curves import Box, auc_of_terms
from ..data import RowSet, Terms, thin
from ..types import Array

_DRAWS = 1000  # random blends to average
_PAIRS = 60_000  # ample for a handful of weights
_CONCENTRATION = 0.6  # under 1: a blend of a few members is likelier than one of all
# A partial AUC needs a sort, so fewer blends and rows are tried for it.
_TRIED_AT_THE_TOP, _MOST_RANKED = 120, 20_000
_SHARPNESS_AT_THE_TOP = 3.0  # few rows count there, so each must say more


def blend_weights(
    scores: Array,
    sets: Sequence[RowSet],
    terms: Terms,
    favour: Array,
    max_fpr: float = 1.0,
    sharpness: float = 1.0,
) -> Array:
    """Weights that sum to 1, for standardised scores with a row for each member.

    Held-out scores are too noisy to pick the best blend. So many are averaged, each by
    how likely it makes the labels. Few labels then give weights near ``favour``.
    ``sharpness`` multiplies the log likelihood, which tilts them toward the best blend.
    """
    n_members = len(scores)
    random = np.random.default_rng(0)
    draws = random.dirichlet(
        np.full(n_members, _CONCENTRATION), _DRAWS // n_members + 1
    )
    # In every rotation, so that no member is favoured.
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
    """With many labels, taking scores for Gaussian costs more than their noise does.

    So this is the best, by held-out AUC, of these weights, of each member alone, and of
    the weights that minimise the logistic loss on pairs.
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
    """The same evidence, from each blend's partial AUC, on McClish's scale."""
    size = 1 / (1 / higher.mass.sum() + 1 / (max_fpr * lower.mass.sum()))
    higher, lower = (thin(rows, at_most=_MOST_RANKED) for rows in (higher, lower))
    box, chance = Box(max_fpr, 0.0, (1.0, 0.0)), max_fpr**2 / 2
    areas = np.array([box.area(blend @ scores, higher, lower) for blend in blends])
    aucs = np.clip((1 + (areas - chance) / (max_fpr - chance)) / 2, 0.5, 0.9999)
    return _SHARPNESS_AT_THE_TOP * size * np.log1p(ndtri(aucs) ** 2 / 2)


def _separations(scores: Array, blends: Array, higher: RowSet, lower: RowSet) -> Array:
    """Each blend's gap between the sets' means, in deviations of a pair's margin."""
    means, covariance = [], 1e-9 * np.eye(len(scores))
    for rows in higher, lower:
        means.append(scores[:, rows.rows] @ rows.shares)
        centred = scores[:, rows.rows] - means[-1][:, None]
        covariance += centred * rows.shares @ centred.T
    gaps = np.maximum(blends @ (means[0] - means[1]), 0)
    return gaps / np.sqrt(np.einsum("ij,jk,ik->i", blends, covariance, blends))
