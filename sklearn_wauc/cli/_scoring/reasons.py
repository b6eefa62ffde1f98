"""The columns that raised each row's score."""

from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from ..._core.types import Array
from ..._tables import DATE, TEXT, VECTOR
from ...inspection._shared import MOST_COLUMNS, effects_of, reasons_of
from .._files.table import as_text
from .model import SavedModel

_BACKGROUND, _POINTS = 12, 12


def background_of(X: Any, kinds: dict[str, str]) -> dict[str, list[Any]]:
    """Typical rows for a model file. Columns are drawn apart, to keep no real row."""
    random, found = np.random.default_rng(0), {}
    dated = random.integers(len(X), size=_BACKGROUND)  # together, for their differences
    for name in X.column_names:
        column = X[name].combine_chunks()
        if pa.types.is_floating(column.type):  # evenly through its values
            places = (random.permutation(_BACKGROUND) + 0.5) / _BACKGROUND * len(X)
            rows = np.argsort(column.to_numpy(zero_copy_only=False))[places.astype(int)]
        else:
            rows = (
                dated
                if kinds.get(name) == DATE
                else random.integers(len(X), size=_BACKGROUND)
            )
        texts = as_text(column.take(rows), name).to_pylist()
        found[name] = [""] * _BACKGROUND if kinds.get(name) in (TEXT, VECTOR) else texts
    return found


class _OnArrow(BaseEstimator):
    """The saved model as a fitted estimator of Arrow tables."""

    def __init__(self, saved: SavedModel) -> None:
        self.saved = self.saved_ = saved

    def fit(self, X: Any, y: Any) -> "_OnArrow":
        return self

    def decision_function(self, X: Any) -> Array:
        return self.saved.decision_function(X)


class Explainer:
    """Compares rows with the model's background, or else with the first rows seen."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved
        self._background: Any = None

    def notice(self, X: Any) -> None:
        if self._background is not None or not len(X):
            return
        if (stored := self._saved.known.get("background")) is None:
            self._background = X.take(
                np.linspace(0, len(X) - 1, _BACKGROUND).astype(int)
            )
            return
        self._background = pa.table(
            {name: pa.array(stored[name]) for name in X.column_names}
        )

    def _comparable(self, X: Any) -> tuple[Any, Any]:
        """X and the background, with the same types."""
        self.notice(X)
        rows, typical = {}, {}
        for name in X.column_names:
            column, other = (t[name].combine_chunks() for t in (X, self._background))
            if not (
                pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type)
            ):
                column, other = as_text(column, name), as_text(other, name)
            elif other.type != column.type:
                texts = [text or None for text in other.to_pylist()]
                other = pa.array(texts, pa.string()).cast(column.type)
            rows[name], typical[name] = column, other
        return pa.table(rows), pa.table(typical)

    def effects(self, X: Any) -> list[dict[str, Any]]:
        """Of the columns, for a report."""
        if X.shape[1] > MOST_COLUMNS:
            return []
        model, random = _OnArrow(self._saved), np.random.default_rng(0)
        return effects_of(model, self._saved.encoder, X, _POINTS, random)

    def reasons(self, X: Any, cells: Any, count: int) -> dict[str, Any]:
        """Columns of "name = value", most telling first. ``cells`` are X as written."""
        found: list[list[str]] = [[]] * count
        if len(X):
            written = {name: cells[name].to_pylist() for name in X.column_names}
            model, kinds = _OnArrow(self._saved), self._saved.kinds
            found = reasons_of(model, *self._comparable(X), written, kinds, count)
        return {
            f"reason_{k}": pa.array(texts, pa.string())
            for k, texts in enumerate(found, 1)
        }
