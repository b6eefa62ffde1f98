"""The schema that fitting settles, and how a new table may prove another spelling.

Most cells can be read in only one way. A column's decimal mark or order of day and
month matters only to its *doubtful* cells, such as "1,200" and "03/04/2020". The
*telling* ones, such as "12,5" and "13/04/2020", vote on it.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._utils.warn import warn
from .columns import Column
from .dates import DAY_AND_MONTH, orders_that_fit
from .numbers import COMMA, POINT, marks_that_fit

NUMBER, CATEGORY, DATE, TEXT = "number", "category", "date", "text"
#: Read both ways: "3" is near "4", and "never" is a category.
MIXED = "number and category"
VECTOR = "vector"
IDENTIFIER, EMPTY, DROPPED = "identifier", "empty", "dropped"

#: A column's "kind", and as far as it has them its "mark", "unit" and "is_truth", or
#: its "day_first", "middle_year", "pattern" and "is_local". "is_given" says that the
#: user chose the mark or the order. Model files store these.
ColumnFormat = dict[str, Any]
Schema = dict[str, ColumnFormat]

#: The entry of a format that cells vote on.
CHOICES = {NUMBER: "mark", MIXED: "mark", DATE: "day_first"}
MARKS = {"point": POINT, "comma": COMMA}

_VOTERS = 2000  # cells of a column that are asked at once
# Set by hand. Fewer telling cells than these, or than this share, are strays.
_FEWEST_VOTES, _LEAST_SHARE = 2, 0.05
_SURE_VOTES = 50


@dataclass
class Votes:
    """How many of a column's cells need each spelling, and how many are doubtful."""

    telling: Counter[Any] = field(default_factory=Counter)
    n_doubtful: float = 0
    #: One of the doubtful cells.
    doubtful: str | None = None

    def add(self, column: Column, column_format: ColumnFormat) -> None:
        is_date = column_format["kind"] == DATE
        texts, total = column.matching(DAY_AND_MONTH if is_date else "[.,]", _VOTERS)
        unit = column_format.get("unit")
        for text, count in Counter(texts).items():
            fitting = orders_that_fit(text) if is_date else marks_that_fit(text, unit)
            if len(fitting) == 1:
                self.telling[fitting[0]] += count * total / len(texts)  # type: ignore[assignment]
            elif fitting:
                self.n_doubtful += count * total / len(texts)
                self.doubtful = self.doubtful or text

    @property
    def leader(self) -> Any:
        """The spelling that most telling cells need; ``None`` if there is none."""
        ranked = self.telling.most_common()
        is_tie = len(ranked) == 2 and ranked[0][1] == ranked[1][1]
        return None if is_tie or not ranked else ranked[0][0]

    @property
    def proven(self) -> Any:
        """The `leader`, unless a few strays could explain it."""
        n_needed = _LEAST_SHARE * (self.telling.total() + self.n_doubtful)
        is_enough = self.telling[self.leader] >= max(_FEWEST_VOTES, n_needed)
        is_undisputed = len(self.telling) == 1 and not self.n_doubtful
        return self.leader if is_enough or is_undisputed else None


class Spelling:
    """Settles how one table is spelt, from all of it or from its chunks in turn."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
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
        votes = self.votes[name]
        return votes.proven is not None and votes.telling[votes.leader] >= _SURE_VOTES

    @property
    def may_change_a_cell(self) -> bool:
        """Whether further rows could change how one of those seen is read."""
        return any(v.doubtful and not self.is_sure_of(n) for n, v in self.votes.items())

    def settled(self) -> Schema:
        """The schema as this table has it. What nothing tells is left at ``None``."""
        changes = self._changes()
        found = dict(self._schema)
        for name, votes in self.votes.items():
            known = self._schema[name]
            choice = CHOICES[known["kind"]]
            spelling = votes.proven
            if spelling is None and not votes.telling:
                spelling, count = changes.get((choice, known.get(choice)), (None, 0))
                if count < max(_FEWEST_VOTES, _LEAST_SHARE * votes.n_doubtful):
                    continue
            if spelling is not None:
                found[name] = known | {choice: spelling}
        return found

    def _changes(self) -> dict[tuple[str, Any], tuple[Any, float]]:
        """What the columns agree that each spelling has become, and their votes."""
        tallies: dict[tuple[str, Any], Counter[Any]] = {}
        for name, votes in self.votes.items():
            choice = CHOICES[self._schema[name]["kind"]]
            known, proven = self._schema[name].get(choice), votes.proven
            for before in {known, None if known != proven else known}:
                tally = tallies.setdefault((choice, before), Counter())
                tally.update({} if proven is None else {proven: votes.telling[proven]})
        return {
            before: tally.most_common()[0]
            for before, tally in tallies.items()
            if len(tally) == 1
        }

    def completed(self) -> Schema:
        """As `settled`, with a guess or a warning where a doubtful cell needs one."""
        found, changes = self.settled(), self._changes()
        for name, votes in self.votes.items():
            if votes.doubtful is None:
                continue
            choice, text = CHOICES[found[name]["kind"]], votes.doubtful
            before, now = self._schema[name].get(choice), found[name].get(choice)
            if now is None and choice == "day_first":
                now = "/" not in text if votes.leader is None else votes.leader
                _warn_of_order(name, text, now)
            elif before is not None and now != before:
                grounds = "other cells show, though fitting had it the other way"
                _warn_of_spelling(name, text, now, grounds)
            elif not votes.telling:
                now = POINT if now is None else now
                if now == COMMA != before:
                    _warn_of_spelling(name, text, now, "other columns have one")
                elif changes.get((choice, before), (now,))[0] != now:
                    grounds = "usual, though another column has it the other way"
                    _warn_of_spelling(name, text, now, grounds)
            found[name] = found[name] | {choice: POINT if now is None else now}
        return found


def _warn_of_order(name: str, text: str, day_first: bool) -> None:
    warn(
        f"In column {name!r}, day and month are ambiguous: {text!r} is read with "
        f"the {'day' if day_first else 'month'} first. To settle it, write the dates "
        "as YYYY-MM-DD, or set day_first (--day-first or --month-first)."
    )


def _warn_of_spelling(name: str, text: str, spelling: Any, grounds: str) -> None:
    how, setting = {
        POINT: ("a decimal point", "decimal (--decimal)"),
        COMMA: ("a decimal comma", "decimal (--decimal)"),
        True: ("the day first", "day_first (--month-first)"),
        False: ("the month first", "day_first (--day-first)"),
    }[spelling]
    warn(
        f"In column {name!r}, {text!r} is read with {how}, as {grounds}. If that is "
        f"wrong, set {setting}."
    )


def with_settings(schema: Schema, decimal: str | None, day_first: Any) -> Schema:
    """The schema under the user's own settings, which no cell overrules."""
    given = {"mark": MARKS.get(decimal or ""), "day_first": day_first}
    found = dict(schema)
    for name, known in schema.items():
        choice = CHOICES.get(known["kind"])
        if choice and given[choice] is not None:
            found[name] = known | {choice: given[choice], "is_given": True}
    return found
