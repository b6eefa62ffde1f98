"""Boosted symmetric trees, which NumPy can grow and apply a level at a time."""

from .symmetric import Booster, SymmetricTrees, apply_symmetric, check_symmetric
