"""Early stopping for boosting, by the out-of-fold AUC."""

import numpy as np

from .._core.curves import auc_of_terms
from .._core.types import Array
from .problem import Problem

# Both count stages of 15 trees, and neither was tuned. The AUC of the first few stages
# is too noisy to stop on.
_LEAST_STAGES, _PATIENCE = 3, 3
_LEAST_RISE = 1e-4  # in AUC; a smaller gain is not worth more trees


class Progress:
    """The history of out-of-fold scores and AUCs, one entry per stage of trees."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._tests = [problem.part(test) for _, test in problem.folds]
        self._stages: list[list[Array]] = []
        self._aucs: list[list[float]] = []

    def record(self, scores: list[Array]) -> bool:
        """Record each fold model's scores of all rows; return whether to continue."""
        stage, aucs = [], []
        for fold, labels, fold_scores in zip(
            self._problem.folds, self._tests, scores, strict=True
        ):
            stage.append(fold_scores[fold.test])
            aucs.append(auc_of_terms(fold_scores, labels.sets, labels.terms.main))
        self._stages.append(stage)
        self._aucs.append(aucs)
        return len(self._stages) < self.best() + _PATIENCE

    def best(self, without: int | None = None) -> int:
        """Return the number of stages with the best mean AUC over the folds.

        The fold numbered ``without``, if given, is left out of that mean.
        """
        aucs = np.nan_to_num(self._aucs)
        aucs = aucs if without is None else np.delete(aucs, without, axis=1)
        means, best = aucs.sum(axis=1) / max(aucs.shape[1], 1), 0
        for stage, mean in enumerate(means):
            if stage < _LEAST_STAGES or mean > means[best] + _LEAST_RISE:
                best = stage
        return best + 1

    def held_out(self) -> Array:
        """Return out-of-fold scores, each fold stopped where the other folds choose."""
        folds = range(len(self._tests))
        return self._problem.held_out(
            [self._stages[self.best(k) - 1][k] for k in folds]
        )
