"""A worklist row's ticket: all that ``audit`` and ``fit`` need, in one cell of text.

So a worklist may be sorted, filtered, given more columns and saved in any format.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

from ..preprocessing._shared import loose_key, name_key, value_key
from ._table import Chunk, Table, as_text

_PATTERN = re.compile(
    r"(find|learn|measure)/(\d+(?:-\d+)+)/n(\d+)/k(\d+)/r(\d+)/c(\w*)/f(\w{12})/p(\w*)/n(\w*)/(\w{4})"
)


def digest(text: str, length: int = 4) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=length // 2).hexdigest()


def digests(texts: Iterable[str]) -> str:
    """Short digests, end to end."""
    return "".join(map(digest, texts))


def holds(joined: str, text: str) -> bool:
    """Whether `digests` was given this text."""
    return digest(text) in re.findall("....", joined)


def fingerprints(table: Table, chunk: Chunk, names: Sequence[str]) -> list[str]:
    """For each row, a digest of these columns that no file format changes."""
    names = sorted(names, key=name_key)
    texts = (
        as_text(chunk.columns[k], table.names[k]).to_pylist() for k in table.find(names)
    )
    rows = zip(*(map(value_key, column) for column in texts), strict=True)
    return [digest("\0".join(map(loose_key, row)), 12) for row in rows]


@dataclass(frozen=True)
class Ticket:
    goal: str
    #: The plan's strata and size, and this row's rank among the unlabeled rows.
    edges: tuple[int, ...]
    count: int
    rank: int
    #: The row's place in the table, the `digests` of the names that identify it, and
    #: its values' fingerprint.
    row: int
    columns: str
    fingerprint: str
    #: The `digests` of the table's own words for either verdict.
    positive: str
    negative: str

    @property
    def plan(self) -> tuple[str, tuple[int, ...], int]:
        """What it shares with its worklist's other tickets, and all a chance needs."""
        return self.goal, self.edges, self.count

    def __str__(self) -> str:
        text = (
            f"{self.goal}/{'-'.join(map(str, self.edges))}/n{self.count}/k{self.rank}/"
            f"r{self.row}/c{self.columns}/f{self.fingerprint}/p{self.positive}/"
            f"n{self.negative}/"
        )
        return text + digest(text)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """``None`` if the text is no ticket, or has been changed."""
        text = text.casefold()
        if not (found := _PATTERN.fullmatch(text)) or digest(text[:-4]) != found[10]:
            return None
        edges = tuple(map(int, found[2].split("-")))
        count, rank, row = map(int, found.group(3, 4, 5))
        return cls(found[1], edges, count, rank, row, *found.group(6, 7, 8, 9))
