"""Displays in scikit-learn's style. They need the extra ``plot``."""

from ._audit import AuditDisplay
from ._comparison import ComparisonDisplay
from ._effects import ColumnEffectsDisplay
from ._path import RegularizationPathDisplay
from ._roc import WeakRocDisplay
from ._scores import ScoreDistributionDisplay

__all__ = [
    "AuditDisplay",
    "ColumnEffectsDisplay",
    "ComparisonDisplay",
    "RegularizationPathDisplay",
    "ScoreDistributionDisplay",
    "WeakRocDisplay",
]
