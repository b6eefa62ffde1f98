"""Reading y: +1 is positive, -1 negative and 0 unlabeled."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from .._core.data import RowSet, split_rows
from .._core.types import Array
from .checks import check_weights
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
    """Rising distinct labels and each row's rank, refusing what could be misread."""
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
    """Refuse distinct labels that are neither the codes nor two values."""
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
    """What each of the rising labels means."""
    return (
        [int(label) for label in labels] if are_codes(labels) else [NEGATIVE, POSITIVE]
    )


def classes_of(labels: Array) -> Array:
    """The two outcomes that ``predict`` can return: unlabeled is not one of three."""
    return labels[[0, -1]] if len(labels) > 2 else labels


@dataclass(frozen=True)
class Labels:
    """The sets of positive weight in y, lowest first, and their labels."""

    values: Array
    sets: list[RowSet]
    n_rows: int
    #: The rows that a review refuted and confirmed. In ``sets`` they are unlabeled.
    verdicts: tuple[RowSet, RowSet] | None = field(default=None, kw_only=True)
    #: Whether the negatives look picked by a score, though not marked as reviewed.
    looks_picked: bool = field(default=False, kw_only=True)
    #: Each row's chance of having been reviewed, if some were drawn at random.
    chances: Array | None = field(default=None, kw_only=True)
    #: For each row, the number of what flagged it; 0 if nothing did.
    channels: Array | None = field(default=None, kw_only=True)
    #: Above zero if positives and negatives alike look picked. It is the say that
    #: ranking the positives over all other rows then has, as a hedge.
    pooled_share: float = field(default=0.0, kw_only=True)
    #: The distinct labels in y, where ``values`` leaves out those of verdicts.
    all_values: Array | None = field(default=None, kw_only=True)

    @property
    def classes(self) -> Array:
        """What ``predict`` can return."""
        return classes_of(self.values if self.all_values is None else self.all_values)

    @property
    def is_marked(self) -> bool:
        """Whether it is known which rows were reviewed or flagged."""
        return self.verdicts is not None or self.channels is not None

    @property
    def codes(self) -> list[int]:
        """What each set is: `NEGATIVE`, `UNLABELED` or `POSITIVE`."""
        return codes_of(self.values)

    @property
    def row_codes(self) -> Array:
        """Each row's code; 0 for a row in no set."""
        codes = np.zeros(self.n_rows, dtype=int)
        for code, rows in zip(self.codes, self.sets, strict=True):
            codes[rows.rows] = code
        return codes

    @property
    def known_shares(self) -> list[float | None]:
        """Each set's share of positives if the labels are right; unknown for U."""
        return [{NEGATIVE: 0.0, POSITIVE: 1.0}.get(code) for code in self.codes]

    @property
    def outer(self) -> list[RowSet]:
        """The lowest and the highest set."""
        return [self.sets[0], self.sets[-1]]

    def units(self, rows: Array) -> Array:
        """The ids of what must be held out whole: here, of the rows themselves."""
        return rows

    def require_two(self) -> "Labels":
        """Refuse labels that leave nothing to rank."""
        if not self.sets:
            raise ValueError(
                "There is nothing to rank: y is empty or every sample_weight is zero. "
                "Give rows of two classes a positive weight."
            )
        if len(self.sets) == 1:
            lost = " of non-zero weight" if len(self.sets[0]) < self.n_rows else ""
            raise ValueError(
                f"y holds only one class{lost}, {show_values(self.values)}, so there "
                "are no pairs to rank. Give at least two of: positive (+1), negative "
                "(-1) and unlabeled (0) rows. In cross-validation, use fewer, "
                "stratified folds."
            )
        return self


def group_by_label(labels: Array, ranks: Array, sample_weight: Any) -> Labels:
    """Split the rows by their label's rank."""
    weights = check_weights(sample_weight, len(ranks))
    sets = split_rows(ranks.astype(np.min_scalar_type(len(labels))), weights)
    for rows in sets.values() if weights is not None else ():
        if not 1e-50 < rows.mass.max() < 1e50:
            raise ValueError(
                f"A set's largest sample_weight is {rows.mass.max():.3g}, too extreme "
                "to square. Rescale the weights to be near 1."
            )
    return Labels(labels[list(sets)], list(sets.values()), len(ranks))


def read_labels(y: Any, sample_weight: Any = None) -> Labels:
    """Apply the label rules to y."""
    labels, ranks = distinct_labels(y)
    check_binary(labels)
    return group_by_label(labels, ranks, sample_weight)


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

    From the code of :mod:`sklearn.semi_supervised`:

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
