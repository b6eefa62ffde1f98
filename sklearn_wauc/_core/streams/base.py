"""What the online learners share: statistics, the step size and iterate averaging."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data import Terms
from ..types import Array, Matrix
from .running import Centred, Running

# The step is this over sqrt(total variance * rows), as in the first trials of SOLA.
_BASE_STEP = 0.3


@dataclass(frozen=True)
class Settings:
    """``alpha=None`` lets the penalty fall as rows arrive."""

    alpha: float | None
    supervised_weight: float
    step_size: float
    half_life: float | None = None
    average: bool = True


@dataclass(frozen=True)
class Step:
    """One block, and what is known once it has been counted."""

    X: Matrix
    rows: Centred
    move: Array
    slots: Array
    #: The rows' weights, scaled so that the stream's mean weight is 1.
    weights: Array
    terms: Terms | None


class OnlineLearner:
    """Keeps weights ``v`` on standardised columns. Subclasses implement `improve`."""

    def __init__(self, width: int, settings: Settings) -> None:
        self.settings, self.running = settings, Running(width, settings.half_life)
        self.v, self._average, self._averaged = np.zeros(width), np.zeros(width), 0.0
        self.alpha = settings.alpha or 0.0

    def block_length(self) -> int:
        """How many rows the next update takes."""
        return 1

    def snapshot(self) -> Self:
        """A copy that later updates of either leave alone."""
        other = copy(self)
        other.running = copy(self.running)
        return other

    def update(
        self, X: Matrix, slots: Array, weights: Array, order: Sequence[int]
    ) -> None:
        """Learn from a block. ``order`` lists the slots, lowest set first."""
        running, settings = self.running, self.settings
        rows, move = running.add(X, slots, weights)
        terms = running.terms(order, settings.supervised_weight)
        relative = weights * (self.time / running.weights.sum())
        step = Step(X, rows, move, slots, relative, terms)
        if terms is not None:
            if settings.alpha is None:
                noise = (terms.spread / np.maximum(running.counts, 1)).sum()
                self.alpha = float(running.spread * noise / 2)
            self.v = self.improve(step, terms)
            self._averaged = running.decay * self._averaged + len(slots)
            self._average = self._average + len(slots) / self._averaged * (
                self.v - self._average
            )
        self.remember(step)

    def improve(self, step: Step, terms: Terms) -> Array:
        """The next ``v``."""
        raise NotImplementedError

    def remember(self, step: Step) -> None:
        """Keep whatever else later steps need."""

    def model(self, order: Sequence[int]) -> tuple[Array, Array]:
        """Coefficients on the raw columns, and the sets' mean scores."""
        running = self.running
        coef = (self._average if self.settings.average else self.v) * running.scale
        return coef, running.mean @ coef + running.offsets[order] @ coef

    @property
    def time(self) -> float:
        """The rows seen, less those forgotten."""
        return self.running.counts.sum()

    @property
    def rate(self) -> float:
        first_step = self.settings.step_size * _BASE_STEP
        return first_step / np.sqrt(self.running.spread * self.time)

    def importance(self, step: Step) -> Array:
        """Each row's weight over its set's share, which balances the sets."""
        weights = self.running.weights
        return step.weights * weights.sum() / weights[step.slots]

    def set_means(self) -> Array:
        """The sets' standardised means."""
        return self.running.offsets * self.running.scale

    def standardised_row(self, step: Step) -> Array:
        """A one-row block as a vector. Like the mean, it has every column."""
        return (step.rows.tdot(np.ones(1)) - step.move) * self.running.scale

    def pulls(self, step: Step, terms: Terms, scores: Array) -> Array:
        """Half the square loss's slope in each score, against the other sets' means."""
        others = (terms.weights + terms.weights.T) @ (self.set_means() @ self.v)
        slots = step.slots
        return terms.spread[slots] * scores - (others + terms.pull)[slots]
