"""A worklist row's ticket: all that ``audit`` and ``fit`` need, in one cell of text.

So a worklist may be sorted, filtered, given more columns and saved in any format.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from .._files import digest
from .._tables import name_key

#: The length of a name's digest in each format.
NAME_DIGITS = {1: 4, 2: 8}
# Format 1 has no "v2/" and no ids; its one key is of the ids or else of the values.
_PATTERN = re.compile(
    r"(?:v(?P<version>2)/)?(?P<goal>find|learn|measure)/(?P<edges>\d+(?:-\d+)+)/"
    r"n(?P<count>\d+)/k(?P<rank>\d+)/r(?P<row>\d+)/"
    r"(?:i(?P<ids>\w+)/f(?P<of_ids>[\da-f]{12})/)?c(?P<columns>\w*)/"
    r"f(?P<of_values>[\da-f]{12})/p(?P<positive>\w*)/n(?P<negative>\w*)/\w{4}"
)


def digests(texts: Iterable[str]) -> str:
    """Short digests, end to end."""
    return "".join(map(digest, texts))


def holds(joined: str, text: str) -> bool:
    """Whether `digests` was given this text."""
    return digest(text) in re.findall("....", joined)


class Key(NamedTuple):
    """The digests of some columns' names, and the fingerprint of a row's cells."""

    columns: str
    fingerprint: int

    @classmethod
    def of(cls, names: Iterable[str], fingerprint: int) -> Self:
        columns = "".join(digest(name_key(name), NAME_DIGITS[2]) for name in names)
        return cls(columns, int(fingerprint))


@dataclass(frozen=True)
class Ticket:
    goal: str
    #: The plan's strata and size, and this row's rank among the unlabeled rows.
    edges: tuple[int, ...]
    count: int
    rank: int
    #: The row's place in the table, its ids if it has any, and its values.
    row: int
    ids: Key | None
    values: Key
    #: The `digests` of the table's own words for either verdict.
    positive: str
    negative: str
    version: int = 2

    @property
    def plan(self) -> tuple[str, tuple[int, ...], int]:
        """What it shares with its worklist's other tickets, and all a chance needs."""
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
        """``None`` if the text is no ticket, or has been changed."""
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
