"""Reading y for several outcomes: partly missing classes, or a matrix of codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._core.curves import auc
from .._core.data import RowSet
from .._core.types import Array
from .._utils.warn import warn
from .._utils.wording import either
from .codes import NEGATIVE, POSITIVE, UNLABELED, label_column
from .values import as_array, factorize, is_missing, show_values, sorted_values

# All set by hand. A class looks like a mixture if its AUC - 0.5 is under a third of the
# other classes' mean, and lower by _CLEAR_Z standard errors.
_MIXTURE_FACTOR, _CLEAR_Z = 3, 4
_MOST_CLASSES, _MOST_SINGLE = 1000, 200


@dataclass(frozen=True)
class Outcomes:
    """The outcomes' names, and a column of label codes for each."""

    names: Array
    codes: Array
    #: Whether the outcomes are mutually exclusive classes.
    are_classes: bool
    #: Whether the names come from the user, rather than being column positions.
    are_named: bool = True

    def codes_for(self, names: Array, are_named: bool) -> Array:
        """Return the codes with one column for each of a fitted model's outcomes.

        A class that the model does not know counts as negative for all of them.
        """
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


def refuse_gaps_as_classes(outcomes: Outcomes, held_out: Array) -> None:
    """Refuse a class -1 that scores like a mixture of the other classes.

    Such a class probably marks unlabeled rows. ``held_out`` has a column of out-of-fold
    scores for each class, which may contain NaN.
    """
    names, codes = outcomes.names.tolist(), outcomes.codes
    if not outcomes.are_classes or len(names) < 3 or str(names[0]) != "-1":
        return

    def lead(k: int, among: Array) -> float:
        """Return the AUC of class k among these rows, minus 0.5."""
        among = among & ~np.isnan(held_out[:, k])
        sides = [RowSet(np.flatnonzero(among & (codes[:, k] == s))) for s in (1, -1)]
        return (
            auc(np.nan_to_num(held_out[:, k]), *sides) - 0.5 if all(sides) else np.nan
        )

    own = lead(0, codes[:, 0] != UNLABELED)
    others = np.mean([lead(k, codes[:, 0] == NEGATIVE) for k in range(1, len(names))])
    sizes = [max(np.sum(codes[:, 0] == code), 1) for code in (NEGATIVE, POSITIVE)]
    noise = np.sqrt(np.sum(np.divide([5, 1], sizes)) / 12)  # SE of others - own
    if others > _MIXTURE_FACTOR * own and others > max(own, 0) + _CLEAR_Z * noise:
        raise ValueError(
            "The class -1 looks like a mixture of the others, as unlabeled "
            "rows would. If it is a class, give it another name. If it marks "
            "unlabeled rows, "
            + either(
                "as in sklearn.semi_supervised, replace it with NaN or None.",
                "pass --unlabeled -1.",
            )
        )


def refuse_unlike_classes(y: Any) -> None:
    """Refuse classes that include "nan" or "<NA>" as text, or that look like ids."""
    if y is None or sparse.issparse(y) or np.prod(as_array(y).shape[1:]) > 1:
        return
    names, places = factorize(label_column(y))
    for text in {"nan", "<NA>"} & {*names}:
        raise ValueError(f"y holds the text {text!r}. For a gap, write None or NaN.")
    n_single = int(np.sum(np.bincount(places) == 1))
    if len(names) > _MOST_CLASSES or n_single > max(_MOST_SINGLE, len(names) / 2):
        raise ValueError(
            f"The labels have {len(names):,} classes, of which {n_single:,} have just "
            "one row, as ids or amounts would. Each class is a model of its own, and "
            f"the limit is {_MOST_CLASSES:,}. Check the column, or merge rare classes."
        )
