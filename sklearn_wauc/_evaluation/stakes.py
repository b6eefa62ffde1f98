"""The monetary value of each row, and the probabilities to multiply it by."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.types import Array
from .._labels import UNLABELED
from .probabilities import calibrate, calibration_of

# If more than this share of the non-zero values are negative, they are debits with a
# few refunds, and all signs are flipped.
_NEARLY_ALL = 0.9


def stakes_of(values: Array) -> Array:
    """Return the non-negative amount at stake in each row.

    Missing values get the median. Negative values count as 0, unless nearly all values
    are negative, in which case the signs are flipped first.
    """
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
    """Return a function from scores to probabilities, and whether it is exact.

    If it is not exact, the probabilities are right only up to a constant factor.
    """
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
