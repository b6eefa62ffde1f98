"""What is wrong with a table, what a model makes of it, and why a row got its score."""

from .._reports import Report
from ._checks import check_table
from ._contributions import contributions
from ._effects import column_effects
from ._report import report
from ._words import word_contributions

__all__ = [
    "Report",
    "check_table",
    "column_effects",
    "contributions",
    "report",
    "word_contributions",
]
