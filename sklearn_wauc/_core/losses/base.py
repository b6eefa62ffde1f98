"""What a pairwise loss is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..types import Array


class Risk(NamedTuple):
    """The mean loss over all pairs, and its gradient in each set's scores."""

    value: float
    higher: Array
    lower: Array


class Loss(ABC):
    """A loss of the margin ``z = higher score - lower score``.

    Most losses are a `PiecewiseLoss` or a `SmoothLoss`. For any other, subclass
    this and implement ``evaluate``.
    """

    #: Whether the loss levels off on both sides, so that no pair can dominate.
    bounded: bool = False

    def risk(
        self,
        higher: ArrayLike,
        lower: ArrayLike,
        higher_weight: ArrayLike | None = None,
        lower_weight: ArrayLike | None = None,
    ) -> Risk:
        """The weighted mean loss over all pairs, and its gradient.

        Parameters
        ----------
        higher, lower : array-like of shape (n_higher,) and (n_lower,)
            The scores of the set that should rank higher, and of the other.
        higher_weight, lower_weight : array-like, default=None
            Their weights.

        Returns
        -------
        Risk
            The named tuple ``(value, higher, lower)``.
        """
        a, u = _checked(higher, higher_weight)
        b, v = _checked(lower, lower_weight)
        return self.evaluate(a, b, u, v)

    @abstractmethod
    def evaluate(
        self, higher: Array, lower: Array, higher_weight: Array, lower_weight: Array, /
    ) -> Risk:
        """`risk` on checked arrays, with each set's weights summing to 1."""


def _checked(scores: ArrayLike, weight: ArrayLike | None) -> tuple[Array, Array]:
    values = np.asarray(scores, dtype=float)
    if values.ndim != 1 or not len(values) or not np.isfinite(values).all():
        raise ValueError("Each set needs a 1-d array of at least one finite score.")
    if weight is None:
        return values, np.full(len(values), 1 / len(values))
    mass = np.asarray(weight, dtype=float)
    if mass.shape != values.shape or mass.min() < 0 or not 0 < mass.sum() < np.inf:
        raise ValueError("Give each score a finite, non-negative weight, not all zero.")
    return values, mass / mass.sum()


def in_score_order(
    evaluate: Callable[..., Risk], a: Array, b: Array, u: Array, v: Array
) -> Risk:
    """Call ``evaluate`` on rising scores, and put its gradients back in order."""
    a_order, b_order = a.argsort(), b.argsort()
    risk = evaluate(a[a_order], b[b_order], u[a_order], v[b_order])
    higher, lower = np.empty_like(a), np.empty_like(b)
    higher[a_order], lower[b_order] = risk.higher, risk.lower
    return Risk(risk.value, higher, lower)
