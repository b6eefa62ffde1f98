"""Validating an adversarial attack, and the AUC of the true classes under it."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from .._core.data import RowSet
from .._core.linear import Attack
from .._labels import show_values

NORMS = {"max": np.inf, "l2": 2, "l1": 1}


def read_attack(estimator: Any, epsilon: Any, norm: Any, features: Any) -> Attack:
    """Check an attack on the columns that ``estimator`` was fitted on."""
    if not (isinstance(epsilon, Real) and 0 <= float(epsilon) < np.inf):
        raise ValueError(f"epsilon must be a finite number from 0; got {epsilon!r}.")
    if norm not in NORMS:
        raise ValueError(f"norm must be one of {list(NORMS)}; got {norm!r}.")
    movable = np.full(estimator.n_features_in_, features is None)
    if features is not None and len(chosen := np.atleast_1d(features)):
        names = list(getattr(estimator, "feature_names_in_", []))
        try:
            if chosen.dtype.kind in "OU":
                chosen = np.array([names.index(name) for name in chosen])
            movable[chosen] = True
        except (ValueError, IndexError):
            raise ValueError(
                f"features={show_values(chosen)} does not pick among the "
                f"{len(movable)} columns. Give their numbers, a mask, or, if X is a "
                "data frame, their names."
            ) from None
    return Attack(float(epsilon), NORMS[norm], movable)


def between_true_classes(
    attacked: Callable[[RowSet, RowSet], float],
    sets: list[RowSet],
    purity: tuple[float, float],
) -> float:
    """Return the attacked AUC between the true classes, from that of the outer sets.

    ``purity`` is (a, b), the shares of positives in the highest and the lowest set, of
    which at most one may be mixed. Pairs whose rows are of the same true class are
    subtracted, and the remainder is divided by ``a - b``.
    """
    (a, b), low, high = purity, sets[0], sets[-1]
    alike = (
        b * attacked(high, high) if b else (1 - a) * attacked(low, low) if a < 1 else 0
    )
    return float(attacked(high, low) - alike) / (a - b)
