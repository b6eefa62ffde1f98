"""Held-out AUC and the weights, against the penalty."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import validation_curve

from .._base import BaseRanker
from .._core.types import Array, Matrix
from .._labels import last_step
from .._utils.alignment import pairs_rows
from ..metrics import auc_interval, make_auc_scorer
from ._display import Display


class RegularizationPathDisplay(Display):
    """Held-out AUC against the penalty, with a linear model's weights behind it.

    Make it with `from_estimator` or `from_predictions`.

    Parameters
    ----------
    alphas, aucs, low, high : ndarray
        The penalties, and the AUC at each with its band.
    coefs : ndarray of shape (n_alphas, n_features), default=None
        The weights at each penalty, scaled to unit length.
    """

    def __init__(
        self,
        *,
        alphas: Array,
        aucs: Array,
        low: Array,
        high: Array,
        coefs: Array | None = None,
    ) -> None:
        self.alphas, self.aucs, self.low, self.high = alphas, aucs, low, high
        self.coefs = coefs

    @classmethod
    @pairs_rows
    def from_estimator(
        cls,
        estimator: Any,
        X: Matrix,
        y: ArrayLike,
        *,
        alphas: ArrayLike | None = None,
        parameter: str = "alpha",
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Cross-validate at each value of `parameter`, by default 1e-3 to 1e3.

        The band is one standard error. `options`, such as ``cv``, go to
        :func:`~sklearn.model_selection.validation_curve`.
        """
        values = np.logspace(-3, 3, 13) if alphas is None else np.sort(np.ravel(alphas))
        if not isinstance(last_step(estimator), BaseRanker):  # its score is no AUC
            options.setdefault("scoring", make_auc_scorer())
        folds = validation_curve(
            estimator, X, y, param_name=parameter, param_range=values, **options
        )[1]
        aucs = folds.mean(axis=1)
        error = folds.std(axis=1) / np.sqrt(max(folds.shape[1] - 1, 1))
        rows = []
        for value in values:
            model = clone(estimator).set_params(**{parameter: value}).fit(X, y)
            model = last_step(model)
            if not hasattr(model, "coef_"):
                break
            rows.append(model.coef_.ravel() / (np.linalg.norm(model.coef_) or 1))
        coefs = np.array(rows) if rows else None
        return cls(
            alphas=values, aucs=aucs, low=aucs - error, high=aucs + error, coefs=coefs
        ).plot(ax)

    @classmethod
    def from_predictions(
        cls,
        y: ArrayLike,
        scores: ArrayLike,
        *,
        alphas: ArrayLike,
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Plot held-out `scores`, a column for each of `alphas`.

        The band is :func:`~sklearn_wauc.metrics.auc_interval`'s, given `options`.
        """
        values, columns = np.ravel(alphas), np.transpose(scores)
        if columns.ndim != 2 or len(columns) != len(values):
            raise ValueError(
                f"scores needs a column for each of the {len(values)} alphas."
            )
        order = values.argsort()
        aucs, low, high = np.transpose(
            [auc_interval(y, columns[k], **options) for k in order]
        )
        return cls(alphas=values[order], aucs=aucs, low=low, high=high).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on new axes; the 20 largest weights go on a second scale."""
        ax = self._axes(ax)
        (self.line_,) = ax.semilogx(self.alphas, self.aucs, "o-")
        ax.fill_between(
            self.alphas, self.low, self.high, color=self.line_.get_color(), alpha=0.2
        )
        ax.set(xlabel="penalty", ylabel="held-out AUC")
        if self.coefs is not None:
            largest, twin = np.abs(self.coefs).max(axis=0).argsort()[-20:], ax.twinx()
            twin.plot(
                self.alphas, self.coefs[:, largest], color="gray", alpha=0.4, lw=1
            )
            twin.set_ylabel("weights, scaled to unit length", color="gray")
        return self
