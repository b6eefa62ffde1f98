"""The money at stake in each row, and the risks to weigh it by."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.types import Array
from .._labels import UNLABELED
from .probabilities import calibrate, calibration_of

_NEARLY_ALL = 0.9  # of a list of debits, which may hold a few refunds


def stakes_of(values: Array) -> Array:
    """A blank is the median. A negative value is nothing, unless nearly all are."""
    known = values[~np.isnan(values)]
    if not known.any():
        raise ValueError(
            "Every value is blank or 0, so no money is at stake. Check it."
        )
    sign = -1 if np.mean(known[known != 0] < 0) > _NEARLY_ALL else 1
    return np.where(
        np.isnan(values), np.median((sign * known).clip(0)), sign * values
    ).clip(0)


def risk_of(
    ranker: Any, prior: float | str | None, outcome: int | None = None
) -> tuple[Callable[[Array], Array], bool]:
    """From scores to chances, and whether those are exact, not just up to a factor."""
    shift = getattr(ranker, "threshold_", 0.0)
    owner = (
        ranker
        if hasattr(ranker, "_score_summary_")
        else getattr(ranker, "estimator_", ranker)
    )
    summary = getattr(owner, "_score_summary_", None)
    summary = summary if outcome is None else ranker._score_summaries_[outcome]
    if summary is None and hasattr(ranker, "_curve_"):
        return lambda scores: ranker._curve_(scores + shift), not getattr(
            ranker, "_refusal_", ""
        )
    is_known = prior is not None or getattr(summary, "looks_swapped", False)
    if summary is None or is_known or UNLABELED not in summary.codes:
        curve, is_exact = calibration_of(owner, prior, outcome).curve, True
    else:
        found = calibrate(summary)
        curve, is_exact = found.curve, len(summary.codes) == 3 and not found.refusal
    return lambda scores: curve(scores + shift), is_exact
