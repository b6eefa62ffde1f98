"""A saved model, applied to the chunks of a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from ..persistence._archive import read
from ..preprocessing import TableEncoder
from ..preprocessing._shared import category_codes, from_arrow
from ._columns import EMPTY, NUMBER, TEXT, FeatureReader, kind_of
from ._messages import say
from ._table import Chunk, Table, is_numeric
from ._targets import Target


class SavedModel:
    """A file from ``fit``, or from Python if the model was fitted on a data frame."""

    def __init__(self, path: str) -> None:
        self.model, known = read(path)
        known = known or {"target": {}, "ids": [], "likely_ids": []}
        self.target = Target(**known["target"])
        self.ids: list[str] = known["ids"]
        self.likely_ids: list[str] = known["likely_ids"]
        steps = [step for _, step in getattr(self.model, "steps", [("", self.model)])]
        self.ranker = steps[-1]
        self._encoder = steps[0] if isinstance(steps[0], TableEncoder) else None
        self._alone = len(steps) == 1 and not hasattr(self.model, "best_estimator_")
        if self._encoder is not None:
            self.features = list(self._encoder.kinds_)
        else:
            self.features = list(getattr(self.model, "feature_names_in_", []))
        if not (self.features and hasattr(self.model, "decision_function")):
            raise ValueError(
                f"{path} holds no ranker of named columns. Fit it on a data frame, or "
                "with 'sklearn-wauc fit'."
            )

    def scored(self, table: Table, mark: str | None) -> Iterator[tuple[Chunk, Array]]:
        """Each chunk with its scores."""
        table.find(self.features)
        reader, unseen = None, np.zeros(1, dtype=int)
        for chunk in table.chunks:
            reader = reader or FeatureReader(table, self._kinds(table, chunk), mark)
            X = reader.read(chunk)
            if self._encoder is None:
                model, X = self.model, X.to_pandas().replace("", np.nan)
            else:
                model, unseen = self.model, unseen + self._unseen(X)
            yield chunk, model.decision_function(X)
        if self._encoder is not None and unseen.any():
            counts = zip(self._encoder.categories_, unseen, strict=True)
            listed = ", ".join(f"{name} ({n:,})" for name, n in counts if n)
            say("note", f"rows with a category that fitting did not see: {listed}.")

    def _unseen(self, X: Any) -> Array:
        """For each column of categories, its rows in one that fitting lacked."""
        found = [
            category_codes({"keys": keys}, from_arrow(X[name].combine_chunks(), name))
            for name, keys in self._encoder.categories_.items()  # type: ignore[union-attr]
        ]
        return np.array([int(np.sum(codes < 0)) for codes in found] or [0])

    def _kinds(self, table: Table, chunk: Chunk) -> dict[str, str]:
        if self._encoder is not None:
            numbers = {n for n, kind in self._encoder.kinds_.items() if kind == NUMBER}
        elif self._alone:
            numbers = set(self.features)
        else:  # a user's pipeline does not say, so go by the first rows
            columns = (chunk.columns[k] for k in table.find(self.features))
            numbers = {
                name
                for name, column in zip(self.features, columns, strict=True)
                if is_numeric(column) or _reads_as_numbers(column)
            }
        return {name: NUMBER if name in numbers else TEXT for name in self.features}


def _reads_as_numbers(column: Any) -> bool:
    # Doubled, so that no column looks like an identifier.
    return kind_of(pa.concat_arrays([column, column]), "") in (NUMBER, EMPTY)
