"""Who and when: the entities and times of a log, and of the tables that refer to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import narwhals.stable.v2 as nw
import numpy as np

from .._core.types import Array
from .._labels import Times, refuse_lazy, show_values
from .._tables import (
    DATE,
    CategoryIndex,
    Column,
    ColumnFormat,
    Faults,
    TableEncoder,
    as_table,
    column_of,
    find_columns,
    from_objects,
    names_of,
    read_times,
    rows_of,
    time_format_of,
    with_columns,
)
from .._utils.wording import setting
from .spans import DAY, SPAN, in_words, read_span

_LATEST, _STRAYS = 200, 5  # events; set by hand


@dataclass(frozen=True)
class Source:
    """One of the user's tables, and what messages call it."""

    table: Any
    name: str
    names: list[str]
    #: For a file: where a column's row is, and what it holds.
    in_file: Callable[[str, int], str] | None = None

    @classmethod
    def of(cls, table: Any, name: str) -> Self:
        if isinstance(table, cls):
            return table
        refuse_lazy(table, name)
        if not hasattr(table, "columns") and np.size(table) == 0:
            raise ValueError(f"{name} is empty.")
        table = (
            table if hasattr(table, "columns") and len(table) == 0 else as_table(table)
        )
        if (names := names_of(table)) is None:
            raise ValueError(
                f"{name} needs named columns. Pass a data frame, or dicts."
            )
        return cls(table, name, names)

    def find(self, name: str) -> int:
        return find_columns([name], self.names, self.name)[0]

    def column(self, name: str) -> Column:
        return column_of(self.table, self.find(name), name)

    def faults(self, errors: str = "raise", rows: Array | None = None) -> Faults:
        """For a reading of these of its rows."""
        if (cell := self.in_file) is None or rows is None:
            return Faults(errors, cell)
        return Faults(errors, lambda name, row: cell(name, rows[row]))

    def others(self, *names: str) -> list[str]:
        used = set(map(self.find, names))
        return [name for k, name in enumerate(self.names) if k not in used]


class Clock(NamedTuple):
    """How a log writes its times. Every other table's are read by it."""

    format: ColumnFormat
    #: The user's settings for reading cells.
    settings: TableEncoder

    @property
    def are_dates(self) -> bool:
        return bool(self.format["kind"] == DATE)

    def read(self, column: Column, source: Source) -> Array:
        if not len(column):
            return np.zeros(0)
        try:
            return read_times(column, self.format, self.settings, source.faults())
        except ValueError as error:
            is_placed = str(error).startswith(source.name)
            raise ValueError(
                error if is_placed else f"{source.name}: {error}"
            ) from None

    def moment(self, given: Any, name: str = "as_of") -> float:
        return float(self.read(from_objects([given], name), Source(None, name, []))[0])

    def span(self, given: Any, name: str) -> float:
        return read_span(given, name, self.are_dates)

    def words(self, span: float) -> str:
        return in_words(span, self.are_dates)

    def shown(self, moment: float) -> str:
        found = Times(np.zeros(0), self.are_dates).shown(moment)
        if self.format.get("is_zoned"):
            return f"{found}Z"
        return str(found).removesuffix("T00:00:00").removesuffix(".0").replace("T", " ")

    def written(self, moments: Array) -> Any:
        """As a column that `read` takes back. Zoned times are in UTC."""
        return np.round(moments * 1e6).astype("M8[us]") if self.are_dates else moments


class Dated(NamedTuple):
    """Entities of a log, by their numbers in it or -1, each with a time."""

    owners: Array
    times: Array

    def take(self, rows: Any) -> "Dated":
        return Dated(self.owners[rows], self.times[rows])

    @property
    def keys(self) -> Array:
        """Complex numbers sort by their real part first, so one search finds both."""
        keys = np.empty(len(self.times), complex)
        keys.real, keys.imag = self.owners, self.times
        return keys

    def sorted(self) -> "Dated":
        return self.take(np.lexsort([self.times, self.owners]))


@dataclass(frozen=True)
class Log:
    source: Source
    entity: str
    time: str
    clock: Clock
    events: Dated
    #: Each entity's id as a key, in their order, and one of its rows.
    ids: Array
    rows: Array

    @cached_property
    def _index(self) -> CategoryIndex:
        return CategoryIndex(self.ids)

    @cached_property
    def first_seen(self) -> Array:
        first = np.full(len(self.ids), np.inf)
        np.minimum.at(first, *self.events)
        return first

    def table_of(self, rows: Dated, columns: Mapping[str, Any]) -> Any:
        """The rows' ids, as the log types them, and further columns, in its library."""
        if self.entity in columns:
            raise ValueError(
                f"The entities' column is named {self.entity!r}, as a new one is. "
                "Rename it."
            )
        ids = with_columns(self.source.table, [self.source.find(self.entity)])
        ids = rows_of(ids, self.rows[rows.owners])
        if isinstance(ids, np.ndarray):
            return self.frame({self.entity: ids[:, 0], **columns})
        found = nw.from_native(ids, eager_only=True).get_column(names_of(ids)[0])  # type: ignore[index]
        return self.frame({self.entity: nw.maybe_reset_index(found), **columns})

    def frame(self, columns: Mapping[str, Any]) -> Any:
        """A table of the log's own library; for a list of dicts, another such list."""
        if isinstance(self.source.table, np.ndarray):
            lists = (np.asarray(values).tolist() for values in columns.values())
            return [
                dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)
            ]
        one = with_columns(self.source.table, [0])
        backend = nw.from_native(one, eager_only=True).implementation

        def series(name: str, values: Any) -> Any:
            if isinstance(values, nw.Series):
                return values
            values = values.tolist() if values.dtype == object else values
            found = nw.new_series(name, values, backend=backend)
            is_zoned = found.dtype == nw.Datetime and self.clock.format.get("is_zoned")
            return found.dt.replace_time_zone("UTC") if is_zoned else found

        made = {name: series(name, values) for name, values in columns.items()}
        return nw.from_dict(made, backend=backend).to_native()

    def today(self, as_of: Any) -> float:
        if as_of is None:
            return self._last_time()
        today = self.clock.moment(as_of)
        if today < (start := self.events.times.min()):
            raise ValueError(
                f"{setting('as_of')} is {self.clock.shown(today)}, but "
                f"{self.source.name} starts only at {self.clock.shown(start)}. Give "
                "a later one."
            )
        return today

    def _last_time(self) -> float:
        """A mistyped year must not move today, and make every entity look silent."""
        times = self.events.times
        count = min(len(times), _LATEST)
        latest = np.sort(np.partition(times, -count)[-count:])
        gaps = np.diff(latest)
        if count == _LATEST and gaps[-_STRAYS:].max() > max(
            20 * gaps[:-_STRAYS].max(), (latest[-_STRAYS - 1] - times.min()) / 10
        ):
            end = latest[len(gaps) - _STRAYS + gaps[-_STRAYS:].argmax()]
            raise ValueError(
                f"The events of {self.source.name} end at {self.clock.shown(end)}, "
                f"except for a few as late as {self.clock.shown(latest[-1])}. "
                f"Correct their dates, or say what today is with {setting('as_of')}."
            )
        return float(latest[-1])

    def owners_in(self, source: Source) -> Array:
        """For each row of another table, its entity's number, or -1 if it has none."""
        column = source.column(self.entity)
        _refuse_blank_ids(column, source)
        return self._index.codes(column)

    def dated(self, source: Source) -> Dated:
        others = source.others(self.entity)
        name = others[0] if len(others) == 1 else self.time
        times = self.clock.read(source.column(name), source)
        return Dated(self.owners_in(source), times)

    def cases(self, source: Source, others: Source | None = None) -> Dated:
        """Those of no entity are refused, unless ``others`` lists it as one."""
        cases, column = self.dated(source), source.column(self.entity)
        is_lost = cases.owners < 0
        if others is not None and not is_lost.all():
            known = np.array(others.column(self.entity).keys[0], dtype=object)
            is_lost &= CategoryIndex(known).codes(column) < 0
        if is_lost.any():
            lost = dict.fromkeys(column.texts_of(np.flatnonzero(is_lost)[:50]))
            raise ValueError(
                f"{is_lost.sum():,} of the {len(is_lost):,} cases in {source.name} "
                f"match no entity of {self.source.name}: {show_values(lost, 5)}, where "
                f"that has ids such as {self.ids[0]!r}. Correct them. If they truly "
                "have no events, remove them, or list them in the table of entities."
            )
        return self.own_cases(cases)

    def own_cases(self, cases: Dated) -> Dated:
        """Those of the log's entities, sorted."""
        if self.clock.are_dates and not (self.events.times % DAY).any():
            # Or an event later on the day of a cut-off would give its case away.
            cases = cases._replace(times=cases.times // DAY * DAY)
        return cases.take(cases.owners >= 0).sorted()


def read_log(
    events: Any,
    entity: str,
    time: str,
    settings: Any,
    known: ColumnFormat | None = None,
) -> Log:
    """``known`` is the format of its times, if fitting has settled one."""
    source = Source.of(events, "the log")
    if not len(source.table):
        raise ValueError(f"{source.name} has no events.")
    settings = TableEncoder() if settings is None else settings
    ids, column = source.column(entity), source.column(time)
    _refuse_blank_ids(ids, source)
    clock = Clock(known or time_format_of(column, settings, source.faults()), settings)
    keys, places = ids.keys
    distinct, numbers = np.unique(np.array(keys, dtype=object), return_inverse=True)
    owners, rows = numbers.astype(np.int32)[places], np.zeros(len(distinct), int)
    rows[owners] = np.arange(len(owners))
    events = Dated(owners, clock.read(column, source))
    return Log(source, entity, time, clock, events, distinct, rows)


def _refuse_blank_ids(column: Column, source: Source) -> None:
    for row in np.flatnonzero(column.is_missing)[:1] if len(column) else ():
        raise ValueError(
            f"{source.name} has no {column.name!r} in {column.is_missing.sum():,} "
            f"rows, first in row {row + 1} of its data. Give each its entity, or "
            "remove them."
        )


LOG_CONSTRAINTS: dict[str, list[Any]] = {
    "entity": [str],
    "time": [str],
    "horizon": [*SPAN, None],
    "earlier_cases": ["boolean"],
    "encoder": [TableEncoder, None],
}
