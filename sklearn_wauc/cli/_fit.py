"""``sklearn-wauc fit``"""

import ast
import textwrap
from argparse import Namespace
from dataclasses import asdict
from importlib import import_module
from typing import Any

from sklearn.pipeline import Pipeline

from .._utils.files import replacing
from ..persistence._archive import pack
from ..preprocessing import TableEncoder
from ._columns import DATE, EMPTY, IDENTIFIER, NUMBER, TEXT, FeatureReader, kind_of
from ._cross_validation import cross_validated
from ._reading import open_table
from ._table import Chunk, Table
from ._targets import Target, describe, read_target, sizes, two_sides
from ._writing import refuse_overwriting

_ID, _DROPPED, _TARGET = "id", "dropped", "target"
_HEADINGS = {
    NUMBER: "Numbers",
    TEXT: "Text",
    _ID: "Ids",
    IDENTIFIER: "Left out, like identifiers (--number or --text keeps one)",
    DATE: "Left out, like dates (--text keeps one)",
    EMPTY: "Left out, empty",
    _DROPPED: "Dropped",
}
_WORDS = {"none": None, "true": True, "false": False}


def run(options: Namespace) -> None:
    target = Target().updated(options)
    ranker = _ranker(options)
    if options.out == "-":
        raise ValueError("--out needs the name of a file for the model.")
    refuse_overwriting(options.out, options.data)
    with replacing(options.out) as stream:
        named = options.id + options.drop + options.text + options.number
        with open_table(options, target.columns + named) as table:
            kinds = _given_kinds(table, target, options)
            rows = table.whole()
        y = read_target(target, table, rows, options.decimal)
        if target.label and not sizes(target, y)["positive"]:
            raise ValueError(
                f"No row of column {target.label!r} holds --positive "
                f"{target.positive[0]!r}. Check its spelling."
            )
        columns = _columns(table, rows, kinds)
        X = _features(table, rows, columns, options.decimal)
        encoder = TableEncoder(numbers=columns[NUMBER], categories=columns[TEXT])
        model = Pipeline([("encoder", encoder), ("ranker", ranker)]).fit(X, y)
        report = [describe(target, y), *_describe_columns(columns, encoder)]
        if options.folds > 1:
            report += cross_validated(model, X, y, *two_sides(target, y), options.folds)
        bags = [target.bag] if target.bag else []
        known = {
            "target": asdict(target),
            "ids": columns[_ID],
            "likely_ids": bags + ([] if columns[_ID] else columns[IDENTIFIER]),
        }
        stream.write(pack(model, columns=known))
    print(*report, f"Saved {type(ranker).__name__} to {options.out}", sep="\n")


def _ranker(options: Namespace) -> Any:
    special = {"MultiInstanceAUC": "bag", "UmAUC": "set"}
    implied = next((m for m, flag in special.items() if getattr(options, flag)), None)
    name = options.method or implied or "WSAUC"
    if name != implied and (implied or name in special):
        method = implied or name
        raise ValueError(f"--{special[method]} and --method {method} go together.")
    ranker = getattr(import_module("sklearn_wauc"), name)()
    known = sorted(set(ranker.get_params()) - {"order", "estimator", "verbose"})
    params: dict[str, Any] = {"random_state": 0} if "random_state" in known else {}
    for param in options.param:
        key, equals, text = (part.strip() for part in param.partition("="))
        if not equals or key not in known:
            raise ValueError(
                f"--param {param!r} must be NAME=VALUE, with one of the names of "
                f"{name}: {', '.join(known)}."
            )
        try:
            params[key] = ast.literal_eval(text)
        except (ValueError, SyntaxError):
            params[key] = _WORDS.get(text.casefold(), text)
    return ranker.set_params(**params)


def _given_kinds(table: Table, target: Target, options: Namespace) -> dict[int, str]:
    kinds = dict.fromkeys(table.find(target.columns), _TARGET)
    if len(kinds) < len(target.columns):
        raise ValueError("--label and --bag name the same column. Give each its own.")
    flags = {_ID: "id", _DROPPED: "drop", TEXT: "text", NUMBER: "number"}
    for kind, flag in flags.items():
        for position in table.find(getattr(options, flag)):
            if kind == _ID and kinds.get(position) == _TARGET:
                kinds[position] = _ID
            if kinds.setdefault(position, kind) != kind:
                raise ValueError(
                    f"Column {table.names[position]!r} already has a role, so it "
                    f"cannot be given to --{flag}."
                )
    return kinds


def _columns(table: Table, rows: Chunk, given: dict[int, str]) -> dict[str, list[str]]:
    """The names of each kind of column."""
    columns: dict[str, list[str]] = {kind: [] for kind in (*_HEADINGS, _TARGET)}
    for position, name in enumerate(table.names):
        kind = given.get(position) or kind_of(rows.columns[position], name)
        if kind != EMPTY or name != f"column {position + 1}":
            columns[kind].append(name)
    return columns


def _features(
    table: Table, rows: Chunk, columns: dict[str, list[str]], mark: str | None
) -> Any:
    kinds = {name: kind for kind in (NUMBER, TEXT) for name in columns[kind]}
    if not kinds:
        raise ValueError(
            f"{table.source} has no column to learn from, only labels, identifiers, "
            "dates or blanks. Add one, or keep one with --number or --text."
        )
    advice = ", or pass the column to --text if it holds categories"
    return FeatureReader(table, kinds, mark, advice).read(rows)


def _describe_columns(
    columns: dict[str, list[str]], encoder: TableEncoder
) -> list[str]:
    outputs = set(encoder.get_feature_names_out())
    shown = columns | {
        NUMBER: [
            f"{name} (with gaps)" if f"{name} (gap)" in outputs else name
            for name in columns[NUMBER]
        ],
        TEXT: [
            f"{name} ({len(values)} values)"
            for name, values in encoder.categories_.items()
        ],
    }
    lines = []
    for kind, heading in _HEADINGS.items():
        names = shown[kind]
        if kind == NUMBER and len(names) > 40:
            names = [*names[:30], f"and {len(names) - 30:,} more"]
        if names:
            text = f"{heading}: {', '.join(names)}"
            lines += textwrap.wrap(text, 88, subsequent_indent="  ")
    return lines
