"""Sums over each row's earlier events. Nothing here can reach past a row's cut-off."""

from collections.abc import Sequence

import numpy as np

from .._core.types import Array
from .log import Dated


class Windows:
    """Of sorted events. Results have a line for each span, and one for all time."""

    def __init__(self, events: Dated, rows: Dated, spans: Sequence[float]) -> None:
        self.events, self.now, self.spans = events, rows.times, spans
        self._keys = events.keys
        #: Where each row's windows start among the events, and where all of them end.
        self.starts = np.array([self._place(rows, span) for span in (*spans, np.inf)])
        self.end = self._place(rows, 0)

    def _place(self, rows: Dated, span: float) -> Array:
        return self._keys.searchsorted(
            Dated(rows.owners, rows.times - span).keys, "right"
        )

    def count(self, is_counted: Array) -> Array:
        before = _running(is_counted)
        return (before[self.end] - before[self.starts]).astype(float)

    def reduce(self, operation: np.ufunc, values: Array, empty: float) -> Array:
        """In running sums, one entity's future would round another's past."""
        edges = np.vstack([self.starts[::-1], self.end])
        bands = operation.reduceat(np.r_[values, empty], edges.T.ravel())
        bands = bands.reshape(edges.T.shape).T[:-1]
        return operation.accumulate(
            np.where(np.diff(edges, axis=0), bands, empty)[::-1]
        )

    def latest(self, is_wanted: Array) -> Array:
        """Each row's last such event; -1 if it has none."""
        wanted = np.r_[-1, np.flatnonzero(is_wanted)]
        found = wanted[wanted.searchsorted(self.end) - 1]
        return np.where(found >= self.starts[-1], found, -1)

    def since(self, events: Array) -> Array:
        return self.now - picked(self.events.times, events)

    def latest_value(self, values: Array) -> Array:
        """Among tied events it is the mean, so that their order does not matter."""
        is_known = ~np.isnan(values)
        moments = np.cumsum(self.is_new_moment) - 1
        sums, counts = (
            np.bincount(moments, v) for v in (np.nan_to_num(values), is_known)
        )
        return picked((sums / np.maximum(counts, 1))[moments], self.latest(is_known))

    @property
    def is_new_moment(self) -> Array:
        return np.r_[True, self._keys[1:] != self._keys[:-1]][: len(self._keys)]

    def distinct(self, codes: Array) -> tuple[Array, Array]:
        """How many codes from 0 up occur, and how many of those for the first time."""
        owners, times = self.events
        pairs = owners.astype(np.int64) * (codes.max(initial=0) + 2) + codes
        order = np.argsort(pairs, kind="stable")
        is_repeat = (np.diff(pairs[order]) == 0) & (codes[order[1:]] >= 0)
        earlier, later = order[:-1][is_repeat], order[1:][is_repeat]
        is_first = codes >= 0
        counts = self.count(is_first)
        # A repeat is taken off while both of its events are in the window.
        for count, start, span in zip(
            counts, self.starts, (*self.spans, np.inf), strict=True
        ):
            is_close = times[later] - times[earlier] < span
            begun, ended = (
                _running(np.bincount(events[is_close], minlength=len(codes)))
                for events in (later, earlier)
            )
            count -= begun[self.end] - ended[start]
        is_first[later] = False
        return counts, self.count(is_first)


def picked(values: Array, places: Array) -> Array:
    """NaN for the place -1."""
    return np.r_[values, np.nan][places]


def _running(counts: Array) -> Array:
    found = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=found[1:])
    return found
