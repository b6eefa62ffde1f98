"""From a table with text, gaps and dates to a matrix."""

from ._encoder import TableEncoder

__all__ = ["TableEncoder"]
