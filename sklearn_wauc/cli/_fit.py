"""``sklearn-wauc fit``"""

import ast
import re
import textwrap
from argparse import Namespace
from dataclasses import asdict
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._base import params_for
from .._core.types import Array
from .._labels import before_review, pool_negatives, read_bags, read_labels
from .._utils.files import replacing
from ..metrics._shared import by_bag
from ..persistence._archive import pack
from ..preprocessing import TableEncoder
from ..preprocessing._shared import (
    CATEGORY,
    DATE,
    DROPPED,
    EMPTY,
    IDENTIFIER,
    MIXED,
    NUMBER,
    TEXT,
)
from ._columns import FeatureReader, kind_of
from ._cross_validation import Judging
from ._drift import profile_of
from ._leaks import warn_of_leaks, warn_of_telling_sizes
from ._model import SavedModel
from ._non_rows import without_totals
from ._probability import evidence_of
from ._reading import open_table
from ._reasons import background_of
from ._report import Report, suspect_labels, telling_columns
from ._table import Chunk, Table
from ._targets import (
    Target,
    describe,
    read_groups,
    read_marks,
    read_target,
    sizes,
    two_sides,
)
from ._verdicts import merged
from ._writing import refuse_overwriting

_ID, _TARGET, _GROUP, _MARKS = "id", "target", "group", "marks"
_FLAGS = {
    _ID: "id",
    DROPPED: "drop",
    CATEGORY: "text",
    NUMBER: "number",
    DATE: "date",
    TEXT: "free_text",
}
_FEATURES = NUMBER, CATEGORY, MIXED, DATE, TEXT
_HEADINGS = {
    NUMBER: "Numbers",
    CATEGORY: "Text",
    MIXED: "Numbers mixed with words",
    DATE: "Dates",
    TEXT: "Free text",
    _ID: "Ids",
    _GROUP: "Groups",
    IDENTIFIER: "Left out, like identifiers (--number or --text keeps one)",
    EMPTY: "Left out, empty",
    DROPPED: "Dropped",
}
#: The default method, and the one that a --param without --method is for.
_METHODS_FOR = {
    "bag": ("AutoBagAUC", "MultiInstanceAUC"),
    "set": ("AutoSetAUC", "UmAUC"),
}
_WORDS = {"none": None, "true": True, "false": False}


def run(options: Namespace) -> None:
    target, ranker = Target().updated(options), _ranker(options)
    if options.out in ("-", options.report):
        raise ValueError("--out needs the name of a file for the model alone.")
    refuse_overwriting(options.out, options.data, *options.verdicts)
    page = Report(options.report, "A fitted ranking", options.data, *options.verdicts)
    with replacing(options.out) as stream:
        named = [name for flag in _FLAGS.values() for name in getattr(options, flag)]
        with open_table(options, target.columns + named) as table:
            given = _given_kinds(table, target, options)
            rows = table.whole()
        rows = rows if table.is_typed else without_totals(table, rows)
        y, reviewed = _labels(target, table, rows, options)
        groups = options.group and read_groups(table, rows, options.group)
        columns = _columns(table, rows, given)
        X, orders = _features(table, rows, columns, options)
        kinds = {
            "numbers": NUMBER,
            "categories": CATEGORY,
            "dates": DATE,
            "texts": TEXT,
        }
        encoder = TableEncoder().set_params(**{k: columns[v] for k, v in kinds.items()})
        model = Pipeline([("encoder", encoder), ("ranker", ranker)])
        model.fit(X, y, **params_for(model, {"groups": groups, "reviewed": reviewed}))
        bags = [target.bag] if target.bag else []
        known = {
            "target": asdict(target),
            "ids": columns[_ID],
            "likely_ids": bags + ([] if columns[_ID] else _likely_ids(columns)),
            "reviewed": options.reviewed,
            "orders": orders,
            "profile": profile_of(X, encoder),
            "background": background_of(X, encoder.kinds_),
        }
        has_row_labels = not (target.bag or target.set)
        earlier, labeled = y, None
        if has_row_labels:
            labeled = before_review(read_labels(y), reviewed)
            ranked = getattr(ranker, "_ranked_", {})
            if (
                ranked.get("has_picked")
                and len(labeled.sets) == 3
                and not labeled.verdicts
            ):
                labeled = pool_negatives(labeled)
            earlier = labeled.row_codes
        sides, what = two_sides(target, earlier)
        judging = Judging(model, X, y, sides, groups, reviewed)
        warn_of_leaks(X, judging.codes)
        if target.bag:
            warn_of_telling_sizes(y)
        held_out, figures = _judge(judging, options.folds, what)
        if labeled and held_out is not None:
            known["evidence"] = evidence_of(labeled, held_out, ranker)
        elif target.bag and held_out is not None:
            by_label, (pooled,) = by_bag(read_bags(y), [held_out], "max", None)
            known["evidence"] = evidence_of(by_label, pooled, ranker)
        read = [describe(target, y), *_describe_columns(columns, encoder)]
        if reviewed is not None:
            read.insert(
                1, f"Reviewed: {np.sum(reviewed & (y != 0)):,} of the labelled rows"
            )
        stream.write(pack(model, columns=known))
    if page:
        scores = model.decision_function(X) if held_out is None else held_out
        ids = [rows.columns[k] for k in table.find(known["ids"] or known["likely_ids"])]
        page.write(
            [f"File: {table.source}", *read],
            figures,
            ranking=None if held_out is None else (judging.codes, scores),
            columns=telling_columns(SavedModel(model, known), X),
            suspects=has_row_labels
            and suspect_labels(earlier, scores, rows.lines, ids),
        )
    wrapped = [
        part
        for line in read
        for part in textwrap.wrap(line, 88, subsequent_indent="  ")
    ]
    print(
        *wrapped, *figures, f"Saved {type(ranker).__name__} to {options.out}", sep="\n"
    )


def _labels(
    target: Target, table: Table, rows: Chunk, options: Namespace
) -> tuple[Array, Array | None]:
    """y with any verdicts, and the mask of reviewed rows."""
    y = read_target(target, table, rows, options.decimal, bool(options.verdicts))
    reviewed = options.reviewed and read_marks(table, rows, options.reviewed)
    if options.verdicts:
        y, checked = merged(y, options.verdicts, table, rows, options)
        reviewed = checked if reviewed is None else checked | reviewed
    if target.label and not sizes(target, y)["positive"]:
        raise ValueError(
            f"No row of column {target.label!r} holds --positive "
            f"{target.positive[0]!r}. Check its spelling."
        )
    return y, reviewed


def _judge(
    judging: Judging, n_folds: int | None, what: str
) -> tuple[Array | None, list[str]]:
    """The held-out scores if there are any, and the lines that report them."""
    built_in = judging.built_in_scores()
    if n_folds == 1:
        return built_in if built_in is not None and not np.isnan(
            built_in
        ).any() else None, []
    splits = judging.splits(
        n_folds or (5 if built_in is None else judging.pipeline[-1].cv)
    )
    if not splits or (built_in is not None and np.isnan(built_in).any()):
        unit = "" if judging.groups is None else ", in different groups"
        return None, [f"Too few labels to cross-validate: each side needs three{unit}."]
    held_out = judging.held_out(splits)
    return held_out, judging.lines(held_out, splits, what)


def _likely_ids(columns: dict[str, list[str]]) -> list[str]:
    """A frame's index is written out only if nothing else identifies the rows."""
    found = columns[IDENTIFIER]
    return [
        name for name in found if not re.match(r"column \d+$|__index|Unnamed", name)
    ] or found


def _method(options: Namespace) -> str:
    flag = next((flag for flag in _METHODS_FOR if getattr(options, flag)), None)
    default, with_param = _METHODS_FOR[flag] if flag else ("AutoAUC", "WSAUC")
    name = options.method or (with_param if options.param else default)
    for needed, names in _METHODS_FOR.items():
        if (name in names) != (needed == flag):
            raise ValueError(
                f"--{needed} and --method {names[0]} (or {names[1]}) go together."
            )
    return name


def _ranker(options: Namespace) -> Any:
    name = _method(options)
    ranker = getattr(import_module("sklearn_wauc"), name)()
    known = sorted(set(ranker.get_params()) - {"order", "estimator", "verbose"})
    params: dict[str, Any] = {"random_state": 0} if "random_state" in known else {}
    if (options.reviewed or options.verdicts) and not has_fit_parameter(
        ranker, "reviewed"
    ):
        raise ValueError(
            f"{name} cannot learn from reviewed rows. Use AutoAUC, WSAUC, "
            "BoostedAUC or "
            "CalibratedRanker, with labels on rows."
        )
    if name.startswith("Auto") and (options.folds or 0) > 1:
        params["cv"] = options.folds
    for param in options.param:
        key, equals, text = (part.strip() for part in param.partition("="))
        if not equals or key not in known:
            raise ValueError(
                f"--param {param!r} must be NAME=VALUE, with one of the names of "
                f"{name}: {', '.join(known)}. For another method's, give --method."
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
    for kind, flag in _FLAGS.items():
        for position in table.find(getattr(options, flag)):
            if kind == _ID and kinds.get(position) == _TARGET:
                kinds[position] = _ID
            if kinds.setdefault(position, kind) != kind:
                raise ValueError(
                    f"Column {table.names[position]!r} already has a role, so it "
                    f"cannot be given to --{flag.replace('_', '-')}."
                )
    for kind, name in (_GROUP, options.group), (_MARKS, options.reviewed):
        for position in table.find([name] if name else []):
            kinds.setdefault(position, kind)
    return kinds


def _columns(table: Table, rows: Chunk, given: dict[int, str]) -> dict[str, list[str]]:
    """The names of each kind of column."""
    columns: dict[str, list[str]] = {kind: [] for kind in (*_HEADINGS, _TARGET, _MARKS)}
    is_leading = True
    for position, name in enumerate(table.names):
        is_unnamed = name == f"column {position + 1}"
        is_leading &= is_unnamed  # as the index that pandas writes is
        kind = given.get(position) or kind_of(
            rows.columns[position],
            "" if is_leading else name,
            name in table.categorical,
        )
        if kind != EMPTY or not is_unnamed:
            columns[kind].append(name)
    return columns


def _features(
    table: Table, rows: Chunk, columns: dict[str, list[str]], options: Namespace
) -> tuple[Any, dict[str, bool | None]]:
    """An Arrow table in the file's order, and whether its dates have the day first."""
    kind_by_name = {name: kind for kind in _FEATURES for name in columns[kind]}
    if not kind_by_name:
        raise ValueError(
            f"{table.source} has no column to learn from, only labels, identifiers or "
            "blanks. Add one, or keep one with --number or --text."
        )
    kinds = {name: kind_by_name[name] for name in table.names if name in kind_by_name}
    advice = ", or pass the column to --text if it holds categories"
    reader = FeatureReader(table, kinds, options, {}, advice)
    return reader.read(rows), reader.orders


def _describe_columns(
    columns: dict[str, list[str]], encoder: TableEncoder
) -> list[str]:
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
        if kind == NUMBER and len(names) > 40:
            names = [*names[:30], f"and {len(names) - 30:,} more"]
        if names:
            lines.append(f"{heading}: {', '.join(names)}")
    return lines
