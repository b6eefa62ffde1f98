"""Reading y: +1 is positive, -1 negative and 0 unlabeled."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from .._core.types import Array
from .values import (
    as_array,
    check_declared_order,
    factorize,
    is_missing,
    show_values,
    sorted_values,
)

POSITIVE, UNLABELED, NEGATIVE = 1, 0, -1
SET_NAMES = {POSITIVE: "positive", NEGATIVE: "negative", UNLABELED: "unlabeled"}

_USE_ENCODE_LABELS = (
    "Map your values to +1 (positive), -1 (negative) and 0 (unlabeled) with "
    "sklearn_wauc.encode_labels"
)


def _is_number_text(value: Any) -> bool:
    if not isinstance(value, str | bytes):
        return False
    try:
        float(value)
    except ValueError:
        return False
    return True


def label_column(y: Any) -> Array:
    if y is None:
        raise ValueError(
            "This estimator requires y to be passed, but the target y is None."
        )
    if np.ma.is_masked(y):
        y = np.ma.masked_array(y, dtype=object).filled(np.nan)
    array = as_array(y)
    if array.ndim == 2 and array.shape[1] == 2:
        raise ValueError(
            f"y should be a 1d array, but has shape {array.shape}. For [bag label, bag "
            "id], use AutoBagAUC, bag_auc_score and BagKFold. Of one-hot labels, "
            "pass the positive column."
        )
    return column_or_1d(array, warn=True)


def distinct_labels(y: Any) -> tuple[Array, Array]:
    """Return the sorted distinct labels, and each row's index into them.

    Labels whose order could be misread, such as numbers written as text, are refused.
    """
    labels, ranks = sorted_values(
        label_column(y),
        "y",
        f"{_USE_ENCODE_LABELS}; unlabeled=None matches missing values.",
    )
    if labels.dtype.kind in "OUST" and any(map(_is_number_text, labels)):
        raise ValueError(
            f"y holds numbers written as text: {show_values(labels)}. Text does not "
            "sort as numbers do ('+1' comes before '-1'). Convert y to numbers, or "
            "name the positive value with sklearn_wauc.encode_labels."
        )
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError(f"y contains infinity. {_USE_ENCODE_LABELS}.")
    check_declared_order(y, labels, f"{_USE_ENCODE_LABELS}.")
    return labels, ranks


def are_codes(labels: Array) -> bool:
    """Whether the labels are all among the numbers +1, -1 and 0."""
    return labels.dtype.kind in "iuf" and set(labels.tolist()) <= {-1, 0, 1}


def check_binary(labels: Array) -> None:
    """Refuse more than two distinct labels, unless they are the codes +1, -1 and 0."""
    if len(labels) <= 2 or are_codes(labels):
        return
    continuous = labels.dtype.kind == "f" and (labels % 1).any()
    message = (
        f"Only binary classification is supported. y holds the "
        f"{'continuous ' if continuous else ''}values {show_values(labels)}. "
        f"{_USE_ENCODE_LABELS}."
    )
    message += " If they are the ids or rates of ordered sets, use AutoSetAUC."
    if not continuous:
        message += " For several classes, use OneVsRestAUC."
    if labels.tolist() == [0, 1, 2]:
        message += (
            " If you did pass those codes, a tool such as cross_val_predict or "
            "BaggingClassifier has recoded them; for held-out scores use "
            "sklearn_wauc.model_selection.cross_val_decision."
        )
    raise ValueError(message)


def codes_of(labels: Array) -> list[int]:
    """Return the code of each sorted label: `NEGATIVE`, `UNLABELED` or `POSITIVE`."""
    return (
        [int(label) for label in labels] if are_codes(labels) else [NEGATIVE, POSITIVE]
    )


def classes_of(labels: Array) -> Array:
    """Return the labels that ``predict`` can return. Of three, unlabeled is dropped."""
    return labels[[0, -1]] if len(labels) > 2 else labels


def encode_labels(
    y: ArrayLike, *, positive: Any, negative: Any = (), unlabeled: Any = ()
) -> Array:
    """Map your own label values to +1 (positive), -1 (negative) and 0 (unlabeled).

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Labels of any type.
    positive, negative, unlabeled : value or list of values
        The values with each meaning. ``None`` matches any missing value: None,
        NaN, NaT, NA or blank text. Every value in `y` needs exactly one meaning.

    Returns
    -------
    ndarray of shape (n_samples,)
        The codes, as integers.

    Examples
    --------
    >>> from sklearn_wauc import encode_labels
    >>> y = ["fraud", "ok", None, "open"]
    >>> encode_labels(y, positive="fraud", negative="ok", unlabeled=[None, "open"])
    array([ 1, -1,  0,  0])

    To convert the convention of :mod:`sklearn.semi_supervised`:

    >>> encode_labels([1, 0, -1], positive=1, negative=0, unlabeled=-1)
    array([ 1, -1,  0])
    """
    meanings: dict[Any, int] = {}
    for code, given in (
        (POSITIVE, positive),
        (NEGATIVE, negative),
        (UNLABELED, unlabeled),
    ):
        many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
        for value in given if many else [given]:
            if meanings.setdefault(None if is_missing(value) else value, code) != code:
                raise ValueError(
                    f"{value!r} is given two meanings. List it under only one of "
                    "positive, negative and unlabeled."
                )
    distinct, places = factorize(label_column(y))
    unknown = dict.fromkeys(value for value in distinct if value not in meanings)
    if unknown:
        raise ValueError(
            f"y holds values with no meaning given: {show_values(unknown)}. List each "
            "under positive, negative or unlabeled (None matches missing values). "
            f"Meanings were given for {show_values(meanings)}."
        )
    return np.array([meanings[value] for value in distinct], dtype=int)[places]
