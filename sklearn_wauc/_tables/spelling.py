"""When two spellings of a name, a category or a missing value are the same."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from .._labels import show_values

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "?", "\\n"]
)
# Among numbers these can mean nothing else; among words they may be categories.
MISSING_NUMBER = MISSING | {"none", "missing", ".", "-", "--", "\u2013", "\u2014"}
TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def folded(text: str) -> str:
    """Text without differences of case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def value_key(text: str | None) -> str:
    """A label or category. 1, +1 and 1.0 are one value, but 01 is a code."""
    key = folded(text or "")
    whole = re.fullmatch(r"(?:\+|(-))?(0|[1-9]\d*)(?:[.,]00?)?", key)
    return key if whole is None else (whole[1] or "") + whole[2]


def loose_key(key: str) -> str:
    """A `value_key` as it comes back from a file that kept only its number or truth."""
    return TRUTHS.get(key) or re.sub(r"^0+(?=\d+$)", "", key)


def name_key(name: str) -> str:
    """A column's name, in which an underscore is as good as a space."""
    return folded(name.replace("_", " "))


def find_columns(wanted: Sequence[str], names: Sequence[str], source: str) -> list[int]:
    """The position of each wanted column. An exact name beats a similar one."""
    exact: dict[str, list[int]] = {}
    similar: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        similar.setdefault(name_key(name), []).append(position)
    found = [exact.get(name) or similar.get(name_key(name), []) for name in wanted]
    if absent := [name for name, at in zip(wanted, found, strict=True) if not at]:
        spare = [name for k, name in enumerate(names) if [k] not in found]
        listed = repr(absent[0]) if len(absent) == 1 else f"of {show_values(absent)}"
        close = get_close_matches(absent[0], spare, 1)
        raise ValueError(
            f"{source} has no column {listed}. "
            + (f"Is it {close[0]!r}?" if close else f"It has {show_values(names)}.")
        )
    for name, positions in zip(wanted, found, strict=True):
        if len(positions) > 1:
            raise ValueError(
                f"{source} has {len(positions)} columns named {name!r}. Rename all "
                "but one."
            )
    return [positions[0] for positions in found]
