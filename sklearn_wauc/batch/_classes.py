"""``--each``: label codes and AUCs for a model that ranks every class separately."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._core.types import Array
from .._evaluation import Evaluation, evaluate_new_rows
from .._labels import Interval, Labels, read_outcomes, show_values
from .._tables import value_key

_COMPARED = "each class against the others"
_OF_FINDS = "each kind's places against those of the other finds"


def codes_of_classes(model: Any, y: Array) -> Array:
    """Convert class names to a matrix of label codes, with a column per model class."""
    spelt = {value_key(str(name)): name for name in model.classes_.tolist()}
    names = {name: name and str(spelt.get(value_key(name), name)) for name in set(y)}
    respelt = np.array([names[name] for name in y], dtype=object)
    return read_outcomes(respelt).codes_for(model.classes_.astype(str), are_named=True)


def find_class(model: Any, name: str) -> int:
    keys = [value_key(str(known)) for known in model.classes_]
    if value_key(name) not in keys:
        known = show_values(model.classes_, 30)
        raise ValueError(f"--class {name!r} is none of the model's: {known}.")
    return keys.index(value_key(name))


def held_out_of_classes(
    model: Any, y: Array
) -> tuple[Evaluation, list[dict[str, Any]]]:
    """Return the held-out AUC of fitting: the mean, and a record for each class."""
    figures = np.c_[model.held_out_aucs_, model.held_out_intervals_]
    found, classes = _records(
        model, codes_of_classes(model, y), figures, model.held_out_basis_
    )
    return replace(found, compares=_OF_FINDS) if model.finds_ else found, classes


def evaluate_classes(
    model: Any, y: Array, scores: Array, read: Callable[[Array], Labels]
) -> tuple[Evaluation, list[dict[str, Any]]]:
    """Return the AUC on new rows: the mean, and a record for each class.

    A class needs two positive and two negative rows, or else its AUC is NaN. ``read``
    converts one class's column of label codes to `Labels`.
    """
    codes, figures = (
        codes_of_classes(model, y),
        np.full((len(model.classes_), 3), np.nan),
    )
    basis = ""
    for k, column in enumerate(codes.T):
        if min(np.sum(column > 0), np.sum(column < 0)) > 1:
            found = evaluate_new_rows(read(column), scores[:, k])
            figures[k], basis = found.auc, found.basis
    if np.isnan(figures).all():
        raise ValueError("No class has two labelled rows, and two of other classes.")
    return _records(model, codes, figures, basis)


def _records(
    model: Any, codes: Array, figures: Array, basis: str
) -> tuple[Evaluation, list[dict[str, Any]]]:
    known = figures[~np.isnan(figures[:, 0]), 0]
    mean = Interval(float(known.mean()) if len(known) else np.nan, np.nan, np.nan)
    counts = np.sum(codes > 0, axis=0).tolist()
    return Evaluation(mean, _COMPARED, basis), [
        {"class": str(name), "n_labelled": count, "auc": Interval(*auc)}
        for name, count, auc in zip(
            model.classes_, counts, figures.tolist(), strict=True
        )
    ]
