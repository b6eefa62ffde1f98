"""The square loss as a saddle problem, in which each row has its own loss."""

from numbers import Integral
from typing import Any

import numpy as np
import torch
from sklearn.utils import check_scalar
from torch import Tensor

from ..._core.types import Array
from ..._labels import check_share
from .base import CODES, MinMaxLoss, like, read_batch, shares


class _SaddleTerms(MinMaxLoss):
    """For each term: the two sides' centres, minimised, and alpha, maximised."""

    _labels = CODES
    _n_heads = 1

    def __init__(self, n_terms: int, margin: float, follow: float) -> None:
        super().__init__(2 * n_terms, n_terms, follow)
        if not 0 < margin < np.inf:
            raise ValueError(f"margin must be a positive number; got {margin!r}.")
        self.margin = margin

    def _sides(self, masses: Array) -> tuple[Array, Array]:
        """The rows' weights, as (side, term, row), and the terms' weights."""
        raise NotImplementedError

    def _of_batch(self, scores: Tensor, y: Any, sample_weight: Any) -> Tensor:
        columns, masses = read_batch(
            scores, y, sample_weight, self._labels, self._n_heads
        )
        sides, weights = self._sides(masses)
        paired = sides.any(axis=2).all(axis=0)
        heads, rows = columns.T, like(shares(sides), columns)
        terms = like(weights * paired, columns)
        means = (rows * heads).sum(dim=2)
        variances = (rows * (heads - means[..., None]).square()).sum(dim=(0, 2))
        shortfall = self.margin + means[1] - means[0]
        with torch.no_grad():
            best = shortfall if self._floor is None else shortfall.clamp(self._floor)
            self.primal = terms @ (variances + best.square())
            if paired.any():
                known = terms > 0
                self._track(
                    means.where(known, self.minimized.view(2, -1).to(means)).ravel(),
                    best.where(known, self.maximized.to(best)),
                )
        centres = self.minimized.view(2, -1).to(means, copy=True)
        alpha = self.maximized.to(means, copy=True)
        # The mean of (s - a) ** 2 is the variance plus (mean - a) ** 2.
        spread = variances + (means - centres).square().sum(dim=0)
        return terms @ (spread + alpha * (2 * shortfall - alpha))


class SaddleAUCLoss(_SaddleTerms):
    """The pairwise square loss as a mean over rows, with scalars a, b and alpha.

    For each term it is ``mean+ (s - a)^2 + mean- (s - b)^2 - alpha^2
    + 2 alpha (margin + mean- s - mean+ s)``, to be minimised in the network, a and b,
    and maximised in alpha. Call it as ``loss(scores, y, sample_weight=None)``, with
    y coded +1, -1 and 0. A term that lacks a set in the batch counts as zero.

    Parameters
    ----------
    margin : float, default=1.0
        The wanted gap between the sets' mean scores.
    supervised_weight : float in [0, 1], default=0.9
        With all three sets, the weight of ranking positives over negatives.
    follow : float in [0, 1], default=0
        With 0, give `parameter_groups` to :class:`PESG`. Otherwise the scalars move
        this share of the way to each training batch's saddle, and any optimizer of
        the network will do. Either way they start at the first batch's saddle.

    Attributes
    ----------
    primal : Tensor
        The latest batch's loss at its saddle. Watch this: the returned value need
        not fall.

    Examples
    --------
    >>> import torch
    >>> from sklearn_wauc.neural import SaddleAUCLoss
    >>> SaddleAUCLoss(follow=1)(torch.tensor([2.0, 0.0, 0.0]), [1, 1, -1])
    tensor(1.)
    """

    def __init__(
        self,
        *,
        margin: float = 1.0,
        supervised_weight: float = 0.9,
        follow: float = 0.0,
    ) -> None:
        super().__init__(3, margin, follow)
        self.supervised_weight = check_share(supervised_weight, "supervised_weight")

    def _sides(self, masses: Array) -> tuple[Array, Array]:
        g = self.supervised_weight
        weights = [g, 1 - g, 1 - g] if masses.any(axis=1).all() else [1.0] * 3
        return masses[np.array([[2, 2, 1], [0, 1, 0]])], np.array(weights)


class AUCMarginLoss(SaddleAUCLoss):
    """:class:`SaddleAUCLoss` with ``alpha >= 0``, so a gap past the margin is free.

    Its saddle value is ``Var+ + Var- + max(0, margin - gap)^2``.

    Parameters
    ----------
    margin, supervised_weight, follow
        As for :class:`SaddleAUCLoss`.

    References
    ----------
    Z. Yuan, Y. Yan, M. Sonka and T. Yang, "Robust Deep AUC Maximization: A New
    Surrogate Loss and Empirical Studies on Medical Image Classification", ICCV 2021.
    """

    _floor = 0.0


class UmAUCLoss(_SaddleTerms):
    """The saddle loss of m ordered sets, with a head for each of the m - 1 cuts.

    Call it as ``loss(scores, y, sample_weight=None)``. y numbers the sets from 0,
    the one with the fewest positives. Column k of the scores ranks the sets above k
    over the rest; a single column serves every cut. Rank by the columns' mean.

    Parameters
    ----------
    n_sets : int
        The number of sets, m.
    margin, follow
        As for :class:`SaddleAUCLoss`.
    """

    def __init__(
        self, n_sets: int, *, margin: float = 1.0, follow: float = 0.0
    ) -> None:
        check_scalar(n_sets, "n_sets", Integral, min_val=2)
        super().__init__(n_sets - 1, margin, follow)
        self._labels, self._n_heads = np.arange(n_sets), n_sets - 1

    def _sides(self, masses: Array) -> tuple[Array, Array]:
        below = masses.cumsum(axis=0)
        weights = np.full(self._n_heads, 1 / self._n_heads)
        return np.array([below[-1] - below[:-1], below[:-1]]), weights
