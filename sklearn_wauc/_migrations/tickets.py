"""Finding the rows of worklist tickets of format 1."""

from collections.abc import Sequence

import numpy as np

from .._core.types import Array
from .._files import Chunk, Table, as_text, digest, is_position
from .._tables import loose_key, name_key, parse_number, value_key
from .._utils.warn import warn


def first_fingerprints(table: Table, chunk: Chunk, names: Sequence[str]) -> Array:
    """`fingerprints` as the tickets of format 1 have them, from the cells' text."""
    positions = table.find(sorted(names, key=name_key))
    texts = (as_text(chunk.columns[k], table.names[k]).to_pylist() for k in positions)
    rows = zip(*(map(value_key, column) for column in texts), strict=True)
    found = (int(digest("\0".join(map(loose_key, row)), 12), 16) for row in rows)
    return np.fromiter(found, np.uint64)


def first_ticket_fits(
    table: Table,
    rows: Chunk,
    row: int,
    keys: list[list[str]],
    reasons: list[str] | None,
    path: str,
) -> bool:
    """Such a ticket may know only a position. Its reasons can then bear that out.

    ``keys`` are the columns that it may mean. ``reasons`` is None if the list has none.
    """
    if not any(all(is_position(table, rows, name) for name in key) for key in keys):
        return True
    if reasons is None:
        warn(
            f"{path} knows its rows only by their numbers. Its verdicts are wrong if "
            "rows were since added, removed or sorted."
        )
    positions, agreeing = {name_key(n): k for k, n in enumerate(table.names)}, []
    for name, _, quoted in (reason.partition(" = ") for reason in reasons or ()):
        if name and name_key(name) in positions:
            column = rows.columns[positions[name_key(name)]]
            cell = as_text(column[row : row + 1], name)[0].as_py()
            agreeing.append(_is_quote_of(quoted.replace("(blank)", ""), cell))
    return 2 * sum(agreeing) >= len(agreeing)


def _is_quote_of(quoted: str, cell: str) -> bool:
    ours, theirs = (loose_key(value_key(text)) for text in (quoted, cell))
    if ours == theirs or (
        ours.endswith("...") and theirs.startswith(ours[:-3].strip())
    ):
        return True
    first, second = parse_number(quoted), parse_number(cell)
    if first is None or second is None:
        return False
    return bool(np.isclose(first, second, rtol=1e-6, atol=0, equal_nan=True))
