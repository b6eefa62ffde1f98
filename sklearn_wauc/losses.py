"""The pairwise losses, and the classes from which to make your own."""

from ._core.losses import Loss, PiecewiseLoss, Risk, SmoothLoss, get_loss

__all__ = ["Loss", "PiecewiseLoss", "Risk", "SmoothLoss", "get_loss"]
