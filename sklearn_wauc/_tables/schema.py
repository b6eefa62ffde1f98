"""The schema that fitting settles, and how a new table may prove another spelling.

Most cells can be read in only one way. A column's decimal mark or order of day and
month matters only to its *doubtful* cells, such as "1,200" and "03/04/2020". The
*telling* ones, such as "12,5" and "13/04/2020", vote on it.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import add
from typing import Any

from .columns import Column
from .dates import DAY_AND_MONTH, orders_that_fit
from .numbers import COMMA, POINT, marks_that_fit

NUMBER, CATEGORY, DATE, TEXT = "number", "category", "date", "text"
#: Read both ways: "3" is near "4", and "never" is a category.
MIXED = "number and category"
VECTOR = "vector"
IDENTIFIER, EMPTY, DROPPED = "identifier", "empty", "dropped"

#: A column's "kind". Of numbers: "mark", "unit", "is_truth", "is_percent", "largest".
#: Of dates: "day_first", "middle_year", "pattern", "is_packed", "has_words", and
#: "time_zone", "is_zoned", "is_local". Of words: "has_serials", "has_tags". "is_given"
#: says that no cell may change the mark or the order. Model files store these.
ColumnFormat = dict[str, Any]
Schema = dict[str, ColumnFormat]

#: The entry of a format that cells vote on.
CHOICES = {NUMBER: "mark", MIXED: "mark", DATE: "day_first"}
MARKS = {"point": POINT, "comma": COMMA}

_VOTERS = 2000  # cells of a column that are asked at once
# Set by hand. Fewer telling cells than these, or than this share, are strays.
_FEWEST_VOTES, _LEAST_SHARE = 2, 0.05
_SURE_VOTES, _MANY_DOUBTFUL = 50, 5


@dataclass
class Votes:
    """How many of a column's cells need each spelling, and how many are doubtful."""

    telling: Counter[Any] = field(default_factory=Counter)
    #: By the mark that they hold.
    doubtful: Counter[str] = field(default_factory=Counter)
    #: Cells such as "950", which beside "1.200" hint at thousands.
    n_hundreds: int = 0

    def add(self, column: Column, column_format: ColumnFormat) -> None:
        is_date = column_format["kind"] == DATE
        texts, total = column.matching(DAY_AND_MONTH if is_date else "[.,]", _VOTERS)
        unit = column_format.get("unit")
        for text, count in Counter(texts).items():
            fitting = orders_that_fit(text) if is_date else marks_that_fit(text, unit)
            weight: Any = count * total / len(texts)
            if len(fitting) == 1:
                self.telling[fitting[0]] += weight
            elif fitting:
                self.doubtful[COMMA if COMMA in text else POINT] += weight
        if self.doubtful and not (is_date or self.telling):
            self.n_hundreds += column.matching(r"^[^\d.,]*\d\d\d[^\d.,]*$", 1)[1]

    def __add__(self, other: "Votes") -> "Votes":
        return Votes(*map(add, vars(self).values(), vars(other).values()))

    def proven(self, fewest: int = _FEWEST_VOTES) -> Any:
        """The spelling that most telling cells need, unless strays could explain it."""
        if not self.telling:
            return None
        ((leader, count),) = self.telling.most_common(1)
        n_needed = _LEAST_SHARE * (self.telling.total() + self.doubtful.total())
        return leader if count >= max(fewest, n_needed) or not self.doubtful else None


class Spelling:
    """Settles how one table is spelt, from all of it or from its chunks in turn."""

    def __init__(self, schema: Schema, hints_at_commas: bool = False) -> None:
        self._schema, self._hints_at_commas = schema, hints_at_commas
        self.votes = {
            name: Votes()
            for name, known in schema.items()
            if known["kind"] in CHOICES
            and not (known.get("is_given") or known.get("pattern"))
        }

    def notice(self, columns: Mapping[str, Column]) -> None:
        for name in self.votes.keys() & columns.keys():
            self.votes[name].add(columns[name], self._schema[name])

    def is_sure_of(self, name: str) -> bool:
        """Whether so many cells have told that further ones need not be asked."""
        return self.votes[name].proven(_SURE_VOTES) is not None and (
            self.votes[name].telling.total() >= _SURE_VOTES
        )

    @property
    def may_change_a_cell(self) -> bool:
        """Whether further rows could change how one of those seen is read."""
        return any(v.doubtful and not self.is_sure_of(n) for n, v in self.votes.items())

    def settled(self) -> Schema:
        """The schema as this table has it. "is_doubtful" marks what nothing settles."""
        found, proven = dict(self._schema), {}
        for name, votes in self.votes.items():
            fewest = 1 if self._before(name) is None else _FEWEST_VOTES
            if (spelling := votes.proven(fewest)) is not None:
                proven[name] = spelling
        for name, votes in self.votes.items():
            choice = CHOICES[found[name]["kind"]]
            if name in proven:
                found[name] = found[name] | {choice: proven[name]}
            elif votes.doubtful:
                spelling = self._unproven(name, proven)
                found[name] = found[name] | {choice: spelling}
                found[name] |= {"is_doubtful": True} if spelling is None else {}
        return found

    def _before(self, name: str) -> Any:
        return self._schema[name].get(CHOICES[self._schema[name]["kind"]])

    def _unproven(self, name: str, proven: dict[str, Any]) -> Any:
        """For a column that does not tell: what the others show, or else fitting."""
        votes, before = self.votes[name], self._before(name)
        is_date = self._schema[name]["kind"] == DATE
        others: Counter[Any] = Counter()
        for other, spelling in proven.items():
            has_own_habit = (
                before is not None and self._before(other) == spelling != before
            )
            if (self._schema[other]["kind"] == DATE) == is_date and not has_own_habit:
                others[spelling] += self.votes[other].telling[spelling]
        spelling = next(iter(others), before)
        is_weak = before not in (None, spelling) and others.total() < _FEWEST_VOTES
        if len(others) > 1 or is_weak:
            return None
        if spelling is None and not (is_date or votes.telling or self._hints_at_commas):
            # With nothing against it, 1.234 is a fraction.
            is_large = self._schema[name].get("largest", 0) >= 1000
            return (
                None if votes.doubtful[COMMA] or votes.n_hundreds or is_large else POINT
            )
        # Real fractions do not all have three places, while whole numbers have none.
        looks_grouped = votes.n_hundreds and votes.doubtful[spelling] >= _MANY_DOUBTFUL
        return None if looks_grouped and not votes.telling else spelling


def with_settings(schema: Schema, settings: Any) -> Schema:
    """The schema under the user's own ``decimal``, ``day_first`` and ``time_zone``."""
    given = {"mark": MARKS.get(settings.decimal or ""), "day_first": settings.day_first}
    found, zone = dict(schema), settings.time_zone
    if zone or any(value is not None for value in given.values()):
        for name, known in schema.items():
            if (choice := CHOICES.get(known["kind"])) and given[choice] is not None:
                found[name] = known | {choice: given[choice], "is_given": True}
            if zone and known["kind"] == DATE:
                found[name] = found[name] | {"time_zone": zone}
    return found
