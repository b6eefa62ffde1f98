"""The learners that compare each new row with the other sets' earlier rows."""

from copy import deepcopy
from typing import Self

import numpy as np

from ..data import Terms, stack_rows
from ..types import Array, Matrix
from .base import OnlineLearner, Settings, Step
from .running import N_SLOTS, Centred


def _opponents(terms: Terms, slot: int) -> list[tuple[float, int, int]]:
    """(weight, other slot, +1 if this slot ranks higher or else -1) for its terms."""
    return [
        (z, lower, 1) if higher == slot else (z, higher, -1)
        for z, higher, lower in terms
        if slot in (higher, lower)
    ]


class OnePass(OnlineLearner):
    """The square loss against all earlier rows, through their mean and covariance."""

    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__(width, settings)
        self.covariances: dict[int, Array] = {}

    def improve(self, step: Step, terms: Terms) -> Array:
        x = self.standardised_row(step)
        means = self.set_means()
        scale = self.running.scale
        gradient, curvature = self.alpha * self.v, self.alpha
        for z, other, side in _opponents(terms, step.slots[0]):
            gap = x - means[other]
            covariance = self.covariances[other]
            weight = z * step.weights[0]
            spread = scale * (covariance @ (scale * self.v))
            gradient += weight * ((gap @ self.v - side) * gap + spread)
            curvature += weight * (gap @ gap + covariance.diagonal() @ scale**2)
        return self.v - gradient / (1 / self.rate + curvature)

    def remember(self, step: Step) -> None:
        running, slot = self.running, int(step.slots[0])
        share = self.importance(step)[0] / self.time
        gap = step.rows.tdot(np.ones(1)) - step.move - running.offsets[slot]
        covariance = np.zeros((len(gap), len(gap)))
        if slot in self.covariances and share < 1:
            covariance = np.outer(gap, share / (1 - share) * gap)
            covariance += (1 - share) * self.covariances[slot]
        self.covariances = self.covariances | {slot: covariance}


class Reservoirs(OnlineLearner):
    """The hinge loss against a uniform sample of each other set."""

    def __init__(
        self, width: int, settings: Settings, size: int, random: np.random.Generator
    ) -> None:
        super().__init__(width, settings)
        self.size, self.random = size, random
        self.kept: tuple[Matrix, ...] = (np.zeros((0, width)),) * N_SLOTS

    def snapshot(self) -> Self:
        other = super().snapshot()
        other.random = deepcopy(self.random)
        return other

    def improve(self, step: Step, terms: Terms) -> Array:
        running, x = self.running, self.standardised_row(step)
        gradient = self.alpha * self.v
        for z, other, side in _opponents(terms, step.slots[0]):
            kept = Centred(self.kept[other], running.mean)
            short = 1.0 * (side * (x @ self.v - kept.dot(running.scale * self.v)) < 1)
            # Each kept row stands for (rows seen) / (rows kept) of its set.
            worth = running.weights[other] / running.weights.sum() / len(short)
            gaps = short.sum() * x - running.scale * kept.tdot(short)
            gradient -= z * step.weights[0] * worth * side * gaps
        return self.v - gradient / (1 / self.rate + self.alpha)

    def remember(self, step: Step) -> None:
        slot = step.slots[0]
        kept, draw = self.kept[slot], self.random.random()
        place = kept.shape[0]
        if place == self.size:
            share = self.importance(step)[0] / self.time
            place = int(draw / min(share, 1 / self.size))
        if place < self.size:
            new = stack_rows([kept[:place], step.X, kept[place + 1 :]])
            self.kept = (*self.kept[:slot], new, *self.kept[slot + 1 :])
