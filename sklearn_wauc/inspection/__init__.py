"""Why a row got its score."""

from ._contributions import contributions
from ._words import word_contributions

__all__ = ["contributions", "word_contributions"]
