"""Probabilities for ``score``, from the held-out scores that ``fit`` kept."""

from collections.abc import Callable

from .._core.types import Array
from .._evaluation import calibration_of
from .._files import note
from ._model import AppliedModel

_BY_RATES = ", reading the sets' values as their rates"


def probability_of(
    applied: AppliedModel, prior: float | str | None, of_bags: bool = False
) -> Callable[[Array], Array]:
    """Return a function from scores to probabilities, and log the assumed base rate."""
    ranker = applied.ranker
    knows_bags = hasattr(ranker, "bag_decision_function")
    unit = "bags" if knows_bags else "rows"
    is_calibrated = prior is None and getattr(ranker, "base_rate_", None) is not None
    if of_bags and not knows_bags:
        raise ValueError(
            "This model was not fitted on labels of bags, so it has no probabilities "
            "for bags. Leave out --bag or --probability."
        )
    if knows_bags and not of_bags:
        raise ValueError(
            "This model was fitted on labels of bags, so only bags have probabilities. "
            "Add --bag COLUMN."
        )
    if is_calibrated:
        _say_rate(ranker.base_rate_, unit, _BY_RATES * hasattr(ranker, "sets_"))
        if refusal := getattr(ranker, "_refusal_", ""):
            raise ValueError(refusal)
        return lambda scores: ranker._curve_(
            scores + getattr(ranker, "threshold_", 0.0)
        )
    owner, shift = ranker, 0.0
    if not hasattr(ranker, "_score_summary_") and hasattr(ranker, "threshold_"):
        owner, shift = ranker.estimator_, ranker.threshold_
    curve, rate, estimated, is_audited, _ = calibration_of(
        owner, prior, applied.outcome
    )
    basis = _BY_RATES if hasattr(ranker, "sets_") else ", as among the labels"
    if prior not in (None, "auto"):
        basis = f", from a prior of {prior:.1%} among the unlabeled {unit} (as given)"
    elif estimated:
        origin = "by the verdicts" if is_audited else "a rough estimate"
        basis = (
            f", from a prior of {estimated.estimate:.1%} among the unlabeled {unit} "
            f"({origin}, {estimated.low:.1%} to {estimated.high:.1%}; give "
            "--unlabeled-prior if you know it)"
        )
    _say_rate(rate, unit, basis)
    return lambda scores: curve(scores + shift)


def _say_rate(rate: float, unit: str, basis: str) -> None:
    note(
        f"the probabilities take {rate:.1%} of all {unit} to be positive{basis}.",
    )
