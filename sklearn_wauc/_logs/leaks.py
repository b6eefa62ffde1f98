"""Columns that were filled in after the outcome, such as a flag on a fraud's events.

A true warning sign has false alarms. A mark that was made afterwards has none.
"""

from collections.abc import Iterator

import numpy as np

from .._core.types import Array
from .._tables import DATE, POINT, Column, kind_given_to
from .._utils.findings import Finding, finding
from .._utils.wording import how_to_keep_a_leak
from .history import History
from .log import Dated, Log, Source

# Set by hand. Of the marked entities so many get a case, and of the others far fewer.
_SURE, _USUAL = 0.95, 0.7
_FEWEST_ENTITIES, _LEAST_FOUND, _FEW_VALUES = 10, 0.25, 8


def later_marks(
    history: History, log: Log, entities: Source | None, cases: Dated
) -> list[Finding]:
    """Of the columns in use, but for those whose kind the user gave."""
    last_case = np.full(len(log.ids), -np.inf)
    np.maximum.at(last_case, *cases.take(cases.owners >= 0))
    tables = [(log.source, history.of_events, log.events)]
    if entities is not None:
        owners = log.owners_in(entities)
        tables.append(
            (entities, history.of_entities, Dated(owners, log.first_seen[owners]))
        )
    found = []
    for source, schema, rows in tables:
        for name, known in schema.items():
            if known["kind"] == DATE or kind_given_to(log.clock.settings, name):
                continue
            marked = (
                rows.take(m & (rows.owners >= 0)) for m in _marks(source.column(name))
            )
            if share := max(
                _foretold(each, log, last_case, history.horizon) for each in marked
            ):
                message = (
                    f"Of the entities with some value in column {name!r}, {share:.0%} "
                    "have a case later, as if it were filled in afterwards."
                    + how_to_keep_a_leak()
                )
                found.append(finding("leak", name, share, message))
    return found


def _marks(column: Column) -> Iterator[Array]:
    """Masks of the rows that are filled in, not zero, or of each of a few values."""
    if column.values is not None or column[:100].numbers(POINT).unread.sum() == 0:
        values, is_word, _ = column.numbers(POINT)
        yield ~np.isnan(values) | is_word
        yield np.nan_to_num(values) != 0
        yield values == 0
        return
    yield ~column.is_missing
    keys, places = column.keys
    for place in range(len(keys) if len(keys) <= _FEW_VALUES else 0):
        yield places == place


def _foretold(marked: Dated, log: Log, last_case: Array, horizon: float) -> float:
    """The share of the marked entities with a case after the mark; 0 if it is usual."""
    first = np.full(len(last_case), np.inf)
    np.minimum.at(first, *marked)
    n_marked, n_later = np.isfinite(first).sum(), np.sum(first < last_case)
    has_case = log.first_seen < last_case
    is_enough = n_later >= max(
        _FEWEST_ENTITIES, _LEAST_FOUND * has_case.sum(), _SURE * n_marked
    )
    if not is_enough or has_case.mean() >= _USUAL:
        return 0.0
    # The event that is the case itself may be dated a little before it.
    leads = (last_case - first)[first < last_case]
    return float(n_later / n_marked) if np.median(leads) > horizon / 4 else 0.0
