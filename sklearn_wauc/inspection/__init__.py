"""What is wrong with a table, what a model makes of it, and why a row got its score."""

from .._evaluation import Comparison
from .._reports import Report
from ._checks import check_table
from ._compare import compare
from ._contributions import contributions
from ._effects import column_effects
from ._ranks import RankIntervals, rank_intervals
from ._report import report
from ._words import word_contributions

__all__ = [
    "Comparison",
    "RankIntervals",
    "Report",
    "check_table",
    "column_effects",
    "compare",
    "contributions",
    "rank_intervals",
    "report",
    "word_contributions",
]
