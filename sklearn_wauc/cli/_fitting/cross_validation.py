"""Held-out scores of a pipeline, and of logistic regression to compare with."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ..._base import bag_scores_by_row, params_for
from ..._core.data import Fold, cross_fit, yardsticks_of
from ..._core.types import Array
from ..._core.weak import pool
from ..._estimators.blended import encoder_of
from ..._labels import (
    Labels,
    ScoreSummary,
    as_fitted,
    before_review,
    last_step,
    read_bags,
    read_labels,
    summarise_scores,
    with_flags,
)
from ...metrics._shared import by_bag
from ...model_selection._shared import dealt_splits, units_of
from .._messages import progress
from .baseline import fit_logistic
from .targets import Target, two_sides
from .training_data import TrainingData

_BASELINE_ROWS = 50_000  # of each set


@dataclass(frozen=True)
class Judging:
    """A fitted pipeline's training data, and the labels that judge it."""

    pipeline: Any
    data: TrainingData
    target: Target
    #: Of bags if there are any, and otherwise of rows.
    labeled: Labels
    #: Each row's label code in those.
    codes: Array

    @classmethod
    def of(cls, pipeline: Any, data: TrainingData, target: Target) -> Self:
        if target.bag:
            labeled = by_bag(read_bags(data.y), [], "max", None)[0]
            return cls(pipeline, data, target, labeled, data.y[:, 0])
        labeled = read_labels(two_sides(target, data.y)[0])
        labeled = before_review(labeled, data.marks.get("reviewed"))
        labeled = as_fitted(pipeline, with_flags(labeled, data.marks.get("flagged")))
        return cls(pipeline, data, target, labeled, labeled.row_codes)

    @property
    def ranker(self) -> Any:
        return last_step(self.pipeline)

    def pooled(self, scores: Array) -> Array:
        """Rows' scores as those of ``labeled``."""
        if not self.target.bag:
            return scores
        ranker = self.ranker
        pooling = getattr(ranker, "pooling_", getattr(ranker, "pooling", "max"))
        return pool(scores, self.data.y[:, 1], pooling)

    def evidence(self, held_out: Array) -> ScoreSummary:
        return summarise_scores(self.labeled, self.pooled(held_out))

    def splits(self, n_folds: int) -> list[Fold]:
        """Stratified folds of whole bags, groups and copies; none if labels are few."""
        has_bags = self.data.y.ndim == 2
        strata = np.unique(
            self.data.y[:, 0] if has_bags else self.data.y, return_inverse=True
        )[1]
        groups = self.data.marks.get("groups", self.data.y[:, 1] if has_bags else None)
        units = units_of(None if has_bags else self.data.X, strata, groups)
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

        def fit_and_score(k: int, rows: Array) -> Array:
            train = splits[k].train
            given = {name: v[train] for name, v in self.data.marks.items()}
            model = clone(self.pipeline)
            model.fit(
                self.data.X.take(train), self.data.y[train], **params_for(model, given)
            )
            bar.update()
            return self._scores(model)[rows]

        final = self._scores(self.pipeline)
        with progress("cross-validating", "folds", len(splits)) as bar:
            return self._cross_fit(fit_and_score, splits, final)

    def built_in_scores(self) -> Array | None:
        """The held-out scores of a ranker that makes its own folds."""
        if hasattr(ranker := self.ranker, "held_out_bag_scores_"):
            return ranker.held_out_bag_scores_[self.data.y[:, 1]]
        return getattr(ranker, "held_out_scores_", None)

    def _scores(self, model: Any) -> Array:
        if self.data.y.ndim == 2:
            return bag_scores_by_row(model, self.data.X, self.data.y[:, 1])
        return model.decision_function(self.data.X)

    def baseline(self, splits: list[Fold]) -> Array:
        """Held-out scores of logistic regression, tuned in the first fold."""
        X = encoder_of(self.pipeline).transform(self.data.X)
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
        yardsticks = yardsticks_of(splits, np.ones(len(self.data.y)))
        with warnings.catch_warnings(action="ignore"):  # the fit on all rows gave them
            return cross_fit(
                fit_and_score, splits, yardsticks, len(self.data.y), like=like
            )
