"""What ``fit`` learns from: the tables, their labels, and how those arose."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..._core.types import Array
from ..._tables import (
    CATEGORY,
    DATE,
    DROPPED,
    EMPTY,
    IDENTIFIER,
    MIXED,
    NUMBER,
    TEXT,
    VECTOR,
    Schema,
    TableEncoder,
    has_pattern,
)
from .._files.columns import FeatureReader, column_at, kind_of
from .._files.non_rows import without_totals
from .._files.reading import open_table
from .._files.table import Chunk, Table, as_text
from .._messages import say
from .._worklists.fingerprints import fingerprints, is_frame_index
from .._worklists.verdicts import Round, merged
from .rules import read_rules, rule_cells
from .targets import (
    Target,
    has_column,
    number_groups,
    read_channels,
    read_keys,
    read_marks,
    read_target,
    sizes,
)

_ID, _TARGET, _GROUP, _MARKS, _RULE = "id", "target", "group", "marks", "rule"
_FLAGS = {
    _ID: "id",
    DROPPED: "drop",
    CATEGORY: "text",
    NUMBER: "number",
    DATE: "date",
    TEXT: "free_text",
    _RULE: "rule",
}
_FEATURES = NUMBER, CATEGORY, MIXED, DATE, TEXT, VECTOR
_HEADINGS = {
    NUMBER: "Numbers",
    CATEGORY: "Text",
    MIXED: "Numbers mixed with words",
    DATE: "Dates",
    TEXT: "Free text",
    VECTOR: "Vectors",
    _RULE: "Rules",
    _ID: "Ids",
    _GROUP: "Groups",
    IDENTIFIER: "Left out, like identifiers (--number or --text keeps one)",
    EMPTY: "Left out, empty",
    DROPPED: "Dropped",
}

Part = tuple[Table, Chunk]


@dataclass(frozen=True)
class TrainingData:
    """X is an Arrow table of DATA's rows, and then those of any --append."""

    X: Any
    y: Array
    #: ``groups``, ``reviewed``, ``flagged`` and ``time``, where they were given.
    marks: dict[str, Array]
    rounds: list[Round]
    #: The names of each kind of column, and how the file spells each feature.
    columns: dict[str, list[str]]
    schema: Schema
    parts: list[Part]
    #: The cells of each --rule.
    votes: dict[str, Any]

    @property
    def with_votes(self) -> Any:
        return pa.table(
            dict(zip(self.X.column_names, self.X, strict=True)) | self.votes
        )

    def encoder(self) -> TableEncoder:
        kinds = {
            "numbers": NUMBER,
            "categories": CATEGORY,
            "dates": DATE,
            "texts": TEXT,
        }
        return TableEncoder().set_params(
            **{k: self.columns[v] for k, v in kinds.items()}
        )

    @property
    def ids(self) -> list[str]:
        return self.columns[_ID]

    @property
    def likely_ids(self) -> list[str]:
        """A frame's index is written out only if nothing else identifies the rows."""
        found = [] if self.ids else self.columns[IDENTIFIER]
        return [name for name in found if not is_frame_index(name)] or found


def read_training_data(target: Target, options: Namespace) -> TrainingData:
    if options.append and (target.bag or target.set):
        raise ValueError("--append is for labels on rows. Join the files first.")
    named = [name for flag in _FLAGS.values() for name in getattr(options, flag)]
    with open_table(options, target.columns + named) as table:
        given = _given_kinds(table, target, options)
        parts = [_whole(table)]
    patterns = _date_patterns(*parts[0], given, options.date_format)
    columns = _columns(*parts[0], dict.fromkeys(patterns, DATE) | given)
    kinds = _feature_kinds(table, columns)
    headers = [table.names, [n for n in table.names if n not in columns[_TARGET]]]
    for path in options.append:
        of_file = Namespace(**vars(options) | {"data": path})
        with open_table(of_file, list(kinds), headers=headers) as further:
            parts.append(_whole(further))
        lasting = [name for name in columns[IDENTIFIER] if not is_frame_index(name)]
        _check_appended(parts, target, columns[_ID] or lasting, options)
    X, schema = _read_columns(parts, kinds, patterns, options)
    y, marks, rounds = _labels(target, parts, schema, options)
    if options.group:
        keys = [read_keys(*part, options.group) for part in parts]
        marks["groups"] = number_groups(np.concatenate(keys))
    if options.flagged:
        marks["flagged"] = _of_each(parts, options.flagged, read_channels, "")
    if options.time:
        marks["time"] = _times(parts, patterns, options)
    votes = _votes(parts, columns[_RULE], target)
    return TrainingData(X, y, marks, rounds, columns, schema, parts, votes)


def _votes(parts: list[Part], names: list[str], target: Target) -> dict[str, Any]:
    """With --each, any cell names a class."""
    by_part = [
        rule_cells(*part, names) if target.each else read_rules(*part, names, None)
        for part in parts
    ]
    return {name: pa.concat_arrays([p[name] for p in by_part]) for name in names}


def _check_appended(
    parts: list[Part], target: Target, ids: list[str], options: Namespace
) -> None:
    """Refuse a last table that repeats rows, or whose labels lack their flags."""
    table, rows = parts[-1]
    if target.label and not has_column(table, target.label):
        say(
            "note",
            f"{table.source} has no column {target.label!r}, so its "
            f"{len(rows.lines):,} rows are unlabeled but for any verdicts.",
        )
    elif target.label and options.flagged:
        table.find([options.flagged])
    if ids and all(has_column(other, name) for other, _ in parts for name in ids):
        earlier = np.concatenate([fingerprints(*part, ids, {}) for part in parts[:-1]])
        repeats = np.isin(fingerprints(table, rows, ids, {}), earlier)
        for row in np.flatnonzero(repeats)[:1]:
            raise ValueError(
                f"{table.cell(rows, table.find(ids)[0], row)}, an id that an earlier "
                "file has too. Append only new rows, with ids of their own."
            )


def _whole(table: Table) -> Part:
    rows = table.whole()
    return table, rows if table.is_typed else without_totals(table, rows)


def _of_each(parts: list[Part], name: str, read: Any, blank: Any) -> Array:
    """A column of all the tables. Only the first must have it."""
    return np.concatenate(
        [
            read(table, rows, name)
            if k == 0 or has_column(table, name)
            else np.full(len(rows.lines), blank)
            for k, (table, rows) in enumerate(parts)
        ]
    )


def _labels(
    target: Target, parts: list[Part], schema: Schema, options: Namespace
) -> tuple[Array, dict[str, Array], list[Round]]:
    """y with any verdicts, which rows were reviewed, and the rounds."""

    def read(table: Table, rows: Chunk, _: str) -> Array:
        may_be_alike = bool(options.verdicts or options.append or options.rule)
        return read_target(target, table, rows, options.decimal, may_be_alike)

    blank, marks = None if target.each else 0, {}
    y = np.full(sum(len(rows.lines) for _, rows in parts), blank)
    if target.columns:
        y = _of_each(parts, target.columns[0], read, blank)
    if options.reviewed:
        marks["reviewed"] = _of_each(parts, options.reviewed, read_marks, False)
    y, chances, rounds = merged(y, options.verdicts, parts, schema, options)
    if options.verdicts:
        marks["reviewed"] = np.where(chances, chances, marks.get("reviewed", 0))
    may_have_none = target.each or (options.rule and not y.any())
    if target.label and not may_have_none and not sizes(target, y)["positive"]:
        raise ValueError(
            f"No row of column {target.label!r} holds --positive "
            f"{target.positive[0]!r}. Check its spelling."
        )
    return y, marks, rounds


def _times(parts: list[Part], patterns: dict[int, str], options: Namespace) -> Array:
    table, rows = parts[0]
    (position,) = table.find([options.time])
    is_date = position in {*patterns, *table.find(options.date)}
    is_date |= kind_of(column_at(rows, position, "time"), len(rows.lines)) == DATE
    kinds = {options.time: DATE if is_date else NUMBER}
    times = _read_columns(parts, kinds, patterns, options)[0][0].to_numpy()
    is_blank = times == "" if times.dtype == object else np.isnan(times)
    for row in np.flatnonzero(is_blank[: len(rows.lines)])[:1]:
        raise ValueError(f"{table.cell(rows, position, row)}. Give every row its time.")
    return times


def _date_patterns(
    table: Table, rows: Chunk, given: dict[int, str], flags: list[str]
) -> dict[int, str]:
    """The format of each column that a --date-format names or fits."""
    found: dict[int, str] = {}
    for name, _, pattern in (flag.rpartition("=") for flag in flags):
        fitting = (
            table.find([name])
            if name
            else [
                position
                for position, name in enumerate(table.names)
                if position not in found
                and given.get(position, DATE) in (DATE, DROPPED)
                and not pa.types.is_nested(rows.columns[position].type)
                and has_pattern(column_at(rows, position, name), pattern)
            ]
        )
        if not fitting:
            raise ValueError(
                f"No column of {table.source} has dates of the form {pattern}. Correct "
                "--date-format; 31.01.2020 is %d.%m.%Y."
            )
        found |= dict.fromkeys(fitting, pattern)
    return found


def _given_kinds(table: Table, target: Target, options: Namespace) -> dict[int, str]:
    kinds = dict.fromkeys(table.find(target.columns), _TARGET)
    if len(kinds) < len(target.columns):
        raise ValueError("--label and --bag name the same column. Give each its own.")
    for kind, flag in _FLAGS.items():
        for position in table.find(getattr(options, flag), kind != DROPPED):
            if kind == _ID and kinds.get(position) == _TARGET:
                kinds[position] = _ID
            if kinds.setdefault(position, kind) != kind:
                raise ValueError(
                    f"Column {table.names[position]!r} already has a role, so it "
                    f"cannot be given to --{flag.replace('_', '-')}."
                )
    for kind, name in (
        (_GROUP, options.group),
        (_MARKS, options.reviewed),
        (_MARKS, options.flagged),
    ):
        for position in table.find([name] if name else []):
            kinds.setdefault(position, kind)
    return kinds


def _columns(table: Table, rows: Chunk, given: dict[int, str]) -> dict[str, list[str]]:
    """The names of each kind of column."""
    columns: dict[str, list[str]] = {kind: [] for kind in (*_HEADINGS, _TARGET, _MARKS)}
    is_leading = table.has_header
    for position, name in enumerate(table.names):
        is_unnamed = name == f"column {position + 1}"
        is_leading &= is_unnamed  # as the index that pandas writes is
        kind = given.get(position) or kind_of(
            column_at(rows, position, "" if is_leading else name),
            len(rows.lines),
            name in table.categorical,
        )
        if kind != EMPTY or not is_unnamed:
            columns[kind].append(name)
    return columns


def _feature_kinds(table: Table, columns: dict[str, list[str]]) -> dict[str, str]:
    """In the file's order."""
    kind_by_name = {name: kind for kind in _FEATURES for name in columns[kind]}
    if not kind_by_name:
        raise ValueError(
            f"{table.source} has no column to learn from, only labels, identifiers or "
            "blanks. Add one, or keep one with --number or --text."
        )
    return {name: kind_by_name[name] for name in table.names if name in kind_by_name}


def _read_columns(
    parts: list[Part],
    kinds: dict[str, str],
    patterns: dict[int, str],
    options: Namespace,
) -> tuple[Any, Schema]:
    """One Arrow table, and the schema that the first file settles."""
    advice = ", or pass the column to --text if it holds categories"
    table, rows = parts[0]
    given = {
        name: {"kind": kinds[name], "pattern": patterns.get(position)}
        for name, position in zip(kinds, table.find(list(kinds)), strict=True)
    }
    first, schema = FeatureReader(table, given, options, advice).learn(rows)
    tables = [first]
    for table, rows in parts[1:]:
        tables.append(FeatureReader(table, schema, options, advice).read(rows))
    if len(tables) == 1:
        return first, schema

    def joined(name: str) -> Any:
        columns = [table[name].combine_chunks() for table in tables]
        if kinds[name] not in (NUMBER, DATE):
            columns = [as_text(column, name) for column in columns]
        return pa.concat_arrays(columns)

    return pa.table({name: joined(name) for name in kinds}), schema


def describe_columns(columns: dict[str, list[str]], encoder: TableEncoder) -> list[str]:
    outputs, categories = set(encoder.get_feature_names_out()), encoder.categories_
    shown = columns | {
        NUMBER: [
            n + " (with gaps)" * (f"{n} (gap)" in outputs) for n in columns[NUMBER]
        ],
        CATEGORY: [f"{n} ({len(categories[n])} values)" for n in columns[CATEGORY]],
    }
    lines = []
    for kind, heading in _HEADINGS.items():
        names = shown[kind]
        if kind in (NUMBER, _RULE) and len(names) > 40:
            names = [*names[:30], f"and {len(names) - 30:,} more"]
        if names:
            lines.append(f"{heading}: {', '.join(names)}")
    return lines
