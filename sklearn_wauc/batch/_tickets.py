"""Tickets: one text cell per worklist row, with all that ``audit`` and ``fit`` need.

A ticket identifies its table row and records how the row was sampled. A worklist can
therefore be sorted, filtered, given more columns and saved in any format.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from .._files import digest
from .._tables import name_key

#: The number of hex digits in the hash of a column name, by ticket format version.
NAME_DIGITS = {1: 4, 2: 8}
# Format 1 has no "v2/" prefix and no separate key for ids. Its only key hashes the ids
# if there are any, and otherwise the values.
_PATTERN = re.compile(
    r"(?:v(?P<version>2)/)?(?P<goal>find|learn|measure)/(?P<edges>\d+(?:-\d+)+)/"
    r"n(?P<count>\d+)/k(?P<rank>\d+)/r(?P<row>\d+)/"
    r"(?:i(?P<ids>\w+)/f(?P<of_ids>[\da-f]{12})/)?c(?P<columns>\w*)/"
    r"f(?P<of_values>[\da-f]{12})/p(?P<positive>\w*)/n(?P<negative>\w*)/\w{4}"
)


def digests(texts: Iterable[str]) -> str:
    """Concatenate the four-digit hashes of the texts."""
    return "".join(map(digest, texts))


def holds(joined: str, text: str) -> bool:
    """Return whether ``joined``, a result of `digests`, includes this text's hash."""
    return digest(text) in re.findall("....", joined)


class Key(NamedTuple):
    """Identifies a row by the hashes of some column names and a hash of those cells."""

    columns: str
    fingerprint: int

    @classmethod
    def of(cls, names: Iterable[str], fingerprint: int) -> Self:
        columns = "".join(digest(name_key(name), NAME_DIGITS[2]) for name in names)
        return cls(columns, int(fingerprint))


@dataclass(frozen=True)
class Ticket:
    goal: str
    #: The edges of the plan's strata, the number of rows in the plan, and this row's
    #: rank among the unlabeled rows.
    edges: tuple[int, ...]
    count: int
    rank: int
    #: The row's position in the table, the key of its ids (if they are unique to it),
    #: and the key of its feature values.
    row: int
    ids: Key | None
    values: Key
    #: The `digests` of the table's own positive and negative label values.
    positive: str
    negative: str
    version: int = 2

    @property
    def plan(self) -> tuple[str, tuple[int, ...], int]:
        """The fields shared by a worklist's tickets. They fix the sampling design."""
        return self.goal, self.edges, self.count

    def __str__(self) -> str:
        ids = "i{}/f{:012x}/".format(*self.ids) if self.ids else ""
        text = (
            f"v2/{self.goal}/{'-'.join(map(str, self.edges))}/n{self.count}/"
            f"k{self.rank}/r{self.row}/{ids}c{self.values.columns}/"
            f"f{self.values.fingerprint:012x}/p{self.positive}/n{self.negative}/"
        )
        return text + digest(text)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Parse a ticket. Return ``None`` if it is malformed or its checksum fails."""
        text = text.casefold()
        if not (found := _PATTERN.fullmatch(text)) or digest(text[:-4]) != text[-4:]:
            return None
        count, rank, row = map(int, found.group("count", "rank", "row"))
        return cls(
            found["goal"],
            tuple(map(int, found["edges"].split("-"))),
            count,
            rank,
            row,
            Key(found["ids"], int(found["of_ids"], 16)) if found["ids"] else None,
            Key(found["columns"], int(found["of_values"], 16)),
            found["positive"],
            found["negative"],
            int(found["version"] or 1),
        )
