"""Guessing what a column holds, from its name and its values."""

import re
from typing import NamedTuple

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .columns import Column
from .compound import has_serials, has_tags
from .dates import DateStyle, by_pattern, from_counts, parse_date
from .identifiers import (
    Identity,
    are_padded_codes,
    identity_of_codes,
    identity_of_numbers,
    is_id_name,
)
from .numbers import COMMA, EXACT_FLOATS, POINT, find_unit, parse_number
from .numeric_dates import are_dates
from .reader import read_cells
from .schema import (
    CATEGORY,
    DATE,
    EMPTY,
    IDENTIFIER,
    MIXED,
    NUMBER,
    TEXT,
    VECTOR,
    Votes,
)
from .text import count_words
from .vectors import SHORTEST_EMBEDDING, parse_vector, refuse_cut_short

_FEW_ROWS = 20  # with fewer, any column may well have no repeats
_PROBED = 2000
# The thresholds of the guesses. All were set by hand.
_DATE_SHARE, _NUMBER_SHARE = 0.9, 0.5  # of the rows, which must parse as such
_UNIQUE_SHARE = 0.95  # distinct values per row, above which a column has no repeats
_VARIED_SHARE = 0.25  # the same, above which it seldom repeats
_FEW_MEASURES = 10  # values such as "4G" and "36 months" are categories if so few
_MANY_PHRASES = 100
_STRAY_WORDS = 0.001  # a share of the rows
_TEXT_WORDS, _VARIED_TEXT_WORDS = 4, 2  # the least mean length of free text


class GuessedKind(NamedTuple):
    kind: str
    reason: str
    #: Whether the column is left out on grounds that could be wrong.
    is_doubtful: bool = False


_PLAIN = GuessedKind(NUMBER, "it holds numbers")
_VECTORS = GuessedKind(VECTOR, "it holds vectors")
_PACKED = GuessedKind(DATE, "it holds dates that are written as numbers")
_EMPTY = GuessedKind(EMPTY, "it has no values", is_doubtful=True)


def has_pattern(column: Column, pattern: str) -> bool:
    """Whether nearly all of a column's values are dates of the user's format."""
    texts = [text for text in thin(column.keys[0], at_most=_PROBED // 10) if text]
    hits = sum(
        by_pattern(text, DateStyle(pattern=pattern)) is not None for text in texts
    )
    return hits > _DATE_SHARE * len(texts)


def guess_kind(column: Column, weights: Array, is_named: bool = True) -> GuessedKind:
    """Numbers that have only a position are never taken for identifiers.

    Weights do not make a value repeat: a row's own id stays its own.
    """
    if column.vectors is not None:
        return _VECTORS if column.vectors.shape[1] else _EMPTY
    if (
        not column.is_declared_category
        and (plain := column.plain_numbers()) is not None
    ):
        return _of_values(column, plain, is_named)
    keys, places = column.keys
    is_value = np.array([key != "" for key in keys])
    counts = np.bincount(places, weights, len(keys)) * is_value
    if not counts.any():
        return _EMPTY
    used = sorted(np.flatnonzero(counts).tolist(), key=keys.__getitem__)
    probed = thin(used, at_most=_PROBED)
    texts, mass = [column.spellings[0][k] for k in probed], counts[probed]
    refuse_cut_short(texts[0], column.name)
    lengths = {len(parse_vector(text) or ()) for text in thin(texts, at_most=50)}
    if len(lengths) == 1 and min(lengths) >= SHORTEST_EMBEDDING:
        return _VECTORS
    dated = _share([_either_date(text) for text in texts], mass)
    unit = find_unit(texts) if len(used) > _FEW_MEASURES and dated < 1 else None
    numeric = _share([_either_number(text, unit) for text in texts], mass)
    if dated > _DATE_SHARE and dated >= numeric:
        return GuessedKind(DATE, "it holds dates or times")
    is_code = column.is_declared_category or are_padded_codes(column.name, texts)
    if is_code and numeric == 1 and are_dates(column, column.numbers(POINT).values):
        return _PACKED
    if numeric > _NUMBER_SHARE and not is_code:
        known, votes = {"kind": NUMBER, "unit": unit}, Votes()
        votes.add(column, known)
        values, is_word, *_ = read_cells(column, known | {"mark": votes.proven()})
        is_bare = unit is None and not any(
            re.search(r"[^\d\s.,+-]", text) for text in texts
        )
        if not is_word.any():
            return _of_values(column, values, is_named and is_bare)
        if not is_id_name(column.name):
            # So few words are typing errors, which are refused as they are read.
            if weights @ is_word <= max(_STRAY_WORDS * weights.sum(), 1):
                return _PLAIN
            reason = f"it holds numbers, and {column.cell(is_word.argmax())}"
            return GuessedKind(MIXED, reason)
    return _of_words(column, texts, len(used), int(is_value[places].sum()))


def may_count_rows(column: Column, guess: GuessedKind) -> bool:
    """Whether these could be some of the values of a column that numbers the rows."""
    return guess == _PLAIN and len(np.unique(column.codes)) == len(column.codes)


def as_identifier(column: Column, is_named: bool) -> GuessedKind | None:
    """The guess, if it is that of an identifier. Only all its rows show a counter."""
    guess = guess_kind(column, np.ones(len(column.codes)), is_named)
    return guess if guess.kind == IDENTIFIER else None


def _either_date(text: str) -> float | None:
    if " day" in text:
        return None
    found = parse_date(text, DateStyle(False)) or parse_date(text, DateStyle(True))
    return None if found is None else found.seconds


def _either_number(text: str, unit: str | None) -> float | None:
    found = parse_number(text, POINT, unit)
    return parse_number(text, COMMA, unit) if found is None else found


def _share(parsed: list[float | None], mass: Array) -> float:
    """The share that could be parsed, of the rows or else of many distinct values.

    So one word such as "pending" does not hide the rest, however many rows have it.
    """
    is_read = np.isfinite(np.array(parsed, dtype=float))
    is_word = np.array([value is None for value in parsed])
    counts = [mass, np.ones(len(mass))][: 1 + (is_read.sum() > _FEW_MEASURES)]
    return max(float(c @ is_read / (c @ (is_read | is_word) or 1)) for c in counts)


def _as_guess(identity: Identity) -> GuessedKind:
    return GuessedKind(IDENTIFIER, identity.reason, not identity.is_plain)


def _of_values(column: Column, values: Array, may_be_id: bool) -> GuessedKind:
    present = values[~np.isnan(values)]
    if not len(present):
        return _EMPTY
    if column.is_date:
        return GuessedKind(DATE, "it holds dates")
    if may_be_id and are_dates(column, present):
        return _PACKED
    if may_be_id and EXACT_FLOATS <= np.median(abs(thin(present, at_most=99))) < 1e24:
        return _of_long_codes(column, present)
    has_fractions = (present[:100] != np.round(present[:100])).any()
    if column.is_duration or has_fractions or not may_be_id:
        return _PLAIN
    distinct = np.unique(present)
    if (distinct != np.round(distinct)).any() or np.isinf(distinct).any():
        return _PLAIN
    is_unique = len(distinct) > _UNIQUE_SHARE * len(present)
    is_varied = len(distinct) > max(_VARIED_SHARE * len(values), _FEW_ROWS)
    if identity := identity_of_numbers(column.name, present, is_unique, is_varied):
        return _as_guess(identity)
    if is_id_name(column.name):
        return GuessedKind(CATEGORY, "it is named like a code")
    return _PLAIN


def _of_long_codes(column: Column, values: Array) -> GuessedKind:
    """Whole numbers that no float can hold are no amounts."""
    distinct, n_rows = set(column.keys[0]) - {""}, int((~column.is_missing).sum())
    is_rounded = column.values is not None and column.values.dtype.kind == "f"
    if len(distinct) > max(_UNIQUE_SHARE * n_rows, _FEW_ROWS):
        # Unix time in nanoseconds is as long as a code.
        is_measure = is_rounded or np.isfinite(from_counts(values, 2020)).all()
        is_amount = is_measure and not is_id_name(column.name)
        reason = "it holds a different long code in nearly every row"
        return _PLAIN if is_amount else GuessedKind(IDENTIFIER, reason)
    if is_rounded:
        codes = np.unique(column.values[np.isfinite(column.values)])
        if len(codes) == 1 or (np.diff(codes) < 3 * np.spacing(abs(codes[1:]))).any():
            raise ValueError(
                f"Column {column.name!r} holds codes too long for floats, so some may "
                "have merged. Read it as text or as pandas' Int64, or drop it."
            )
    return GuessedKind(CATEGORY, "it holds codes too long for a number")


def _of_words(
    column: Column, texts: list[str], n_distinct: int, n_rows: int
) -> GuessedKind:
    is_unique = n_distinct > _UNIQUE_SHARE * n_rows
    is_varied = n_distinct > max(_VARIED_SHARE * n_rows, _FEW_ROWS)
    words = float(np.mean(list(map(count_words, texts))))
    if has_tags(column):
        return GuessedKind(TEXT, "it holds several tags in a cell")
    if words < _TEXT_WORDS and has_serials(column):
        return GuessedKind(CATEGORY, "it holds words that are joined to a number")
    if identity := identity_of_codes(column.name, texts, words, is_unique, is_varied):
        return _as_guess(identity)
    if is_unique and n_rows >= _FEW_ROWS:
        return GuessedKind(TEXT, "nearly every row has its own words")
    if (n_distinct > _MANY_PHRASES or is_varied or is_unique) and words >= (
        _VARIED_TEXT_WORDS if is_varied else _TEXT_WORDS
    ):
        return GuessedKind(TEXT, "it holds many different phrases")
    return GuessedKind(CATEGORY, f"it holds {n_distinct:,} different values")
