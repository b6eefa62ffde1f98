"""Model files that run no code when opened. They need the extra ``cli``."""

from ._archive import load_model, save_model

__all__ = ["load_model", "save_model"]
