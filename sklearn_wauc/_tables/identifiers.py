"""Whether a column only tells the rows apart, so that a model must not see it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._core.types import Array

_OWNERS = (
    "account|acct|case|claim|client|cust|customer|employee|invoice|loan|member|order|"
    "patient|phone|policy|record|row|serial|ticket|transaction|user"
)
_NUMBERED = r"(number|num|nbr|no|nr|#)\.?"
_ID_NAME = re.compile(
    rf"(?i:(^|[^a-z])(id|uuid|guid|key)$|^id[ _.-]|({_OWNERS})[ _.-]?({_NUMBERED}|id)$)"
    r"|[a-z]I[dD]$"
)
#: These name measurements too, as in "claim" and "price index", so values must agree.
_MAYBE_ID_NAME = re.compile(
    rf"(?i)^({_OWNERS}|index|idx)$|(^|[^a-z])({_NUMBERED}|code|ref|reference)$"
    r"|(^|[^a-z])(counter|mrn|pk|seq|sequence)$|(nr|nummer)$"
)
_PEOPLE = (
    "account|applicant|borrower|buyer|client|cust|customer|device|employee|family|"
    "household|member|participant|patient|person|player|respondent|student|subject|"
    "subscriber|user"
)
_OWNER_NAME = re.compile(
    rf"(?i)({_PEOPLE})$|({_PEOPLE}|{_OWNERS}|card|session)[ _.-]?({_NUMBERED}|id|code|"
    r"key|name|ref)$"
)
_PERSONS_NAME = re.compile(rf"(?i)({_PEOPLE}|first|last|full|given|sur)[ _.-]?name$")
_SECRET_NAME = re.compile(
    r"(?i)social|ssn|medicare|insurance|iban|passport|national|licen[cs]e|phone|mobile|mail|secret|token|"
    r"password|(^|[^a-z])(api|bank|card|nhs|sin|tax)($|[^a-z])"
)
_INDEX_NAME = re.compile(r"(?i)|unnamed: \d+(\.\d+)?|__index_level_\d+__|level_0")
_MEASURE_NAME = re.compile(
    r"(?i:(^|[^a-z])(year|yr|age|month|week|day|hour|minute|second|time|period|"
    r"amount|cost|price|count|size|score)s?([^a-z]|$))|[a-z](Year|Age|Day|Amount)"
)
_YEARS, _LATE_YEAR = (1500, 2200), 1950
_FEW_ROWS = 20  # with fewer, any column may well have no repeats
# Set by hand.
_INDEX_RANGE = 1.5  # whole numbers that span less, per row, number the rows
_CODED_SHARE, _CODE_WORDS = 0.8, 1.5  # codes: more have a digit, and fewer words
_FEW_TEMPLATES, _TEMPLATE_WORDS = 3, 4  # or they differ only in digits, and are short
_PADDED_SHARE = 0.05  # of codes of several lengths, which have a leading zero
_LONG_CODE = 100_000  # numbers of one length from here are codes, and not amounts


class Identity(NamedTuple):
    reason: str
    #: Whether anybody would agree, so that leaving the column out needs no warning.
    is_plain: bool = True


_INDEX = Identity("it is the index that a data frame was saved with")
_NAMED = Identity("it is named like one, and seldom repeats")


def is_id_name(name: str) -> bool:
    return _ID_NAME.search(_stem(name)) is not None


def _stem(name: str) -> str:
    """Without what a join or a repeated header adds."""
    return re.sub(r"(_x|_y|_left|_right|\.\d)$", "", name.strip())


def are_padded_codes(name: str, texts: list[str]) -> bool:
    """Whether leading zeros are a habit of these distinct values, as of postcodes."""
    n_padded = sum(bool(re.fullmatch(r"0\d+", text.strip())) for text in texts)
    if not n_padded or _MEASURE_NAME.search(name):
        return False
    n_alike = np.bincount([len(text.strip()) for text in texts]).max()
    is_one_length = n_padded > 1 and n_alike > _CODED_SHARE * len(texts)
    return bool(is_one_length or n_padded > _PADDED_SHARE * len(texts))


def identity_of_numbers(
    name: str, values: Array, is_unique: bool, is_varied: bool
) -> Identity | None:
    """Why a column of whole numbers is an identifier, if it is one."""
    if _INDEX_NAME.fullmatch(name):
        return _INDEX
    if is_id_name(name):
        return _NAMED if is_unique or is_varied else None
    if not is_unique or len(values) < _FEW_ROWS or _MEASURE_NAME.search(name):
        return None
    low, high = float(values.min()), float(values.max())
    is_dense, is_sorted = (
        high - low < _INDEX_RANGE * len(values),
        values[1:] > values[:-1],
    )
    if name.casefold().endswith("id") and is_sorted.all():
        return _NAMED._replace(is_plain=False)
    if _MAYBE_ID_NAME.search(_stem(name)):
        if is_dense or is_sorted.all():
            return _NAMED
        if low > 0 and (len(str(int(low))) == len(str(int(high))) or low >= _LONG_CODE):
            return _NAMED._replace(is_plain=low >= _LONG_CODE)
    are_years = _YEARS[0] <= low and _LATE_YEAR <= high <= _YEARS[1]
    if is_dense and not are_years and len(np.unique(values)) == len(values):
        return Identity("it numbers the rows", low in (0, 1) and bool(is_sorted.all()))
    return None


def identity_of_codes(
    name: str, texts: list[str], words: float, is_unique: bool, is_varied: bool
) -> Identity | None:
    """The same for distinct ``texts``, which have so many ``words`` on average."""
    if is_unique and _INDEX_NAME.fullmatch(name):
        return _INDEX
    if (is_unique or is_varied) and (is_id_name(name) or _PERSONS_NAME.search(name)):
        return _NAMED
    if not is_unique or len(texts) < _FEW_ROWS:
        return None
    templates = {re.sub(r"\d+", "", text) for text in texts}
    is_coded = np.mean([bool(re.search(r"\d", text)) for text in texts]) > _CODED_SHARE
    if (is_coded and words < _CODE_WORDS) or (
        len(templates) <= _FEW_TEMPLATES and words < _TEMPLATE_WORDS
    ):
        is_plain = _MAYBE_ID_NAME.search(_stem(name)) is not None or all(
            re.fullmatch(r"[a-zA-Z]{1,8}[-_#]?\d+|[\da-fA-F-]{32,}", t) for t in texts
        )
        return Identity("it holds a different code in nearly every row", is_plain)
    return None


def names_an_owner(name: str) -> bool:
    """Whether it is that of a person or account, whom new rows will mostly not have."""
    return _OWNER_NAME.search(_stem(name)) is not None


def id_to_show(names: Sequence[str]) -> list[str]:
    """Of the columns left out as identifiers, at most one that a reviewer can go by.

    It must be named as an id or be a frame's index. Any other may be a secret.
    """

    def fitness(name: str) -> int:
        if _SECRET_NAME.search(name) or _PERSONS_NAME.search(name):
            return 0
        is_named = is_id_name(name) or names_an_owner(name)
        return (
            3
            if is_named
            else 2
            if _MAYBE_ID_NAME.search(name)
            else int(_is_index(name))
        )

    best = max(names, key=fitness, default=None)
    return [best] if best is not None and fitness(best) else []


def _is_index(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name) or re.fullmatch(r"column \d+", name))
