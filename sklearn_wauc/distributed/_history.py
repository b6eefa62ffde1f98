"""Histories from a log that is partitioned by entity."""

from typing import Any

import numpy as np
from dask import delayed
from dask.base import compute
from sklearn.utils.validation import check_is_fitted

from .._logs import history_of_part
from ._chunks import is_lazy


def history(
    encoder: Any, X: Any, *, events: Any, entities: Any = None, cases: Any = None
) -> Any:
    """``HistoryEncoder.transform`` for a log that does not fit in memory.

    Parameters
    ----------
    encoder : HistoryEncoder
        Fitted, for example on one partition.
    X : pandas.DataFrame
        The rows: an entity and a cut-off each.
    events : Dask data frame
        The log. All of an entity's events must be in one partition, as they are after
        ``events.shuffle(on=entity)``.
    entities, cases : pandas.DataFrame, default=None
        As for ``transform``.

    Returns
    -------
    pandas.DataFrame
        The same values as in memory.
    """
    check_is_fitted(encoder)
    if not is_lazy(events):
        raise ValueError("events is not a Dask data frame. Call encoder.transform.")
    shared = [delayed(each, traverse=False) for each in (encoder, X, entities, cases)]
    found = compute(
        *(delayed(_of_partition)(part, *shared) for part in events.to_delayed())
    )
    parts = [part for part in found if part is not None]
    counts = np.sum([is_owned for is_owned, *_ in parts], axis=0)
    if counts.max() > 1:
        raise ValueError(
            f"The events of {X[encoder.entity].iloc[counts.argmax()]!r} lie in several "
            f"partitions. Call events.shuffle(on={encoder.entity!r}) first."
        )
    # Any partition can describe the rows that have no event.
    whole = history_of_part(encoder, parts[0][2], X, entities, cases, counts == 0)[1]
    columns = {name: np.empty(len(X), values.dtype) for name, values in whole.items()}
    for is_owned, some, *_ in (*parts, (counts == 0, whole)):
        for name, values in some.items():
            columns[name][is_owned] = values
    return type(X)(columns, index=X.index)


def _of_partition(events: Any, encoder: Any, X: Any, entities: Any, cases: Any) -> Any:
    """The mask of its rows, their columns, and one event."""
    if not len(events):
        return None
    return *history_of_part(encoder, events, X, entities, cases), events[:1].copy()
