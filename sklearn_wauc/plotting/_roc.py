"""The ROC curve of the true classes, from weak labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base import bag_scores_by_row
from .._core.curves import cuts_between, share_above, true_rates
from .._core.data import as_counts, thin
from .._core.types import Array, Matrix
from .._evaluation import true_auc_interval
from .._labels import (
    by_bag,
    check_share,
    columns_of,
    last_step,
    needed_shares,
    read_bags,
)
from .._utils.alignment import pairs_rows
from ..metrics import Interval
from ._display import Display, scores_of

_GRID = np.linspace(0, 1, 401)
_MOST_CUTS, _RESAMPLES = 1000, 400


def _heights(high: Array, low: Array, purity: tuple[float, float]) -> Array:
    """The corrected curve on the grid. Sorting mends the noise that makes it fall."""
    fpr, tpr = (np.sort(rate).clip(0, 1) for rate in true_rates(high, low, purity))
    return np.interp(_GRID, fpr, tpr)


class WeakRocDisplay(Display):
    """The ROC curve corrected for weak labels, with a pointwise confidence band.

    Make it with `from_estimator` or `from_predictions`.

    Parameters
    ----------
    fpr, tpr, low, high : ndarray
        The curve and its band.
    auc : Interval
        The area and its interval.
    """

    def __init__(
        self, *, fpr: Array, tpr: Array, low: Array, high: Array, auc: Interval
    ) -> None:
        self.fpr, self.tpr, self.low, self.high, self.auc = fpr, tpr, low, high, auc

    @classmethod
    @pairs_rows
    def from_estimator(
        cls, estimator: Any, X: Matrix, y: ArrayLike, **options: Any
    ) -> Self:
        """Plot a fitted ranker on test rows; `options` are `from_predictions`'s."""
        ranker = last_step(estimator)
        options.setdefault("name", type(ranker).__name__)
        scores = scores_of(estimator, X, y)
        if "pooling" not in options and len(columns_of(y)) > 1:
            scores = bag_scores_by_row(estimator, X, y)
        return cls.from_predictions(y, scores, **options)

    @classmethod
    @pairs_rows
    def from_predictions(
        cls,
        y: ArrayLike,
        scores: ArrayLike,
        *,
        unlabeled_prior: float | None = None,
        contamination: tuple[float, float] | None = None,
        sample_weight: ArrayLike | None = None,
        confidence: float = 0.95,
        pooling: str = "max",
        **options: Any,
    ) -> Self:
        """Plot held-out scores.

        The parameters are :func:`~sklearn_wauc.metrics.auc_interval`'s, but the prior
        is one number. `options` are `plot`'s. The band is a seeded bootstrap.
        """
        labeled, (values,) = by_bag(read_bags(y), [scores], pooling, sample_weight)
        purity = needed_shares(labeled, unlabeled_prior, contamination)
        auc = true_auc_interval(
            labeled, values, unlabeled_prior, contamination, confidence
        )
        sides = as_counts([labeled.sets[-1], labeled.sets[0]])
        marks = [thin(np.sort(values[rows.rows]), at_most=_MOST_CUTS) for rows in sides]
        cuts = np.r_[np.inf, cuts_between(np.concatenate(marks))]
        above = [np.r_[share_above(values, rows, cuts), 1] for rows in sides]
        random, draws = np.random.default_rng(0), []
        for rows, shares in zip(sides, above, strict=True):
            count, chances = round(rows.mass.sum()), np.diff(shares, prepend=0).clip(0)
            drawn = random.multinomial(count, chances / chances.sum(), _RESAMPLES)
            draws.append(drawn.cumsum(axis=1) / count)
        curves = [_heights(a, b, purity) for a, b in zip(*draws, strict=True)]
        low, high = np.quantile(
            curves, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0
        )
        tpr = _heights(above[0], above[1], purity)
        return cls(fpr=_GRID.copy(), tpr=tpr, low=low, high=high, auc=auc).plot(
            **options
        )

    def plot(
        self,
        ax: Any = None,
        *,
        name: str = "Ranker",
        max_fpr: float = 1.0,
        min_tpr: float = 0.0,
        trim_positive: float = 0.0,
        trim_negative: float = 0.0,
    ) -> Self:
        """Draw on `ax`, or on new axes.

        `max_fpr` and `min_tpr` shade the area of a partial AUC, and `trim_positive`
        and `trim_negative` that of a reversed partial AUC.
        """
        left = check_share(trim_negative, "trim_negative")
        right = check_share(max_fpr, "max_fpr")
        bottom = check_share(min_tpr, "min_tpr")
        top = 1 - check_share(trim_positive, "trim_positive")
        ax = self._axes(ax)
        label = "{}: AUC {:.3f} ({:.3f} to {:.3f})".format(name, *self.auc)
        (self.line_,) = ax.plot(np.r_[0, self.fpr], np.r_[0, self.tpr], label=label)
        color = self.line_.get_color()
        ax.fill_between(self.fpr, self.low, self.high, color=color, alpha=0.2, lw=0)
        if (left, right, bottom, top) != (0, 1, 0, 1):
            x = np.linspace(left, right, 200)
            heights = np.interp(x, self.fpr, self.tpr).clip(bottom, top)
            kind = "reversed partial" if left or top < 1 else "partial"
            ax.fill_between(
                x,
                bottom,
                heights,
                fc="none",
                ec=color,
                hatch="//",
                label=f"{kind} area",
            )
        ax.plot([0, 1], [0, 1], color="gray", linestyle=":")
        ax.set(
            xlabel="false-positive rate", ylabel="true-positive rate", aspect="equal"
        )
        ax.legend(loc="lower right")
        return self
