"""Finding the columns of fitting in a new table: by name, or else by position."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from .._utils.warn import warn
from .frames import Records, labels_of, names_of, with_columns
from .spelling import find_columns, name_key

_MANY_ROWS = 20


def column_attributes(X: Any) -> dict[str, Any]:
    """What a model keeps of a training table's columns, for `matched`."""
    found: dict[str, Any] = {"n_features_in_": X.shape[1]}
    if names := names_of(X):
        find_columns(names, names, "X")
        found["feature_names_in_"] = np.array(names, dtype=object)
    elif labels := labels_of(X):
        found["_column_labels_"] = labels
    return found


def matched(estimator: Any, X: Any, wanted: Sequence[int] | None = None) -> Any:
    """The table of the ``wanted`` columns of fitting, by default of all."""
    wanted = range(estimator.n_features_in_) if wanted is None else wanted
    if hasattr(estimator, "feature_names_in_"):
        fitted, found = list(estimator.feature_names_in_), names_of(X)
    else:
        fitted, found = getattr(estimator, "_column_labels_", []), labels_of(X)
        # Unless they are the same numbers, numbers are only what pandas makes up.
        found = found if set(fitted) <= set(found or ()) else None
    if fitted and found:
        names = [fitted[position] for position in wanted]
        if isinstance(X, Records):
            X = _with_gaps(X, names, getattr(estimator, "errors", "") == "missing")
        return with_columns(X, find_columns(names, labels_of(X) or (), "The table"))
    if X.shape[1] != estimator.n_features_in_:
        raise ValueError(
            f"X has {X.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input. Pass the columns used in "
            "fitting, or fit again."
        )
    if hasattr(estimator, "feature_names_in_") and hasattr(X, "columns"):
        warn("X has no column names, so its columns are taken in the order of fitting.")
    return with_columns(X, wanted)


def _with_gaps(X: Records, names: list[str], may_lack: bool) -> Records:
    """A key that a row lacks is a gap, unless it is misspelt or many rows lack it."""
    wanted = {name_key(name): name for name in names}
    for keys in () if may_lack else X.key_sets:
        given = {name_key(str(key)): key for key in keys}
        for key in wanted.keys() - given.keys():
            for close in get_close_matches(key, given.keys() - wanted.keys(), 1, 0.8):
                raise ValueError(
                    f"A row has no key {wanted[key]!r}. Is it {given[close]!r}? "
                    f"Correct that, or give {wanted[key]!r} as None."
                )
    present = set(map(name_key, labels_of(X) or ()))
    absent = [name for key, name in wanted.items() if key not in present]
    is_lost = len(absent) == len(names) or (len(X) >= _MANY_ROWS and not may_lack)
    if not absent or is_lost:
        return X
    warn(f"No row has the keys {absent}, so they count as missing.")
    table = np.c_[X, np.full((len(X), len(absent)), None)].view(Records)
    table.columns = X.columns + absent
    return table
