"""Cells with several parts: lists of tags, and words that are joined to a number."""

import re
from collections import Counter

import numpy as np

from .._core.data import thin
from .columns import Column
from .identifiers import is_id_name, names_an_owner

_SERIAL = re.compile(r"(?<=[*#])[a-z]*\d\w*|\d{3,}", re.IGNORECASE)
_BETWEEN_TAGS = re.compile(r"""[,;|/&\n\[\]{}]|(?<=\w) ?\+ ?(?=\w)|['"]\s+['"]""")
_PROBED = 2000
# Set by hand.
_UNIQUE_SHARE, _FEW_LISTS, _TAG_WORDS = 0.8, 20, 3


def _probed(column: Column) -> Column:
    return column[thin(np.arange(len(column)), at_most=_PROBED)]


def _tags_in(text: str) -> list[str]:
    tags = (tag.strip(" '\"") for tag in _BETWEEN_TAGS.split(text.casefold()))
    return sorted({*filter(None, tags)})


def has_tags(column: Column) -> bool:
    """Whether the cells are lists of a few short things, in many combinations."""
    if column.cells is None or is_id_name(column.name):
        return False
    lists = [*filter(None, map(_tags_in, _probed(column).spellings[0]))]
    tags = {tag for each in lists for tag in each}
    are_short = sum(len(tag.split()) for tag in tags) <= _TAG_WORDS * len(tags)
    return (
        are_short
        and len({*map(len, lists)}) > 1
        and max(len(tags), _FEW_LISTS) < len(lists)
    )


def as_words(column: Column) -> Column:
    """Each tag as one word, in an order that is always the same."""

    def word(tag: str) -> str:  # C, C++ and C# stay apart
        return re.sub(r"\W", lambda mark: f"_{ord(mark[0])}".removesuffix("32"), tag)

    texts, places = column.spellings
    spelt = [" ".join(map(word, _tags_in(text))) for text in texts]
    kept = [
        text if key else "" for text, key in zip(spelt, column.keys[0], strict=True)
    ]
    return Column(column.name, cells=(kept, places))


def without_serials(column: Column) -> Column:
    """ "SHOP*" for "SHOP*1234567"."""
    texts, places = column.spellings
    return Column(
        column.name, cells=([_SERIAL.sub("", text) for text in texts], places)
    )


def has_serials(column: Column) -> bool:
    """Whether cells seldom repeat, but only since a number is joined to their word."""
    if column.cells is None or is_id_name(column.name) or names_an_owner(column.name):
        return False
    some = _probed(column)
    (keys, places), stems = some.keys, without_serials(some).keys[0]
    cells = [place for place in places if keys[place]]
    counts = Counter(stems[k] for k in cells if re.search(r"[^\W\d]{3}", stems[k]))
    shared = [count for count in counts.values() if count >= 5]
    is_unique = len({keys[k] for k in cells}) > _UNIQUE_SHARE * len(cells)
    return is_unique and len(shared) > 1 and 2 * sum(shared) > len(cells)
