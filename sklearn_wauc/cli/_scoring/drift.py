"""Noticing that a file differs from the training table in a way that matters."""

from typing import Any

import numpy as np
import pyarrow as pa

from ..._tables import TableEncoder
from ...inspection._shared import drift_of
from .._messages import say, say_found

_SAMPLE = 4000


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
        for found in drift_of(self._encoder, self._profile, X):
            if found["kind"] == "unseen categories":
                unseen.append(
                    f"{found['column']} ({found['value'] * self._n_rows:,.0f})"
                )
            else:
                say_found("note", found["message"])
        if unseen:
            say(
                "note",
                f"rows with a category that fitting did not see, or saw too seldom: "
                f"{', '.join(unseen)}.",
            )
