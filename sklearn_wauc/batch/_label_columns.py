"""Reading the label, bag, set, flagged and reviewed columns into arrays."""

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
    """Convert one value, or an iterable of values, to a tuple of strings."""
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return tuple(map(str, [values] if is_one else values))


@dataclass(frozen=True)
class LabelColumns:
    """Which columns of a table hold the labels, and what their values mean.

    A model from :func:`fit` stores these settings, so later calls need not repeat them.

    Parameters
    ----------
    label : str, default=None
        The column of labels. A blank in it means unlabeled.
    positive, negative, unlabeled : value or list of values, default=()
        The values of that column that mean positive (to rank high), negative (to rank
        low) and unlabeled.
    bag : str, default=None
        The column of bag ids, if each label applies to a bag of rows and not to a row.
    set : str, default=None
        Instead of labels, a column that assigns each row to a set. Sets with higher
        numbers have a higher share of positives.
    order : list of str, default=()
        For sets that have names and not numbers: the names, from the lowest share of
        positives to the highest.
    negative_rest : bool, default=False
        Whether every label that was not given a meaning counts as negative.
    each : bool, default=False
        Whether to learn a ranking for every class, instead of one for `positive`.
    positives, negatives : str, path-like or data frame, default=None
        Instead of a label column, lists of the ids of the positive rows and of the
        negative rows.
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
    """Separate any lists of ids from the label settings, and return both.

    If there are lists, the settings refer to the column that `with_listed_labels` will
    add.
    """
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
    """Return the model's ``known`` label settings, overridden by those ``given``.

    A label value that is given a new meaning loses its old one.
    """
    given = given or LabelColumns()
    changes = {name: value for name, value in asdict(given).items() if value}
    new: dict[str, Any] = {}
    if given.set:
        new = {"label": None, "bag": None} | dict.fromkeys(SET_NAMES.values(), ())
        new |= {"negative_rest": False, "each": False}
    elif given.label:
        new = {"set": None, "order": ()}
        if given.label != known.label and given.positive:
            new["bag"] = None  # new labels apply to rows, unless --bag is given too
    taken = [value_key(v) for n in SET_NAMES.values() for v in getattr(given, n)]
    for name in SET_NAMES.values():
        new.setdefault(
            name, [v for v in getattr(known, name) if value_key(v) not in taken]
        )
    return replace(known, **new | changes)


def of_class(target: LabelColumns, name: str) -> LabelColumns:
    """Return the settings that rank one class of ``--each`` against the others."""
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
    """Read y from a chunk that holds all the table's rows.

    Each row gets a label code, a pair [code, bag number] for bags, a set id for sets,
    or a class name for ``--each``. ``mark`` is the decimal mark.
    """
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
    }:  # one file format writes True where another writes 1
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
    """Return a class's name, without the ".0" that pandas adds in a float column."""
    return value_key(text) if value_key(text).lstrip("-").isdecimal() else text.strip()


def _distinct(table: Table, chunk: Chunk, position: int) -> tuple[list[str], Array]:
    text = as_text(chunk.columns[position], table.names[position])
    encoded = text.dictionary_encode()
    return encoded.dictionary.to_pylist(), np.asarray(encoded.indices.cast(pa.int64()))


def read_bag_numbers(table: Table, chunk: Chunk, name: str) -> Array:
    """Return each row's bag number. Bags are numbered in order of first appearance."""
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
    """Return each row's value, normalised by `value_key`, or "" if it is missing."""
    values, places = _distinct(table, chunk, table.find([name])[0])
    keys = ["" if key in MISSING else key for key in map(value_key, values)]
    return np.array(keys, dtype=object)[places]


def read_marks(table: Table, chunk: Chunk, name: str) -> Array:
    """Return the mask of reviewed rows, from a column of yes, no and blanks."""
    marks = read_channels(table, chunk, name)
    for row in np.flatnonzero((marks != "") & (marks != "yes"))[:1]:
        raise ValueError(
            f"{table.cell(chunk, table.find([name])[0], row)}. Write yes for a "
            "reviewed row, and no or nothing for the others."
        )
    return marks == "yes"


def read_channels(table: Table, chunk: Chunk, name: str) -> Array:
    """Return what flagged each row: "yes", a channel's name, or "" if nothing did."""
    keys, places = np.unique(read_keys(table, chunk, name), return_inverse=True)
    names = [_YES_AND_NO.get(loose_key(key), key) for key in keys]
    if "x" in keys and names.count("yes") > 1:
        raise ValueError(
            f"{table.source}: column {name!r} holds x beside another word for yes, so "
            "x could mean no. Write yes or no."
        )
    return np.array(names, dtype=object)[places]


def sizes(target: LabelColumns, y: Array) -> dict[str, int]:
    """Count the rows, or the bags, with each kind of label or in each set."""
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
