"""The columns that raised each row's score."""

from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from .._core.types import Array
from ..inspection import contributions, word_contributions
from ..preprocessing._shared import DATE, TEXT, VECTOR
from ._model import SavedModel
from ._table import as_text

_BACKGROUND = 12
_LONGEST_VALUE = 60
_WORDS, _LEAST_EFFECT = (
    5,
    0.15,
)  # in a reason; the second as a share of the first word's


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

    def contributions(self, X: Any) -> Array:
        self.notice(X)
        background = self._background
        for k, name in enumerate(X.column_names):
            column, other = X[name].combine_chunks(), background[name].combine_chunks()
            if pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type):
                if other.type != column.type:
                    other = pa.array(
                        [text or None for text in other.to_pylist()], pa.string()
                    ).cast(column.type)
            else:
                column, other = as_text(column, name), as_text(other, name)
            X, background = (
                X.set_column(k, name, column),
                background.set_column(k, name, other),
            )
        options: dict[str, Any] = {
            "background": background,
            "n_permutations": 2 * _BACKGROUND,
            "random_state": 0,
        }
        return contributions(_OnArrow(self._saved), X, **options)

    def reasons(self, X: Any, cells: Any, count: int) -> dict[str, Any]:
        """Columns of "name = value", most telling first. ``cells`` are X as written."""
        found: list[list[str]] = [[""] * len(X) for _ in range(count)]
        places: dict[str, dict[int, int]] = {}  # of each column, in each row's reasons
        for row, effects in enumerate(self.contributions(X) if len(X) else ()):
            for place, column in enumerate(np.argsort(-effects, kind="stable")[:count]):
                if effects[column] > 1e-9 * np.abs(effects).max():
                    places.setdefault(X.column_names[column], {})[row] = place
        for name, of_rows in places.items():
            rows = list(of_rows)
            told = self._told(name, X.take(rows), cells[name].take(rows).to_pylist())
            for row, reason in zip(rows, told, strict=True):
                found[of_rows[row]][row] = reason
        return {
            f"reason_{k}": pa.array(texts, pa.string())
            for k, texts in enumerate(found, 1)
        }

    def _told(self, name: str, X: Any, cells: list[str]) -> list[str]:
        """How a column is quoted for each row: by its value, or its telling words."""
        kind = self._saved.kinds.get(name)
        if kind == VECTOR:
            return [name] * len(cells)
        values = [_shortened(" ".join(cell.split()) or "(blank)") for cell in cells]
        quoted = [f"{name} = {value}" for value in values]
        if kind != TEXT:
            return quoted
        effects = word_contributions(_OnArrow(self._saved), X, name)
        return [
            f"{name} has {', '.join(words)}" if (words := _raising(of_row)) else whole
            for of_row, whole in zip(effects, quoted, strict=True)
        ]


def _shortened(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "..."


def _raising(effects: dict[str, float]) -> list[str]:
    least = max(_LEAST_EFFECT * max(effects.values(), default=0), 1e-9)
    return [f'"{word}"' for word, effect in effects.items() if effect > least][:_WORDS]
