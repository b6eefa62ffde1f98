"""Reading ids of unlabeled sets: a greater id means a greater share of positives."""

from collections.abc import Mapping, Set
from numbers import Real
from typing import Any

import numpy as np

from .._core.data import require_memory
from .._core.types import Array
from .._utils.wording import either
from .checks import check_share
from .codes import label_column
from .record import Labels
from .rows import group_by_label
from .values import check_declared_order, factorize, show_values, sorted_values

_FIX_IDS = "Give every row the id of its set, or drop those rows."


def _ranked_by(order: Any, ids: Array) -> tuple[Array, Array]:
    if isinstance(order, Mapping | Set | str):
        raise ValueError(
            f"order is a {type(order).__name__}. Give a list of the ids, from the "
            "lowest share of positives to the highest; of a dict of shares, that is "
            "sorted(shares, key=shares.get)."
        )
    names = list(order)
    ranks = {name: rank for rank, name in enumerate(names)}
    if len(ranks) < len(names):
        raise ValueError(
            f"order lists a set twice: {show_values(names)}. List each once."
        )
    distinct, places = factorize(ids)
    if None in distinct:
        raise ValueError(f"y contains missing set ids. {_FIX_IDS}")
    if unknown := [name for name in distinct if name not in ranks]:
        raise ValueError(
            f"y holds ids that are not in order: {show_values(unknown)}. List every "
            f"set in order, which is {show_values(names)}. To test on true labels, use "
            "weak_auc_score."
        )
    numeric = all(isinstance(name, Real) for name in names)
    labels = np.array(names) if numeric else np.fromiter(names, dtype=object)
    return labels, np.array([ranks[name] for name in distinct], dtype=int)[places]


def distinct_sets(y: Any, order: Any = None) -> tuple[Array, Array]:
    """Return the set ids by increasing share of positives, and each row's index."""
    ids = label_column(y)
    if order is not None:
        labels, ranks = _ranked_by(order, ids)
    else:
        labels, ranks = sorted_values(ids, "y", _FIX_IDS)
        if labels.dtype.kind not in "biuf":
            raise ValueError(
                f"The sets are named {show_values(labels)}, which says nothing of "
                "their shares of positives. Pass order=[...], from the lowest share "
                "to the highest, or use numbers as ids."
            )
        if np.isinf(labels).any():
            raise ValueError(f"y contains infinity. {_FIX_IDS}")
        check_declared_order(y, labels, "Pass order=[...], the lowest share first.")
    return labels, ranks


def require_few_sets(n_sets: int, width: int = 0) -> None:
    """Refuse so many sets that their pairs would not fit in memory."""
    require_memory(
        5 * n_sets**2 + 4 * n_sets * width,
        f"Ordering {n_sets:,} sets",
        "A set needs many rows, so give set ids and not a value for each "
        "row; merge or round them.",
    )


def read_sets(y: Any, order: Any = None, sample_weight: Any = None) -> Labels:
    """Return the sets with non-zero weight, by increasing share of positives."""
    labeled = group_by_label(*distinct_sets(y, order), sample_weight)
    if len(labeled.sets) == 1:
        raise ValueError(
            either(
                f"y holds only one class or set, {show_values(labeled.values)}, "
                "so there is no order to learn or test. Give at least two "
                "sets. In cross-validation, use "
                "cv=sklearn_wauc.model_selection.SetKFold().",
                "All rows are in one set, so there is no order to learn or "
                "test. Give at least two sets.",
            )
        )
    return labeled.require_two()


def order_of(order: Any, rates: Any) -> Any:
    """Return ``order`` or, if it is None and ``rates`` is a dict, the ids by rate."""
    if order is None and isinstance(rates, Mapping):
        return sorted(rates, key=lambda name: check_share(rates[name], "rates"))
    return order
