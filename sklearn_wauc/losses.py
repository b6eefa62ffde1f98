"""The pairwise losses, and the classes from which to make your own."""

from ._core.losses import get_loss
from ._core.losses.base import Loss, Risk
from ._core.losses.piecewise import PiecewiseLoss
from ._core.losses.smooth import SmoothLoss

__all__ = ["Loss", "PiecewiseLoss", "Risk", "SmoothLoss", "get_loss"]
