"""From an event log and dated cases to rows, labels and columns."""

from ._history import HistoryEncoder
from ._snapshots import snapshots

__all__ = ["HistoryEncoder", "snapshots"]
