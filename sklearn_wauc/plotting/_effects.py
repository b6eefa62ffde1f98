"""The curves of the columns that matter most."""

from typing import Any, Self

import numpy as np

from .._reports import draw_effect
from .._utils.extras import needs_extra
from ..inspection import column_effects

_PANELS_ACROSS = 3


class ColumnEffectsDisplay:
    """A panel for each important column, which shows how it moves the score.

    Parameters
    ----------
    effects : list of dict
        From :func:`~sklearn_wauc.inspection.column_effects`.

    Attributes
    ----------
    axes_ : ndarray of matplotlib axes
        One for each column that is drawn.
    figure_ : matplotlib figure
        Their figure.
    """

    def __init__(self, effects: list[dict[str, Any]]) -> None:
        self.effects = effects

    def plot(self, ax: Any = None, *, n_columns: int = 6) -> Self:
        """Draw the first columns that have a curve.

        Parameters
        ----------
        ax : matplotlib axes or an array of them, default=None
            Where to draw, a column in each; by default a new figure.
        n_columns : int, default=6
            The most columns to draw in a new figure.

        Returns
        -------
        self
            The display.
        """
        with needs_extra("plot", "Plotting"):
            import matplotlib.pyplot as plt
        drawn = [effect for effect in self.effects if effect["values"]]
        if not drawn:
            raise ValueError("No column has a curve. For text, use word_contributions.")
        if ax is None:
            count = min(len(drawn), n_columns)
            across, down = min(count, _PANELS_ACROSS), -(-count // _PANELS_ACROSS)
            figure = plt.figure(
                figsize=(3.6 * across, 2.8 * down), layout="constrained"
            )
            ax = [figure.add_subplot(down, across, k + 1) for k in range(count)]
        self.axes_ = np.ravel(ax)[: len(drawn)]
        self.figure_ = self.axes_[0].figure
        for axes, effect in zip(self.axes_, drawn, strict=False):
            draw_effect(axes, effect)
            title = f"{effect['column']} ({effect['importance']:.0%})"
            axes.set_title(title, parse_math=False)
        return self

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, *, ax: Any = None, n_columns: int = 6
    ) -> Self:
        """Find the columns' effects, and draw them.

        Parameters
        ----------
        estimator : estimator
            A fitted ranker, or a pipeline that ends in one.
        X : data frame or array-like of shape (n_samples, n_features)
            Typical rows.
        ax : matplotlib axes or an array of them, default=None
            Where to draw, a column in each; by default a new figure.
        n_columns : int, default=6
            The most columns to draw in a new figure.

        Returns
        -------
        ColumnEffectsDisplay
            The display.
        """
        return cls(column_effects(estimator, X)).plot(ax, n_columns=n_columns)
