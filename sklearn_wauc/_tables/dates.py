"""A cell as a date, in seconds since 1970 in UTC. dateutil knows the grammar."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from dateutil import parser

from .date_spellings import CLOCKS, COUNTS, DAY, REWRITES, ZONES
from .numbers import is_too_long, plain_text
from .spelling import MISSING_NUMBER, value_key

#: The start of a date whose day and month could change places, after any clock or
#: weekday.
DAY_AND_MONTH = r"^ *(\d\d?:[\d:.]+[ ,])?[A-Za-z ,]*\d\d?[-/.] ?\d\d?[-/.]"
#: Two digits mean the year that is nearest to a middle year. This one gives 1969 to
#: 2068, as in POSIX.
USUAL_MIDDLE_YEAR = 2019

_REWRITES = [(re.compile(habit), plain) for habit, plain in REWRITES.items()]
_CLOCKS = [(re.compile(habit), plain) for habit, plain in CLOCKS.items()]
_IS_DATE = re.compile(
    rf"(?:[a-z]{{3,9}}\.?,? )?\d?(?:{DAY})|\d\d?:00(?:[a-z ]*(?:[+-][\d:]+)?)$"
)
_NUMERIC = re.compile(
    r"(?:\d\d?:[\d:.]+[ ,])?[a-z ,]*(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d\d|\d{4})(?![\d.])"
)
_ISO = re.compile(r"\d{4}-(\d\d-|W)|\d{8}T\d{4}")
_PAST_THE_HOUR = re.compile(r"(?<=\d):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?(?!\d)")
_PLACE = re.compile(r"(.*[\dMZ])[ \[]([A-Z][A-Za-z]+/[\w/+-]+|UTC(?=\])|GMT(?=\]))\]?")
_BIRTH = re.compile(r"(?i)birth|born|(^|[^a-z])dob([^a-z]|$)")
_YEARS_AHEAD = 15  # the furthest that a column's typical date may lie. Set by hand
YEAR = 365.25 * 86_400


class DateStyle(NamedTuple):
    """All that a cell cannot say of itself."""

    day_first: bool = False
    middle_year: int = USUAL_MIDDLE_YEAR
    #: A format for ``strptime``.
    pattern: str | None = None


class Moment(NamedTuple):
    seconds: float
    #: How far its own clock is ahead of UTC; NaN if it does not say.
    offset: float = np.nan


@lru_cache(maxsize=2**15)  # a fit reads its table several times
def parse_date(text: str, style: DateStyle) -> Moment | None:
    """NaN seconds if the text is missing, and ``None`` if it is no date.

    A time with no zone counts as UTC, so that every machine agrees.
    """
    if is_too_long(text):
        return None
    if style.pattern and (found := by_pattern(text, style)):
        return found
    with suppress(ValueError, KeyError, OSError, OverflowError):
        if place := _PLACE.fullmatch(text):
            clock = parse_date(place[1], style)
            if clock is None or not np.isnan(clock.offset):
                return clock
            return in_zone(clock.seconds, ZoneInfo(place[2]))
        if _ISO.match(text):
            return _moment(datetime.fromisoformat(text))
    text = plain_text(text)
    if text in MISSING_NUMBER or text == "nat" or text.startswith("0000-00"):
        return Moment(np.nan)
    # A column has few distinct hours, and parsing each just once is much faster.
    if not (clock_text := _PAST_THE_HOUR.search(text := _plain_clock(text))):
        return _by_grammar(text, style)
    hour = _by_grammar(
        f"{text[: clock_text.start()]}:00{text[clock_text.end() :]}", style
    )
    minutes, seconds, fraction = clock_text.groups("0")
    rest = 60 * int(minutes) + float(f"{seconds}.{fraction[:6]}")
    return hour and Moment(hour.seconds + rest, hour.offset)


def _plain_clock(text: str) -> str:
    for habit, plain in _CLOCKS:
        text = habit.sub(plain, text)
    return text


@lru_cache(maxsize=2**16)
def _by_grammar(text: str, style: DateStyle) -> Moment | None:
    for habit, plain in _REWRITES:
        text = habit.sub(plain, text).strip()
    numeric = _NUMERIC.match(text)
    # dateutil would swap a day and a month that fit no other way.
    is_swapped = numeric and not 1 <= int(numeric[3 if style.day_first else 1]) <= 12
    if is_swapped or (numeric and (style.pattern or int(numeric[1]) > 31)):
        return None
    with suppress(ValueError, OverflowError, KeyError):
        if _IS_DATE.match(text):
            found = _parser(style.middle_year).parse(
                text.upper(),
                default=datetime(1970, 1, 1),
                dayfirst=style.day_first and bool(numeric),
                tzinfos=_offset,
            )
            return _moment(found)
    return None


@cache
def _parser(middle_year: int) -> Any:
    class Century(parser.parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            is_whole = century_specified or year > 99
            return year if is_whole else _near(year, middle_year)

    return parser.parser(Century())


def _near(year: int, middle_year: int) -> int:
    return middle_year - 50 + (year - middle_year + 50) % 100


def _offset(name: str | None, offset: int | None) -> int | None:
    """An unknown abbreviation raises, since it would be a guess."""
    return round(3600 * ZONES[name.lower()]) if name and offset is None else offset


def _moment(found: datetime) -> Moment:
    if (offset := found.utcoffset()) is None:
        return Moment(found.replace(tzinfo=UTC).timestamp())
    return Moment(found.timestamp(), offset.total_seconds())


def in_zone(clock: float, zone: ZoneInfo) -> Moment:
    """The moment at which the zone's clocks show these seconds."""
    return _moment((datetime(1970, 1, 1) + timedelta(0, clock)).replace(tzinfo=zone))


def by_pattern(text: str, style: DateStyle) -> Moment | None:
    """The date, if it has the style's format."""
    pattern, text = style.pattern or "", text.strip()
    if (digits := value_key(text)).isdecimal() and "." not in pattern:
        # A number has lost its leading zero, or else its trailing ones.
        text = digits.zfill(len(datetime(2000, 1, 1).strftime(pattern)))
    elif pattern == "%m.%Y":
        text += "0" * (4 - len(text.partition(".")[2]))
    if not re.search("%[YyGcx]", pattern):  # a leap year, so that every day exists
        text, pattern = f"2000 {text}", f"%Y {pattern}"
    with suppress(ValueError):
        found = datetime.strptime(text, pattern)
        year = _near(found.year, style.middle_year) if "%y" in pattern else found.year
        return _moment(found.replace(year=year))
    return None


def from_counts(counts: Any, middle_year: int) -> Any:
    """Excel's days and Unix time as seconds; NaN unless they are near that year."""
    seconds = np.full(len(counts), np.nan)
    for least, most, ticks, start in COUNTS:
        fits = (least <= counts) & (counts < most)
        seconds[fits] = np.round((counts[fits] - start) / ticks, 3 if start else 6)
    return np.where(abs(seconds / YEAR + 1970 - middle_year) < 50, seconds, np.nan)


def orders_that_fit(text: str) -> tuple[bool, ...]:
    """Whether the day could be first, last or either. Empty if it does not matter."""
    found = _NUMERIC.match(plain_text(text))
    first, second = (int(found[1]), int(found[3])) if found else (0, 0)
    fits = {False: (first, second), True: (second, first)}
    return tuple(k for k, (month, day) in fits.items() if 12 >= month != day <= 31)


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
