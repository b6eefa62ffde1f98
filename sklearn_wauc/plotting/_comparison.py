"""Each ranker's AUC, overall and in each part of the rows."""

from typing import Any, Self

import numpy as np

from .._evaluation import Comparison
from ._display import Display


class ComparisonDisplay(Display):
    """The AUCs of a comparison, with their 95% intervals.

    Parameters
    ----------
    records : list of dict
        Those of a :class:`~sklearn_wauc.inspection.Comparison`.

    Attributes
    ----------
    bars_ : list of matplotlib artists
        One for each ranker.
    ax_, figure_
        The axes and the figure.
    """

    def __init__(self, *, records: list[dict[str, Any]]) -> None:
        self.records = records

    def plot(self, ax: Any = None, **style: Any) -> Self:
        """Draw a line for each part, with a point for each ranker.

        Parameters
        ----------
        ax : matplotlib axes, default=None
            Where to draw; by default a new figure.
        **style
            Passed to matplotlib's ``errorbar``.

        Returns
        -------
        self
            The display.
        """
        ax, self.bars_ = self._axes(ax), []
        rankers = list(dict.fromkeys(record["ranker"] for record in self.records))
        for place, ranker in enumerate(rankers):
            own = [record for record in self.records if record["ranker"] == ranker]
            auc, low, high = np.transpose(
                [(r["auc"], r["low"], r["high"]) for r in own]
            )
            lines = np.arange(len(own)) + 0.6 * ((place + 0.5) / len(rankers) - 0.5)
            reach = np.abs([auc - low, high - auc])
            self.bars_.append(
                ax.errorbar(auc, lines, xerr=reach, **{"fmt": "o"} | style)
            )
        names = [record["part"] or record["scope"] for record in own]
        ax.set_yticks(range(len(own)), names, parse_math=False)
        ax.set(xlabel="AUC, with its 95% interval", ylim=(len(own) - 0.5, -0.5))
        for text in ax.legend(self.bars_, rankers).get_texts():
            text.set_parse_math(False)
        return self

    @classmethod
    def from_comparison(
        cls, comparison: Comparison, *, ax: Any = None, **style: Any
    ) -> Self:
        """Draw a comparison.

        Parameters
        ----------
        comparison : Comparison
            From :func:`~sklearn_wauc.inspection.compare`.
        ax : matplotlib axes, default=None
            Where to draw; by default a new figure.
        **style
            Passed to matplotlib's ``errorbar``.

        Returns
        -------
        ComparisonDisplay
            The display.
        """
        return cls(records=comparison.records).plot(ax, **style)
