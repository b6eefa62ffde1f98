"""Finds against rows checked, as an audit estimates them."""

from typing import Any, Self

import numpy as np

from .._core.types import Array
from ..review import Audit
from ._display import Display


class AuditDisplay(Display):
    """The positives that checking the list from its top would find, with their band.

    Parameters
    ----------
    depths : ndarray of shape (n_points,)
        The numbers of rows checked.
    finds, low, high : ndarray of shape (n_points,)
        The estimated positives among them, and the ends of the intervals.

    Attributes
    ----------
    line_, band_ : matplotlib artists
        The estimate and its band.
    ax_, figure_
        The axes and the figure.
    """

    def __init__(self, *, depths: Array, finds: Array, low: Array, high: Array) -> None:
        self.depths, self.finds, self.low, self.high = depths, finds, low, high

    def plot(self, ax: Any = None, **style: Any) -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : matplotlib axes, default=None
            Where to draw; by default a new figure.
        **style
            Passed to matplotlib's ``plot``.

        Returns
        -------
        self
            The display.
        """
        ax = self._axes(ax)
        style = {"label": "From the top of the list"} | style
        (self.line_,) = ax.plot(self.depths, self.finds, **style)
        colour = self.line_.get_color()
        self.band_ = ax.fill_between(
            self.depths, self.low, self.high, color=colour, alpha=0.2
        )
        ends = self.depths[[0, -1]], self.finds[[0, -1]]
        ax.plot(*ends, "--", color="grey", label="At random")
        ax.set(xlabel="Unlabeled rows checked", ylabel="Positives found")
        ax.legend(loc="lower right")
        return self

    @classmethod
    def from_audit(cls, audit: Audit, *, ax: Any = None, **style: Any) -> Self:
        """Draw an audit's curve.

        Parameters
        ----------
        audit : Audit
            From :func:`~sklearn_wauc.review.audit`.
        ax : matplotlib axes, default=None
            Where to draw; by default a new figure.
        **style
            Passed to matplotlib's ``plot``.

        Returns
        -------
        AuditDisplay
            The display.
        """
        shares = np.array([0, 0.01, 0.025, 0.05, 0.075, 0.13, 0.2, 0.35, 0.5, 0.75, 1])
        depths = np.unique(np.round(shares * audit.n_unlabeled).astype(int))
        finds, low, high = np.transpose([(0, 0, 0), *map(audit.finds_at, depths[1:])])
        return cls(depths=depths, finds=finds, low=low, high=high).plot(ax, **style)
