"""What the displays share."""

from typing import Any

from .._extras import needs_extra


def last_step(estimator: Any) -> Any:
    """The estimator that ends a pipeline, or the one given."""
    return estimator[-1] if hasattr(estimator, "steps") else estimator


class Display:
    """After ``plot``, ``ax_`` and ``figure_`` are matplotlib's axes and figure."""

    def _axes(self, ax: Any) -> Any:
        with needs_extra("plot", "Plotting"):
            import matplotlib.pyplot as plt
        self.ax_ = plt.subplots(layout="constrained")[1] if ax is None else ax
        self.figure_ = self.ax_.figure
        return self.ax_
