"""Reading a worklist back, and merging its verdicts into a table's labels."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._core.types import Array
from ..preprocessing._shared import MISSING, loose_key, name_key, value_key
from ..review._shared import chances_of
from ._messages import say
from ._reading import open_table
from ._table import Chunk, Table, as_text
from ._tickets import Ticket, fingerprints, holds

_NEARLY_ALL = 0.9  # of a worklist; set by hand
_WORDS = (
    dict.fromkeys(["positive", "pos", "p", "y", "x", "1", "+"], 1)
    | dict.fromkeys(["negative", "neg", "n", "0", "-1"], -1)
    | dict.fromkeys([*MISSING, "unsure", "unknown", "skip", "skipped"], 0)
)


def read_worklist(path: str, options: Namespace) -> dict[Ticket, int]:
    """Each ticket's verdict: +1, -1, or 0 if it has none."""
    reading = Namespace(data=path, encoding=options.encoding, sheet=options.sheet)
    if path != options.data:  # those flags are about the table
        reading.encoding = reading.sheet = None
    with open_table(reading, ["ticket", "verdict"]) as table:
        positions, rows = table.find(["ticket", "verdict"]), table.whole()
    found: dict[Ticket, int] = {}
    texts = (as_text(rows.columns[k], table.names[k]).to_pylist() for k in positions)
    for row, (text, word) in enumerate(zip(*texts, strict=True)):
        if not (text or word):
            continue  # a remark below the list
        if (ticket := Ticket.parse(text)) is None:
            raise ValueError(
                f"{table.cell(rows, positions[0], row)}, which is not a ticket that "
                "'review' wrote. Restore it from the original worklist."
            )
        if (verdict := _verdict(word, ticket)) is None:
            raise ValueError(
                f"{table.cell(rows, positions[1], row)}. Write positive or negative "
                "(or yes or no), or leave it blank if the row was not checked."
            )
        if verdict * found.get(ticket, 0) < 0:
            raise ValueError(
                f"{table.cell(rows, positions[1], row)}, but the same ticket has the "
                "other verdict too. Keep one."
            )
        found[ticket] = verdict or found.get(ticket, 0)
    return found


def _verdict(word: str, ticket: Ticket) -> int | None:
    key = value_key(word)
    if key not in ("positive", "negative", ""):
        for code, table_words in (1, ticket.positive), (-1, ticket.negative):
            if holds(table_words, key):
                return code
    return _WORDS.get(loose_key(key))


class Round(NamedTuple):
    """What one worklist found."""

    path: str
    goal: str
    n_checked: int
    n_found: int


def merged(
    y: Array,
    paths: Sequence[str],
    parts: Sequence[tuple[Table, Chunk]],
    options: Namespace,
) -> tuple[Array, Array, list[Round]]:
    """The labels of the tables' rows with the verdicts, and each verdict's chance."""
    given, y, chances, rounds = y, y.copy(), np.zeros(len(y)), []
    finder = _RowFinder(parts)
    for path in paths:
        verdicts = {t: v for t, v in read_worklist(path, options).items() if v}
        if not verdicts:
            say("warning", f"{path} has no verdict yet.")
            continue
        chance_of = _chances(path, list(verdicts))
        for ticket, verdict in verdicts.items():
            row, place = finder.find(ticket, path)
            if y[row] == -verdict:
                origin = "its label" if given[row] else "an earlier worklist"
                say("warning", f"{path} overrules {origin} on {place}.")
            y[row], chances[row] = verdict, chance_of[ticket]
        goals = " and ".join(sorted({ticket.goal for ticket in verdicts}))
        rounds.append(
            Round(path, goals, len(verdicts), sum(v > 0 for v in verdicts.values()))
        )
    return y, chances, rounds


def _chances(path: str, tickets: list[Ticket]) -> dict[Ticket, float]:
    found: dict[Ticket, float] = {}
    for goal, edges, count in {ticket.plan for ticket in tickets}:
        checked = [ticket for ticket in tickets if ticket.plan == (goal, edges, count)]
        # Such a list shows scores, and may have been checked from its top.
        if goal == "learn" and len(checked) < _NEARLY_ALL * count:
            say(
                "note",
                f"{path} is not finished, so its verdicts are not taken for a random "
                "sample. Check all its rows, and they will teach more.",
            )
            goal = "find"
        ranks = np.array([ticket.rank for ticket in checked])
        chances = chances_of(goal, ranks, np.array(edges), count) * min(
            len(checked) / count, 1
        ) ** (goal != "find")
        found |= zip(checked, chances.tolist(), strict=True)
    return found


class _RowFinder:
    """Finds a ticket's row among those of several tables, laid end to end."""

    def __init__(self, parts: Sequence[tuple[Table, Chunk]]) -> None:
        self._parts = parts
        self._starts = np.cumsum([0, *(len(rows.lines) for _, rows in parts)])
        self._places: dict[str, list[dict[str, list[int]]]] = {}

    def find(self, ticket: Ticket, path: str) -> tuple[int, str]:
        """The row, and its line for a message."""
        if ticket.columns not in self._places:
            self._places[ticket.columns] = [
                _places(ticket, *part) for part in self._parts
            ]
        matches = [
            (k, row)
            for k, places in enumerate(self._places[ticket.columns])
            for row in places.get(ticket.fingerprint, [])
        ]
        likeliest = [(k, row) for k, row in matches if row == ticket.row] or matches
        if len(likeliest) != 1:
            sources = " and ".join(table.source for table, _ in self._parts)
            raise ValueError(
                f"{path} has a verdict on row {ticket.row + 1} of the table it was "
                f"made from, which matches {len(matches)} rows of {sources}. Use that "
                "table, or one with the same, distinct ids; 'fit' takes a further one "
                "with --append."
            )
        k, row = likeliest[0]
        table, rows = self._parts[k]
        return int(self._starts[k] + row), f"{table.unit} {rows.lines[row]}"


def _places(ticket: Ticket, table: Table, rows: Chunk) -> dict[str, list[int]]:
    names = [name for name in table.names if holds(ticket.columns, name_key(name))]
    found = defaultdict(list)
    for row, fingerprint in enumerate(
        fingerprints(table, rows, names) if names else ()
    ):
        found[fingerprint].append(row)
    return found
