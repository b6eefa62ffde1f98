"""The base of estimators that offer every loss and penalty."""

from collections.abc import Sequence

from .._core.data import Features, RowSet, Terms
from .._core.linear import Learner, Recipe, learner_for
from .._core.losses import Loss, get_loss
from .._core.types import Array
from .kernels import KernelRanker


class LearningRanker(KernelRanker):
    """Turns the shared parameters into a `Learner`, and its result into a model."""

    loss: str | Loss
    penalty: str
    alpha: float | str
    damp_outliers: bool | str
    _tabular_loss = "sigmoid"

    def _learner(
        self,
        features: Features,
        sets: Sequence[RowSet],
        only_terms: Terms | None = None,
    ) -> Learner:
        auto = self.alpha == "auto"
        recipe = Recipe(
            loss=get_loss(self._choose_loss(features.is_table)),
            alpha=None if auto else float(self.alpha),
            adaptive=self.penalty == "adaptive",
            damp=auto if self.damp_outliers == "auto" else bool(self.damp_outliers),
            stopping=self._stopping(),
        )
        return learner_for(features, sets, recipe, only_terms)

    def _choose_loss(self, is_table: bool) -> str | Loss:
        self.loss_ = self._auto_loss(is_table) if self.loss == "auto" else self.loss
        return self.loss_

    def _auto_loss(self, is_table: bool) -> str:
        return self._tabular_loss if is_table and self.alpha == "auto" else "square"

    def _model(
        self, learner: Learner, coef: Array, features: Features, sets: Sequence[RowSet]
    ) -> tuple[Array, float]:
        solution = learner.result(coef)
        self._record(solution)
        features, (low, high) = features.only([sets[0], sets[-1]])
        scores = features.dot(solution.coef)
        return solution.coef, -float(low.mean(scores) + high.mean(scores)) / 2
