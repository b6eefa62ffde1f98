"""Users x items matrices: building and splitting them, and judging a ranking."""

from ._matrix import Interactions, interaction_matrix, split_interactions
from ._metrics import RankingMetrics, ranking_metrics

__all__ = [
    "Interactions",
    "RankingMetrics",
    "interaction_matrix",
    "ranking_metrics",
    "split_interactions",
]
