"""Why a row got its score."""

from ._contributions import contributions

__all__ = ["contributions"]
