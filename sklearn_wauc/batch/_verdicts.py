"""Merging the verdicts of worklists into a table's labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.types import Array
from .._files import Chunk, FileOptions, Table, note
from .._tables import Schema, value_key, with_settings
from .._utils.warn import warn
from ..review import ReviewPlan
from ._row_finder import RowFinder
from ._tickets import Ticket, holds
from ._worklist import read_worklist

_NEARLY_ALL = 0.9  # of a worklist; set by hand


class Round(NamedTuple):
    """What one worklist found."""

    worklist: str
    goal: str
    n_checked: int
    n_found: int

    @classmethod
    def of(cls, worklist: str, verdicts: dict[Ticket, int]) -> "Round":
        goals = " and ".join(sorted({ticket.goal for ticket in verdicts}))
        return cls(
            worklist, goals, len(verdicts), sum(v > 0 for v in verdicts.values())
        )


def with_verdicts_of(
    y: Array,
    worklists: Sequence[Any],
    parts: Sequence[tuple[Table, Chunk]],
    schema: Schema,
    options: FileOptions,
    positives: Sequence[str] = (),
) -> tuple[Array, Array, list[Round]]:
    """The labels of the tables' rows with the verdicts, and each verdict's chance."""
    given, y, chances, rounds = y, y.copy(), np.zeros(len(y)), []
    finder = RowFinder(parts, with_settings(schema, options))
    for data in worklists:
        worklist = read_worklist(data, options)
        path = worklist.source
        verdicts = {ticket: v for ticket, v in worklist.verdicts.items() if v}
        if not verdicts:
            warn(f"{path} has no verdict yet.")
            continue
        _refuse_other_positives(path, list(verdicts), positives)
        chance_of = _chances(path, list(verdicts))
        for ticket, place in finder.find(worklist, path).items():
            row, verdict = finder.number(place), verdicts[ticket]
            if y[row] == -verdict:
                origin = "its label" if given[row] else "an earlier worklist"
                warn(f"{path} overrules {origin} on {finder.line(place)}.")
            y[row], chances[row] = verdict, chance_of[ticket]
        rounds.append(Round.of(path, verdicts))
    return y, chances, rounds


def _refuse_other_positives(
    path: str, tickets: list[Ticket], positives: Sequence[str]
) -> None:
    sought = {ticket.positive for ticket in tickets} - {""}
    keys = list(map(value_key, positives))
    if keys and not all(any(holds(words, key) for key in keys) for words in sought):
        raise ValueError(
            f"{path} was made to find another label than --positive {positives[0]!r}. "
            "Leave it out; or if the two mean the same, give both to --positive."
        )


def _chances(path: str, tickets: list[Ticket]) -> dict[Ticket, float]:
    found: dict[Ticket, float] = {}
    for goal, edges, count in {ticket.plan for ticket in tickets}:
        checked = [ticket for ticket in tickets if ticket.plan == (goal, edges, count)]
        # Such a list shows scores, and may have been checked from its top.
        if goal == "learn" and len(checked) < _NEARLY_ALL * count:
            note(
                f"{path} is not finished, so its verdicts are not taken for a random "
                "sample. Check all its rows, and they will teach more.",
            )
            goal = "find"
        ranks = np.array([ticket.rank for ticket in checked])
        whole = ReviewPlan(np.arange(count), goal, ranks, np.array(edges), edges[-1])
        chances = whole.chances * min(len(checked) / count, 1) ** (goal != "find")
        found |= zip(checked, chances.tolist(), strict=True)
    return found


def tables_in(given: Any) -> list[Any]:
    """One file or data frame, or several, as a list."""
    return list(given) if isinstance(given, list | tuple) else [given]
