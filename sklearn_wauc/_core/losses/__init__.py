"""Pairwise losses. None of them lists the pairs."""

import numpy as np
from scipy.special import expit

from ..types import Array
from .base import Loss, Risk
from .piecewise import PiecewiseLoss
from .separable import ExponentialLoss, SquareLoss, UnhingedLoss
from .smooth import SmoothLoss
from .terms import risk_of_scores


def _logistic(z: Array) -> Array:
    return np.logaddexp(0, -z)


def _logistic_slope(z: Array) -> Array:
    return -expit(-z)


def _sigmoid(z: Array) -> Array:
    return expit(-z)


def _sigmoid_slope(z: Array) -> Array:
    return -expit(z) * expit(-z)


def _barrier_hinge(b: float, r: float) -> PiecewiseLoss:
    """``max(r - b * (r + z), r - z, b * (z - r))``"""
    return PiecewiseLoss([-b * r / (b - 1), r], [(r - b * r, -b), (r, -1), (-b * r, b)])


LOSSES: dict[str, Loss] = {
    "square": SquareLoss(),
    "exponential": ExponentialLoss(),
    "unhinged": UnhingedLoss(),
    "hinge": PiecewiseLoss([1], [(1, -1), (0,)]),
    "squared_hinge": PiecewiseLoss([1], [(1, -2, 1), (0,)]),
    "ramp": PiecewiseLoss([-1, 1], [(1,), (0.5, -0.5), (0,)]),
    "barrier_hinge": _barrier_hinge(b=200, r=50),
    "logistic": SmoothLoss(
        _logistic, _logistic_slope, tails=PiecewiseLoss([0], [(0, -1), (0,)])
    ),
    "sigmoid": SmoothLoss(
        _sigmoid, _sigmoid_slope, tails=PiecewiseLoss([0], [(1,), (0,)])
    ),
}


def get_loss(loss: str | Loss) -> Loss:
    """Return the loss of that name; a `Loss` is returned as it is.

    Parameters
    ----------
    loss : str or Loss
        ``"square"``, ``"exponential"``, ``"unhinged"``, ``"hinge"``,
        ``"squared_hinge"``, ``"ramp"``, ``"barrier_hinge"``, ``"logistic"`` or
        ``"sigmoid"``.

    Returns
    -------
    Loss
        Its ``risk`` gives the value and gradient over all pairs.

    Examples
    --------
    >>> from sklearn_wauc.losses import get_loss
    >>> get_loss("hinge").risk([2.0, 0.5], [0.0]).value
    0.25
    """
    if isinstance(loss, Loss):
        return loss
    if loss not in LOSSES:
        raise ValueError(f"Unknown loss {loss!r}. Choose one of {sorted(LOSSES)}.")
    return LOSSES[loss]
