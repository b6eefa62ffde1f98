"""Everything imported from scikit-learn's private names, in one place."""

from sklearn.metrics._scorer import _Scorer as Scorer
from sklearn.utils import _safe_indexing as take
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_parameter_constraints,
)

__all__ = [
    "HasMethods",
    "Interval",
    "Scorer",
    "StrOptions",
    "take",
    "validate_parameter_constraints",
]
