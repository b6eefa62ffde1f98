"""Validation tools that keep the meaning of weak labels."""

from ._held_out import cross_val_decision

__all__ = ["cross_val_decision"]
