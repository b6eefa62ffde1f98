"""Partial AUC for networks: the square loss, with the hard rows weighing most."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..._base import CONSTRAINTS, SHARE
from ..._core.curves import Box
from ..._core.linear import SQUASH, hard_sets, sharpnesses
from ..._core.types import Array
from ..._core.weak import purified
from ..._labels import warn_of_missing_prior
from ..._utils.sklearn_private import validate_parameter_constraints
from .base import BatchLoss, MinMaxLoss, like, read_batch, row_sets, shares, to_numpy

# The loss is a sum of products of the sides' means (c+, f+, F+, c-, f-, F-).
_PRODUCTS = [(1, 0, 3), (-2, 1, 3), (2, 0, 4), (1, 2, 3), (1, 0, 5), (-2, 1, 4)]
# And 2eh = (e + h)^2 - e^2 - h^2. The squares with a minus sign come first.
_SQUARES = sorted(
    (sign * k / 2, parts)
    for k, e, h in _PRODUCTS
    for sign, parts in ((1, [e, h]), (-1, [e]), (-1, [h]))
)
_FACTORS = np.array([factor for factor, _ in _SQUARES])
_SUMMED = np.array([np.isin(range(6), parts) for _, parts in _SQUARES], dtype=float)
_N_MINIMISED = int(np.sum(_FACTORS < 0))


class PartialAUCLoss(BatchLoss):
    """The mean of ``v+ v- (1 - s+ + s-)^2`` over pairs, with ``s = sigmoid(score)``.

    Call it as ``loss(scores, y, sample_weight=None)``, with y coded +1, -1 and 0.
    Beside both classes, unlabeled rows are not ranked. Train on the plain AUC first:
    from a random start, the hard rows pull all scores together.

    Parameters
    ----------
    max_fpr : float in (0, 1], default=0.1
        The highest false-positive rate of interest.
    min_tpr : float in [0, 1), default=0
        The lowest true-positive rate of interest; 0 weighs all positives alike.
    weighting : {"hard", "poly", "exp"}, default="hard"
        ``"hard"`` keeps the rows that decide that box. The others weigh a row whose s
        is t from its ideal by ``t^(1/(sharpness - 1))`` or ``1 - exp(-sharpness t)``.
    sharpness : float or "auto", default="auto"
        Above 2 for ``"poly"``. ``"auto"`` is 3 for that, and 4 for ``"exp"``.
    unlabeled_prior : float in [0, 1], default=None
        If unlabeled rows stand in for a class, their share of positives. ``"hard"``
        subtracts that share of the other class from them, and the others trim it.
        Without it they are taken to be that class, with a warning; for 0/1 labels,
        pass 0.
    standardize : bool, default=True
        Whether to centre the scores between the two sets first, and for ``"poly"``
        and ``"exp"`` to fix their spread. Otherwise those two can reach zero by
        saturating one side, however badly the rows are ranked.
    """

    def __init__(
        self,
        *,
        max_fpr: float = 0.1,
        min_tpr: float = 0.0,
        weighting: str = "hard",
        sharpness: float | str = "auto",
        unlabeled_prior: float | None = None,
        standardize: bool = True,
    ) -> None:
        super().__init__()
        self.max_fpr, self.min_tpr, self.weighting = max_fpr, min_tpr, weighting
        self.unlabeled_prior, self.standardize = unlabeled_prior, standardize
        validate_parameter_constraints(
            CONSTRAINTS | {"unlabeled_prior": [SHARE, None]},
            vars(self) | {"sharpness": sharpness},
            type(self).__name__,
        )
        self.sharpness = 0.0
        if weighting != "hard":
            self.sharpness = float(np.median(sharpnesses(weighting, sharpness)))

    def _of_batch(self, scores: Tensor, y: Any, sample_weight: Any) -> Tensor:
        means = self._means(scores, y, sample_weight)
        factors, first, second = map(list, zip(*_PRODUCTS, strict=True))
        return like(np.array(factors), means) @ (means[first] * means[second])

    def _means(self, scores: Tensor, y: Any, sample_weight: Any) -> Tensor:
        """Each side's mean of v, vs and vs^2; zeros if there are no pairs."""
        columns, masses = read_batch(scores, y, sample_weight)
        raw, present = columns.ravel(), masses[masses.any(axis=1)]
        if self.standardize and len(present):
            both = like(shares(present[[0, -1]]).mean(axis=0), raw)
            raw = raw - both @ raw
            if self.weighting != "hard":
                raw = SQUASH * raw * (both @ raw.square() + 1e-12).rsqrt()
        weights = like(self._rows(to_numpy(raw), masses), raw)
        if self.weighting != "hard":
            # In logs, so that a saturated score has a finite slope.
            log_t = nn.functional.logsigmoid(torch.stack([-raw, raw]))
            if self.weighting == "poly":
                v = (log_t / (self.sharpness - 1)).exp()
            else:
                v = -torch.expm1(-self.sharpness * log_t.exp())
            weights = weights * torch.stack(
                [v[0] if self.min_tpr else v[0] * 0 + 1, v[1]]
            )
        s = raw.sigmoid()
        return (weights @ torch.stack([torch.ones_like(s), s, s * s], dim=1)).ravel()

    def _rows(self, scores: Array, masses: Array) -> Array:
        """The rows' shares of the higher side, and of the lower."""
        found, present = np.zeros((2, len(scores))), np.flatnonzero(masses.any(axis=1))
        if len(present) < 2 or np.isnan(scores).any():
            return found
        lower, higher = row_sets(masses[present[[0, -1]]])
        purity = 1.0, 0.0
        if (prior := self.unlabeled_prior) is not None:
            purity = prior if present[-1] == 1 else 1, prior if present[0] == 1 else 0
        elif 1 in present[[0, -1]]:
            warn_of_missing_prior(int(present[-1] == 1))
        if purity[0] <= purity[1]:
            return found
        if self.weighting == "hard":
            box = Box(self.max_fpr, self.min_tpr, purity)
            lower, higher = hard_sets(box, lower, higher, scores)
        else:
            lower, higher = purified(lower, higher, scores, purity)
        if lower and higher:
            found[0, higher.rows], found[1, lower.rows] = higher.shares, lower.shares
        return found


class PartialAUCSaddleLoss(MinMaxLoss):
    """:class:`PartialAUCLoss` as a min-max problem in 10 + 8 scalars.

    With ``"poly"`` or ``"exp"`` weights and ``standardize=False``, each row has its
    own loss, so that small batches give unbiased steps.

    Parameters
    ----------
    max_fpr, min_tpr, weighting, sharpness, unlabeled_prior, standardize
        As for :class:`PartialAUCLoss`.
    follow : float in [0, 1], default=0
        As for :class:`SaddleAUCLoss`.

    Attributes
    ----------
    primal : Tensor
        The latest batch's pairwise loss.
    """

    def __init__(
        self,
        *,
        max_fpr: float = 0.1,
        min_tpr: float = 0.0,
        weighting: str = "hard",
        sharpness: float | str = "auto",
        unlabeled_prior: float | None = None,
        standardize: bool = True,
        follow: float = 0.0,
    ) -> None:
        super().__init__(_N_MINIMISED, len(_SQUARES) - _N_MINIMISED, follow)
        self._pairwise = PartialAUCLoss(
            max_fpr=max_fpr,
            min_tpr=min_tpr,
            weighting=weighting,
            sharpness=sharpness,
            unlabeled_prior=unlabeled_prior,
            standardize=standardize,
        )

    def _of_batch(self, scores: Tensor, y: Any, sample_weight: Any) -> Tensor:
        means = self._pairwise._means(scores, y, sample_weight)
        x, factors = like(_SUMMED, means) @ means, like(_FACTORS, means)
        self.primal = factors @ x.detach().square()
        if not means.any():
            return means.sum()
        self._track(x[:_N_MINIMISED], x[_N_MINIMISED:])
        u = torch.cat([self.minimized, self.maximized]).to(x)
        return factors @ (u * (2 * x - u))  # x^2 is the most of 2ux - u^2
