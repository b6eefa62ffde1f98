"""What is measured of a history, and its name in plain words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.types import Array
from .windows import Windows, picked

#: The windows' lengths in horizons. A further one holds all time.
SPANS = 0.25, 1, 3, 12
_SHORT, _NEAR, _MIDDLE, _FAR, _ALL = range(5)

Measures: TypeAlias = Iterator[tuple[str, Array]]


class Words(NamedTuple):
    """Such as "in the last 30 days" for each window, and "days" with its length."""

    windows: Sequence[str]
    unit: str
    size: float


def _over(words: Words, name: str, values: Array, *windows: int) -> Measures:
    return ((f"{name} {words.windows[k]}", values[k]) for k in windows)


def _ratio(above: Array, below: Array) -> Array:
    return above / np.where(below > 0, below, np.nan)


def _against_usual(w: Windows, words: Words, name: str, sums: Array) -> Measures:
    """A window's part of the whole, over its part of the entity's lifetime."""
    tenure = w.since(np.where(w.end > w.starts[_ALL], w.starts[_ALL], -1))
    for k in _NEAR, _MIDDLE:
        usual = sums[_ALL] * w.spans[k] / np.maximum(tenure, w.spans[k])
        yield (
            f"{name} {words.windows[k]}, as a multiple of its usual",
            _ratio(sums[k], usual),
        )


def of_activity(w: Windows, words: Words) -> Measures:
    times, is_new = w.events.times, w.is_new_moment
    counts, moments = (w.end - w.starts).astype(float), w.count(is_new)
    yield from _over(words, "events", counts, _SHORT, _NEAR, _MIDDLE, _FAR, _ALL)
    yield from _over(words, "active moments", moments, _NEAR, _MIDDLE, _ALL)
    yield from _against_usual(w, words, "events", counts)
    latest = w.latest(is_new)
    quiet = w.since(latest) / words.size
    tenure = w.since(np.where(latest >= 0, w.starts[_ALL], -1)) / words.size
    yield f"{words.unit} since the last event", quiet
    yield f"{words.unit} since the first event", tenure
    follows = is_new & (np.diff(w.events.owners, prepend=-1) == 0)
    gaps = np.where(follows, np.diff(times, prepend=0) / words.size, np.nan)
    usual = _ratio(tenure - quiet, moments[_ALL] - 1)
    yield f"usual {words.unit} between events", usual
    yield f"{words.unit} between the last two events", picked(gaps, latest)
    yield f"most {words.unit} between events", w.reduce(np.fmax, gaps, np.nan)[_ALL]
    yield "silence as a multiple of its usual", _ratio(quiet, usual)


def of_numbers(w: Windows, words: Words, name: str, values: Array) -> Measures:
    sums, counts = (
        w.reduce(np.add, np.nan_to_num(values), 0),
        w.count(~np.isnan(values)),
    )
    means = _ratio(sums, counts)
    yield from _over(words, f"total {name}", sums, _NEAR, _MIDDLE, _ALL)
    yield from _over(words, f"mean {name}", means, _NEAR, _MIDDLE, _ALL)
    for word, operation in ("lowest", np.fmin), ("highest", np.fmax):
        extremes = w.reduce(operation, values, np.nan)
        yield from _over(words, f"{word} {name}", extremes, _MIDDLE, _ALL)
    yield f"{name} of the latest event", w.latest_value(values)
    yield f"rise of mean {name} {words.windows[_NEAR]}", means[_NEAR] - means[_ALL]


def of_kind(w: Windows, words: Words, name: str, one: str, is_kind: Array) -> Measures:
    """``name`` is such as "refund events", and ``one`` such as "refund event"."""
    counts = w.count(is_kind)
    yield from _over(words, name, counts, _NEAR, _MIDDLE, _ALL)
    yield from _over(words, f"share of {name}", _ratio(counts, w.end - w.starts), _ALL)
    yield (
        f"{words.unit} since the last {one}",
        w.since(w.latest(is_kind)) / words.size,
    )


def of_variety(w: Windows, words: Words, name: str, codes: Array) -> Measures:
    distinct, new = w.distinct(codes)
    yield from _over(
        words, f"distinct values of {name}", distinct, _NEAR, _MIDDLE, _ALL
    )
    yield from _over(words, f"new values of {name}", new, _NEAR)
    yield from _over(
        words, f"events per {name}", _ratio(w.count(codes >= 0), distinct), _ALL
    )


def of_cases(w: Windows, words: Words) -> Measures:
    counts = (w.end - w.starts).astype(float)
    yield from _over(words, "cases", counts, _NEAR, _MIDDLE, _ALL)
    yield (
        f"{words.unit} since the last case",
        w.since(w.latest(w.is_new_moment)) / words.size,
    )
