"""An unsupervised outlier score, from a row's distance to its nearest landmarks.

It uses no labels for training, so even a few labels can evaluate it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from .._core.data import (
    ROWS_IN_A_CENTRE,
    RowSet,
    Runner,
    Terms,
    Views,
    centres_of,
    choose_landmarks,
    join,
    slices,
    weighted_quantiles,
)
from .._core.protocols import Fit
from .._core.types import Array
from .._engine import Member, Problem, ScaledFit

# On the eight tuning tables, the distance to the 20th nearest of 300 landmarks ranked
# better than that to the 3rd or the 100th.
_LANDMARKS, _NEAR_SHARE = 300, 1 / 15
_LEVELS = (np.arange(200) + 0.5) / 200
# Without this floor on a flag's deviation, rare categories would dominate the distance.
_LEAST_FLAG_SPREAD = 0.25
_VIEWS = "plain", "normal"


def _distances(rows: Array, landmarks: Array) -> Array:
    """Return each row's distance to its k-th nearest landmark; see `_NEAR_SHARE`."""
    place, found = int(_NEAR_SHARE * len(landmarks)), []
    landmarks = landmarks.astype(float)
    for some in slices(len(rows), 2048):
        block = rows[some].astype(float)
        squares = block @ (-2 * landmarks.T) + np.square(landmarks).sum(axis=1)
        nearest = np.partition(squares, place)[:, place] + np.square(block).sum(axis=1)
        found.append(np.sqrt(nearest.clip(0).round(9)))
    return np.concatenate(found)


@dataclass(frozen=True)
class NoveltyFit(Fit):
    """The column scales, landmarks and quantiles of training distances, for each view.

    Each view adds the normal score of the row's distance. Past the last quantile it
    also adds ``log(distance / last_quantile)``, so that extreme rows do not tie.
    """

    scales: Array
    landmarks: Array
    quantiles: Array

    def score(self, views: Views) -> Array:
        total = np.zeros(len(views.normal))
        for view, scales, landmarks, ends in zip(
            _VIEWS, self.scales, self.landmarks, self.quantiles, strict=True
        ):
            far = _distances(getattr(views, view) / scales, landmarks)
            distinct, first, counts = np.unique(
                ends, return_index=True, return_counts=True
            )
            total += np.interp(far, distinct, ndtri(_LEVELS[first + counts // 2]))
            total += np.log(np.maximum((far + 1e-9) / (ends[-1] + 1e-9), 1))
        return total


class Novelty(Member):
    reads = _VIEWS

    def fit(self, sets: list[RowSet], terms: Terms) -> NoveltyFit:
        views, everyone = self.views, join(sets)
        random = np.random.RandomState(self.seed)
        chosen = choose_landmarks([everyone], _LANDMARKS * ROWS_IN_A_CENTRE, random)
        plain, shares = views.plain[everyone.rows], everyone.shares
        spreads = np.sqrt(shares @ np.square(plain - shares @ plain))
        spreads = np.maximum(spreads, np.where(views.is_flag, _LEAST_FLAG_SPREAD, 1e-6))
        scales, landmarks, ends = (
            np.array([spreads, np.ones(len(spreads))], np.float32),
            [],
            [],
        )
        for view, scale in zip(_VIEWS, scales, strict=True):
            rows = getattr(views, view) / scale
            landmarks.append(centres_of(rows[chosen]).astype(np.float32))
            far = _distances(rows[everyone.rows], landmarks[-1])
            ends.append(weighted_quantiles(far, everyone.mass, _LEVELS))
        return NoveltyFit(scales, np.array(landmarks), np.array(ends))

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        """Fit once: no label is used, so in-sample scores can serve as out-of-fold."""
        fit, scores = self.given(problem, seed).fit_and_score(problem.whole)
        return ScaledFit(fit), problem.held_out(
            [scores[fold.test] for fold in problem.folds]
        )
