"""The learners built on the square loss's saddle-point form: SOLA and SPAM."""

from typing import Any

import numpy as np
from scipy import sparse

from ..data import Terms
from ..types import Array
from .base import OnlineLearner, Settings, Step
from .running import N_SLOTS

_RADIUS = 100.0  # of the ball that `RowSola` keeps its weights in
_MOST_PRECONDITIONED = 256  # columns
# The rest were set by hand. A block is 1/32 of the rows seen, up to a limit.
_BLOCK_DIVISOR, _LONGEST_BLOCK = 32, 512
# It is 1/128 if successive labels correlate by so much, and so many standard errors.
_DRIFTING_DIVISOR, _LEAST_RUNS, _CLEAR_Z = 128, 0.1, 4.0
# Beyond this many rows per column, only every eighth block adds to the correlations.
_SAMPLED_AFTER, _SAMPLED_EVERY = 50, 8
# They are inverted once there are enough rows, and again as the rows grow by a factor.
_LEAST_ROWS, _LEAST_ROWS_PER_COLUMN, _REFRESH_GROWTH = 200, 5, 1.5


class BlockSola(OnlineLearner):
    """Steps on growing blocks, with the saddle's scalars at their running optimum."""

    #: The scatter of sampled rows, in the columns' own units.
    _scatter: Any = None
    #: The preconditioner of the steps: the inverse of the correlation matrix.
    _turn: Any = None
    _sampled, _refreshed, _n_blocks = 0.0, 0, 0
    #: Whether steps are preconditioned. A stream saved in format 1 never is.
    _is_turned = False
    #: The rows whose label is that of the row before, and the latest label's slot. A
    #: stream saved before format 4 does not count them.
    _n_repeats: int | None = None
    _latest_slot, _is_drifting = -1, False

    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__(width, settings)
        self._is_turned, self._n_repeats = width <= _MOST_PRECONDITIONED, 0

    def block_length(self) -> int:
        divisor = _DRIFTING_DIVISOR if self._is_drifting else _BLOCK_DIVISOR
        return min(max(int(self.time) // divisor, 1), _LONGEST_BLOCK)

    def _watch_for_runs(self, slots: Array) -> None:
        """Labels that come in runs show a drift. Those of a shuffled stream do not."""
        if self._n_repeats is None:
            return
        self._n_repeats += int(np.count_nonzero(slots[1:] == slots[:-1]))
        self._n_repeats += int(slots[0] == self._latest_slot)
        self._latest_slot, n_rows = int(slots[-1]), self.running.n_rows
        shares = self.running.counts / self.time
        by_chance = shares @ shares
        excess = self._n_repeats / n_rows - by_chance
        self._is_drifting = bool(
            excess > (1 - by_chance) * max(_LEAST_RUNS, _CLEAR_Z / np.sqrt(n_rows))
        )

    def remember(self, step: Step) -> None:
        """Update the preconditioner: plain steps are slow on correlated columns."""
        self._n_blocks += 1
        self._watch_for_runs(step.slots)
        running, width = self.running, len(self.v)
        if not self._is_turned or (
            running.n_rows > _SAMPLED_AFTER * width and self._n_blocks % _SAMPLED_EVERY
        ):
            return
        rows = (step.X.toarray() if sparse.issparse(step.X) else step.X) - running.mean
        scatter = rows.T * step.weights @ rows
        self._scatter = scatter if self._scatter is None else self._scatter + scatter
        self._sampled += step.weights.sum()
        if running.n_rows >= max(
            _REFRESH_GROWTH * self._refreshed,
            _LEAST_ROWS_PER_COLUMN * width,
            _LEAST_ROWS,
        ):
            correlation = (
                self._scatter * np.outer(running.scale, running.scale) / self._sampled
            )
            floor = self.alpha + 2 * width / self._sampled + 1e-3
            self._turn = np.linalg.inv(correlation + floor * np.eye(width))
            self._refreshed = running.n_rows

    def improve(self, step: Step, terms: Terms) -> Array:
        scale, importance = self.running.scale, self.importance(step)

        def scores(v: Array) -> Array:
            coef = scale * v
            return step.rows.dot(coef) - step.move @ coef

        slopes = importance * self.pulls(step, terms, scores(self.v))
        penalty = len(slopes) * self.alpha
        gradient = (step.rows.tdot(slopes) - slopes.sum() * step.move) * scale
        gradient += penalty * self.v
        # Fine contrasts between columns are the first to go stale in a drifting stream.
        is_plain = self._turn is None or self._is_drifting
        direction = gradient if is_plain else self._turn @ gradient
        size = gradient @ direction
        if not size:
            return self.v
        # The curvature along the gradient caps the step, so it cannot overshoot.
        curvature = (
            (importance * terms.spread[step.slots]) @ scores(direction) ** 2 / size
        )
        penalty *= direction @ direction / size
        return self.v - direction / (1 / self.rate + curvature + penalty)


class RowSola(OnlineLearner):
    """The thesis's algorithm: descend in v, a and b, and ascend in the multiplier."""

    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__(width, settings)
        #: (a, b, multiplier) for each (higher slot, lower slot).
        self.scalars = np.zeros((N_SLOTS, N_SLOTS, 3))

    def improve(self, step: Step, terms: Terms) -> Array:
        x = self.standardised_row(step)
        q = self.importance(step)[0]
        slot = step.slots[0]
        score, slope, self.scalars = x @ self.v, 0.0, self.scalars.copy()
        root = np.sqrt(self.time)
        for z, higher, lower in terms:
            scalars = self.scalars[higher, lower]
            side = int(slot == higher) - int(slot == lower)
            multiplier = scalars[2]
            if side:
                centre = (1 - side) // 2
                slope += z * q * (score - scalars[centre] - side * (1 + multiplier))
                scalars[centre] += q * (score - scalars[centre]) / (root + q)
            scalars[2] -= (side * q * score + multiplier) / (root + abs(side) * q)
        curvature = q * terms.spread[slot] * (x @ x) + self.alpha
        v = self.v - (slope * x + self.alpha * self.v) / (1 / self.rate + curvature)
        return v / max(float(np.linalg.norm(v)) / _RADIUS, 1)


class Spam(OnlineLearner):
    """A step on the risk alone, then the elastic net's proximal map."""

    def __init__(self, width: int, settings: Settings, l1_ratio: float) -> None:
        super().__init__(width, settings)
        self.l1_ratio = l1_ratio

    def improve(self, step: Step, terms: Terms) -> Array:
        x, q = self.standardised_row(step), self.importance(step)[0]
        slope = q * self.pulls(step, terms, x @ self.v)[0]
        rate = 1 / (1 / self.rate + q * terms.spread[step.slots[0]] * (x @ x))
        v, penalty = self.v - rate * slope * x, rate * self.alpha
        shrunk = np.maximum(np.abs(v) - penalty * self.l1_ratio / 2, 0)
        return np.copysign(shrunk, v) / (1 + penalty * (1 - self.l1_ratio))
