"""The held-out AUC of a pipeline, beside that of logistic regression."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import bag_scores_by_row, params_for
from .._core.data import Fold, cross_fit, yardsticks_of
from .._core.types import Array
from ..metrics import auc_interval, compare_auc
from ..model_selection._shared import dealt_splits, units_of
from ._baseline import fit_logistic
from ._messages import progress

_BASELINE_ROWS = 50_000  # of each set


@dataclass(frozen=True)
class Judging:
    """A fitted pipeline's training data. ``sides`` are the labels that judge it."""

    pipeline: Any
    X: Any
    y: Array
    sides: Array
    groups: Array | None
    reviewed: Array | None

    @property
    def codes(self) -> Array:
        return self.sides if self.y.ndim == 1 else self.sides[:, 0]

    def splits(self, n_folds: int) -> list[Fold]:
        """Stratified folds of whole bags, groups and copies; none if labels are few."""
        has_bags = self.y.ndim == 2
        strata = np.unique(self.y[:, 0] if has_bags else self.y, return_inverse=True)[1]
        groups = self.y[:, 1] if has_bags and self.groups is None else self.groups
        units = units_of(None if has_bags else self.X, strata, groups)
        ends = self.codes.min(), self.codes.max()
        fewest = min(len(np.unique(units[self.codes == code])) for code in ends)
        if fewest < 3:
            return []
        order = np.random.default_rng(0).permutation(len(units))
        splits = dealt_splits(units[order], strata[order], min(n_folds, fewest))
        return [Fold(*(np.sort(order[side]) for side in split)) for split in splits]

    def held_out(self, splits: list[Fold]) -> Array:
        """The pipeline's held-out scores, on its own scale. A bag's is on each row."""
        if (built_in := self.built_in_scores()) is not None:
            return built_in
        routed = {"groups": self.groups, "reviewed": self.reviewed}

        def fit_and_score(k: int, rows: Array) -> Array:
            train = splits[k].train
            given = {name: v[train] for name, v in routed.items() if v is not None}
            model = clone(self.pipeline)
            model.fit(self.X.take(train), self.y[train], **params_for(model, given))
            bar.update()
            return self._scores(model)[rows]

        final = self._scores(self.pipeline)
        with progress("cross-validating", "folds", len(splits)) as bar:
            return self._cross_fit(fit_and_score, splits, final)

    def built_in_scores(self) -> Array | None:
        """The held-out scores of a ranker that makes its own folds."""
        if hasattr(ranker := self.pipeline[-1], "held_out_bag_scores_"):
            return ranker.held_out_bag_scores_[self.y[:, 1]]
        return getattr(ranker, "held_out_scores_", None)

    def _scores(self, model: Any) -> Array:
        if self.y.ndim == 2:
            return bag_scores_by_row(model, self.X, self.y[:, 1])
        return model.decision_function(self.X)

    def baseline(self, splits: list[Fold]) -> Array:
        """Held-out scores of logistic regression, tuned in the first fold."""
        X = self.pipeline[0].transform(self.X)
        _, places, sizes = np.unique(
            self.codes, return_inverse=True, return_counts=True
        )
        is_drawn = (
            np.random.default_rng(0).random(len(places))
            < _BASELINE_ROWS / sizes[places]
        )
        model = None

        def fit_and_score(k: int, rows: Array) -> Array:
            nonlocal model
            train = splits[k].train[is_drawn[splits[k].train]]
            model = fit_logistic(X[train], self.codes[train], like=model)
            return model.decision_function(X[rows])

        return self._cross_fit(fit_and_score, splits)

    def _cross_fit(
        self, fit_and_score: Any, splits: list[Fold], like: Array | None = None
    ) -> Array:
        yardsticks = yardsticks_of(splits, np.ones(len(self.y)))
        with warnings.catch_warnings(action="ignore"):  # the fit on all rows gave them
            return cross_fit(fit_and_score, splits, yardsticks, len(self.y), like=like)

    def lines(self, ours: Array, splits: list[Any], what: str) -> list[str]:
        baseline, ranker = self.baseline(splits), self.pipeline[-1]
        pooling = getattr(ranker, "pooling_", getattr(ranker, "pooling", "max"))
        options: dict[str, Any] = {"pooling": pooling}
        line = "  {:<28}{: .3f}  ({:.3f} to {:.3f})".format
        return [
            f"AUC of {what}, over {len(splits)} folds, with its 95% interval:",
            line(type(ranker).__name__, *auc_interval(self.sides, ours, **options)),
            line(
                "logistic regression, tuned",
                *auc_interval(self.sides, baseline, **options),
            ),
            line("difference", *compare_auc(self.sides, ours, baseline, **options)[:3]),
        ]
