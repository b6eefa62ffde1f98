"""Guessing what a column holds, from its name and its values."""

import re
from typing import NamedTuple

import numpy as np

from .._core.data import thin
from .._core.types import Array
from ._columns import Column
from ._dates import parse_date
from ._numbers import find_mark, parse_number

NUMBER, CATEGORY, DATE, TEXT = "number", "category", "date", "text"
#: Read both ways: "3" is near "4", and "never" is a category.
MIXED = "number and category"
IDENTIFIER, EMPTY, DROPPED = "identifier", "empty", "dropped"

_OWNERS = (
    "account|acct|case|claim|client|cust|customer|employee|invoice|member|order|"
    "patient|phone|policy|record|row|serial|ticket|transaction|user"
)
_NUMBERED = r"(number|num|nbr|no|nr|#)\.?"
_ID_NAME = re.compile(
    rf"(?i:(^|[^a-z])(id|uuid|guid|key)$|^id[ _.-]|({_OWNERS})[ _.-]?({_NUMBERED}|id)$)"
    r"|[a-z]I[dD]$"
)
_MAYBE_ID_NAME = re.compile(rf"(?i)(^|[^a-z])({_NUMBERED}|{_OWNERS}|index|code)$")
_INDEX_NAME = re.compile(r"(?i)|unnamed: \d+(\.\d+)?|__index_level_\d+__|level_0")
_FEW_ROWS = 20  # with fewer, any column may well have no repeats
_PROBED = 2000
# The thresholds of the guesses. All were set by hand.
_DATE_SHARE, _NUMBER_SHARE = 0.9, 0.5  # of the rows, which must parse as such
_UNIQUE_SHARE = 0.95  # distinct values per row, above which a column has no repeats
_VARIED_SHARE = 0.25  # the same, above which it seldom repeats
_INDEX_RANGE = 1.5  # whole numbers that span less, per row, number the rows
_CODED_SHARE, _CODE_WORDS = 0.8, 1.5  # codes: more have a digit, and fewer words
_FEW_TEMPLATES, _TEMPLATE_WORDS = 3, 4  # or they differ only in digits, and are short
_MANY_PHRASES = 100
_TEXT_WORDS, _VARIED_TEXT_WORDS = 4, 2  # the least mean length of free text


class Guess(NamedTuple):
    kind: str
    reason: str


_PLAIN = Guess(NUMBER, "it holds numbers")


def guess_kind(column: Column, weights: Array, is_named: bool = True) -> Guess:
    """Columns that have only a position are never taken for identifiers."""
    if column.values is not None:
        present = ~np.isnan(column.values)
        if not present.any():
            return Guess(EMPTY, "it has no values")
        if column.is_date:
            return Guess(DATE, "it holds dates")
        return (
            _of_numbers(column.name, column.values[present], weights, present)
            if is_named
            else _PLAIN
        )
    keys, places = column.keys
    counts = np.bincount(places, weights, len(keys)) * [key != "" for key in keys]
    if not counts.any():
        return Guess(EMPTY, "it has no values")
    used = sorted(np.flatnonzero(counts).tolist(), key=keys.__getitem__)
    probed = thin(used, at_most=_PROBED)
    texts, mass = [column.texts[k] for k in probed], counts[probed]
    dates = [parse_date(t, False) or parse_date(t, True) for t in texts]
    if _share(dates, mass) > _DATE_SHARE:
        return Guess(DATE, "it holds dates or times")
    mark = find_mark(texts) or "."
    numeric = _share([parse_number(text, mark) for text in texts], mass)
    padded = any(re.fullmatch(r"0\d+", text.strip()) for text in texts)
    if numeric > _NUMBER_SHARE and not (padded or column.is_declared_category):
        values, is_word = column.numbers(mark)
        if not is_word.any():
            return guess_kind(Column(column.name, values), weights, is_named)
        if not _ID_NAME.search(column.name):
            return Guess(
                MIXED, f"it holds numbers, and {column.cell(is_word.argmax())}"
            )
    return _of_words(column, texts, len(used), counts.sum())


def _share(parsed: list[float | None], mass: Array) -> float:
    """The share of the rows with a value whose text could be parsed."""
    read = mass @ np.isfinite(np.array(parsed, dtype=float))
    return float(read / ((read + mass @ [value is None for value in parsed]) or 1))


def _of_numbers(name: str, values: Array, weights: Array, present: Array) -> Guess:
    if (values[:100] != np.round(values[:100])).any():
        return _PLAIN
    distinct, n_rows = np.unique(values), weights[present].sum()
    if (distinct != np.round(distinct)).any():
        return _PLAIN
    if _INDEX_NAME.fullmatch(name):
        return Guess(IDENTIFIER, "it is the index that a data frame was saved with")
    unique = len(distinct) > _UNIQUE_SHARE * n_rows
    if _ID_NAME.search(name):
        if unique or len(distinct) > max(_VARIED_SHARE * weights.sum(), _FEW_ROWS):
            return Guess(IDENTIFIER, "it is named like one, and seldom repeats")
        return Guess(CATEGORY, "it is named like a code")
    if unique and n_rows >= _FEW_ROWS:
        if _MAYBE_ID_NAME.search(name):
            return Guess(IDENTIFIER, "it is named like one, and seldom repeats")
        if (
            len(distinct) == n_rows
            and np.ptp(distinct.astype(float)) < _INDEX_RANGE * n_rows
        ):
            return Guess(IDENTIFIER, "it numbers the rows")
    return _PLAIN


def _of_words(
    column: Column, texts: list[str], n_distinct: int, n_rows: float
) -> Guess:
    unique = n_distinct > _UNIQUE_SHARE * n_rows
    rare = n_distinct > max(_VARIED_SHARE * n_rows, _FEW_ROWS)
    if _INDEX_NAME.fullmatch(column.name) and unique:
        return Guess(IDENTIFIER, "it is the index that a data frame was saved with")
    if (unique or rare) and _ID_NAME.search(column.name):
        return Guess(IDENTIFIER, "it is named like one, and seldom repeats")
    # Some scripts put no spaces between words, and addresses have other marks.
    words = np.mean(
        [len(re.findall(r"[\u2e80-\ud7ff]|\S+?(?:\s|$|/|@)", t)) for t in texts]
    )
    if unique and n_rows >= _FEW_ROWS:
        templates = {re.sub(r"\d+", "", text) for text in texts}
        coded = np.mean([bool(re.search(r"\d", text)) for text in texts]) > _CODED_SHARE
        if (coded and words < _CODE_WORDS) or (
            len(templates) <= _FEW_TEMPLATES and words < _TEMPLATE_WORDS
        ):
            return Guess(IDENTIFIER, "it holds a different code in nearly every row")
        return Guess(TEXT, "nearly every row has its own words")
    varied = n_distinct > _MANY_PHRASES or rare or unique
    if (
        varied
        and words >= (_VARIED_TEXT_WORDS if rare else _TEXT_WORDS)
        and not column.is_declared_category
    ):
        return Guess(TEXT, "it holds many different phrases")
    return Guess(CATEGORY, f"it holds {n_distinct:,} different values")
