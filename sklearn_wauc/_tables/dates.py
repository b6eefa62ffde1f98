"""Dates and times as people write them, as seconds since 1970 in UTC."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_tz
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from .numbers import is_too_long, plain_text
from .spelling import MISSING_NUMBER, value_key

#: The start of a date whose day and month could change places.
DAY_AND_MONTH = r"^ *\d\d?[-/.]\d\d?[-/.]"
#: Two digits mean the year that is nearest to a middle year. This one gives 1969 to
#: 2068, as in POSIX.
USUAL_MIDDLE_YEAR = 2019

_CLOCK = re.compile(r"(?:^|,? |t)(\d\d?:\d\d.*)$")
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})(?![\d.])")
_OTHER = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|\d{4}-\d\d|\d{4}\u5e74\d\d?\u6708\d\d?\u65e5"
    r"|(\d\d?[- ]?[a-z]{3,9}\.?|[a-z]{3,9}\.? \d\d?),?[- ]?(\d\d|\d{4})"
)
_COMPACT = re.compile(r"\d{8}T\d{4}")
#: Habits of logs, databases and prose, and their plain forms.
_REWRITES = [
    (re.compile(habit), plain)
    for habit, plain in {
        r"^(\d\d)/([a-z]{3})/(\d{4})(:|$)": r"\1 \2 \3 ",
        r" (\d\d)\.(\d\d)\.(\d\d[.\d]* ?[ap]m)": r" \1:\2:\3",
        r"([ap])\.m\.": r"\1m",
        r" at ": " ",
        r"sept\b": "sep",
        r"(\d)(st|nd|rd|th)\b": r"\1",
        r"^0 days | \([a-z ]+\)$": "",
    }.items()
]
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DAYS = "%Y %m %d", "%Y %m", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y"
_TIMES = [
    hours + rest + zone
    for hours, half in (("%H", ""), ("%I", "%p"))
    for rest in (f":%M{half}", f":%M:%S{half}", f":%M:%S.%f{half}")
    for zone in ("", "%z")
]
_PLACE = re.compile(r"(.*\d) ?\[?([A-Z][a-z]+/[\w/+-]+)\]?")
_ZONE = re.compile(
    r"(.*:\d\d\S*?(?: ?[ap]m)?) ?\b(?:(?:utc|gmt)(?=[+-])|([a-z]{1,4}[tck])$)"
)
#: Hours east of UTC. A clock with another abbreviation is taken as it stands.
_ZONES = {
    name: hours
    for hours, names in {
        -10: "hst", -9: "akst", -8: "pst pt akdt", -7: "mst mt pdt", -6: "cst ct mdt",
        -5: "est et cdt", -4: "edt", -3: "brt", 1: "cet bst west", 2: "cest eet sast",
        3: "eest msk", 5.5: "ist", 8: "hkt sgt awst", 9: "jst kst", 9.5: "acst",
        10: "aest", 11: "aedt", 12: "nzst", 13: "nzdt",
    }.items()
    for name in names.split()
}  # fmt: skip
_BIRTH = re.compile(r"(?i)birth|born|(^|[^a-z])dob([^a-z]|$)")
_YEARS_AHEAD = 15  # the furthest that a column's typical date may lie. Set by hand


class DateStyle(NamedTuple):
    """All that a cell cannot say of itself."""

    day_first: bool = False
    middle_year: int = USUAL_MIDDLE_YEAR
    #: The user's own format, for ``strptime``.
    pattern: str | None = None


class Moment(NamedTuple):
    seconds: float
    #: How far its own clock is ahead of UTC; NaN if it does not say.
    offset: float = np.nan


def parse_date(text: str, style: DateStyle) -> Moment | None:
    """NaN seconds if the text is missing, and ``None`` if it is no date.

    A time with no zone counts as UTC, so that every machine agrees.
    """
    if is_too_long(text):
        return None
    if style.pattern and (found := by_pattern(text, style)):
        return found
    if text[4:5] == text[7:8] == "-" or _COMPACT.match(text):
        with suppress(ValueError):
            return _moment(datetime.fromisoformat(text))
    if place := _PLACE.fullmatch(text):
        return _in_place(parse_date(place[1], style), place[2])
    text = plain_text(text)
    if text in MISSING_NUMBER or text == "nat" or text.startswith("0000-00"):
        return Moment(np.nan)
    return None if style.pattern else _by_habit(text, style)


def _moment(found: datetime) -> Moment:
    if (offset := found.utcoffset()) is None:
        return Moment(found.replace(tzinfo=UTC).timestamp())
    return Moment(found.timestamp(), offset.total_seconds())


def _in_place(clock: Moment | None, place: str) -> Moment | None:
    if clock is None or not np.isnan(clock.offset):
        return clock
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        naive = datetime.fromtimestamp(clock.seconds, UTC)
        return _moment(naive.replace(tzinfo=ZoneInfo(place)))
    return None


def by_pattern(text: str, style: DateStyle) -> Moment | None:
    """The date, if it has the user's own format."""
    pattern, text = style.pattern or "", text.strip()
    if (digits := value_key(text)).isdecimal():  # a number has lost its leading zero
        text = digits.zfill(len(datetime(2000, 1, 1).strftime(pattern)))
    with suppress(ValueError):
        return _moment(_strptime(text, pattern, style.middle_year))
    return None


def _strptime(text: str, pattern: str, middle_year: int) -> datetime:
    if not re.search("%[YyGcx]", pattern):  # a leap year, so that every day exists
        text, pattern = f"2000 {text}", f"%Y {pattern}"
    found, first = datetime.strptime(text, pattern), middle_year - 50
    if "%y" not in pattern:
        return found
    return found.replace(year=first + (found.year - first) % 100)


def _by_habit(text: str, style: DateStyle) -> Moment | None:
    offset = np.nan
    if _WEEKDAY.match(text) and (parts := parsedate_tz(text)) and text[-4:].isdigit():
        with suppress(ValueError):  # as mail and Unix write them
            clock = _moment(datetime(*parts[:6])).seconds
            return Moment(clock - (parts[9] or 0), parts[9] or 0)
    text = _WEEKDAY.sub("", text)
    for habit, plain in _REWRITES:
        text = habit.sub(plain, text).strip()
    if zone := _ZONE.match(text):
        text = zone[1] + text[zone.end() :]
        offset = 3600.0 * _ZONES.get(zone[2], 0)
    day, *clock_text = _CLOCK.split(text, maxsplit=1)
    start = _day(day, style) if day else 0.0
    rest = _time(clock_text[0]) if clock_text else Moment(0.0)
    if start is None or rest is None:
        return None
    if np.isnan(rest.offset) and not np.isnan(offset):
        return Moment(start + rest.seconds - offset, offset)
    return Moment(start + rest.seconds, rest.offset)


@lru_cache(maxsize=2**14)
def _day(text: str, style: DateStyle) -> float | None:
    if _NUMERIC.fullmatch(text):
        order = "%d %m" if style.day_first else "%m %d"
        patterns: tuple[str, ...] = (f"{order} %Y", f"{order} %y")
    else:
        patterns = _DAYS if _OTHER.fullmatch(text) else ()
    plain = " ".join(re.findall(r"\d+|[a-z]+", text))
    for pattern in patterns:
        with suppress(ValueError):
            return _moment(_strptime(plain, pattern, style.middle_year)).seconds
    return None


@lru_cache(maxsize=2**17)
def _time(text: str) -> Moment | None:
    plain = "1970 " + text.replace(" ", "").upper().removesuffix("UTC")
    plain = re.sub(r"([+-])(\d\d?)$", lambda z: f"{z[1]}{z[2]:0>2}00", plain)
    plain = re.sub(r"(\.\d{6})\d+", r"\1", plain)
    for pattern in _TIMES:
        with suppress(ValueError):
            return _moment(datetime.strptime(plain, "%Y " + pattern))
    return None


def orders_that_fit(text: str) -> tuple[bool, ...]:
    """Whether the day could be first, last or either. Empty if it does not matter."""
    if not (found := _NUMERIC.match(plain_text(text))) or int(found[1]) == int(
        found[3]
    ):
        return ()
    first, second = int(found[1]), int(found[3])
    fits = {False: (first, second), True: (second, first)}
    return tuple(k for k, (month, day) in fits.items() if month <= 12 and day <= 31)


def middle_year_of(name: str, years: Sequence[int], have_two_digits: bool) -> int:
    """The year that a column's dates lie around.

    Years of two digits are taken as the shortest run that holds them all, in the
    latest century that does not put them far in the future, or a birth at all.
    """
    if not have_two_digits:
        ends = np.quantile(years, [0.05, 0.95], method="nearest")
        return int(np.clip(ends.mean(), 1000, 3000))
    distinct = np.unique(np.mod(years, 100))
    gaps = np.diff(distinct, append=distinct[0] + 100)
    first = distinct[(gaps.argmax() + 1) % len(distinct)]
    run = first + np.mod(np.subtract(years, first), 100)
    latest = date.today().year - run.max()
    if not _BIRTH.search(name):
        latest = date.today().year + _YEARS_AHEAD - np.median(run)
    return int(latest // 100 * 100 + (run.min() + run.max() + 1) // 2)
