"""Checks on weights, scores and shares. Each error names a cause and a fix."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._core.types import Array


def refuse_lazy(values: Any, name: str) -> None:
    """Refuse a Dask collection, because converting it would load it into memory."""
    if hasattr(values, "__dask_graph__"):
        raise ValueError(
            f"{name} is a Dask collection, which would be loaded whole. Use fit, "
            "decision_function and weak_auc_score of sklearn_wauc.distributed; or, if "
            "it is small, call its compute()."
        )


def from_tensor(values: Any) -> Any:
    """Convert a PyTorch tensor, or a list of them, to NumPy. Leave anything else."""
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return [from_tensor(tensor) for tensor in values]
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    return (values.double() if values.is_floating_point() else values).numpy()


def check_same_length(name: str, length: int, n_labels: int) -> None:
    """Refuse an input that does not have one entry per label."""
    if length != n_labels:
        fix = "Give one label for each row, with 0 for unlabeled rows."
        raise ValueError(
            f"Found inconsistent numbers of samples: {name} has {length} and y has "
            f"{n_labels}. {fix if name == 'X' else 'Give one of each for every row.'}"
        )


def check_weights(sample_weight: Any, n_rows: int) -> Array | None:
    """Return one finite, non-negative weight per row, or ``None``."""
    if sample_weight is None:
        return None
    refuse_lazy(sample_weight, "sample_weight")
    weights = np.asarray(from_tensor(sample_weight), dtype=float)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but there are {n_rows} rows. "
            "Give one weight for each row."
        )
    for row in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]:
        raise ValueError(
            f"sample_weight must be finite and not negative, but row {row} has "
            f"{weights[row]}. Use 0 to leave a row out."
        )
    return weights


def check_scores(scores: Any, n_rows: int, name: str = "scores") -> Array:
    """Return one score per row. Infinite scores rank like any other."""
    refuse_lazy(scores, name)
    scores = from_tensor(scores)
    scores = check_array(
        scores, ensure_2d=False, ensure_all_finite=False, input_name=name
    )
    if scores.ndim == 2 and scores.shape[1] == 1:
        scores = scores.ravel()
    if scores.ndim != 1:
        raise ValueError(
            f"{name} has shape {scores.shape}, but must hold one number per row. "
            "Pass decision_function(X), or the positive column of predict_proba(X)."
        )
    check_same_length(name, len(scores), n_rows)
    for row in np.flatnonzero(scores != scores)[:1]:
        raise ValueError(
            f"{name} contains NaN, first in row {row}. Score every row, or drop "
            "those rows."
        )
    return scores


def check_share(value: Any, name: str) -> float:
    """Check that the value is a number from 0 to 1, and return it as a float."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not 0 <= float(value) <= 1
    ):
        raise ValueError(
            f"{name} must be a share from 0 to 1, such as 0.1 for 10%; got {value!r}."
        )
    return float(value)


def check_share_pair(value: Any, name: str) -> tuple[float, float]:
    """Return shares for (positives, negatives); a single number serves for both."""
    pair = [value, value] if np.ndim(value) == 0 else list(value)
    if len(pair) != 2:
        raise ValueError(
            f"{name} takes two shares, for positives and negatives; got {value!r}."
        )
    return check_share(pair[0], name), check_share(pair[1], name)
