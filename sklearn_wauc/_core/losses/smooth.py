"""Smooth losses, by spreading the scores on a grid and convolving."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from ..types import Array
from .base import Loss, Risk, in_score_order
from .piecewise import PiecewiseLoss

# Row k gives the weights of nodes -1, 0, 1, 2 in the t**k term of a cubic.
_CUBIC = np.array([[0, 6, 0, 0], [-2, -3, 6, -1], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
_MOST_CELLS = 2**14
_PAIRS_AT_ONCE = 2**20


class SmoothLoss(Loss):
    """A smooth loss with polynomial tails, by cubic interpolation and FFT.

    The error falls as ``spacing ** 4``; it is about 1e-8 for the logistic loss.

    Parameters
    ----------
    function, derivative : callable
        The loss and its derivative, on an array of margins.
    tails : PiecewiseLoss
        Equals the loss wherever ``abs(z) > reach``. Far-apart pairs are summed with
        it, so that an outlier cannot blow up the grid.
    reach : float, default=30
        See `tails`.
    spacing : float, default=0.05
        The grid's step, which must be small beside the loss's bends.
    """

    def __init__(
        self,
        function: Callable[[Array], Array],
        derivative: Callable[[Array], Array],
        *,
        tails: PiecewiseLoss,
        reach: float = 30.0,
        spacing: float = 0.05,
    ) -> None:
        if not (reach > 0 and spacing > 0):
            raise ValueError("SmoothLoss needs a positive reach and spacing.")
        self.function = function
        self.derivative = derivative
        self.tails = tails
        self.bounded = tails.bounded
        self.reach = reach
        self.spacing = spacing

    def evaluate(self, a: Array, b: Array, u: Array, v: Array, /) -> Risk:
        if np.ptp(a) + np.ptp(b) <= 2 * _MOST_CELLS * self.spacing:
            return self._on_grid(a, b, u, v)
        found = self._with_far_scores(a, b, u, v)
        return found or in_score_order(self._spread_out, a, b, u, v)

    def _with_far_scores(self, a: Array, b: Array, u: Array, v: Array) -> Risk | None:
        """With no sort, if a few scores lie out of reach of all the others.

        Where the tails are straight, those few see the others only by their mean.
        """
        centre, width = np.median(a[:101]), _MOST_CELLS * self.spacing / 2
        far = [
            np.flatnonzero(np.abs(side_scores - centre) > width - self.reach)
            for side_scores in (a, b)
        ]
        slopes = self.tails._at(self.reach * np.array([-2.0, -1, 1, 2]))[1]
        gaps = np.abs(np.r_[a[far[0]], b[far[1]]] - centre)
        if (
            len(gaps) > min(len(a), len(b)) / 10
            or np.ptp(slopes.reshape(2, 2), axis=1).any()
        ):
            return None
        if not len(gaps) or gaps.min() < width:
            return None
        near, few = [], []
        for scores, weights, rows in zip((a, b), (u, v), far, strict=True):
            kept, mass = scores.copy(), weights.copy()
            kept[rows], mass[rows] = centre, 0
            if not (total := mass.sum()) > 0:
                return None
            near += [kept, mass]
            few += [
                np.r_[mass @ kept / total, scores[rows]],
                np.r_[total, weights[rows]],
            ]
        bulk = self._on_grid(near[0], near[2], near[1], near[3])
        rest = in_score_order(self._spread_out, few[0], few[2], few[1], few[3])
        counted_twice = self._spread_out(few[0][:1], few[2][:1], few[1][:1], few[3][:1])
        for k, side in enumerate(("higher", "lower")):
            gradient, far_gradient = getattr(bulk, side), getattr(rest, side)
            gradient += near[2 * k + 1] * (
                (far_gradient[0] - getattr(counted_twice, side)[0]) / few[2 * k + 1][0]
            )
            gradient[far[k]] = far_gradient[1:]
        return Risk(
            bulk.value + rest.value - counted_twice.value, bulk.higher, bulk.lower
        )

    def _on_grid(self, a: Array, b: Array, u: Array, v: Array) -> Risk:
        high, low = _Grid(a, u, self.spacing), _Grid(b, v, self.spacing)
        m, n = len(high.mass), len(low.mass)
        margins = high.origin - low.origin + self.spacing * np.arange(1 - n, m)
        size = fft.next_fast_len(m + n, real=True)
        loss, slope, above, below = (
            fft.rfft(values, size)
            for values in (
                self.function(margins),
                self.derivative(margins),
                high.mass,
                low.mass,
            )
        )
        value = high.mass @ fft.irfft(loss * below, size)[n - 1 : n - 1 + m]
        higher = fft.irfft(slope * below, size)[n - 1 : n - 1 + m]
        lower = fft.irfft(slope * above.conj(), size)[n - 1 :: -1]
        return Risk(float(value), u * high.read(higher), -v * low.read(lower))

    def _spread_out(self, a: Array, b: Array, u: Array, v: Array) -> Risk:
        """The tails for all pairs, corrected for the pairs within reach."""
        value, higher, lower = self.tails._evaluate_sorted(a, b, u, v)
        first = b.searchsorted(a - self.reach, side="left")
        last = b.searchsorted(a + self.reach, side="right")
        counts = last - first
        # A crowded window of scores gets a grid of its own.
        window = np.floor(a / (_MOST_CELLS * self.spacing) + 0.5)
        edges = np.flatnonzero(np.r_[True, window[1:] != window[:-1], True])
        for k in np.flatnonzero(np.add.reduceat(counts, edges[:-1]) > 4 * _MOST_CELLS):
            i = slice(edges[k], edges[k + 1])
            j = slice(first[i][0], last[i][-1])
            whole = self._on_grid(a[i], b[j], u[i], v[j])
            tails = self.tails._evaluate_sorted(a[i], b[j], u[i], v[j])
            value += whole.value - tails.value
            higher[i] += whole.higher - tails.higher
            lower[j] += whole.lower - tails.lower
            counts[i] = 0
        # The few other near pairs are listed.
        listed = np.flatnonzero(counts)
        batch = counts[listed].cumsum() // _PAIRS_AT_ONCE
        for rows in np.split(listed, np.flatnonzero(np.diff(batch)) + 1):
            each = counts[rows]
            ii = rows.repeat(each)
            jj = np.arange(len(ii)) + (last[rows] - each.cumsum()).repeat(each)
            margins, weights = a[ii] - b[jj], u[ii] * v[jj]
            tail, tail_slope = self.tails._at(margins)
            value += float(weights @ (self.function(margins) - tail))
            slopes = weights * (self.derivative(margins) - tail_slope)
            higher += np.bincount(ii, slopes, len(a))
            lower -= np.bincount(jj, slopes, len(b))
        return Risk(value, higher, lower)


class _Grid:
    """Weighted scores shared among the four nearest nodes of an even grid."""

    def __init__(self, scores: Array, weights: Array, spacing: float) -> None:
        self.origin = scores.min()
        self._offset = (scores - self.origin) / spacing
        self._cell = self._offset.astype(np.intp)
        self._offset -= self._cell
        term, sums = weights, []
        for power in range(4):
            term = term * self._offset if power else term
            sums.append(np.bincount(self._cell, term))
        self.mass = np.zeros(len(sums[0]) + 3)
        for node, part in enumerate(_CUBIC.T @ sums):
            self.mass[node : node + len(part)] += part

    def read(self, nodes: Array) -> Array:
        """Interpolate values on the nodes at the scores."""
        cubics = _CUBIC @ [nodes[k : len(nodes) - 3 + k] for k in range(4)]
        values = cubics[3].take(self._cell)
        for coefficient in cubics[2::-1]:
            values *= self._offset
            values += coefficient.take(self._cell)
        return values
