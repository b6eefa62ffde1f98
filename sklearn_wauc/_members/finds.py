"""Multi-output models of presence-only records; see `sklearn_wauc._auto.finds`.

Each outcome's finds are compared with the places where any outcome was found. The
constants were the best of a few values tried on three regions of the NCEAS data.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn.ensemble import ExtraTreesRegressor

from .._core.data import ROWS_IN_A_CENTRE, Fold, Views, join_folds
from .._core.protocols import Fit
from .._core.types import Array
from .closed_form import kernel_on, stretch_of
from .stored_trees import StoredTrees, arrays_of
from .trees import ForestFit, log_odds

_LANDMARKS, _PENALTY = 400, 0.6
# The unvisited places together weigh at most this share of the visited places.
_UNVISITED_SHARE = 0.2
_TREES, _PLACES_PER_TREE, _PLACES_PER_LEAF, _LEAST_LEAVES = 48, 8000, 20, 10
# This multiple of an outcome's mean rate is added to keep its log odds finite.
_FLOOR = 0.2
# Leaves hold multiples of the mean rate. This factor keeps them below 1 for `log_odds`.
_SCALE = 1e-6
# An outcome with n finds gives similar outcomes a weight of up to this over sqrt(n).
_BORROWED = 3.0


class JointFits(NamedTuple):
    """Each outcome's fit, with a column each of in-sample and of out-of-fold scores."""

    fits: list[Fit]
    scores: Array
    held_out: Array

    def of_outcome(self, place: int) -> tuple[Fit, Array, Array]:
        return self.fits[place], self.scores[:, place], self.held_out[:, place]


class Finds(NamedTuple):
    """The weights of the places, which are the distinct rows.

    ``found`` has a column for each outcome. ``visited`` is non-zero where any of these
    outcomes was found, and ``unvisited`` is non-zero for rows that record no find at
    all.
    """

    views: Views
    found: Array
    visited: Array
    unvisited: Array
    folds: list[Fold]

    def parts(self) -> list[Array]:
        """Return a mask of the training rows for each fold."""
        return [np.isin(np.arange(len(self.found)), fold.train) for fold in self.folds]


def _lending(scores: Array, found: Array) -> Array:
    """Return a matrix that mixes each outcome's scores with those of similar outcomes.

    Outcome j contributes in proportion to ``max(correlation, 0) * sqrt(n_j)``, where
    ``n_j`` is its number of finds. Outcomes with few finds borrow the most.
    """
    counts, spreads = found.sum(axis=0), scores.std(axis=0) + 1e-12
    centred = (scores - scores.mean(axis=0)) / spreads
    alike = (centred.T @ centred / len(scores)).clip(0) * np.sqrt(counts)[:, None]
    np.fill_diagonal(alike, 0)
    lent = alike / (alike.sum(axis=0) + 0.1) * _BORROWED / np.sqrt(counts.clip(1))
    return (np.eye(len(counts)) + lent) / spreads[:, None] / (1 + lent.sum(axis=0))


def joint_kernel(finds: Finds, seed: int) -> JointFits:
    """Fit kernel models with the pairwise square loss.

    All outcomes share the background rows, so one eigendecomposition solves them all.
    """
    views, visited = finds.views, finds.visited
    others = (
        _UNVISITED_SHARE * visited.sum() / max(finds.unvisited.sum(), visited.sum())
    )
    mass, places = visited + others * finds.unvisited, np.flatnonzero(visited)
    chosen = np.random.default_rng(seed).permutation(places)[
        : _LANDMARKS * ROWS_IN_A_CENTRE
    ]
    fit, whitener = kernel_on(
        views.normal[chosen], stretch_of(np.ones(len(views.is_flag)), views)
    )
    features = fit.kernel()(views.normal) @ whitener.astype(np.float32)

    def solved(is_trained: Array) -> Array:
        rows = np.flatnonzero(is_trained & (mass > 0))
        shares, found = (
            (mass[rows] / mass[rows].sum()).astype(np.float32),
            finds.found[rows],
        )
        centred, counts = (
            features[rows] - shares @ features[rows],
            found.sum(axis=0).clip(1),
        )
        gaps = centred.T @ found.astype(np.float32) / counts
        centred *= np.sqrt(shares)[:, None]
        variances, axes = linalg.eigh((centred.T @ centred).astype(float))
        coef = axes @ (axes.T @ gaps / (variances[:, None] + _PENALTY / counts))
        return (
            coef @ _lending(features[places] @ coef.astype(np.float32), found)
        ).astype(np.float32)

    def scores_of(coef: Array, rows: Array | slice) -> Array:
        return (features[rows] - features[places].mean(axis=0)) @ coef

    coef = solved(np.ones(len(mass), bool))
    by_fold = [
        scores_of(solved(part), fold.test)
        for part, fold in zip(finds.parts(), finds.folds, strict=True)
    ]
    fits: list[Fit] = [replace(fit, coef=column) for column in (whitener @ coef).T]
    offsets = features[places].mean(axis=0) @ coef
    return JointFits(fits, features @ coef, _joined(by_fold, finds) + offsets)


def joint_forest(finds: Finds, seed: int) -> JointFits:
    """Fit multi-output extra trees. The final model keeps the trees of all folds."""
    plain, places = finds.views.plain, np.flatnonzero(finds.visited)
    parts, stored, by_fold = finds.parts() or [np.ones(len(plain), bool)], [], []
    for number, is_trained in enumerate(parts):
        rows = places[is_trained[places]]
        rows = rows if len(rows) else places
        mass, found, count = (
            finds.visited[rows],
            finds.found[rows],
            min(len(rows), _PLACES_PER_TREE),
        )
        rates = (found.sum(axis=0) / mass.sum()).clip(1e-9)
        targets = found / mass[:, None] / np.sqrt(rates)
        forest = ExtraTreesRegressor(
            _TREES // len(parts),
            min_samples_leaf=max(min(_PLACES_PER_LEAF, count // _LEAST_LEAVES), 1),
            max_features=0.5,
            random_state=seed + number,
        )
        drawn = np.random.default_rng(seed + number).permutation(len(rows))[:count]
        forest.fit(
            plain[rows[drawn]],
            targets[drawn].squeeze() if len(rates) == 1 else targets[drawn],
            mass[drawn],
        )
        # Express predictions as multiples of each outcome's mean rate, so that
        # different outcomes can be mixed.
        relative = forest.predict(plain).reshape(len(plain), -1) / np.sqrt(rates)
        lending = _lending(relative[places], found)
        lending /= lending.sum(axis=0) / _SCALE
        by_fold.append(relative @ lending)
        for tree in forest:
            nodes = arrays_of(tree)
            leaves = tree.tree_.value[:, :, 0] / np.sqrt(rates) @ lending
            stored.append(
                (nodes, np.where(nodes[0][:, None] < 0, leaves, nodes[1][:, None]))
            )
    shape = StoredTrees.of([nodes for nodes, _ in stored])
    values = np.concatenate([values for _, values in stored]).astype(np.float32)
    fits: list[Fit] = [
        ForestFit(replace(shape, values=column.copy()), plain.shape[1], _FLOOR * _SCALE)
        for column in values.T
    ]
    held_out = _joined(
        [s[fold.test] for s, fold in zip(by_fold, finds.folds, strict=False)], finds
    )
    return JointFits(
        fits,
        *(log_odds(v, _FLOOR * _SCALE) for v in (np.mean(by_fold, axis=0), held_out)),
    )


def _joined(by_fold: list[Array], finds: Finds) -> Array:
    outcomes = range(finds.found.shape[1])
    return np.transpose(
        [
            join_folds([s[:, k] for s in by_fold], finds.folds, len(finds.found))
            for k in outcomes
        ]
    )
