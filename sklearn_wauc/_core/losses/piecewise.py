"""Piecewise polynomial losses, exactly, by one sort and prefix sums."""

from collections.abc import Sequence

import numpy as np

from ..types import Array
from .base import Loss, Risk, in_score_order


class PiecewiseLoss(Loss):
    """A loss made of polynomials of degree at most 2. Exact, in O(n log n).

    Parameters
    ----------
    knots : sequence of float
        The rising margins at which the polynomial changes. A margin on a knot
        belongs to the piece above it.
    pieces : sequence of tuples
        One more than the knots: ``(c0, c1, c2)`` is ``c0 + c1 * z + c2 * z ** 2``.
        Trailing zeros may be left out.

    Examples
    --------
    >>> from sklearn_wauc.losses import PiecewiseLoss
    >>> huber_hinge = PiecewiseLoss([-1, 1], [(0, -4), (1, -2, 1), (0,)])
    >>> huber_hinge.risk([0.0, 5.0], [0.0]).value
    0.5
    """

    def __init__(
        self, knots: Sequence[float], pieces: Sequence[Sequence[float]]
    ) -> None:
        if (
            len(pieces) != len(knots) + 1
            or max(map(len, pieces)) > 3
            or (np.diff(knots) <= 0).any()
        ):
            raise ValueError(
                "PiecewiseLoss needs rising knots, and one more piece than knots, each "
                "of at most three coefficients."
            )
        self.knots = np.array(knots, dtype=float)
        self.pieces = np.array([[*piece, 0, 0, 0][:3] for piece in pieces], dtype=float)
        self.bounded = not self.pieces[[0, -1], 1:].any()

    def __repr__(self) -> str:
        return f"PiecewiseLoss({self.knots.tolist()}, {self.pieces.tolist()})"

    def _at(self, z: Array) -> tuple[Array, Array]:
        """The loss and its derivative at each margin."""
        c0, c1, c2 = self.pieces[self.knots.searchsorted(z, side="right")].T
        return c0 + z * (c1 + z * c2), c1 + 2 * c2 * z

    def evaluate(self, a: Array, b: Array, u: Array, v: Array, /) -> Risk:
        return in_score_order(self._evaluate_sorted, a, b, u, v)

    def _evaluate_sorted(self, a: Array, b: Array, u: Array, v: Array) -> Risk:
        """`evaluate` for rising scores, with weights of any total."""
        # For each knot: how many b give each a a margin at or above it, and how
        # many a give each b a margin below it.
        b_cuts = [b.searchsorted(a - knot, side="right") for knot in self.knots]
        a_cuts = [
            np.bincount(cut, minlength=len(b) + 1)[:-1].cumsum() for cut in b_cuts
        ]
        b_edges: list[Array | int] = [len(b), *b_cuts, 0]
        a_edges: list[Array | int] = [0, *a_cuts, len(a)]
        larger = a if len(a) > len(b) else b
        centre = larger[len(larger) // 2]
        a, b = a - centre, b - centre
        a_sums, b_sums = [_outward_sums(a, u)], [_outward_sums(b, v)]
        ua, vb = u * a, v * b
        if self.pieces[:, 2].any():
            a_sums.append(_outward_sums(a, ua))
            b_sums.append(_outward_sums(b, vb))
        value, higher, lower = 0.0, np.zeros(len(a)), np.zeros(len(b))
        for j, (c0, c1, c2) in enumerate(self.pieces):
            if not (c0 or c1 or c2):
                continue
            # The weight of each row's partners in this piece, then their scores' sum.
            with_a = [s[b_edges[j]] - s[b_edges[j + 1]] for s in b_sums[: 1 + bool(c2)]]
            with_b = [s[a_edges[j + 1]] - s[a_edges[j]] for s in a_sums[: 1 + bool(c2)]]
            value += c0 * np.sum(u * with_a[0])
            if c1:
                value += c1 * (np.sum(ua * with_a[0]) - np.sum(vb * with_b[0]))
                higher += c1 * with_a[0]
                lower -= c1 * with_b[0]
            if c2:
                a_margins = a * with_a[0] - with_a[1]
                b_margins = b * with_b[0] - with_b[1]
                value += c2 * (ua @ a_margins + vb @ b_margins)
                higher += 2 * c2 * a_margins
                lower += 2 * c2 * b_margins
        return Risk(float(value), u * higher, v * lower)


def _outward_sums(scores: Array, values: Array) -> Array:
    """Prefix sums run outward from score zero, so an outlier spoils no others."""
    middle = scores.searchsorted(0)
    sums = np.zeros(len(values) + 1)
    np.cumsum(values[middle:], out=sums[middle + 1 :])
    np.cumsum(-values[:middle][::-1], out=sums[:middle][::-1])
    return sums
