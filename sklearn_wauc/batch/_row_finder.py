"""Matching each ticket to its table row, and refusing if the match is ambiguous."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from .._core.types import Array
from .._files import Chunk, Table, counts_rows, digest, fingerprints, note
from .._migrations.tickets import first_fingerprints, first_ticket_fits
from .._tables import Schema, name_key
from .._utils.warn import warn
from ._tickets import NAME_DIGITS, Key, Ticket
from ._worklist import Worklist

# Short hashes of column names can collide. At most this many combinations are tried.
_MOST_READINGS = 64


class RowLocation(NamedTuple):
    """The index of a table, and the index of a row within that table."""

    part: int
    row: int


class _Reading(NamedTuple):
    """Columns of one table that match a ticket's `Key`, and each row's hash on them."""

    part: int
    names: list[str]
    fingerprints: Array


class RowFinder:
    """Finds the rows of tickets in several tables, which count as concatenated."""

    def __init__(self, parts: Sequence[tuple[Table, Chunk]], schema: Schema) -> None:
        self._parts, self._schema = parts, schema
        self._starts = np.cumsum([0, *(len(rows.lines) for _, rows in parts)])
        self._known: dict[tuple[int, str], list[_Reading]] = {}

    def number(self, place: RowLocation) -> int:
        return int(self._starts[place.part] + place.row)

    def line(self, place: RowLocation) -> str:
        table, rows = self._parts[place.part]
        return f"{table.unit} {rows.lines[place.row]}"

    def find(
        self, worklist: Worklist, may_lack: bool = False
    ) -> dict[Ticket, RowLocation]:
        """Return the location of the row of each ticket that has a verdict.

        A ticket whose id is no longer in the table is left out. If that holds for every
        ticket, the table is probably the wrong one, and an error is raised. With
        ``may_lack``, any ticket that matches no row is silently left out.
        """
        tickets, path = list(worklist.checked), worklist.source
        found = {t: self._matches(t.version, t.values) for t in tickets}
        found |= self._by_ids({t: found[t] for t in tickets if t.ids}, path)
        gone = [
            t
            for t in tickets
            if not found[t]
            and (may_lack or (t.ids and not self._matches(t.version, t.ids)))
        ]
        if gone and (may_lack or len(gone) < len(tickets)):
            found = {
                ticket: places for ticket, places in found.items() if ticket not in gone
            }
            if not may_lack:
                note(
                    f"{len(gone):,} rows of {path} are no longer in the table, so "
                    "their verdicts teach nothing."
                )
        # Only position can tell duplicate rows apart, and only if no row has moved.
        has_moved = any(len(p) == 1 and p[0].row != t.row for t, p in found.items())
        places = {}
        for ticket, matches in found.items():
            unmoved = [p for p in matches if p.row == ticket.row and not has_moved]
            if len(unmoved or matches) != 1:
                raise self._refusal(ticket, path, f"matches {len(matches)} rows")
            (places[ticket],) = unmoved or matches
        self._check_first_format(places, worklist, path)
        return places

    def _by_ids(
        self, by_values: dict[Ticket, list[RowLocation]], path: str
    ) -> dict[Ticket, list[RowLocation]]:
        """Match tickets by id, which still works after a row's values have changed.

        If most of the changed rows' old values are found under another id, the rows
        were renumbered, and the match by values is used instead.
        """
        by_ids = {t: self._matches(t.version, t.ids) for t in by_values if t.ids}
        both = {t: [p for p in by_ids[t] if p in by_values[t]] for t in by_ids}
        changed = [t for t in by_ids if by_ids[t] and not both[t]]
        moved = [ticket for ticket in changed if len(by_values[ticket]) == 1]
        if len(moved) == len(changed) == 1:
            raise self._refusal(moved[0], path, "has one row's id but another's values")
        if 2 * len(moved) > len(changed):
            return {t: both[t] or by_values[t] for t in by_ids}
        if count := len(changed) * any(map(self._has_counter, changed[:1])):
            warn(
                f"{count:,} rows of {path} have other values now, and are matched by "
                "ids that look like row numbers. That is wrong if the rows were "
                "numbered afresh.",
            )
        return {t: both[t] or by_ids[t] for t in by_ids}

    def _has_counter(self, ticket: Ticket) -> bool:
        readings = self._readings(
            ticket.version, ticket.ids.columns if ticket.ids else ""
        )
        return any(
            all(counts_rows(*self._parts[part], name) for name in names)
            for part, names, _ in readings
        )

    def _matches(self, version: int, key: Key) -> list[RowLocation]:
        found = {
            RowLocation(reading.part, int(row))
            for reading in self._readings(version, key.columns)
            for row in np.flatnonzero(reading.fingerprints == key.fingerprint)
        }
        return sorted(found)

    def _readings(self, version: int, columns: str) -> list[_Reading]:
        if (version, columns) not in self._known:
            of_rows: Any = partial(fingerprints, schema=self._schema)
            of_rows = first_fingerprints if version == 1 else of_rows
            self._known[version, columns] = [
                _Reading(part, names, of_rows(table, rows, names))
                for part, (table, rows) in enumerate(self._parts)
                for names in _names_behind(columns, NAME_DIGITS[version], table)
            ]
        return self._known[version, columns]

    def _check_first_format(
        self, places: dict[Ticket, RowLocation], worklist: Worklist, path: str
    ) -> None:
        for ticket, place in places.items():
            readings = (
                self._readings(1, ticket.values.columns) if ticket.version == 1 else []
            )
            keys = [reading.names for reading in readings if reading.part == place.part]
            reasons = (
                worklist.reasons[ticket]
                if any(map(any, worklist.reasons.values()))
                else None
            )
            if not first_ticket_fits(
                *self._parts[place.part], place.row, keys, reasons, path
            ):
                raise self._refusal(ticket, path, "has other values than that row")

    def _refusal(self, ticket: Ticket, path: str, problem: str) -> ValueError:
        sources = " and ".join(table.source for table, _ in self._parts)
        return ValueError(
            f"{path} has a verdict on row {ticket.row + 1} of the table it was made "
            f"from, which {problem} in {sources}. Use that table, or one with the "
            "same, distinct ids; 'fit' takes a further one with --append."
        )


def _names_behind(columns: str, length: int, table: Table) -> list[list[str]]:
    """Return each list of the table's columns whose name hashes spell ``columns``."""
    named: dict[str, list[str]] = {}
    for name in table.names:
        named.setdefault(digest(name_key(name), length), []).append(name)
    wanted = [columns[k : k + length] for k in range(0, len(columns), length)]
    readings = islice(product(*(named.get(k, []) for k in wanted)), _MOST_READINGS)
    return [list(names) for names in readings if names and len({*names}) == len(names)]
