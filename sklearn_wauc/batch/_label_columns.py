"""From the columns that hold labels, and the marks of how they arose, to arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from .._files import Chunk, FeatureReader, FileOptions, Table, as_text, note
from .._labels import NEGATIVE, SET_NAMES, UNLABELED, show_values
from .._tables import MISSING, NUMBER, Faults, loose_key, value_key
from ._id_lists import LISTED

_YES_AND_NO = dict.fromkeys(["1", "y", "x"], "yes") | dict.fromkeys(["0", "n"], "")


def listed(values: Any) -> tuple[str, ...]:
    """One value or several, as text."""
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return tuple(map(str, [values] if is_one else values))


@dataclass(frozen=True)
class LabelColumns:
    """Where a table's labels are, and what they mean. A model remembers them.

    Parameters
    ----------
    label : str, default=None
        The column of labels. A blank in it means unlabeled.
    positive, negative, unlabeled : value or list of values, default=()
        The labels to rank high, to rank low, and that say nothing.
    bag : str, default=None
        The column of bag ids, if the labels are those of bags.
    set : str, default=None
        In place of labels, a column of numbers that rise with the share of positives.
    order : list of str, default=()
        For named sets, the names from the lowest share up.
    negative_rest : bool, default=False
        Whether all other labels rank low.
    each : bool, default=False
        In place of `positive`: rank every class.
    positives, negatives : str, path-like or data frame, default=None
        In place of a column of labels: a list of the ids of such rows.
    """

    label: str | None = None
    _: KW_ONLY
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    unlabeled: Sequence[str] = ()
    bag: str | None = None
    set: str | None = None
    order: Sequence[str] = ()
    negative_rest: bool = False
    each: bool = False
    positives: Any = None
    negatives: Any = None

    def __post_init__(self) -> None:
        for name in *SET_NAMES.values(), "order":
            object.__setattr__(self, name, listed(getattr(self, name)))


def without_lists(given: LabelColumns | None) -> tuple[LabelColumns, dict[str, Any]]:
    """The labels as a column that `with_listed_labels` will add, and its lists."""
    given = given or LabelColumns()
    lists = {"positive": given.positives, "negative": given.negatives}
    rest = replace(given, positives=None, negatives=None)
    if given.positives is None and given.negatives is None:
        return rest, {}
    if rest != LabelColumns() or given.positives is None:
        raise ValueError(
            "--positives, with any --negatives, takes the place of --label and its "
            "flags. Give one or the other."
        )
    return LabelColumns(LISTED, positive=["positive"], negative=["negative"]), lists


def require_lists(target: LabelColumns, lists: dict[str, Any], model: str) -> None:
    if target.label == LISTED and not lists:
        raise ValueError(
            f"{model} was fitted on a list of ids, which it does not keep. Pass that "
            "with --positives; or to review a table with no known rows, pass "
            "--no-label."
        )


def overruled(known: LabelColumns, given: LabelColumns | None) -> LabelColumns:
    """A model's own, with any given. A value's new meaning replaces its old one."""
    given = given or LabelColumns()
    changes = {name: value for name, value in asdict(given).items() if value}
    new: dict[str, Any] = {}
    if given.set:
        new = {"label": None, "bag": None} | dict.fromkeys(SET_NAMES.values(), ())
        new |= {"negative_rest": False, "each": False}
    elif given.label:
        new = {"set": None, "order": ()}
        if given.label != known.label and given.positive:
            new["bag"] = None  # other labels are those of rows, unless a bag is given
    taken = [value_key(v) for n in SET_NAMES.values() for v in getattr(given, n)]
    for name in SET_NAMES.values():
        new.setdefault(
            name, [v for v in getattr(known, name) if value_key(v) not in taken]
        )
    return replace(known, **new | changes)


def of_class(target: LabelColumns, name: str) -> LabelColumns:
    """One class of ``--each`` against the others."""
    return replace(target, positive=[name], negative_rest=True, each=False)


def check_label_columns(target: LabelColumns, may_lack_labels: bool = False) -> None:
    has_meanings = target.positive or target.negative or target.negative_rest
    if target.each and (has_meanings or target.bag or target.set):
        raise ValueError(
            "--each ranks every class of --label, so it goes with no --positive, "
            "--negative, --bag or --set."
        )
    if target.set is None and target.label and not (target.positive or target.each):
        raise ValueError(
            "Say which label is to rank highest: --label COLUMN --positive VALUE. "
            "Or rank every class with --each."
        )
    if (
        target.set is None
        and not target.label
        and (has_meanings or not may_lack_labels)
    ):
        raise ValueError(
            "Say where the labels are: --label COLUMN --positive VALUE, or --positives "
            "FILE; or with no labels, --rule COLUMN for rules' votes or --set COLUMN "
            "for sets. With none of these, --novelty ranks the rows by how unusual "
            "they are; check the top with 'review', and fit again with --verdicts."
        )
    labels = (
        target.label,
        target.bag,
        target.positive,
        target.negative,
        target.unlabeled,
    )
    if target.set is not None and any(labels):
        raise ValueError("--set takes the place of labels and bags. Give only one.")
    if target.order and target.set is None:
        raise ValueError("--order ranks the values of --set. Give both.")


def named_columns(target: LabelColumns) -> list[str]:
    return [name for name in (target.label, target.bag, target.set) if name is not None]


def _meanings(target: LabelColumns) -> dict[str, int]:
    given: dict[str, int] = {}
    pairs = [(v, code) for code, n in SET_NAMES.items() for v in getattr(target, n)]
    for value, code in pairs + [(v, k) for k, v in enumerate(target.order)]:
        if given.setdefault(value_key(value), code) != code:
            raise ValueError(f"{value!r} is given two meanings. Keep one.")
    return given if target.order else dict.fromkeys(MISSING, UNLABELED) | given


def read_target(
    target: LabelColumns,
    table: Table,
    chunk: Chunk,
    mark: str | None,
    allow_one_kind: bool = False,
) -> Array:
    """Label codes, [code, bag number], set ids or classes, from whole columns."""
    first, *bags = table.find(named_columns(target))
    if target.set is not None and not target.order:
        advice = "; or rank named sets with --order NAME --order NAME, lowest first"
        settings = FileOptions(decimal=mark)
        reader = FeatureReader(
            table, {target.set: {"kind": NUMBER}}, settings, Faults(advice=advice)
        )
        ids = reader.read(chunk)[0].to_numpy()
        for row in np.flatnonzero(np.isnan(ids))[:1]:
            raise ValueError(f"{table.cell(chunk, first, row)}. Give every row a set.")
        return ids
    values, places = _distinct(table, chunk, first)
    meanings = _meanings(target)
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
        note(f"taken as negative: {show_values(values[k] for k in unknown)}.")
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


def sizes(target: LabelColumns, y: Array) -> dict[str, int]:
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


def describe(target: LabelColumns, y: Array) -> str:
    counts = sizes(target, y)
    if target.set is not None:
        listed = [f"{name} ({count:,})" for name, count in counts.items()]
        listed = listed if len(listed) <= 12 else [*listed[:6], "...", *listed[-5:]]
        return f"Sets, fewest positives first: {', '.join(listed)}"
    listed = [f"{count:,} {name}" for name, count in counts.items()]
    return f"{'Bags' if target.bag else 'Rows'}: {', '.join(listed)}"
