"""Reading y for several outcomes: classes with gaps, or a matrix of codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._core.types import Array
from .._utils.warn import warn
from .codes import NEGATIVE, POSITIVE, UNLABELED, label_column
from .values import as_array, factorize, is_missing, show_values, sorted_values


@dataclass(frozen=True)
class Outcomes:
    """The outcomes' names, and a column of label codes for each."""

    names: Array
    codes: Array
    #: Whether they are classes, of which a row has just one.
    are_classes: bool
    #: Whether the names are the user's, and not a matrix's positions.
    are_named: bool = True

    def codes_for(self, names: Array, are_named: bool) -> Array:
        """The columns for a model's outcomes. Any other class is negative for all."""
        ours, theirs = self.names.tolist(), names.tolist()
        if self.are_classes:
            if ours and not {*ours} & {*theirs}:
                raise ValueError(
                    f"y holds {show_values(ours)}, but the model was fitted on "
                    f"{show_values(theirs)}. Write y as it was for fit."
                )
            if unknown := [name for name in ours if name not in theirs]:
                warn(
                    f"Fitting did not see the classes {show_values(unknown)}, so their "
                    "rows count as negative for every class."
                )
            absent = NEGATIVE * self.codes.any(axis=1)
            return np.transpose(
                [self.codes[:, ours.index(n)] if n in ours else absent for n in theirs]
            )
        by_name = are_named and self.are_named
        if {*ours} != {*theirs} if by_name else len(ours) != len(theirs):
            raise ValueError(
                f"y has the outcomes {show_values(ours)}, but the model was fitted on "
                f"{show_values(theirs)}. Give y the same columns."
            )
        return self.codes[:, [ours.index(n) for n in theirs]] if by_name else self.codes


def read_outcomes(y: Any) -> Outcomes:
    y = y.toarray() if sparse.issparse(y) else y
    if y is not None and len(shape := as_array(y).shape) == 2 and shape[1] > 1:
        return _of_matrix(y)
    column = label_column(y)
    distinct, places = factorize(column)
    is_labelled = np.array([value is not None for value in distinct], bool)[places]
    fix = "Give each row one class, or a gap."
    if not is_labelled.any():
        return Outcomes(column[:0], np.zeros((len(column), 0), np.int8), True)
    names, ranks = sorted_values(column[is_labelled], "y", fix)
    if names.dtype.kind == "f" and (np.isinf(names).any() or (names % 1).any()):
        raise ValueError(
            f"Unknown label type: y holds the continuous or infinite values "
            f"{show_values(names)}. {fix}"
        )
    codes = np.zeros((len(column), len(names)), np.int8)
    codes[is_labelled] = NEGATIVE
    codes[is_labelled, ranks] = POSITIVE
    return Outcomes(names, codes, True)


def _of_matrix(y: Any) -> Outcomes:
    names = list(getattr(y, "column_names", getattr(y, "columns", ())))
    if np.ma.is_masked(y):
        y = y.astype(float).filled(np.nan)
    matrix = as_array(y)
    distinct, places = factorize(matrix.ravel())
    codes = [UNLABELED if is_missing(value) else value for value in distinct]
    if others := [code for code in codes if code not in (-1, 0, 1)]:
        raise ValueError(
            f"A y with several columns holds +1, -1, and 0 or gaps for unlabeled; this "
            f"one has {show_values(others)}. Recode each column with encode_labels."
        )
    if len({*names}) < len(names):
        raise ValueError("Two columns of y have the same name. Rename one.")
    are_named, has_text = bool(names), any(isinstance(name, str) for name in names)
    return Outcomes(
        np.array(names or range(matrix.shape[1]), dtype=object if has_text else None),
        np.array(codes, np.int8)[places].reshape(matrix.shape),
        False,
        are_named,
    )


def warn_if_a_gap_is_a_class(outcomes: Outcomes) -> None:
    names = outcomes.names.tolist()
    if outcomes.are_classes and len(names) > 2 and names[0] == -1:
        warn(
            "The -1 in y is taken for a class. If it stands for unlabeled rows, as in "
            "sklearn.semi_supervised, replace it with NaN or None."
        )
    for text in {"nan", "<NA>"} & {*names}:
        warn(f"The text {text!r} in y is taken for a class. For a gap, write None.")
