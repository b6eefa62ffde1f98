"""Dates and times as people write them, as seconds since 1970 in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from ._spelling import MISSING_NUMBER, folded

_CLOCK = re.compile(r"(?:^|,? |t)(\d\d?:\d\d.*)$")
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})(?![\d.])")
_OTHER = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|\d{4}-\d\d"
    r"|(\d\d?[- ]?[a-z]{3,9}\.?|[a-z]{3,9}\.? \d\d?),?[- ]?(\d\d|\d{4})"
)
_DAYS = "%Y %m %d", "%Y %m", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y"
_TIMES = [
    hours + rest + zone
    for hours, half in (("%H", ""), ("%I", "%p"))
    for rest in (f":%M{half}", f":%M:%S{half}", f":%M:%S.%f{half}")
    for zone in ("", "%z")
]


def seconds_of(moment: datetime) -> float:
    """A time with no zone counts as UTC, so that every machine agrees."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def parse_date(text: str, day_first: bool) -> float | None:
    """The seconds; NaN if the text is missing, and ``None`` if it is no date."""
    if text[4:5] == text[7:8] == "-":
        with suppress(ValueError):
            return seconds_of(datetime.fromisoformat(text))
    text = folded(text)
    if text in MISSING_NUMBER or text == "nat":
        return float("nan")
    day, *clock = _CLOCK.split(text, maxsplit=1)
    start = _day(day, day_first) if day else 0.0
    rest = _time(clock[0]) if clock else 0.0
    return None if start is None or rest is None else start + rest


@lru_cache(maxsize=2**14)
def _day(text: str, day_first: bool) -> float | None:
    if _NUMERIC.fullmatch(text):
        order = "%d %m" if day_first else "%m %d"
        formats: tuple[str, ...] = (f"{order} %Y", f"{order} %y")
    else:
        formats = _DAYS if _OTHER.fullmatch(text) else ()
    plain = " ".join(re.findall(r"\d+|[a-z]+", text))
    for spelling in formats:
        with suppress(ValueError):
            return seconds_of(datetime.strptime(plain, spelling))
    return None


@lru_cache(maxsize=2**17)
def _time(text: str) -> float | None:
    plain = "1970 " + text.replace(" ", "").upper().removesuffix("UTC")
    for spelling in _TIMES:
        with suppress(ValueError):
            return seconds_of(datetime.strptime(plain, "%Y " + spelling))
    return None


def find_order(texts: list[str]) -> tuple[set[bool], str | None]:
    """The orders that some text needs (true for day first), and a text in doubt."""
    needed, doubtful = set(), None
    for text in texts:
        if found := _NUMERIC.match(text.strip()):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                needed.add(first > second)
            elif first != second:
                doubtful = doubtful or text
    return needed, doubtful
