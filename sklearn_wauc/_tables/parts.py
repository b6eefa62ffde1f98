"""The parts of an encoded table. Each is plain data, which outlives any library.

A part has a "feature" and the "columns" that it is made from. `MEASURES` give one
number for each row, and the others a sparse block.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from .._core.data import Layout, weighted_quantiles
from .._core.types import Array, Matrix
from .columns import Column
from .reader import ReadTable
from .schema import CATEGORY, DATE, MIXED, NUMBER, TEXT, VECTOR
from .sharing import fewest_sharing
from .spelling import loose_key
from .text import ANALYSERS, ONLY_NGRAMS, fit_ngrams, ngram_weights
from .vectors import SHORTEST_EMBEDDING

Part = dict[str, Any]

_DAY = 86_400
_LONG_CODE, _MERGED = re.compile(r"-?(\d{16,}|\d(\.\d+)?e\+\d\d)"), -2
_CALENDAR = "month", "day", "weekday", "hour"
MEASURES = "value", "gap", "time", *_CALENDAR, "days since", "frequency", "length"
_FEW_CATEGORIES, _MOST_CATEGORIES = 30, 5000
_MOST_DATES_COMPARED = 5
# In scaling, values are clipped this many widths of the central 90% from the median.
_FARTHEST = 100  # set by hand
# A vector with a coordinate so many times wider than most has several units.
_UNEVEN = 6


def fit_parts(kinds: Mapping[str, str], table: ReadTable, weights: Array) -> list[Part]:
    """The parts, measures first."""
    parts: list[Part] = []
    for name, kind in kinds.items():
        parts += _parts_of(kind, name, table, weights)
    dates = [name for name, kind in kinds.items() if kind == DATE]
    for pair in combinations(dates[:_MOST_DATES_COMPARED], 2):
        parts.append({"feature": "days since", "columns": list(pair)})
    kept = []
    for part in parts:
        if part["feature"] in MEASURES and part["feature"] != "gap":
            part |= _scaling(raw_measure(part, table, {}), weights)
            if not part.pop("varies") and part["feature"] not in ("value", "time"):
                continue
        kept.append(part)
    order = ["value", "gap", *MEASURES[2:], "category", *ANALYSERS, VECTOR]
    return sorted(kept, key=lambda part: order.index(part["feature"]))


def _parts_of(kind: str, name: str, table: ReadTable, weights: Array) -> Iterator[Part]:
    def part(feature: str, **state: Any) -> Part:
        return {"feature": feature, "columns": [name], **state}

    if kind in (NUMBER, MIXED, DATE):
        yield from map(part, ["time", *_CALENDAR] if kind == DATE else ["value"])
        if np.isnan(table.values[name]).any():
            yield part("gap")
    if kind in (TEXT, VECTOR) and name in table.values:
        yield part(VECTOR, **_centring(table.values[name], weights))
    if kind in (NUMBER, DATE, VECTOR):
        return
    spelt, places = table.columns[name].keys
    totals: dict[str, float] = {}
    for key, count in zip(spelt, np.bincount(places, weights, len(spelt)), strict=True):
        totals[key] = totals.get(key, 0) + count
    keys = sorted(key for key, count in totals.items() if count)
    counts = np.array([totals[key] for key in keys])
    if kind == TEXT:
        yield part("length")
        for unit in ANALYSERS:
            if state := fit_ngrams(unit, keys, counts):
                yield part(unit, **state)
        return
    are_many, fewest = len(keys) > _FEW_CATEGORIES, fewest_sharing(counts.sum())
    # A rare value teaches little but that it is rare, and may be somebody's own.
    kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
    kept = kept[counts[kept] > (max(fewest, 1.5) if are_many else fewest)]
    keys, counts = [keys[k] for k in kept], counts[kept]
    if are_many and kind == CATEGORY:
        yield part("frequency", keys=np.array(keys, dtype=str), counts=counts)
    yield part("category", keys=np.array(keys, dtype=str))


def _centring(vectors: Array, weights: Array) -> Part:
    """What gives vectors a mean of zero, and a mean squared length of one."""
    present = np.isfinite(vectors).all(axis=1)
    vectors, shares = vectors[present], weights[present] / weights[present].sum()
    centre = shares @ vectors
    spreads = np.sqrt(shares @ np.square(vectors - centre))
    usual, units = np.median(spreads), np.ones(len(spreads))
    if spreads.max() > _UNEVEN * usual > 0:
        units = np.maximum(spreads, usual / 1000)
    return {"centre": centre, "scale": units * (np.linalg.norm(spreads / units) or 1)}


def _vector_block(part: Part, table: ReadTable) -> Array:
    """A row with no vector has the mean one."""
    name, width = part["columns"][0], len(part["centre"])
    vectors = table.values.get(name)
    if vectors is None or not vectors.shape[1]:
        return np.zeros((table.shape[0], width))
    if vectors.shape[1] != width:
        raise ValueError(
            f"Column {name!r} had vectors of {width} numbers in fitting, and "
            f"now has others, of length {vectors.shape[1]}. Make them as before."
        )
    return np.nan_to_num((vectors - part["centre"]) / part["scale"])


def _scaling(values: Array, weights: Array) -> Part:
    """The median, mean and deviation. A wild value counts as only a large one."""
    present = ~np.isnan(values)
    if not present.any():
        return {"fill": 0.0, "centre": 0.0, "scale": 1.0, "varies": False}
    known, mass = values[present], weights[present]
    low, median, high = weighted_quantiles(known, mass, np.array([0.05, 0.5, 0.95]))
    reach = _FARTHEST * (high - low) or np.inf
    offsets = np.clip(np.where(present, values - median, 0), -reach, reach)
    unit = np.abs(offsets).max() or 1.0  # so that no square overflows
    mean = np.average(offsets / unit, weights=weights)
    scale = unit * np.sqrt(np.average((offsets / unit - mean) ** 2, weights=weights))
    found = {"fill": median, "centre": median + unit * mean, "scale": scale or 1.0}
    return {name: float(value) for name, value in found.items()} | {"varies": scale > 0}


def raw_measure(part: Part, table: ReadTable, codes: Mapping[str, Array]) -> Array:
    """Before scaling, with NaN for gaps. ``codes`` are any known of the categories."""
    feature, name, columns = part["feature"], part["columns"][0], table.columns
    if feature == "frequency":
        known = codes.get(name)
        known = (
            CategoryIndex(part["keys"]).codes(columns[name]) if known is None else known
        )
        return np.log(np.append(part["counts"], 1)[known])
    if feature == "length" and ONLY_NGRAMS.get():
        return np.full(table.shape[0], np.nan)
    if feature == "length":
        keys, places = columns[name].keys
        return np.log1p(list(map(len, keys)))[places]
    numbers = np.asarray(table.values[name], dtype=float)
    if feature in _CALENDAR:
        numbers = table.clocks.get(name, numbers)
    if feature == "days since":
        return (table.values[part["columns"][1]] - numbers) / _DAY
    if feature in ("month", "day"):
        days = np.nan_to_num(numbers // _DAY).astype(np.int64).astype("M8[D]")
        months = days.astype("M8[M]")
        found = days - months if feature == "day" else months.astype(int) % 12
        return np.where(np.isnan(numbers), np.nan, found.astype(float) + 1)
    if feature == "weekday":
        return (numbers // _DAY + 3) % 7
    return numbers % _DAY / 3600 if feature == "hour" else numbers


class CategoryIndex:
    """Finds a column's cells among the categories of fitting."""

    def __init__(self, keys: Array) -> None:
        self._exact = {key: code for code, key in enumerate(keys.tolist())}
        self._loose = {loose_key(key): code for key, code in self._exact.items()}
        # A gap turns long codes into floats, in which several may have become one.
        self._rounded: dict[float, int] = {}
        for key, code in self._exact.items():
            if _LONG_CODE.fullmatch(key):
                self._rounded[float(key)] = (
                    _MERGED if float(key) in self._rounded else code
                )
        self._has_floats = any("e+" in key for key in self._exact)

    def codes(self, column: Column) -> Array:
        """Each row's place among the categories; -1 if it is none of them."""
        (keys, places), exact, loose = column.keys, self._exact, self._loose
        codes = [exact[k] if k in exact else loose.get(loose_key(k), -1) for k in keys]
        for place, key in enumerate(keys if self._rounded else ()):
            if _LONG_CODE.fullmatch(key) and (self._has_floats or "e+" in key):
                codes[place] = self._rounded.get(float(key), -1)
        if self._rounded and _MERGED in codes:
            raise ValueError(
                f"Column {column.name!r} holds codes too long for floats, and some "
                "have merged. Read it as text or as pandas' Int64."
            )
        return np.array(codes, dtype=np.int32)[places]


def block(part: Part, table: ReadTable) -> Matrix:
    """The sparse columns of a part of vectors or n-grams."""
    if part["feature"] == VECTOR:
        return sparse.csr_array(_vector_block(part, table))
    keys, places = table.columns[part["columns"][0]].keys
    return ngram_weights(part, keys)[places]


def output_names(part: Part, names: Mapping[str, str]) -> list[str]:
    """The names of a part's columns, where ``names`` renames the table's."""
    feature, sources = part["feature"], [names[name] for name in part["columns"]]
    if feature == "category":
        return [f"{sources[0]}={key}" for key in part["keys"]]
    if feature in ANALYSERS:
        return [
            f"{sources[0]} {feature} {text!r}" for text in part["ngrams"].split("\n")
        ]
    if feature == VECTOR:
        return [f"{sources[0]} [{k}]" for k in range(width_of(part))]
    if feature == "days since":
        return [f"{sources[1]} (days since {sources[0]})"]
    return [sources[0] if feature == "value" else f"{sources[0]} ({feature})"]


def width_of(part: Part) -> int:
    """How many columns a part has."""
    if part["feature"] in MEASURES:
        return 1
    if part["feature"] == VECTOR:
        return len(part["centre"])
    return len(part["idf" if part["feature"] in ANALYSERS else "keys"])


def layout_of_parts(parts: list[Part]) -> Layout:
    widths = list(map(width_of, parts))
    features = np.repeat([part["feature"] for part in parts], widths)
    words, characters, vectors, lengths = (
        features == feature for feature in (*ANALYSERS, VECTOR, "length")
    )
    vectors &= np.repeat(widths, widths) >= SHORTEST_EMBEDDING
    sources = np.unique([part["columns"][0] for part in parts], return_inverse=True)[1]
    kinds = map(np.flatnonzero, (words, characters, vectors, lengths))
    return Layout(*kinds)._replace(sources=sources.repeat(widths))
