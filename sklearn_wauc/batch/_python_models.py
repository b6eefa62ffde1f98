"""Giving a scikit-learn pipeline a file's columns with the types it was fitted on."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._files import as_text
from .._tables import CATEGORY, MISSING, TEXT, loose_key, value_key


def is_vectorizer(step: Any) -> bool:
    return hasattr(step, "build_analyzer")


def _steps(model: Any, columns: list[str]) -> Iterator[tuple[Any, list[str]]]:
    """Yield each step that receives columns of the table, with those columns' names."""
    if hasattr(model, "best_estimator_") or hasattr(model, "estimator_"):
        yield from _steps(
            getattr(model, "best_estimator_", None) or model.estimator_, columns
        )
    elif hasattr(model, "steps"):
        for _, step in model.steps:
            yield from _steps(step, columns)
            if hasattr(step, "transformers_") or hasattr(step, "steps"):
                return
    elif hasattr(model, "transformers_"):
        for _, step, chosen in model.transformers_:
            selected = np.atleast_1d(
                np.arange(len(columns))[chosen] if _is_by_place(chosen) else chosen
            )
            yield from _steps(
                step,
                [k if isinstance(k, str) else columns[k] for k in selected.tolist()],
            )
    elif getattr(model, "encoder_", None) is not None:
        yield from _steps(model.encoder_, columns)
    else:
        yield model, columns


def _is_by_place(chosen: Any) -> bool:
    if isinstance(chosen, slice):
        return not isinstance(chosen.start or chosen.stop, str)
    return np.asarray(chosen).dtype.kind in "bi"


class PipelineColumns:
    """The columns that a pipeline reads as free text or as categories."""

    def __init__(self, model: Any, names: Sequence[str]) -> None:
        self.kinds: dict[str, str] = {}
        self._categories: dict[str, list[Any]] = {}
        for step, columns in _steps(model, list(names)):
            categories = getattr(step, "categories_", ())
            if is_vectorizer(step):
                self.kinds |= dict.fromkeys(columns, TEXT)
            elif isinstance(categories, list) and len(categories) == len(columns):
                self._categories |= zip(columns, map(list, categories), strict=True)
        self.kinds |= dict.fromkeys(self._categories, CATEGORY)

    def frame(self, X: Any) -> Any:
        """Convert X to a pandas frame whose categories are spelled as in training."""
        frame = X.to_pandas().replace("", np.nan)
        for name, kind in self.kinds.items():
            encoded = as_text(X[name].combine_chunks(), name).dictionary_encode()
            values = encoded.dictionary.to_pylist()
            if kind == CATEGORY:
                values = _as_fitted(values, self._categories[name])
            is_text = any(
                isinstance(category, str)
                for category in self._categories.get(name, [""])
            )
            column = np.array(values, dtype=object if is_text else float)
            frame[name] = column[np.asarray(encoded.indices)]
        return frame


def _as_fitted(texts: list[str], categories: list[Any]) -> list[Any]:
    known = {value_key(str(value)): value for value in categories}
    loose = {loose_key(key): value for key, value in known.items()}
    is_text = any(isinstance(value, str) for value in categories)

    def value(text: str) -> Any:
        key = value_key(text)
        if is_text and text in categories:
            return text
        if key in MISSING and key not in known:
            return np.nan
        found = known.get(key, loose.get(loose_key(key)))
        return found if found is not None else text if is_text else float(text)

    return list(map(value, texts))
