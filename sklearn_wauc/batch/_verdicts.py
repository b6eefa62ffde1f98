"""Merging the verdicts of worklists into a table's labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.types import Array
from .._files import Chunk, FileOptions, Table, note
from .._tables import (
    DATE,
    Faults,
    Schema,
    TableEncoder,
    from_objects,
    read_times,
    value_key,
    with_settings,
)
from .._utils.warn import warn
from ..review import ReviewPlan
from ._row_finder import RowFinder
from ._tickets import Ticket, holds
from ._worklist import Worklist, read_worklists

_CHECKED_ON = "checked_on"
_NEARLY_ALL = 0.9  # the share of a "learn" worklist that counts as finished


class Round(NamedTuple):
    """One worklist's outcome: the numbers of checked rows and of positives."""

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


def worklists_in(
    files: Sequence[Any], options: FileOptions, positives: Sequence[str] = ()
) -> list[Worklist]:
    """Read the worklists, and return those that have at least one verdict."""
    found = read_worklists(files, options)
    for worklist in found:
        if not worklist.checked:
            warn(f"{worklist.source} has no verdict yet.")
        _refuse_other_positives(worklist.source, list(worklist.checked), positives)
    return [worklist for worklist in found if worklist.checked]


class Word(NamedTuple):
    """One verdict, identified by its worklist and its ticket."""

    worklist: Worklist
    ticket: Ticket

    @property
    def verdict(self) -> int:
        return self.worklist.verdicts[self.ticket]


def latest_word(words: list[Word], options: FileOptions) -> Word:
    """Return the latest of several verdicts on one row.

    Conflicting verdicts are ordered by the worklists' column ``checked_on``. If that
    does not settle the conflict, an error is raised.
    """
    if len({word.verdict for word in words}) == 1:
        return words[0]
    dates = np.array([checked_on(word, options) for word in words])
    latest = [
        word for word, date in zip(words, dates, strict=True) if not date < dates.max()
    ]
    if len({word.verdict for word in latest}) == 1:
        return latest[0]
    yes, no = (
        next(word for word in latest if word.verdict == code) for code in (1, -1)
    )
    name = yes.worklist.part[0].names[0]
    raise ValueError(
        f"The row with {name} {yes.worklist.cells(name, [yes.ticket])[0]!r} is "
        f"positive in {yes.worklist.source} and negative in {no.worklist.source}, and "
        f"nothing says which is later. Blank the wrong verdict, or date both in a "
        f"column {_CHECKED_ON!r}."
    )


def checked_on(word: Word, options: FileOptions) -> float:
    if not word.worklist.part[0].has(_CHECKED_ON):
        return np.nan
    tickets = list(word.worklist.checked)
    column = from_objects(word.worklist.cells(_CHECKED_ON, tickets), _CHECKED_ON)
    settings = TableEncoder(day_first=options.day_first)
    dates = read_times(
        column,
        {"kind": DATE},
        settings,
        Faults(in_file=lambda *_: word.worklist.source),
        True,
    )
    return float(dates[tickets.index(word.ticket)])


def with_verdicts_of(
    y: Array,
    files: Sequence[Any],
    parts: Sequence[tuple[Table, Chunk]],
    schema: Schema,
    options: FileOptions,
    positives: Sequence[str] = (),
) -> tuple[Array, Array, list[Round]]:
    """Merge the worklists' verdicts into the labels.

    Return the new y, each row's probability of having been drawn for review (0 if no
    verdict was used), and a `Round` for each worklist.
    """
    worklists, y, chances = (
        worklists_in(files, options, positives),
        y.copy(),
        np.zeros(len(y)),
    )
    finder, words = (
        RowFinder(parts, with_settings(schema, options)),
        dict[int, list[Word]](),
    )
    for worklist in worklists:
        for ticket, place in finder.find(worklist).items():
            words.setdefault(finder.number(place), []).append(Word(worklist, ticket))
    # Pool the tickets, because several reviewers' worklists can share one plan.
    chance_of, n_outdated = (
        _chances([*{t for each in worklists for t in each.checked}]),
        0,
    )
    for row, of_row in words.items():
        # The row was unlabeled when it was listed, so its label is newer than the
        # verdict.
        if y[row] and any(word.verdict != y[row] for word in of_row):
            n_outdated += 1
            continue
        word = latest_word(of_row, options)
        y[row], chances[row] = word.verdict, chance_of[word.ticket]
    if n_outdated:
        note(
            f"{n_outdated:,} rows now have a label that contradicts their verdict. "
            "The label counts."
        )
    return y, chances, [Round.of(each.source, each.checked) for each in worklists]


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


def _chances(tickets: list[Ticket]) -> dict[Ticket, float]:
    found: dict[Ticket, float] = {}
    for goal, edges, count in {ticket.plan for ticket in tickets}:
        checked = [ticket for ticket in tickets if ticket.plan == (goal, edges, count)]
        # A "learn" worklist shows scores, so the reviewer may have checked the highest
        # rows first. An unfinished one is then not a random sample.
        if goal == "learn" and len(checked) < _NEARLY_ALL * count:
            note(
                "a worklist from 'review --goal learn' is not finished, so its "
                "verdicts cannot count as a random sample. Check all its rows, and the "
                "model will learn more from them.",
            )
            goal = "find"
        ranks = np.array([ticket.rank for ticket in checked])
        whole = ReviewPlan(np.arange(count), goal, ranks, np.array(edges), edges[-1])
        chances = whole.chances * min(len(checked) / count, 1) ** (goal != "find")
        found |= zip(checked, chances.tolist(), strict=True)
    return found


def tables_in(given: Any) -> list[Any]:
    """Convert one file or data frame, or a list or tuple of them, to a list."""
    return list(given) if isinstance(given, list | tuple) else [given]
