"""Reading a worklist back, and merging its verdicts into a table's labels."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .._core.types import Array
from ..preprocessing._shared import MISSING, loose_key, name_key, value_key
from ._messages import say
from ._reading import open_table
from ._table import Chunk, Table, as_text
from ._tickets import Ticket, fingerprints, holds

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


def merged(
    y: Array, paths: Sequence[str], table: Table, rows: Chunk, options: Namespace
) -> tuple[Array, Array]:
    """The labels with the worklists' verdicts, and the mask of rows that have one."""
    given, y, reviewed = y, y.copy(), np.zeros(len(y), dtype=bool)
    places: dict[str, dict[str, list[int]]] = {}
    for path in paths:
        verdicts = {t: v for t, v in read_worklist(path, options).items() if v}
        if not verdicts:
            say("warning", f"{path} has no verdict yet.")
        for ticket, verdict in verdicts.items():
            if ticket.columns not in places:
                places[ticket.columns] = _places(ticket, table, rows)
            matches = places[ticket.columns].get(ticket.fingerprint, [])
            if ticket.row not in matches and len(matches) != 1:
                raise ValueError(
                    f"{path} has a verdict on row {ticket.row + 1} of the table it was "
                    f"made from, which matches {len(matches)} rows of {table.source}. "
                    "Use that table, or one with the same, distinct ids."
                )
            row = ticket.row if ticket.row in matches else matches[0]
            if y[row] == -verdict:
                origin = "its label" if given[row] else "an earlier worklist"
                say(
                    "warning",
                    f"{path} overrules {origin} on {table.unit} {rows.lines[row]}.",
                )
            y[row], reviewed[row] = verdict, True
    return y, reviewed


def _places(ticket: Ticket, table: Table, rows: Chunk) -> dict[str, list[int]]:
    names = [name for name in table.names if holds(ticket.columns, name_key(name))]
    found = defaultdict(list)
    for row, fingerprint in enumerate(
        fingerprints(table, rows, names) if names else ()
    ):
        found[fingerprint].append(row)
    return found
