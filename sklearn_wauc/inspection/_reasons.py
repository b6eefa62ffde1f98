"""In words, the columns that raised each row's score."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._tables import TEXT, VECTOR, rows_of
from ._contributions import contributions
from ._words import word_contributions

_LONGEST_VALUE = 60
_WORDS = 5  # in a reason
_LEAST_EFFECT = 0.15  # of a word, as a share of the first word's


def reasons_of(
    estimator: Any,
    X: Any,
    background: Any,
    cells: Mapping[str, Sequence[str]],
    kinds: Mapping[str, str],
    count: int,
) -> list[list[str]]:
    """``count`` columns of "name = value", the most telling first.

    ``cells`` has the columns of X in their order, as the user wrote them.
    """
    found, names = [[""] * len(X) for _ in range(count)], list(cells)
    every = contributions(
        estimator,
        X,
        background=background,
        n_permutations=2 * len(background),
        random_state=0,
    )
    places: dict[str, dict[int, int]] = {}  # of each column, in each row's reasons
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


def _quoted(name: str, cell: str, kind: str | None) -> str:
    value = " ".join(cell.split()) or "(blank)"
    value = value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "..."
    return name if kind == VECTOR else f"{name} = {value}"


def _raising(effects: dict[str, float]) -> list[str]:
    least = max(_LEAST_EFFECT * max(effects.values(), default=0), 1e-9)
    return [f'"{word}"' for word, effect in effects.items() if effect > least][:_WORDS]
