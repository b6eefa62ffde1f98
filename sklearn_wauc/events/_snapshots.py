"""`snapshots`: the rows and labels that a log and its cases give."""

from typing import Any

import numpy as np

from .._base import seeded_generator, shared_docs
from .._logs import (
    LABEL,
    Eligibility,
    Source,
    choose_cut_offs,
    make_snapshots,
    read_log,
)


@shared_docs
def snapshots(
    events: Any,
    cases: Any,
    *,
    entity: str = "entity",
    time: str = "time",
    horizon: Any,
    every: Any = "auto",
    quiet: Any = None,
    until_case: bool = False,
    as_of: Any = None,
    max_rows: int | None = None,
    encoder: Any = None,
    random_state: Any = 0,
) -> Any:
    """Make a row for each entity at each cut-off, labelled by the horizon after it.

    A row is positive if the entity has a case in (cut-off, cut-off + horizon]. There is
    no cut-off whose horizon has not passed.

    Parameters
    ----------
    $events
    cases : data frame or list of dicts
        The entity and time of each case.
    $log_columns
    $log_rows
    until_case : bool, default=False
        Whether an entity is no longer ranked after its first case.
    $as_of
    max_rows : int, default=None
        Past so many rows, the negatives are thinned and weigh more.
    encoder : TableEncoder, default=None
        Its settings say how to read the times.
    random_state : int, RandomState or None, default=0
        Seeds the thinning.

    Returns
    -------
    data frame
        Of the log's library: the entity, the cut-off under the name of `time`,
        ``label`` (1 or -1), ``weight``, and ``known_at``, the end of the horizon.

    Examples
    --------
    >>> from sklearn_wauc.events import snapshots
    >>> log = [{"entity": name, "time": day} for name in "ab" for day in range(31)]
    >>> rows = snapshots(log, [{"entity": "b", "time": 25}], horizon=10, every=5)
    >>> [(row["entity"], row["time"], row["label"]) for row in rows]
    [('a', 15.0, -1), ('b', 15.0, 1), ('a', 20.0, -1), ('b', 20.0, 1)]
    """
    log = read_log(events, entity, time, encoder)
    clock, known = log.clock, log.cases(Source.of(cases, "the table of cases"))
    span = clock.span(horizon, "horizon")
    who = Eligibility.of(log, known if until_case else None, quiet)
    cut_offs = choose_cut_offs(log, known, span, every, log.today(as_of))
    found = make_snapshots(
        who, known, span, cut_offs, max_rows, seeded_generator(random_state)
    )
    columns = {
        time: clock.written(found.rows.times),
        LABEL: found.labels,
        "weight": np.ones(len(found.labels))
        if found.weights is None
        else found.weights,
        "known_at": clock.written(found.rows.times + span),
    }
    return log.table_of(found.rows, columns)
