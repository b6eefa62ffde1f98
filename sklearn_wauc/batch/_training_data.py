"""Reading the input of ``fit``: the tables, their labels, and how the labels arose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from .._files import (
    Chunk,
    FeatureReader,
    FileOptions,
    Table,
    as_text,
    column_at,
    fingerprints,
    is_frame_index,
    kind_of,
    note,
    open_table,
    without_totals,
)
from .._tables import (
    CATEGORY,
    DATE,
    DROPPED,
    EMPTY,
    IDENTIFIER,
    MIXED,
    NUMBER,
    TEXT,
    VECTOR,
    Faults,
    Schema,
    TableEncoder,
    has_pattern,
    id_to_show,
    refuse_short_dates,
)
from .._utils.findings import Finding
from ._id_lists import with_listed_labels
from ._label_columns import (
    LabelColumns,
    listed,
    named_columns,
    read_channels,
    read_keys,
    read_marks,
    read_target,
    sizes,
)
from ._rules import read_rules, rule_cells
from ._verdicts import Round, with_verdicts_of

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
    IDENTIFIER: "Left out as ids (to use one, name it with --number or --text)",
    EMPTY: "Left out, empty",
    DROPPED: "Dropped",
}

#: A table and all its rows.
FileRows = tuple[Table, Chunk]


@dataclass(frozen=True, kw_only=True)
class ColumnRoles:
    """The roles and types of a training table's columns, other than the labels.

    Each parameter works like the flag of the same name of ``sklearn-wauc fit``.

    Parameters
    ----------
    id, drop : str or list of str, default=()
        Columns that are not used as features. Ids are written out with the scores.
    text, number, date, free_text : str or list of str, default=()
        Columns to read as categories, numbers, dates and sentences respectively,
        instead of inferring their type.
    date_format : str or list of str, default=()
        How dates are written, as ``"%d%m%Y"`` or ``"COLUMN=%d%m%Y"``.
    rule : str or list of str, default=()
        Columns that hold the votes of heuristic rules: 1 for positive, -1 for negative,
        and 0 or blank for no vote.
    group, time, known_at, flagged, reviewed : str, default=None
        The columns that supply the corresponding arguments of
        :meth:`AutoAUC.fit <sklearn_wauc.AutoAUC.fit>`.
    no_group, no_time : bool, default=False
        Whether to turn off the automatic detection of a group column, and of a date
        column for evaluating on later periods.
    finds : bool, default=None
        When every class is ranked: whether the labels are finds, such as sightings of
        species, as in :class:`~sklearn_wauc.OneVsRestAUC`. By default this is inferred.
    """

    id: Sequence[str] = ()
    drop: Sequence[str] = ()
    text: Sequence[str] = ()
    number: Sequence[str] = ()
    date: Sequence[str] = ()
    free_text: Sequence[str] = ()
    date_format: Sequence[str] = ()
    rule: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    known_at: str | None = None
    flagged: str | None = None
    reviewed: str | None = None
    no_group: bool = False
    no_time: bool = False
    finds: bool | None = None

    def __post_init__(self) -> None:
        for name in *_FLAGS.values(), "date_format":
            object.__setattr__(self, name, listed(getattr(self, name)))


@dataclass(frozen=True)
class TrainingData:
    """Everything that ``fit`` read from its input files.

    X is an Arrow table with the first table's rows, followed by any appended rows.
    """

    X: Any
    y: Array
    #: The fit parameters that were given, among ``groups``, ``reviewed``, ``flagged``,
    #: ``time`` and ``known_at``.
    marks: dict[str, Any]
    rounds: list[Round]
    #: The column names by kind, and the format of each feature's cells in the file.
    columns: dict[str, list[str]]
    schema: Schema
    parts: list[FileRows]
    #: The votes in each --rule column, as text.
    votes: dict[str, Any]
    #: Set by `screened`: the groups, given or detected, and the checks' findings.
    groups: Array | None = None
    findings: Sequence[Finding] = ()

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
        ids = [
            n for n in self.ids + self.columns[IDENTIFIER] if n in self.X.column_names
        ]
        return TableEncoder(drop=ids or None).set_params(
            **{k: self.columns[v] for k, v in kinds.items()}
        )

    @property
    def ids(self) -> list[str]:
        return self.columns[_ID]

    @property
    def likely_ids(self) -> list[str]:
        """At most one inferred id column to write out; none if the user named ids."""
        return (
            []
            if self.ids
            else id_to_show(self.columns[IDENTIFIER] + self.columns[_GROUP])
        )


def read_training_data(
    data: Any,
    target: LabelColumns,
    roles: ColumnRoles,
    options: FileOptions,
    append: Sequence[Any] = (),
    verdicts: Sequence[Any] = (),
    lists: dict[str, Any] | None = None,
) -> TrainingData:
    if append and (target.bag or target.set or lists):
        raise ValueError(
            "--append is for a column of labels on rows. Join the files first."
        )
    named = [name for flag in _FLAGS.values() for name in getattr(roles, flag)]
    with open_table(
        data,
        options,
        named_columns(target) + named,
        is_one_of_several=bool(append or verdicts),
    ) as table:
        table = with_listed_labels(table, lists or {}, roles.id, options)
        given = _given_kinds(table, target, roles)
        parts = [_whole(table)]
    patterns = _date_patterns(*parts[0], given, roles.date_format)
    columns = _columns(*parts[0], dict.fromkeys(patterns, DATE) | given)
    kinds = _feature_kinds(table, columns)
    headers = [table.names, [n for n in table.names if n not in columns[_TARGET]]]
    for appended in append:
        with open_table(
            appended, options, list(kinds), headers=headers, is_one_of_several=True
        ) as further:
            parts.append(_whole(further))
        lasting = [name for name in columns[IDENTIFIER] if not is_frame_index(name)]
        _check_appended(parts, target, columns[_ID] or lasting, list(kinds), roles)
    X, schema = _read_columns(parts, kinds, patterns, options)
    y, marks, rounds = _labels(target, parts, schema, roles, options, verdicts)
    for name, is_off, column in (
        ("groups", roles.no_group, roles.group),
        ("time", roles.no_time, roles.time),
    ):
        if is_off and column:
            raise ValueError(
                f"--no-{name.rstrip('s')} contradicts --{name.rstrip('s')}. Give one."
            )
        marks |= {name: False} if is_off else {}
    if roles.group:
        keys = [read_keys(*part, roles.group) for part in parts]
        marks["groups"] = np.concatenate(keys)
    if roles.flagged:
        marks["flagged"] = _of_each(parts, roles.flagged, read_channels, "")
    if roles.time:
        marks["time"] = _times(parts, patterns, roles.time, roles, options)
        table, rows = parts[0]
        times = marks["time"][: len(rows.lines)]
        for row in np.flatnonzero(
            times == "" if times.dtype == object else np.isnan(times)
        )[:1]:
            cell = table.cell(rows, table.find([roles.time])[0], row)
            raise ValueError(f"{cell}. Give every row its time.")
    if roles.known_at:
        marks["known_at"] = _times(parts, patterns, roles.known_at, roles, options)
    votes = _votes(parts, columns[_RULE], target)
    return TrainingData(X, y, marks, rounds, columns, schema, parts, votes)


def _votes(
    parts: list[FileRows], names: list[str], target: LabelColumns
) -> dict[str, Any]:
    """Read the rules' votes. With --each they are class names, not validated here."""
    by_part = [
        rule_cells(*part, names) if target.each else read_rules(*part, names, None)
        for part in parts
    ]
    return {name: pa.concat_arrays([p[name] for p in by_part]) for name in names}


def _check_appended(
    parts: list[FileRows],
    target: LabelColumns,
    ids: list[str],
    features: list[str],
    roles: ColumnRoles,
) -> None:
    """Refuse the last table if it repeats rows, or has labels but no flagged column."""
    table, rows = parts[-1]
    if target.label and not table.has(target.label):
        note(
            f"{table.source} has no column {target.label!r}, so its "
            f"{len(rows.lines):,} rows are unlabeled, except for those with a "
            "verdict.",
        )
    elif target.label and roles.flagged:
        table.find([roles.flagged])
    if not ids or not all(other.has(name) for other, _ in parts for name in ids):
        return
    # An id may recur with another time or, if there are no times, with other values.
    key = [*ids, roles.time] if roles.time else [*ids, *features]
    earlier = np.concatenate([fingerprints(*part, key, {}) for part in parts[:-1]])
    repeats = np.isin(fingerprints(table, rows, key, {}), earlier)
    if repeats.mean() > (0 if roles.time else 0.5):
        raise ValueError(
            f"{table.cell(rows, table.find(ids)[0], int(repeats.argmax()))}, an id "
            f"that an earlier file has too, with the same "
            f"{'time' if roles.time else 'values'}. "
            "Append only new rows."
        )


def _whole(table: Table) -> FileRows:
    rows = table.whole()
    return table, rows if table.is_typed else without_totals(table, rows)


def _of_each(parts: list[FileRows], name: str, read: Any, blank: Any) -> Array:
    """Concatenate a column over the tables. A later table without it gets ``blank``."""
    return np.concatenate(
        [
            read(table, rows, name)
            if k == 0 or table.has(name)
            else np.full(len(rows.lines), blank)
            for k, (table, rows) in enumerate(parts)
        ]
    )


def _labels(
    target: LabelColumns,
    parts: list[FileRows],
    schema: Schema,
    roles: ColumnRoles,
    options: FileOptions,
    verdicts: Sequence[Any],
) -> tuple[Array, dict[str, Any], list[Round]]:
    """Return y with the verdicts merged in, any ``reviewed`` marks, and the rounds."""

    def read(table: Table, rows: Chunk, _: str) -> Array:
        may_be_alike = bool(verdicts or len(parts) > 1 or roles.rule)
        return read_target(target, table, rows, options.decimal, may_be_alike)

    blank, marks = None if target.each else 0, {}
    y = np.full(sum(len(rows.lines) for _, rows in parts), blank)
    if named_columns(target):
        y = _of_each(parts, named_columns(target)[0], read, blank)
    if roles.reviewed:
        marks["reviewed"] = _of_each(parts, roles.reviewed, read_marks, False)
    y, chances, rounds = with_verdicts_of(
        y, verdicts, parts, schema, options, target.positive
    )
    if verdicts:
        marks["reviewed"] = np.where(chances, chances, marks.get("reviewed", 0))
    may_have_none = target.each or (roles.rule and not y.any())
    if target.label and not may_have_none and not sizes(target, y)["positive"]:
        raise ValueError(
            f"No row of column {target.label!r} holds --positive "
            f"{target.positive[0]!r}. Check its spelling."
        )
    return y, marks, rounds


def _times(
    parts: list[FileRows],
    patterns: dict[int, str],
    name: str,
    roles: ColumnRoles,
    options: FileOptions,
) -> Array:
    table, rows = parts[0]
    (position,) = table.find([name])
    is_date = position in {*patterns, *table.find(roles.date)}
    is_date |= kind_of(column_at(rows, position, "time"), len(rows.lines)) == DATE
    kinds = {name: DATE if is_date else NUMBER}
    times = _read_columns(parts, kinds, patterns, options)[0][0].to_numpy()
    if not is_date:
        refuse_short_dates(column_at(rows, position, name), times)
    return times


def _date_patterns(
    table: Table, rows: Chunk, given: dict[int, str], flags: Sequence[str]
) -> dict[int, str]:
    """Return the date format, by position, of each column that --date-format covers.

    A format without a column name applies to every column whose cells match it.
    """
    found: dict[int, str] = {}
    for name, _, pattern in (flag.rpartition("=") for flag in flags):
        fitting = (
            table.find([name])
            if name
            else [
                position
                for position, name in enumerate(table.names)
                if position not in found
                and given.get(position, DATE) in (DATE, DROPPED, _MARKS)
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


def _given_kinds(
    table: Table, target: LabelColumns, roles: ColumnRoles
) -> dict[int, str]:
    kinds = dict.fromkeys(table.find(named_columns(target)), _TARGET)
    if len(kinds) < len(named_columns(target)):
        raise ValueError("--label and --bag name the same column. Give each its own.")
    for kind, flag in _FLAGS.items():
        for position in table.find(getattr(roles, flag), kind != DROPPED):
            if kind == _ID and kinds.get(position) == _TARGET:
                kinds[position] = _ID
            if kinds.setdefault(position, kind) != kind:
                raise ValueError(
                    f"Column {table.names[position]!r} already has a role, so it "
                    f"cannot be given to --{flag.replace('_', '-')}."
                )
    for kind, name in (
        (_GROUP, roles.group),
        (_MARKS, roles.reviewed),
        (_MARKS, roles.flagged),
        (_MARKS, roles.known_at),
    ):
        for position in table.find([name] if name else []):
            kinds.setdefault(position, kind)
    return kinds


def _columns(table: Table, rows: Chunk, given: dict[int, str]) -> dict[str, list[str]]:
    """Return the column names by kind, inferring the kinds that are not ``given``."""
    columns: dict[str, list[str]] = {kind: [] for kind in (*_HEADINGS, _TARGET, _MARKS)}
    is_leading = table.has_header
    for position, name in enumerate(table.names):
        is_unnamed = name == f"column {position + 1}"
        is_leading &= is_unnamed  # pandas writes its index first, without a name
        kind = given.get(position) or kind_of(
            column_at(rows, position, "" if is_leading else name),
            len(rows.lines),
            name in table.categorical,
        )
        if kind != EMPTY or not is_unnamed:
            columns[kind].append(name)
    return columns


def _feature_kinds(table: Table, columns: dict[str, list[str]]) -> dict[str, str]:
    """Return the kind of each feature column, in the file's order."""
    kind_by_name = {name: kind for kind in _FEATURES for name in columns[kind]}
    if not kind_by_name:
        raise ValueError(
            f"{table.source} has no column to learn from, only labels, identifiers or "
            "blanks. Add one, or keep one with --number or --text."
        )
    return {name: kind_by_name[name] for name in table.names if name in kind_by_name}


def _read_columns(
    parts: list[FileRows],
    kinds: dict[str, str],
    patterns: dict[int, str],
    options: FileOptions,
) -> tuple[Any, Schema]:
    """Parse the files into one Arrow table, and return it with the first's schema."""
    faults = Faults(
        advice=", or say what the column holds with --text or --date-format"
    )
    table, rows = parts[0]
    given = {
        name: {"kind": kinds[name], "pattern": patterns.get(position)}
        for name, position in zip(kinds, table.find(list(kinds)), strict=True)
    }
    first, schema = FeatureReader(table, given, options, faults).learn(rows)
    tables = [first]
    for table, rows in parts[1:]:
        tables.append(FeatureReader(table, schema, options, faults).read(rows))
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
        # The encoder keeps no value that only a few rows have.
        CATEGORY: [
            f"{n} ({len(categories[n])} common values)" for n in columns[CATEGORY]
        ],
    }
    lines = []
    for kind, heading in _HEADINGS.items():
        names = shown[kind]
        if kind in (NUMBER, _RULE) and len(names) > 40:
            names = [*names[:30], f"and {len(names) - 30:,} more"]
        if names:
            lines.append(f"{heading}: {', '.join(names)}")
    return lines
