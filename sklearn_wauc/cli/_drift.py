"""Noticing that a file differs from the training table in a way that matters."""

from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from ..preprocessing import TableEncoder
from ..preprocessing._shared import (
    CATEGORY,
    DATE,
    MIXED,
    NUMBER,
    VECTOR,
    CategoryIndex,
    from_series,
    read_cells,
)
from ._messages import say

_SAMPLE = 4000
_LEVELS = np.linspace(0.005, 0.995, 100)
# The least changes that earn a note, beyond sampling noise. All were set by hand.
_FAR = 0.25  # the distance between two distribution functions
_OTHER_UNITS = 2.2  # the ratio of two medians that suggests a change of units
_MORE_UNKNOWN = 0.02  # the rise in the share of unseen categories
_MORE_GAPS, _SURELY_MORE_GAPS = 0.1, 0.9  # in that of gaps; the second despite noise


def _measure(X: Any, name: str, encoder: TableEncoder) -> dict[str, Any]:
    """A column's shares of gaps and of unknown categories, and its numbers."""
    column, kind = from_series(X[name], name), encoder.kinds_[name]
    if kind == VECTOR:
        return {"gaps": float(np.isnan(column.as_vectors()).all(axis=1).mean())}
    if kind in (NUMBER, MIXED, DATE):
        values = read_cells(column, {"kind": kind}).values
        numbers = values[~np.isnan(values)] if kind != DATE else np.zeros(0)
        return {"gaps": float(np.isnan(values).mean()), "numbers": numbers}
    keys, places = column.keys
    gaps = np.array([not key for key in keys])[places]
    found = {"gaps": float(gaps.mean())}
    if kind == CATEGORY:
        codes = CategoryIndex(encoder.categories_[name]).codes(column)
        # Categories seen only once or twice show how often new ones will turn up.
        rare = (codes < 0) | (np.bincount(codes + 1)[codes + 1] <= 2)
        found |= {
            "unknown": float(np.mean((codes < 0) & ~gaps)),
            "rare": float(rare.mean()),
        }
    return found


def profile_of(X: Any, encoder: TableEncoder) -> dict[str, Any]:
    """What a model file keeps of the training table, to compare other files with."""
    profile = {}
    for name in X.column_names:
        summary = _measure(X, name, encoder)
        if len(numbers := summary.pop("numbers", ())):
            # Zeros stay zeros in any unit, and would hide a change.
            summary["zeros"], numbers = (
                float(np.mean(numbers == 0)),
                numbers[numbers != 0],
            )
            if len(numbers):
                summary["quantiles"] = np.quantile(
                    numbers, _LEVELS, method="nearest"
                ).tolist()
        profile[name] = summary | {"rows": len(X), "numbers": len(numbers)}
    return profile


class Drift:
    """Keeps an even sample of a file's rows, and compares it at the end."""

    def __init__(self, encoder: TableEncoder | None, profile: Any) -> None:
        self._encoder, self._profile = encoder, profile or {}
        self._parts: list[Any] = []
        self._n_rows, self._share = 0, 1.0
        self._random = np.random.default_rng(0)

    def add(self, X: Any) -> None:
        self._n_rows += len(X)
        self._parts.append(X.filter(self._random.random(len(X)) < self._share))
        while sum(map(len, self._parts)) > 2 * _SAMPLE:
            both = pa.concat_tables(self._parts, promote_options="permissive")
            self._parts = [both.filter(self._random.random(len(both)) < 0.5)]
            self._share /= 2

    def tell(self) -> None:
        if self._encoder is None or not self._n_rows:
            return
        X, unseen = pa.concat_tables(self._parts, promote_options="permissive"), []
        for name in X.column_names:
            now, then = _measure(X, name, self._encoder), self._profile.get(name, {})
            noise = np.sqrt(1 / len(X) + 1 / then.get("rows", np.inf))
            usual = then.get("rare", 0) + _MORE_UNKNOWN + noise if then else 0
            if now.get("unknown", 0) > usual:
                unseen.append(f"{name} ({now['unknown'] * self._n_rows:,.0f})")
            if then and (change := _change(now, then, noise)):
                say("note", f"column {name!r} {change}.")
        if unseen:
            say(
                "note",
                f"rows with a category that fitting did not see, or saw too seldom: "
                f"{', '.join(unseen)}.",
            )


def _change(now: dict[str, Any], then: dict[str, Any], noise: float) -> str | None:
    if now["gaps"] - then["gaps"] > min(_MORE_GAPS + 2 * noise, _SURELY_MORE_GAPS):
        return (
            f"is empty in {now['gaps']:.0%} of the rows, against {then['gaps']:.0%} "
            "in training"
        )
    numbers = now.get("numbers", np.zeros(0))
    if not len(numbers) or "zeros" not in then:
        return None
    zeros, noise = np.mean(numbers == 0), np.sqrt(1 / len(numbers) + 1 / then["rows"])
    if abs(zeros - then["zeros"]) > _FAR + 2 * noise:
        return (
            f"is 0 in {zeros:.0%} of the rows, against {then['zeros']:.0%} in training"
        )
    numbers, before = (
        np.sort(numbers[numbers != 0]),
        np.array(then.get("quantiles", [])),
    )
    if not (len(numbers) and len(before)):
        return None
    if _distance(numbers, before) < _FAR + 2 * np.sqrt(
        1 / len(numbers) + 1 / then["numbers"]
    ):
        return None
    ratio = np.median(np.abs(numbers)) / np.median(np.abs(before))
    if not 1 / _OTHER_UNITS < ratio < _OTHER_UNITS:
        return f"is about {ratio:.3g} times its size in training, as if in other units"
    return (
        f"has shifted far: its median is {np.median(numbers):.4g}, against "
        f"{np.median(before):.4g} in training"
    )


def _distance(first: Array, second: Array) -> float:
    """Kolmogorov's distance of two sorted samples. Single precision hides rounding."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    shares = [
        sample.searchsorted(np.r_[first, second], "right") / len(sample)
        for sample in (first, second)
    ]
    return float(np.abs(shares[0] - shares[1]).max())
