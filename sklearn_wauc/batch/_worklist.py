"""Reading the tickets and verdicts of a worklist that a reviewer has filled in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._files import Chunk, FileOptions, Table, as_text, open_table
from .._tables import MISSING, loose_key, name_key, value_key
from .._utils.warn import warn
from ._tickets import Ticket, holds

_COLUMNS = ["ticket", "verdict"]
REVIEWER = "reviewer"
_CROSS = "x"
_PLAIN_WORDS = "positive", "negative"
_SHORT_ANSWERS = "yes", "no", "true", "false", "y", "n", "1", "0", "-1"
_WORDS = (
    dict.fromkeys(["positive", "pos", "p", "y", _CROSS, "1", "+"], 1)
    | dict.fromkeys(["negative", "neg", "n", "0", "-1"], -1)
    | dict.fromkeys([*MISSING, "unsure", "unknown", "skip", "skipped"], 0)
)


class Worklist(NamedTuple):
    source: str
    #: +1, -1, or 0 for a row that has no verdict.
    verdicts: dict[Ticket, int]
    #: The cells of the form "column = value" that were written beside each ticket.
    reasons: dict[Ticket, list[str]]
    #: The worklist's own table and rows, and each ticket's row index in them.
    part: tuple[Table, Chunk]
    places: dict[Ticket, int]

    @property
    def checked(self) -> dict[Ticket, int]:
        return {ticket: verdict for ticket, verdict in self.verdicts.items() if verdict}

    def cells(self, name: str, tickets: Sequence[Ticket]) -> list[str]:
        """Return the cells of column ``name`` in the rows of these tickets."""
        texts = _texts(*self.part, self.part[0].find([name])[0])
        return [texts[self.places[ticket]] for ticket in tickets]


def _opened(data: Any, encoding: str | None, sheet: str | None) -> tuple[Table, Chunk]:
    # Tickets are ASCII, so any 8-bit encoding will do where none is given.
    options = FileOptions(encoding=encoding or "latin-1", sheet=sheet)
    with open_table(data, options, _COLUMNS, is_one_of_several=True) as table:
        table.find(_COLUMNS)
        return table, table.whole()


def _texts(table: Table, rows: Chunk, position: int) -> list[str]:
    return as_text(rows.columns[position], table.names[position]).to_pylist()


def read_worklists(
    files: Sequence[Any], options: FileOptions, are_alone: bool = False
) -> list[Worklist]:
    """Return a `Worklist` for each file, or for each reviewer if a file has several.

    ``are_alone`` says that the command reads no other file. Otherwise ``--sheet`` may
    be meant for the data table, so a file that fails to open is retried without it.
    """
    found = []
    for data in files:
        try:
            table, rows = _opened(data, options.encoding, options.sheet)
        except ValueError:
            if are_alone or options.sheet is None:
                raise
            table, rows = _opened(
                data, options.encoding, None
            )  # --sheet was meant for the data table
        names = np.array(
            _texts(table, rows, table.find([REVIEWER])[0])
            if table.has(REVIEWER)
            else [""]
        )
        if len(reviewers := [*filter(None, dict.fromkeys(names.tolist()))]) < 2:
            found.append(_worklist_of(table, rows))
        for name in dict.fromkeys(names.tolist()) if len(reviewers) > 1 else ():
            own = replace(table, source=f"{table.source} (reviewer {name})")
            found.append(_worklist_of(own, rows.take(np.flatnonzero(names == name))))
    return found


def _worklist_of(table: Table, rows: Chunk) -> Worklist:
    positions, found = (
        table.find(_COLUMNS),
        Worklist(table.source, {}, {}, (table, rows), {}),
    )
    texts, words = (_texts(table, rows, position) for position in positions)
    reasons = [
        _texts(table, rows, position)
        for position, name in enumerate(table.names)
        if name_key(name).startswith("reason ")
    ]
    # The first row marked positive with "x" (key True) and with another word (False).
    marks: dict[bool, int] = {}
    for row, (text, word) in enumerate(zip(texts, words, strict=True)):
        if not (text or word):
            continue  # a remark below the list
        if (ticket := Ticket.parse(text)) is None:
            raise ValueError(
                f"{table.cell(rows, positions[0], row)}, which is not a ticket that "
                "'review' wrote. Restore it from the original worklist."
            )
        if _clashes(word, ticket):
            raise ValueError(
                f"{table.cell(rows, positions[1], row)}, which could mean either "
                "verdict, since the table's own labels use such words the other way "
                "round. Write positive or negative."
            )
        if (verdict := _verdict(word, ticket)) is None:
            raise ValueError(
                f"{table.cell(rows, positions[1], row)}. Write positive or negative "
                "(or yes or no), or leave it blank if the row was not checked."
            )
        if verdict * found.verdicts.get(ticket, 0) < 0:
            raise ValueError(
                f"{table.cell(rows, positions[1], row)}, but the same ticket has the "
                "other verdict too. Keep one."
            )
        if verdict > 0:
            is_cross = value_key(word) == _CROSS and not holds(ticket.positive, _CROSS)
            marks.setdefault(is_cross, row)
        found.verdicts[ticket] = verdict or found.verdicts.get(ticket, 0)
        found.places[ticket] = row
        found.reasons[ticket] = [column[row] for column in reasons]
    if True in marks:
        _doubt_a_cross(table.cell(rows, positions[1], marks[True]), words, marks)
    return found


def _doubt_a_cross(cell: str, words: list[str], marks: dict[bool, int]) -> None:
    """Warn about a verdict "x", which can mean either yes or no.

    If another word for positive is used too, raise an error instead.
    """
    if False in marks:
        raise ValueError(
            f"{cell}, which beside {words[marks[False]]!r} could mean either. Write "
            "positive or negative."
        )
    warn(f"{cell}, which is taken as positive. If it means no, write no.")


def _clashes(word: str, ticket: Ticket) -> bool:
    """Return whether a short answer, such as yes or 0, is ambiguous for this table.

    It is if the table's labels use such words the other way round. For example, "yes"
    is ambiguous if the positive label is 0 and the negative label is 1.
    """
    if not _WORDS.get(loose_key(value_key(word))) or value_key(word) in _PLAIN_WORDS:
        return False
    return any(
        holds(ticket.negative if _WORDS[loose_key(key)] > 0 else ticket.positive, key)
        for key in _SHORT_ANSWERS
    )


def _verdict(word: str, ticket: Ticket) -> int | None:
    key = value_key(word)
    if key not in (*_PLAIN_WORDS, ""):
        for code, table_words in (1, ticket.positive), (-1, ticket.negative):
            if holds(table_words, key):
                return code
    return _WORDS.get(loose_key(key))
