"""Projected sign-gradient attacks in the max norm: FGSM is one step, PGD several."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted
from torch import Tensor, nn

from .._core.curves import auc
from .._core.data import RowSet
from .._core.types import Array, Matrix
from .._evaluation import between_true_classes, warn_if_impossible
from .._labels import check_same_length, check_test_labels, needed_shares, read_labels
from ._base import NeuralRanker
from ._network import Rows

# All steps together cover this many times epsilon, to cross the box. Set by hand.
_PATH_LENGTH = 2.5


@dataclass(frozen=True)
class Threat:
    """How far each value of X may move, within what bounds, in how many steps."""

    epsilon: float
    n_steps: int
    bounds: tuple[float, float] | None

    def box(self, x: Tensor) -> tuple[Tensor, Tensor]:
        low, high = x - self.epsilon, x + self.epsilon
        if self.bounds is None:
            return low, high
        least, most = self.bounds
        if x.min() < least or x.max() > most:
            raise ValueError(
                f"X has values outside bounds={self.bounds}. Give bounds, and epsilon, "
                "in the units of X."
            )
        return low.clamp(min=least), high.clamp(max=most)

    def stepped(self, x: Tensor, slope: Tensor, box: tuple[Tensor, Tensor]) -> Tensor:
        size = self.epsilon * min(_PATH_LENGTH / self.n_steps, 1)
        return x.add(slope.sign(), alpha=size).clamp_(*box)


def value_and_slope(
    gain: Callable[[Tensor], Tensor], x: Tensor
) -> tuple[Tensor, Tensor]:
    with torch.enable_grad():
        x = x.detach().requires_grad_()
        values = gain(x)
        return values.detach(), torch.autograd.grad(values.sum(), x)[0]


def ascend(
    gain: Callable[[Tensor], Tensor],
    start: Tensor,
    threat: Threat,
    concavity: float,
    enough: float,
) -> tuple[Tensor, Tensor]:
    """Rows that raise ``gain - concavity * |move|^2``, and how stationary they were.

    A row stops once ``epsilon |slope|_1 - <move, slope>`` is at most ``enough``. That
    measure is returned as it stood after the first step.
    """
    x, box = start, threat.box(start)
    moving = torch.ones(len(x), dtype=torch.bool, device=x.device)
    first = x.new_zeros(len(x))
    for step in range(threat.n_steps):
        move = x - start
        slope = value_and_slope(gain, x)[1] - 2 * concavity * move
        if step:
            gaps = (threat.epsilon * slope.abs() - move * slope).flatten(1).sum(dim=1)
            first, moving = gaps if step == 1 else first, moving & (gaps > enough)
            if not moving.any():
                break
        x = threat.stepped(x, slope * moving.view(-1, *[1] * (x.ndim - 1)), box)
    return x, first


def _extremes(
    scorer: nn.Module, data: Rows, rows: Array, sign: int, threat: Threat
) -> Array:
    """The highest (+1) or lowest (-1) score that the attack meets for each row."""

    def gain(x: Tensor) -> Tensor:
        return sign * scorer(x).mean(dim=1)

    found = np.empty(len(rows))
    for part, x in data.batches(rows):
        box, seen = threat.box(x), []
        for _ in range(threat.n_steps):
            values, slope = value_and_slope(gain, x)
            seen.append(values)
            x = threat.stepped(x, slope, box)
        with torch.no_grad():
            found[part] = torch.stack([*seen, gain(x)]).amax(dim=0).cpu().numpy()
    return sign * found


def attacked_auc(
    scorer: nn.Module,
    data: Rows,
    sets: list[RowSet],
    purity: tuple[float, float],
    threat: Threat,
) -> float:
    """The true classes' AUC once positives are pushed down and negatives up."""
    scorer.eval()

    def between(higher: RowSet, lower: RowSet) -> float:
        down = _extremes(scorer, data, higher.rows, -1, threat)
        up = _extremes(scorer, data, lower.rows, 1, threat)
        above = RowSet(np.arange(len(down)), higher.weights)
        below = RowSet(len(down) + np.arange(len(up)), lower.weights)
        return auc(np.r_[down, up], above, below)

    return between_true_classes(between, sets, purity)


def attacked_auc_score(
    estimator: Any,
    X: Matrix,
    y: ArrayLike,
    *,
    epsilon: float,
    n_steps: int = 20,
    bounds: tuple[float, float] | None = None,
    unlabeled_prior: float | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The AUC of a network under attack. A stronger attack may find a lower one.

    Parameters
    ----------
    estimator : estimator
        A fitted estimator of :mod:`sklearn_wauc.neural`.
    X : array-like of shape (n_samples, ...)
        The test rows.
    y : array-like of shape (n_samples,)
        The labels of the rows, not of bags or sets: +1, -1 and 0, or two values.
    epsilon : float
        How far each value may move, in the units of X.
    n_steps : int, default=20
        1 is FGSM, and k is PGD-k, with steps of ``2.5 * epsilon / k`` from the row.
    bounds : (float, float), default=None
        The range that values must stay in, such as (0, 255) for pixels.
    unlabeled_prior : float, default=None
        As for :func:`~sklearn_wauc.metrics.robust_auc_score`.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.

    Returns
    -------
    float
        The AUC, with each row at the worst score that the attack met.
    """
    if not isinstance(estimator, NeuralRanker):
        raise ValueError(
            f"{type(estimator).__name__} is not one of our networks. For a linear "
            "model, use sklearn_wauc.metrics.robust_auc_score."
        )
    check_is_fitted(estimator)
    check_scalar(epsilon, "epsilon", Real, min_val=0)
    check_scalar(n_steps, "n_steps", Integral, min_val=1)
    features = estimator._features(X, reset=False)
    labeled = read_labels(y, sample_weight).require_two()
    check_same_length("X", features.shape[0], labeled.n_rows)
    check_test_labels(estimator, labeled.values)
    purity = needed_shares(labeled, unlabeled_prior)
    threat = Threat(epsilon, n_steps, bounds)
    found = attacked_auc(*estimator._ready(features), labeled.sets, purity, threat)
    warn_if_impossible("attacked AUC", found, purity[0] - purity[1], labeled)
    return found
