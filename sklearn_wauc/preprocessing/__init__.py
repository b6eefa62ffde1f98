"""From a table with text, gaps and dates to a matrix."""

from .._tables import TableEncoder

__all__ = ["TableEncoder"]
