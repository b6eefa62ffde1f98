"""`History`: which columns a log gives, and their values for any rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .._tables import (
    CATEGORY,
    DATE,
    IDENTIFIER,
    MIXED,
    NUMBER,
    TEXT,
    CategoryIndex,
    Column,
    ColumnFormat,
    Faults,
    Schema,
    check_scales,
    guess_kind,
    kind_given_to,
    learn_schema,
    read_table,
    size_profile,
    with_settings,
)
from .._utils.wording import setting
from . import measures
from .log import Dated, Log, Source
from .measures import SPANS, Words
from .spans import unit_for
from .windows import Windows, picked

_EVENTS_AT_ONCE, _PROBED = 2**18, 50_000
# Set by hand. A value gets columns if so many events and entities have it.
_MOST_VALUES, _LEAST_SHARE, _FEWEST_ENTITIES = 8, 0.02, 5
_FEW_KINDS = 8  # with no more values, even a rare one is a kind of event
_KIND_NAME = re.compile(r"(?i)kind|type|action|event|activity")


@dataclass(frozen=True)
class History:
    """It holds no event and no id."""

    time_format: ColumnFormat
    horizon: float
    #: Of the log's further columns, and of those of the entities' table.
    of_events: Schema
    of_entities: Schema
    uses_cases: bool

    @classmethod
    def learn(
        cls,
        log: Log,
        rows: Dated,
        horizon: float,
        entities: Source | None,
        uses_cases: bool,
    ) -> Self:
        """From no event later than the rows' last cut-off."""
        known = thin(
            np.flatnonzero(log.events.times <= rows.times.max()), at_most=_PROBED
        )
        of_events: Schema = {}
        for name in log.source.others(log.entity, log.time) if len(known) else ():
            column = log.source.column(name)[known]
            of_events |= _format_of_events(column, known, log)
        of_entities: Schema = {}
        for name in entities.others(log.entity) if entities else ():
            assert entities is not None
            of_entities |= _format_of(
                entities.column(name), log, (DATE, TEXT), entities.faults()
            )
        return cls(log.clock.format, horizon, of_events, of_entities, uses_cases)

    def without(self, names: Sequence[str]) -> Self:
        """Without all that comes from these columns of the user's."""
        events, entities = (
            {name: known for name, known in schema.items() if name not in names}
            for schema in (self.of_events, self.of_entities)
        )
        return replace(self, of_events=events, of_entities=entities)

    def sources(self, log: Log) -> dict[str, str | None]:
        """Each column's name, and the column of the user's that it comes from."""
        nothing = Dated(np.zeros(0, int), np.zeros(0))
        blank = {
            name: (np.zeros(0, int), np.zeros(0, int))
            if "values" in known
            else np.zeros(0)
            for name, known in self.of_events.items()
        }
        found = {
            name: of
            for of, name, _ in self._measures(log, nothing, nothing, blank, nothing)
        }
        return found | {self._name_of(name, log): name for name in self.of_entities}

    def columns(
        self,
        log: Log,
        rows: Dated,
        entities: Source | None,
        cases: Dated | None,
        ids: Column | None = None,
    ) -> dict[str, Any]:
        """``ids`` are the rows' own, if some of them may have no event."""
        if self.uses_cases and cases is None:
            raise ValueError(
                f"The model uses earlier cases. Pass them as {setting('cases')}."
            )
        known = np.flatnonzero(log.events.times <= rows.times.max(initial=-np.inf))
        is_whole = len(known) == len(log.events.times)
        known_events = log.events if is_whole else log.events.take(known)
        cells = {
            name: _read(log.source, name, None if is_whole else known, form, log)
            for name, form in self.of_events.items()
        }
        del known
        self._check_units(log, cells, known_events.times)
        found: dict[str, Any] = {}
        for of_events, of_rows in _blocks(known_events, rows):
            some = {
                name: (v[0][of_events], v[1]) if isinstance(v, tuple) else v[of_events]
                for name, v in cells.items()
            }
            parts = known_events.take(of_events), rows.take(of_rows), some, cases
            for _, name, values in self._measures(log, *parts):
                if name not in found:
                    found[name] = np.empty(len(rows.times), np.float32)
                found[name][of_rows] = values.clip(-3e38, 3e38)
        return found | self._joined(log, rows, entities, ids)

    def _check_units(self, log: Log, cells: dict[str, Any], times: Array) -> None:
        """Of the latest events, which matter most, and which a new export may bring."""
        if not log.clock.settings.check_units or not len(times):
            return
        recent = np.flatnonzero(times > times.max() - self.horizon)
        values = {n: v[recent] for n, v in cells.items() if not isinstance(v, tuple)}
        check_scales(
            values,
            self.of_events,
            self.of_events,
            log.source.faults(log.clock.settings.errors),
        )

    def _words(self, log: Log) -> Words:
        unit, size = unit_for(self.horizon, log.clock.are_dates)
        windows = [f"in the last {log.clock.words(k * self.horizon)}" for k in SPANS]
        return Words([*windows, "so far"], f"{unit}s", size)

    def _measures(
        self, log: Log, events: Dated, rows: Dated, cells: dict[str, Any], cases: Any
    ) -> Iterator[tuple[str | None, str, Array]]:
        spans, words = [k * self.horizon for k in SPANS], self._words(log)
        w = Windows(events, rows, spans)
        parts: list[tuple[str | None, Any]] = [(None, measures.of_activity(w, words))]
        if self.uses_cases:
            parts.append((None, measures.of_cases(Windows(cases, rows, spans), words)))
        is_kind_named = False
        for name, known in self.of_events.items():
            if "values" not in known:
                parts.append((name, measures.of_numbers(w, words, name, cells[name])))
                continue
            codes, kinds = cells[name][0], np.r_[cells[name][1], -1][cells[name][0]]
            is_kind = bool(_KIND_NAME.search(name)) and not is_kind_named
            is_kind_named |= is_kind
            for code, value in enumerate(known["values"]):
                many, one = (
                    f"{value} {noun}" if is_kind else f"{noun} with {name} {value}"
                    for noun in ("events", "event")
                )
                of_kind = measures.of_kind(w, words, many, one, kinds == code)
                parts.append((name, of_kind))
            if known["is_varied"]:
                parts.append((name, measures.of_variety(w, words, name, codes)))
        return ((of, name, values) for of, part in parts for name, values in part)

    def _name_of(self, name: str, log: Log) -> str:
        is_date = self.of_entities[name]["kind"] == DATE
        return f"{self._words(log).unit} since {name}" if is_date else name

    def _joined(
        self, log: Log, rows: Dated, entities: Source | None, ids: Column | None
    ) -> dict[str, Any]:
        if not self.of_entities:
            return {}
        if entities is None:
            raise ValueError(
                "The model uses the table of entities. Pass it as "
                f"{setting('entities')}."
            )
        places, found = _places_in(entities, log, rows, ids), dict[str, Any]()
        for name, known in self.of_entities.items():
            if known["kind"] not in (NUMBER, DATE):
                found[name] = texts_of_entities(entities, name, log, rows, ids)
                continue
            values = picked(_read(entities, name, None, known, log), places)
            if known["kind"] == DATE:
                # A later date, such as that of closing, was not known at the cut-off.
                values = (rows.times - values) / self._words(log).size
                values[values < 0] = np.nan
            found[self._name_of(name, log)] = values
        return found


def _format_of(
    column: Column, log: Log, further: Sequence[str], faults: Faults
) -> Schema:
    """Empty unless it holds numbers, categories or one of the ``further`` kinds."""
    settings = log.clock.settings
    kind = kind_given_to(settings, column.name)
    kind = kind or guess_kind(column, np.ones(len(column))).kind
    if kind not in (NUMBER, MIXED, CATEGORY, *further) or (
        kind == DATE and not log.clock.are_dates
    ):
        return {}
    given = with_settings({column.name: {"kind": kind}}, settings)
    schema = learn_schema(
        {column.name: column}, given, replace(faults, errors=settings.errors)
    )
    if kind == DATE:  # a day's worth of doubt does not matter here
        schema[column.name]["is_zoned"] = None
    return schema


def _format_of_events(column: Column, rows: Array, log: Log) -> Schema:
    """A date beside an event's own may have been filled in later, so it is left out."""
    owners, faults = log.events.owners[rows], log.source.faults(rows=rows)
    schema = _format_of(column, log, (IDENTIFIER, TEXT), faults)
    if not schema:
        return schema
    if (known := schema[column.name])["kind"] in (NUMBER, MIXED):
        known |= size_profile(_read(log.source, column.name, rows, known, log))
        return schema
    if known.get("has_serials"):
        column = read_table({column.name: column}, schema, 0).columns[column.name]
    keys, codes = _coded(column)
    counts = np.bincount(codes + 1, minlength=len(keys) + 1)[1:]
    least = _LEAST_SHARE * counts.sum() * (len(keys) > _FEW_KINDS)
    values = [
        keys[code]
        for code in np.argsort(-counts, kind="stable")[:_MOST_VALUES]
        if least <= counts[code] < len(codes)
        and len(np.unique(owners[codes == code])) >= _FEWEST_ENTITIES
    ]
    # A value that differs in every event only counts the events again.
    is_varied = _FEW_KINDS < len(keys) < counts.sum()
    known |= {"kind": CATEGORY, "values": values, "is_varied": bool(is_varied)}
    return schema if values or is_varied else {}


def _coded(column: Column) -> tuple[list[str], Array]:
    """Its distinct values, and each row's place among them; -1 for a gap."""
    keys, places = column.keys
    distinct, codes = np.unique(np.array(["", *keys], object), return_inverse=True)
    return distinct[1:].tolist(), (codes[1:].astype(np.int32) - 1)[places]


def _read(
    source: Source, name: str, rows: Array | None, known: ColumnFormat, log: Log
) -> Any:
    """Numbers; or each row's code, and each code's place among the known values."""
    column, settings = source.column(name), log.clock.settings
    column = column if rows is None else column[rows]
    if not len(column):
        return (np.zeros(0, int),) * 2 if "values" in known else np.zeros(0)
    schema = with_settings({name: known}, settings)
    table = read_table(
        {name: column}, schema, len(column), source.faults(settings.errors, rows)
    )
    if "values" not in known:
        return table.values[name].astype(float, copy=False)
    keys, codes = _coded(table.columns[name])
    index = CategoryIndex(np.array(known["values"], object))
    return codes, index.codes(Column(name, cells=(keys, np.arange(len(keys)))))


def _blocks(events: Dated, rows: Dated) -> Iterator[tuple[Array, Array]]:
    """Sorted events and rows of some whole entities, so that memory stays small."""
    ends = np.cumsum(
        np.bincount(events.owners + 1, minlength=rows.owners.max(initial=0) + 2)
    )
    block_of = (ends // _EVENTS_AT_ONCE).astype(np.uint16)  # which sorts in linear time
    numbers = np.unique(block_of)

    def split(dated: Dated) -> Iterator[Array]:
        blocks = block_of[dated.owners + 1]
        order = np.argsort(blocks, kind="stable")
        edges = np.bincount(blocks, minlength=numbers[-1] + 1).cumsum()[numbers]
        for some in (order[a:b] for a, b in pairwise([0, *edges])):
            yield some[np.lexsort([dated.times[some], dated.owners[some]])]

    return zip(split(events), split(rows), strict=True)


def texts_of_entities(
    entities: Source, name: str, log: Log, rows: Dated, ids: Column | None = None
) -> Array:
    """A column of the entities' table as it is written, for each row."""
    texts, cells = entities.column(name).spellings
    return np.array([*texts, ""], object)[
        np.r_[cells, -1][_places_in(entities, log, rows, ids)]
    ]


def _places_in(entities: Source, log: Log, rows: Dated, ids: Column | None) -> Array:
    """Each row's place in the table of entities, or -1."""
    keys, codes = _coded(entities.column(log.entity))
    counts = np.bincount(codes + 1, minlength=2)[1:]
    if counts.max() > 1:
        raise ValueError(
            f"{entities.name} has {counts.max()} rows for {keys[counts.argmax()]!r}. "
            "Keep one for each entity, and put what changes over time into the log."
        )
    ids = (
        Column(log.entity, cells=(log.ids.tolist(), rows.owners))
        if ids is None
        else ids
    )
    places = np.full(len(keys) + 1, -1)
    places[codes[codes >= 0]] = np.flatnonzero(codes >= 0)
    places = places[CategoryIndex(np.array(keys, object)).codes(ids)]
    if len(places) >= _FEWEST_ENTITIES and np.mean(places < 0) > 0.5:
        raise ValueError(
            f"{entities.name} lacks most entities, such as "
            f"{ids.cell(places.argmin())}. It has ids such as {keys[:2]}. Write them "
            "alike."
        )
    return places


def entities_in(table: Any) -> Source | None:
    return None if table is None else Source.of(table, "the table of entities")


def cases_in(table: Any, log: Log, entities: Any = None) -> Dated | None:
    if table is None:
        return None
    return log.cases(Source.of(table, "the table of cases"), entities_in(entities))


def history_at(
    history: History, log: Log, at: Any, entities: Any, cases: Any
) -> dict[str, Any]:
    """The columns of a user's table of entities and cut-offs."""
    source = Source.of(at, "the table of cut-offs")
    rows, ids = log.dated(source), source.column(log.entity)
    if len(ids) >= _FEWEST_ENTITIES and (rows.owners < 0).all():
        raise ValueError(
            f"No entity to score, such as {ids.cell(0)}, is in the log, which has ids "
            f"such as {log.ids[0]!r}. Write them alike."
        )
    known = cases_in(cases, log, entities) if history.uses_cases else None
    return history.columns(log, rows, entities_in(entities), known, ids)
