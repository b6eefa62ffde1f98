"""From the label, bag and set columns of a table to y."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ..._core.types import Array
from ..._labels import NEGATIVE, SET_NAMES, UNLABELED, show_values
from ..._tables import MISSING, NUMBER, loose_key, name_key, value_key
from .._files.columns import FeatureReader
from .._files.table import Chunk, Table, as_text
from .._messages import say

_YES_AND_NO = dict.fromkeys(["1", "y", "x"], "yes") | dict.fromkeys(["0", "n"], "")


@dataclass(frozen=True)
class Target:
    """The label flags of a command, which a model file remembers."""

    label: str | None = None
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    unlabeled: Sequence[str] = ()
    bag: str | None = None
    set: str | None = None
    order: Sequence[str] = ()
    negative_rest: bool = False
    each: bool = False

    def updated(self, options: Namespace) -> Self:
        """With the flags given. A value's new meaning replaces its old one."""
        names = [field.name for field in fields(self)]
        given = {name: v for name in names if (v := getattr(options, name))}
        new: dict[str, Any] = {}
        if options.set:
            new = {"label": None, "bag": None} | dict.fromkeys(SET_NAMES.values(), ())
            new |= {"negative_rest": False, "each": False}
        elif options.label:
            new = {"set": None, "order": ()}
            if options.label != self.label and options.positive:
                new["bag"] = None  # other labels are those of rows, unless --bag
        taken = [value_key(v) for n in SET_NAMES.values() for v in given.get(n, ())]
        for name in SET_NAMES.values():
            kept = [v for v in getattr(self, name) if value_key(v) not in taken]
            new.setdefault(name, kept)
        target = replace(self, **new | given)
        target._check(has_rules=bool(getattr(options, "rule", ())))
        return target

    def of_class(self, name: str) -> Self:
        """One class of ``--each`` against the others."""
        return replace(self, positive=[name], negative_rest=True, each=False)

    def _check(self, has_rules: bool) -> None:
        has_meanings = self.positive or self.negative or self.negative_rest
        if self.each and (has_meanings or self.bag or self.set):
            raise ValueError(
                "--each ranks every class of --label, so it goes with no --positive, "
                "--negative, --bag or --set."
            )
        if self.set is None and self.label and not (self.positive or self.each):
            raise ValueError(
                "Say which label is to rank highest: --label COLUMN --positive VALUE. "
                "Or rank every class with --each."
            )
        if self.set is None and not self.label and (has_meanings or not has_rules):
            raise ValueError(
                "Say where the labels are: --label COLUMN --positive VALUE; or with no "
                "labels, --rule COLUMN for rules' votes or --set COLUMN for sets."
            )
        labels = self.label, self.bag, self.positive, self.negative, self.unlabeled
        if self.set is not None and any(labels):
            raise ValueError("--set takes the place of labels and bags. Give only one.")
        if self.order and self.set is None:
            raise ValueError("--order ranks the values of --set. Give both.")

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.label, self.bag, self.set) if name is not None]

    def meanings(self) -> dict[str, int]:
        given: dict[str, int] = {}
        pairs = [(v, code) for code, n in SET_NAMES.items() for v in getattr(self, n)]
        for value, code in pairs + [(v, k) for k, v in enumerate(self.order)]:
            if given.setdefault(value_key(value), code) != code:
                raise ValueError(f"{value!r} is given two meanings. Keep one.")
        return given if self.order else dict.fromkeys(MISSING, UNLABELED) | given


def read_target(
    target: Target,
    table: Table,
    chunk: Chunk,
    mark: str | None,
    allow_one_kind: bool = False,
) -> Array:
    """Label codes, [code, bag number], set ids or classes, from whole columns."""
    first, *bags = table.find(target.columns)
    if target.set is not None and not target.order:
        advice = "; or rank named sets with --order NAME --order NAME, lowest first"
        settings = Namespace(decimal=mark, day_first=None)
        reader = FeatureReader(table, {target.set: {"kind": NUMBER}}, settings, advice)
        ids = reader.read(chunk)[0].to_numpy()
        for row in np.flatnonzero(np.isnan(ids))[:1]:
            raise ValueError(f"{table.cell(chunk, first, row)}. Give every row a set.")
        return ids
    values, places = _distinct(table, chunk, first)
    meanings = target.meanings()
    loose = {loose_key(key): code for key, code in meanings.items()}
    for key in {*map(value_key, values)} - {
        *meanings
    }:  # True in one format, 1 in another
        if loose_key(key) in loose and len(loose) == len(meanings):
            meanings[key] = loose[loose_key(key)]
    unknown = [k for k, value in enumerate(values) if value_key(value) not in meanings]
    if target.each:
        names = {
            value_key(values[k]): _class_name(values[k]) for k in reversed(unknown)
        }
        return np.array([names.get(value_key(v)) for v in values], dtype=object)[places]
    if unknown and target.negative_rest:
        say("note", f"taken as negative: {show_values(values[k] for k in unknown)}.")
        meanings |= {value_key(values[k]): NEGATIVE for k in unknown}
    elif unknown:
        flags = "--positive, --negative or --unlabeled, or pass --negative-rest"
        flags = "--order" if target.order else flags
        raise ValueError(
            f"{table.source}: column {table.names[first]!r} holds values with no "
            f"meaning given: {show_values(values[k] for k in unknown)}, first on "
            f"{table.unit} {chunk.lines[np.argmax(places == unknown[0])]}. Name each "
            f"with {flags}."
        )
    codes = np.array([meanings[value_key(value)] for value in values])[places]
    if codes.min() == codes.max() and not allow_one_kind:
        raise ValueError(
            f"{table.source}: column {table.names[first]!r} holds only "
            f"{show_values(values)}, so there is nothing to rank. Give rows of at "
            "least two kinds."
        )
    return np.c_[codes, _bag_numbers(table, chunk, bags[0], codes)] if bags else codes


def _class_name(text: str) -> str:
    """As it is written, but for the ".0" that a column with gaps gets from pandas."""
    return value_key(text) if value_key(text).lstrip("-").isdecimal() else text.strip()


def _distinct(table: Table, chunk: Chunk, position: int) -> tuple[list[str], Array]:
    text = as_text(chunk.columns[position], table.names[position])
    encoded = text.dictionary_encode()
    return encoded.dictionary.to_pylist(), np.asarray(encoded.indices.cast(pa.int64()))


def read_bag_numbers(table: Table, chunk: Chunk, name: str) -> Array:
    """Each row's bag, numbered as they first appear."""
    (position,) = table.find([name])
    ids, bags = _distinct(table, chunk, position)
    if "" in ids:
        row = int(np.argmax(bags == ids.index("")))
        raise ValueError(f"{table.cell(chunk, position, row)}. Give every row a bag.")
    return bags


def _bag_numbers(table: Table, chunk: Chunk, position: int, codes: Array) -> Array:
    bags = read_bag_numbers(table, chunk, table.names[position])
    firsts = np.unique(bags, return_index=True)[1][bags]
    for row in np.flatnonzero(codes != codes[firsts])[:1]:
        raise ValueError(
            f"{table.cell(chunk, position, row)}, a bag that is {SET_NAMES[codes[row]]}"
            f" here but {SET_NAMES[codes[firsts[row]]]} on {table.unit} "
            f"{chunk.lines[firsts[row]]}. Repeat a bag's one label on all its rows."
        )
    return bags


def has_column(table: Table, name: str | None) -> bool:
    return name is not None and name_key(name) in map(name_key, table.names)


def read_keys(table: Table, chunk: Chunk, name: str) -> Array:
    """Each row's value, in a form that spelling does not change; "" if missing."""
    values, places = _distinct(table, chunk, table.find([name])[0])
    keys = ["" if key in MISSING else key for key in map(value_key, values)]
    return np.array(keys, dtype=object)[places]


def read_marks(table: Table, chunk: Chunk, name: str) -> Array:
    """The mask of reviewed rows, from a column of yes and no or blank."""
    marks = read_channels(table, chunk, name)
    for row in np.flatnonzero((marks != "") & (marks != "yes"))[:1]:
        raise ValueError(
            f"{table.cell(chunk, table.find([name])[0], row)}. Write yes for a "
            "reviewed row, and no or nothing for the others."
        )
    return marks == "yes"


def read_channels(table: Table, chunk: Chunk, name: str) -> Array:
    """What flagged each row: "yes", the name of a channel, or "" for nothing."""
    keys, places = np.unique(read_keys(table, chunk, name), return_inverse=True)
    names = [_YES_AND_NO.get(loose_key(key), key) for key in keys]
    if "x" in keys and names.count("yes") > 1:
        raise ValueError(
            f"{table.source}: column {name!r} holds x beside another word for yes, so "
            "x could mean no. Write yes or no."
        )
    return np.array(names, dtype=object)[places]


def number_groups(keys: Array) -> Array:
    """A number for each row's group. A row with none is a group of its own."""
    numbers = np.unique(keys, return_inverse=True)[1]
    return np.where(keys == "", len(keys) + np.arange(len(keys)), numbers)


def sizes(target: Target, y: Array) -> dict[str, int]:
    """The rows, or bags, of each set."""
    if target.each:
        n_labelled = sum(name is not None for name in y)
        return {"labelled": n_labelled, "unlabeled": len(y) - n_labelled}
    if target.set is not None:
        ids, counts = np.unique(y, return_counts=True)
        names = [target.order[k] if target.order else f"{k:.15g}" for k in ids]
        return dict(zip(names, counts.tolist(), strict=True))
    codes = y if y.ndim == 1 else y[np.unique(y[:, 1], return_index=True)[1], 0]
    return {name: int(np.sum(codes == code)) for code, name in SET_NAMES.items()}


def describe(target: Target, y: Array) -> str:
    counts = sizes(target, y)
    if target.set is not None:
        listed = [f"{name} ({count:,})" for name, count in counts.items()]
        listed = listed if len(listed) <= 12 else [*listed[:6], "...", *listed[-5:]]
        return f"Sets, fewest positives first: {', '.join(listed)}"
    listed = [f"{count:,} {name}" for name, count in counts.items()]
    return f"{'Bags' if target.bag else 'Rows'}: {', '.join(listed)}"


def two_sides(target: Target, y: Array) -> tuple[Array, str]:
    """The labels that an AUC is measured on, and what it compares."""
    if target.set is not None:
        ids, counts = np.unique(y, return_counts=True)
        cut = ids[np.abs(counts.cumsum()[:-1] - len(y) / 2).argmin()]
        return np.where(y > cut, 1, -1), "the upper half of the sets against the lower"
    codes = y if y.ndim == 1 else y[:, 0]
    high, low = SET_NAMES[codes.max()], SET_NAMES[codes.min()]
    return y, f"{high} against {low} {'bags' if target.bag else 'rows'}"
