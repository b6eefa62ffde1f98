"""Detecting drift: differences between a scored file and the training table."""

from typing import Any

import numpy as np
import pyarrow as pa

from .._core.data import thin
from .._files import note
from .._tables import (
    Faults,
    TableEncoder,
    drift_of,
    read_for,
    refuse_other_units,
    rows_of,
)

_SAMPLE = 4000


class Drift:
    """Keeps a uniform random sample of a file's rows, and tests it for drift.

    Call `add` with each chunk, and then `tell` to log the drift that was found.
    """

    def __init__(
        self,
        encoder: TableEncoder | None,
        earlier: Any = None,
        faults: Faults | None = None,
    ) -> None:
        """Compare with the table ``earlier``, or by default with the training table.

        If ``faults`` is given, a column that seems to be in other units than in
        training is refused. That check runs on the first chunk, and again on the sample
        of the whole file.
        """
        self._encoder, self._earlier, self._faults = encoder, earlier, faults
        self._parts: list[Any] = []
        self._n_rows, self._share = 0, 1.0
        self._random = np.random.default_rng(0)

    def add(self, X: Any) -> None:
        if not self._n_rows:
            self._check_units(X)
        self._n_rows += len(X)
        self._parts.append(X.filter(self._random.random(len(X)) < self._share))
        while sum(map(len, self._parts)) > 2 * _SAMPLE:
            both = pa.concat_tables(self._parts, promote_options="permissive")
            self._parts = [both.filter(self._random.random(len(both)) < 0.5)]
            self._share /= 2

    def _check_units(self, X: Any) -> None:
        if self._faults and self._encoder:
            some = rows_of(X, thin(np.arange(len(X)), at_most=_SAMPLE))
            read = read_for(self._encoder, some, embeds=False, checks_units=False)
            refuse_other_units(self._encoder, read, self._faults)

    def tell(self) -> None:
        if self._encoder is None or not self._n_rows:
            return
        X, unseen = pa.concat_tables(self._parts, promote_options="permissive"), []
        self._check_units(X)
        for found in drift_of(self._encoder, X, self._earlier):
            if found["kind"] == "unseen categories":
                unseen.append(
                    f"{found['column']} ({found['value'] * self._n_rows:,.0f})"
                )
            else:
                note(found["message"])
        if unseen:
            note(
                f"rows with a category that fitting did not see, or saw too seldom: "
                f"{', '.join(unseen)}.",
            )
