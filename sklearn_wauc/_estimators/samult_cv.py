"""SAMULTCV: SAMULT tuned by exact leave-pair-out AUC."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from .._base import (
    AUTO,
    COUNT,
    BinaryRanker,
    Kernel,
    KernelRanker,
    random_generator,
    shared_docs,
    with_parameters,
)
from .._core.data import (
    Features,
    RowSet,
    mean_scores,
    merge_duplicates,
    require_memory,
    semi_supervised_terms,
)
from .._core.linear import Ridge, choose_pairs, leave_pair_out_auc, noise_alpha
from .._core.types import Array
from .._labels import Labels
from .._utils.warn import warn

_AUTO_STEPS = np.exp(np.arange(-6.0, 4.0))
# Candidates within this many standard errors of the best count as tied. It is small
# because their errors are strongly correlated. Set by hand.
_NEAR_TIE = 0.05


@dataclass(frozen=True)
class _WithDistinctRows(Labels):
    distinct: list[RowSet]


@shared_docs
@with_parameters
class SAMULTCV(KernelRanker, BinaryRanker):
    """:class:`SAMULT` with its two parameters chosen by leave-pair-out AUC.

    Every pair of a positive and a negative row (or of the two sets present) is
    scored by the model fitted without both, exactly and with no refits. A row
    leaves with its whole weight, and with its duplicates in the same set. Among
    candidates that nearly tie, the strongest penalty wins.

    Parameters
    ----------
    alphas : array-like of positive floats or "auto", default="auto"
        The penalties to try. ``"auto"`` spreads ten around the data's own scale.
    supervised_weights : array-like of floats in [0, 1], \
            default=(1.0, 0.9, 0.75, 0.5, 0.25)
        The values of ``supervised_weight`` to try.
    max_pairs : int, default=20000
        With more pairs than this, that many are drawn at random. Each distinct pair
        of weights costs a factorisation, so pairs are also drawn beyond
        ``1e9 / n_features ** 3`` of those (at least 50, at most 1,000).
    $kernel
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    alpha_, supervised_weight_ : float
        The chosen values.
    best_score_ : float
        Their leave-pair-out AUC.
    cv_results_ : dict of ndarrays
        For every candidate: ``params``, ``param_alpha``, ``param_supervised_weight``,
        ``mean_test_score`` and ``rank_test_score``.
    n_pairs_ : int
        The number of pairs scored.
    $scales
    $attributes
    $kernel_attributes

    Examples
    --------
    >>> from sklearn_wauc import SAMULTCV
    >>> from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(2000, auc=0.9, random_state=0)
    >>> model = SAMULTCV().fit(X, hide_labels(y, keep=0.1, random_state=0))
    >>> model.n_pairs_, round(model.best_score_, 1)
    (10000, 0.9)
    """

    _constraints = {
        "alphas": [AUTO, "array-like"],
        "supervised_weights": ["array-like"],
        "max_pairs": [COUNT],
    }

    alphas: ArrayLike | str = "auto"
    supervised_weights: ArrayLike = (1.0, 0.9, 0.75, 0.5, 0.25)
    max_pairs: int = 20_000
    kernel: Kernel = "linear"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 1.0
    n_components: int | str | None = "auto"
    n_jobs: int | None = None
    random_state: Any = None
    verbose: int = 0

    def _fit(self, features: Features, labeled: Labels) -> None:
        # Duplicates are found before a kernel map rounds them apart.
        low, high = (merge_duplicates(features, rows) for rows in labeled.outer)
        distinct = [low, *labeled.sets[1:-1], high]
        super()._fit(features, _WithDistinctRows(**vars(labeled), distinct=distinct))

    def _learn(self, features: Features, labeled: Any) -> tuple[Array, Array]:
        size = min(features.shape)
        require_memory(
            12 * size**2,
            f"Exact leave-pair-out on X of shape {features.shape}",
            "Use GridSearchCV(SAMULT(), ...), which needs no square matrix.",
        )
        is_auto = isinstance(self.alphas, str)
        ridge = self._ridge(features, labeled.sets, is_auto, size < features.shape[1])
        alphas, weights = self._grid(ridge)
        scores = self._score_grid(ridge, labeled.distinct, alphas, weights).ravel()
        weights, alphas = (
            v.ravel() for v in np.meshgrid(weights, alphas, indexing="ij")
        )
        self.cv_results_ = {
            "params": [
                {"alpha": a, "supervised_weight": g}
                for a, g in zip(alphas.tolist(), weights.tolist(), strict=True)
            ],
            "param_alpha": alphas,
            "param_supervised_weight": weights,
            "mean_test_score": scores,
            "rank_test_score": rankdata(-np.nan_to_num(scores).round(12), "min").astype(
                int
            ),
        }
        noise = 1 / len(labeled.distinct[0]) + 1 / len(labeled.distinct[-1])
        best = self._choose(np.nan_to_num(scores).round(12), noise, alphas, weights)
        self.alpha_, self.supervised_weight_ = float(alphas[best]), float(weights[best])
        self.best_score_, self.n_iter_ = float(scores[best]), 1
        terms = semi_supervised_terms(len(labeled.sets), self.supervised_weight_)
        coef = ridge.solve_directly(terms, self.alpha_)
        return coef, mean_scores(ridge.moments, coef)

    def _grid(self, ridge: Ridge) -> tuple[Array, Array]:
        if isinstance(self.alphas, str):
            alphas = noise_alpha(ridge.scaled_moments) * _AUTO_STEPS
        else:
            alphas = np.asarray(self.alphas, dtype=float).ravel()
        if not (len(alphas) and np.all((alphas > 0) & (alphas < np.inf))):
            raise ValueError(
                f"alphas must list one or more positive numbers; got {self.alphas!r}."
            )
        weights = np.asarray(self.supervised_weights, dtype=float).ravel()
        if not (len(weights) and np.all((weights >= 0) & (weights <= 1))):
            raise ValueError(
                "supervised_weights must list one or more numbers from 0 to 1; got "
                f"{self.supervised_weights!r}."
            )
        return alphas, weights

    def _score_grid(
        self, ridge: Ridge, sets: list[RowSet], alphas: Array, weights: Array
    ) -> Array:
        scores = np.full((len(weights), len(alphas)), np.nan)
        self.n_pairs_ = 0
        if min(len(sets[0]), len(sets[-1])) < 2:
            warn(
                "A set has only one distinct row, so no pair can be left out, and the "
                "strongest penalty is taken. Label more rows, or use SAMULT."
            )
            return scores
        most_groups = int(np.clip(1e9 / ridge.space.shape[1] ** 3, 50, 1000))
        random = random_generator(self.random_state)
        pairs = choose_pairs(sets[-1], sets[0], self.max_pairs, most_groups, random)
        self.n_pairs_ = len(pairs.shares)
        for k, weight in enumerate(weights if len(sets) == 3 else weights[:1]):
            terms = semi_supervised_terms(len(sets), weight)
            scores[k:] = leave_pair_out_auc(
                ridge.space, sets, ridge.scatters, terms, alphas, pairs
            )
            self._report(f"supervised_weight={weight}: best AUC {scores[k].max():.4f}")
        return scores

    def _choose(
        self, scores: Array, noise: float, alphas: Array, weights: Array
    ) -> int:
        top = scores.max()
        near = scores >= top - _NEAR_TIE * np.sqrt(max(top * (1 - top), 0) * noise)
        return int(np.lexsort([weights, scores, alphas, near])[-1])
