"""`Task`: a log's snapshots with their columns, as an ordinary labelled table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import seeded_generator
from .._core.types import Array
from .._tables import as_table, name_key
from .._utils.findings import finding
from .._utils.wording import either
from .cut_offs import (
    LABEL,
    Eligibility,
    Snapshots,
    choose_cut_offs,
    given_snapshots,
    make_snapshots,
)
from .history import History, cases_in, entities_in
from .leaks import later_marks
from .log import Dated, Log, Source

# Set by hand. With so many cases and no repeat, a case ends an entity's story.
_EXPECTED_REPEATS = 5
# The weight of the oldest cut-off. On the design logs it gained 0.015 and 0.000.
_OLDEST_WEIGHT = 0.25


@dataclass(frozen=True)
class Task:
    log: Log
    snapshots: Snapshots
    history: History
    columns: dict[str, Any]
    #: The rows that are positive only through a review's find, which a score picked.
    reviewed: Array | None = None

    @property
    def table(self) -> Any:
        return as_table(self.log.frame(self.columns))

    @property
    def training_weights(self) -> Array:
        """Recent cut-offs count more. None is above 1, which would mean copies."""
        times, thinned = self.snapshots.rows.times, self.snapshots.weights
        weights = _OLDEST_WEIGHT ** ((times.max() - times) / (np.ptp(times) or 1))
        weights = weights if thinned is None else weights * thinned
        return weights / weights.max()

    @property
    def row_names(self) -> dict[str, Any]:
        """For a report: each row's entity and cut-off."""
        log, rows = self.log, self.snapshots.rows
        ids = log.source.column(log.entity)

        def name_row(row: int) -> list[str]:
            known = rows.owners[row] >= 0
            names = (
                ids.texts_of(log.rows[rows.owners[[row]]]) if known else ["(no event)"]
            )
            return [*names, log.clock.shown(rows.times[row])]

        return {"row_heads": [log.entity, log.time], "name_row": name_row}


def make_task(
    model: Any,
    log: Log,
    outcomes: Any,
    entities: Any,
    as_of: Any,
    cases: Any = None,
    after: float | None = None,
    finds: Dated | None = None,
) -> Task:
    """By the model's parameters. With ``after``, a fitted model's later cut-offs.

    ``finds`` are the rows that a review confirmed.
    """
    source, today = Source.of(outcomes, "the table of outcomes"), log.today(as_of)
    horizon, ids = log.clock.span(model.horizon, "horizon"), None
    if LABEL in map(name_key, source.names):
        if finds is not None and len(finds.times):
            raise ValueError(
                f"{source.name} has your own labels. Enter the verdicts there."
            )
        made, known = (
            given_snapshots(log, source, horizon, today),
            cases_in(cases, log, entities),
        )
        made = made if after is None else made.take(made.rows.times >= after)
        assert made.places is not None
        every_case = made.rows.take(made.labels > 0)
        ids = source.column(log.entity)[made.places]
    else:
        known = every_case = log.cases(source, entities_in(entities))
        known = known if finds is None else _with_finds(known, finds, horizon)
        known = known.take(known.times <= today)
        cut_offs = choose_cut_offs(log, known, horizon, model.every, today, after)
        who = Eligibility.of(log, known if model.until_case else None, model.quiet)
        room = model.max_rows if after is None else None
        made = make_snapshots(
            who, known, horizon, cut_offs, room, seeded_generator(model.random_state)
        )
        if not model.until_case and _never_repeat(known, log, today):
            message = (
                "No entity has a second case, yet each is still ranked after its "
                "first. If you know who has had one, "
                f"{either('until_case=True', '--until-case')} may rank the others "
                "better."
            )
            made.findings.append(
                finding("single cases", None, len(known.times), message)
            )
    others = entities_in(entities)
    if after is None and len(np.unique(made.labels)) < 2:
        raise ValueError(
            "The cut-offs have no entity with a case within the horizon, or none "
            "without. A case counts only after its entity's first event. Check the "
            f"cases' dates. Rows are your own cut-offs only with a column {LABEL!r}."
        )
    if (history := getattr(model, "_history_", None)) is None:
        history = History.learn(log, made.rows, horizon, others, model.earlier_cases)
        leaks = later_marks(history, log, others, every_case)
        history = history.without([str(leak["column"]) for leak in leaks])
        made.findings.extend(leaks)
    columns, reviewed = history.columns(log, made.rows, others, known, ids), None
    if finds is not None and len(finds.times):
        reviewed = (made.labels > 0) & ~_has_case(made.rows, every_case, 0, horizon)
    return Task(log, made, history, columns, reviewed)


def _has_case(rows: Dated, cases: Dated, start: float, end: float) -> Array:
    """Whether one falls in this span of time from each row's."""
    first, last = (
        cases.keys.searchsorted(Dated(rows.owners, rows.times + lag).keys, "right")
        for lag in (start, end)
    )
    return first < last


def _with_finds(cases: Dated, finds: Dated, horizon: float) -> Dated:
    """A find is a case just after its cut-off, unless the cases list it by now."""
    is_new = ~_has_case(finds, cases, -horizon, horizon)
    new = Dated(finds.owners, finds.times + horizon / 1000).take(is_new)
    return Dated(*map(np.concatenate, zip(cases, new, strict=True))).sorted()


def _never_repeat(cases: Dated, log: Log, today: float) -> bool:
    """Whether no entity has two cases, though chance alone would give several."""
    exposure = (today - log.first_seen).clip(0).sum()
    expected = len(cases.times) / exposure * (today - cases.times).sum()
    return (
        len(np.unique(cases.owners)) == len(cases.owners)
        and expected > _EXPECTED_REPEATS
    )
