"""Probabilities for ``score``, from the held-out scores that ``fit`` kept."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .._base import last_step_and_input
from .._core.types import Array
from .._evaluation import calibration_of
from .._files import note
from ._model import AppliedModel

_BY_RATES = ", reading the sets' values as their rates"


def probability_of(
    applied: AppliedModel, prior: float | None, of_bags: bool = False
) -> Callable[[Any, Array, Array | None], Array]:
    """A function of the features, the scores and any bags. It says what it rests on."""
    ranker = applied.ranker
    knows_bags = hasattr(ranker, "bag_decision_function")
    unit = "bags" if knows_bags else "rows"
    is_calibrated = prior is None and getattr(ranker, "base_rate_", None) is not None
    if of_bags and not knows_bags:
        raise ValueError(
            "This model was not fitted on labels of bags, so it has no probabilities "
            "for bags. Leave out --bag or --probability."
        )
    if knows_bags and not (of_bags or is_calibrated):
        raise ValueError(
            "This model was fitted on labels of bags, so only bags have probabilities. "
            "Add --bag COLUMN."
        )
    if is_calibrated:
        _say_rate(ranker.base_rate_, unit, _BY_RATES * hasattr(ranker, "sets_"))
        return partial(_from_the_model, applied)
    owner, shift = ranker, 0.0
    if not hasattr(ranker, "_score_summary_") and hasattr(ranker, "threshold_"):
        owner, shift = ranker.estimator_, ranker.threshold_
    curve, rate, estimated, is_audited, _ = calibration_of(
        owner, prior, applied.outcome
    )
    basis = _BY_RATES if hasattr(ranker, "sets_") else ", as among the labels"
    if prior is not None:
        basis = f", from a prior of {prior:.1%} among the unlabeled {unit} (as given)"
    elif estimated:
        origin = "by the verdicts" if is_audited else "a rough estimate"
        basis = (
            f", from a prior of {estimated.estimate:.1%} among the unlabeled {unit} "
            f"({origin}, {estimated.low:.1%} to {estimated.high:.1%}; give "
            "--unlabeled-prior if you know it)"
        )
    _say_rate(rate, unit, basis)
    return lambda X, scores, bags: curve(scores + shift)


def _say_rate(rate: float, unit: str, basis: str) -> None:
    note(
        f"the probabilities take {rate:.1%} of all {unit} to be positive{basis}.",
    )


def _from_the_model(
    applied: AppliedModel, X: Any, scores: Array, bags: Array | None
) -> Array:
    if bags is None:
        return applied.model.predict_proba(applied.as_input(X))[:, 1]
    model, X = last_step_and_input(applied.model, applied.as_input(X))
    return model.bag_predict_proba(X, bags)[:, 1]
