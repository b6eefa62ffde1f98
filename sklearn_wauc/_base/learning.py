"""The base of estimators that offer every loss and penalty."""

from typing import Any

from .._core.data import Features
from .._core.linear import LinearLearner, LinearSettings, learner_for
from .._core.losses import Loss, get_loss
from .._core.protocols import Supervision
from .._core.types import Array
from .kernels import IterativeKernelRanker
from .parameters import with_parameters


@with_parameters
class LearningRanker(IterativeKernelRanker):
    """Turns the shared parameters into a `Learner`, and its result into a model."""

    penalty: str = "adaptive"
    alpha: float | str = "auto"
    damp_outliers: bool | str = "auto"
    _narrow_input_loss = "sigmoid"

    def _learner(self, features: Features, supervision: Supervision) -> LinearLearner:
        auto = self.alpha == "auto"
        settings = LinearSettings(
            loss=get_loss(self._choose_loss(features.is_narrow_input)),
            alpha=None if auto else float(self.alpha),
            adaptive=self.penalty == "adaptive",
            damp=auto if self.damp_outliers == "auto" else bool(self.damp_outliers),
            stopping=self._stopping(),
        )
        fixed_terms = supervision.terms if supervision.has_many_sets else None
        return learner_for(features, supervision.sets, settings, fixed_terms)

    def _choose_loss(self, is_narrow_input: bool) -> str | Loss:
        self.loss_ = chosen_loss(self, is_narrow_input)
        return self.loss_

    def _model(self, fit: Any, outer_only: bool = True) -> tuple[Array, Array]:
        """What ``_learn`` returns, from a linear learner's fit."""
        solution, self.alpha_ = fit.learner.result(fit.coef), fit.square.alpha
        self._record(solution)
        return solution.coef, fit.learner.set_means(solution.coef, outer_only)


def chosen_loss(ranker: Any, is_narrow_input: bool) -> str | Loss:
    """The ranker's ``loss``, with ``"auto"`` decided."""
    if ranker.loss != "auto":
        return ranker.loss
    tuned = is_narrow_input and ranker.alpha == "auto"
    return ranker._narrow_input_loss if tuned else "square"
