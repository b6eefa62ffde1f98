"""Reasons: the columns that raised each row's score most."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from .._core.types import Array
from .._files import FileOptions, as_text, open_table
from .._tables import TEXT, VECTOR, rows_of, table_summary
from ..inspection import column_effects, contributions, word_contributions
from ._model import AppliedModel

_BACKGROUND = 12  # typical rows that a row is compared with
_MOST_COLUMNS = 500  # the report of a wider table shows no column effects
_LONGEST_VALUE = 60
_WORDS = 5  # the most words that one reason quotes
_LEAST_EFFECT = 0.15  # to be quoted, as a share of the strongest word's effect


class _OnArrow(BaseEstimator):
    """Adapts an `AppliedModel` to the estimator interface that `inspection` expects."""

    def __init__(self, applied: AppliedModel) -> None:
        self.applied, self.encoder_ = applied, applied.encoder

    def fit(self, X: Any, y: Any) -> "_OnArrow":
        return self

    def decision_function(self, X: Any) -> Array:
        return self.applied.decision_function(X)


class Explainer:
    """Explains scores by comparing each row with a background of typical rows.

    The background is fixed, so it does not depend on which rows are explained.
    """

    def __init__(
        self,
        applied: AppliedModel,
        background: Any = None,
        options: FileOptions | None = None,
    ) -> None:
        """Sample the typical rows from ``background``, or else use the encoder's."""
        self._applied = applied
        self._typical: Any = table_summary(applied.encoder).get("background")
        if background is not None:
            options = options or FileOptions()
            with open_table(
                background, options, applied.features, headers=applied.headers
            ) as table:
                X = applied.scored_whole(table, table.whole(), options)[0]
            X = X.take(np.linspace(0, len(X) - 1, _BACKGROUND).astype(int))
            self._typical = {
                n: as_text(X[n].combine_chunks(), n).to_pylist() for n in X.column_names
            }

    @property
    def has_background(self) -> bool:
        return self._typical is not None

    def require_background(self) -> None:
        if not self.has_background:
            raise ValueError(
                f"{self._applied.name} keeps no typical rows to compare with, so it "
                "has no reasons. Name its training table with --background."
            )

    def _comparable(self, X: Any) -> tuple[Any, Any]:
        """Return X and the background as Arrow tables with the same column types."""
        rows, typical = {}, {}
        for name in X.column_names:
            # Free text, vectors and rule votes have no typical values stored, so they
            # are compared with a blank.
            column = X[name].combine_chunks()
            other = pa.array(self._typical.get(name, [""] * _BACKGROUND))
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
        """Return each column's effect on the score, for a report."""
        if X.shape[1] > _MOST_COLUMNS:
            return []
        return column_effects(_OnArrow(self._applied), X)

    def reasons(self, X: Any, cells: Any, count: int) -> dict[str, Any]:
        """Return ``count`` columns of "name = value" reasons, the strongest first.

        ``cells`` holds the original text of X's cells.
        """
        found: list[list[str]] = [[]] * count
        if len(X):
            written = {name: cells[name].to_pylist() for name in X.column_names}
            if self._applied.of_events:  # computed features, so round them
                numbers = (n for n in written if pa.types.is_floating(X[n].type))
                written |= {n: [*map(_rounded, X[n].to_numpy())] for n in numbers}
            model, kinds = _OnArrow(self._applied), self._applied.kinds
            found = _reasons_of(model, *self._comparable(X), written, kinds, count)
        return {
            f"reason_{k}": pa.array(texts, pa.string())
            for k, texts in enumerate(found, 1)
        }


def _reasons_of(
    estimator: Any,
    X: Any,
    background: Any,
    cells: Mapping[str, Sequence[str]],
    kinds: Mapping[str, str],
    count: int,
) -> list[list[str]]:
    """Return ``count`` columns of "name = value" reasons, the strongest first.

    ``cells`` holds the original text of X's cells, with the columns in the same order.
    """
    found, names = [[""] * len(X) for _ in range(count)], list(cells)
    every = contributions(
        estimator,
        X,
        background=background,
        n_permutations=2 * len(background),
        random_state=0,
    )
    places: dict[str, dict[int, int]] = {}  # column -> row -> place among its reasons
    for row, effects in enumerate(every):
        for place, column in enumerate(np.argsort(-effects, kind="stable")[:count]):
            if effects[column] > 1e-9 * np.abs(effects).max():
                places.setdefault(names[column], {})[row] = place
    for name, of_rows in places.items():
        kind, rows = kinds.get(name), np.array(list(of_rows))
        told = [_quoted(name, cells[name][row], kind) for row in rows]
        if kind == TEXT:
            by_row = map(
                _raising, word_contributions(estimator, rows_of(X, rows), name)
            )
            told = [
                f"{name} has {', '.join(words)}" if words else whole
                for words, whole in zip(by_row, told, strict=True)
            ]
        for row, reason in zip(rows, told, strict=True):
            found[of_rows[row]][row] = reason
    return found


def _rounded(value: float) -> str:
    return (
        ""
        if np.isnan(value)
        else f"{value:,.0f}"
        if abs(value) >= 100
        else f"{value:.3g}"
    )


def _quoted(name: str, cell: str, kind: str | None) -> str:
    value = " ".join(cell.split()) or "(blank)"
    value = value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "..."
    return name if kind == VECTOR else f"{name} = {value}"


def _raising(effects: dict[str, float]) -> list[str]:
    least = max(_LEAST_EFFECT * max(effects.values(), default=0), 1e-9)
    return [f'"{word}"' for word, effect in effects.items() if effect > least][:_WORDS]
