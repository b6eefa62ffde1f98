"""What the displays share."""

from typing import Any


class Display:
    """After ``plot``, ``ax_`` and ``figure_`` are matplotlib's axes and figure."""

    def _axes(self, ax: Any) -> Any:
        try:
            import matplotlib.pyplot as plt
        except ImportError as error:
            raise ImportError(
                "Plotting needs matplotlib. Install the extra 'plot': "
                'pip install ".[plot]" in a clone.'
            ) from error
        self.ax_ = plt.subplots(layout="constrained")[1] if ax is None else ax
        self.figure_ = self.ax_.figure
        return self.ax_
