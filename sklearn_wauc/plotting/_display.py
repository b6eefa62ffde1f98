"""What the displays share."""

from typing import Any

from .._core.types import Array, Matrix
from .._labels import read_test_labels
from .._utils.extras import needs_extra


def scores_of(estimator: Any, X: Matrix, y: Any) -> Array:
    """A fitted model's scores, if it knows what the labels mean."""
    scores = estimator.decision_function(X)
    read_test_labels(estimator, y)
    return scores


class Display:
    """After ``plot``, ``ax_`` and ``figure_`` are matplotlib's axes and figure."""

    def _axes(self, ax: Any) -> Any:
        with needs_extra("plot", "Plotting"):
            import matplotlib.pyplot as plt
        self.ax_ = plt.subplots(layout="constrained")[1] if ax is None else ax
        self.figure_ = self.ax_.figure
        return self.ax_
