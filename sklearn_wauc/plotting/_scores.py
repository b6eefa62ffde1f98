"""Each set's scores, and what trimming drops."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._core.data import top_fractions
from .._core.types import Array, Matrix
from .._labels import (
    NEGATIVE,
    POSITIVE,
    SET_NAMES,
    UNLABELED,
    check_scores,
    check_share,
    last_step,
    read_labels,
)
from .._utils.alignment import pairs_rows
from ._display import Display, scores_of

_COLORS = {"positive": "C3", "unlabeled": "C7", "negative": "C0"}


class ScoreDistributionDisplay(Display):
    """A histogram of each set's scores, with the trimmed rows hatched.

    Make it with `from_estimator` or `from_predictions`.

    Parameters
    ----------
    edges : ndarray
        The bins' edges.
    shares, trimmed : dict of ndarrays
        For each set's name, its share in each bin, and the part of that trimmed.
    """

    def __init__(
        self, *, edges: Array, shares: dict[str, Array], trimmed: dict[str, Array]
    ) -> None:
        self.edges, self.shares, self.trimmed = edges, shares, trimmed

    @classmethod
    @pairs_rows
    def from_estimator(
        cls, estimator: Any, X: Matrix, y: ArrayLike, **options: Any
    ) -> Self:
        """Plot a fitted ranker, or pipeline, with the shares that it trimmed."""
        last = last_step(estimator)
        if hasattr(last, "trim_positive_"):  # others have a prior but trim nothing
            for name in "trim_positive", "trim_negative", "unlabeled_prior":
                options.setdefault(name, getattr(last, f"{name}_"))
        return cls.from_predictions(y, scores_of(estimator, X, y), **options)

    @classmethod
    @pairs_rows
    def from_predictions(
        cls,
        y: ArrayLike,
        scores: ArrayLike,
        *,
        trim_positive: float | None = None,
        trim_negative: float | None = None,
        unlabeled_prior: float | None = None,
        sample_weight: ArrayLike | None = None,
        bins: Any = 40,
        ax: Any = None,
    ) -> Self:
        """Plot scores. The shares are :class:`~sklearn_wauc.WSAUC`'s parameters.

        Of the unlabeled rows, those taken for positives are hatched.
        """
        labeled = read_labels(y, sample_weight).require_two()
        values = check_scores(scores, labeled.n_rows).astype(float)
        edges = np.histogram_bin_edges(values, bins)
        cut = {
            POSITIVE: trim_positive,
            NEGATIVE: trim_negative,
            UNLABELED: unlabeled_prior,
        }
        shares, trimmed = {}, {}
        for code, rows in zip(labeled.codes, labeled.sets, strict=True):
            set_scores, name = values[rows.rows], SET_NAMES[code]
            share = check_share(cut[code] or 0, f"The share trimmed of the {name} rows")
            dropped = top_fractions(
                -set_scores if code == POSITIVE else set_scores, rows.weights, share
            )
            shares[name] = np.histogram(set_scores, edges, weights=rows.shares)[0]
            trimmed[name] = np.histogram(
                set_scores, edges, weights=rows.shares * dropped
            )[0]
        return cls(edges=edges, shares=shares, trimmed=trimmed).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on new axes."""
        ax = self._axes(ax)
        for name, shares in self.shares.items():
            color, trimmed = _COLORS[name], self.trimmed[name]
            ax.stairs(shares, self.edges, color=color, linewidth=1.5, label=name)
            if trimmed.sum() > 1e-9:
                hatch = "\\\\" if name == "negative" else "//"
                label = f"trimmed, {trimmed.sum():.0%}"
                ax.stairs(trimmed, self.edges, color=color, hatch=hatch, label=label)
        ax.set(xlabel="score", ylabel="share of the set")
        ax.legend()
        return self
