"""Numbers as people write them: grouped, as amounts or percentages, or with a unit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse

from .spelling import MISSING_NUMBER, folded
from .units import ONES, SECONDS, SUFFIX, parse_duration, ratio

POINT, COMMA = ".", ","
EXACT_FLOATS = 2**53
_CODES = (
    "usd eur gbp chf cad aud nzd jpy cny inr sek nok dkk pln czk huf brl mxn zar sgd "
    "hkd krw kr[.]? rs[.]? rp z\u0142"
)
_CURRENCY = (
    f"([a-z]{{0,2}}[$]|[\u00a3\u00a5\u0e3f\u20a0-\u20c0]|{_CODES.replace(' ', '|')})"
)
_SIGNS = re.compile(f"^([+-]?) ?{_CURRENCY} ?| ?{_CURRENCY}$")
_IN_ACCOUNTS = re.compile(r"\((.+)\)|(.+[.,]\d\d)-")
#: Those who put these signs first write a decimal point.
_ENGLISH_AMOUNT = re.compile(r" *[(-]?(US)?[$\u00a3]")
#: The minus sign, and the Arabic marks for decimals and thousands.
_OTHER_MARKS = str.maketrans("\u2212\u066b\u066c", "-.'")
_LONGEST = 100
_PLAIN_FRACTION = re.compile(r"-?[0-9]+\.([0-9]{1,2}|[0-9]{4,})")
# Set by hand: the share of cells that must have a unit, and of those that must agree.
_WITH_UNIT, _AGREEING = 0.1, 0.9


def _number_pattern(mark: str, other: str) -> str:
    """A number with this decimal mark, whose thousands the other may set off."""
    gap = f"[{other} '\u2019]"
    # In threes, or India's twos and a three.
    grouped = rf"[1-9]\d{{0,2}}({gap}\d{{3}})+|[1-9]\d?({gap}\d\d)+{gap}\d{{3}}"
    return rf"[+-]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"


#: These suit both Python's regular expressions and Arrow's.
PATTERNS = {POINT: _number_pattern(POINT, COMMA), COMMA: _number_pattern(COMMA, POINT)}
_COMPILED = {mark: re.compile(pattern) for mark, pattern in PATTERNS.items()}


def other_mark(mark: str) -> str:
    return COMMA if mark == POINT else POINT


def is_too_long(text: str) -> bool:
    """Whether it cannot be a number or a date, which saves parsing whole documents."""
    return len(text) > _LONGEST and len(text.strip()) > _LONGEST


def plain_text(text: str) -> str:
    """`folded` text in which the digits of any script are 0 to 9."""
    text = folded(text)
    if text.isascii():
        return text
    text = text.translate(_OTHER_MARKS)
    return re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)


def parse_number(text: str, mark: str = POINT, unit: str | None = None) -> float | None:
    """The value in ``unit``; NaN if it is missing, and ``None`` if it is no number.

    "12%" is 0.12, as in a spreadsheet. "(12)" and "12.00-" are -12, as in accounts.
    """
    if mark == POINT and _PLAIN_FRACTION.fullmatch(text):
        return float(text)
    if is_too_long(text):
        return None
    text = plain_text(text)
    if (value := _bare_number(text, mark)) is not None:
        return value
    if (value := parse_duration(text)) is not None:
        # Among other numbers, "3:15" is more likely a time of day.
        size = ratio(SECONDS, unit or (SECONDS if re.search("[a-z]", text) else None))
    elif unit and (found := SUFFIX.fullmatch(text)):
        value, size = _bare_number(found[1], mark), ratio(found[2], unit)
    else:
        return None
    return None if value is None or size is None else value * size


def _bare_number(text: str, mark: str) -> float | None:
    if text in MISSING_NUMBER:
        return float("nan")
    if text in ("true", "false"):
        return float(text == "true")
    if re.fullmatch("[+-]?inf(inity)?", text):
        return float(text)
    text = _SIGNS.sub(r"\1", text.removesuffix(",-").removesuffix(".-"))
    if negative := _IN_ACCOUNTS.fullmatch(text):
        text = "-" + _SIGNS.sub(r"\1", (negative[1] or negative[2]).strip())
    text, is_percentage = text.removesuffix("%").rstrip(), text.endswith("%")
    if not _COMPILED[mark].fullmatch(text):
        return None
    digits = re.sub(f"[^0-9e+{mark}-]", "", text).replace(mark, ".")
    if is_percentage:  # dividing would miss the double that "0.123" gives
        return float(digits) / 100 if "e" in digits else float(digits + "e-2")
    return float(digits)


def marks_that_fit(text: str, unit: str | None) -> tuple[str, ...]:
    """The decimal marks that could be meant. None is, if the mark does not matter."""
    if _PLAIN_FRACTION.fullmatch(text):
        return (POINT,)
    values = {mark: parse_number(text, mark, unit) for mark in (POINT, COMMA)}
    if str(values[POINT]) == str(values[COMMA]):
        return ()
    fitting = tuple(mark for mark, value in values.items() if value is not None)
    return fitting[:1] if _ENGLISH_AMOUNT.match(text) else fitting


def find_unit(texts: Sequence[str]) -> str | None:
    """The commonest unit, if nearly all the others can be converted to it."""
    units: Counter[str] = Counter()
    for text in map(plain_text, filterfalse(is_too_long, texts)):
        if _is_bare(text):
            continue
        if parse_duration(text) is not None:
            units[SECONDS] += 1
        elif (found := SUFFIX.fullmatch(text)) and _is_bare(found[1]):
            units[found[2]] += 1
    if not units or units.total() < _WITH_UNIT * len(texts):
        return None
    unit = SECONDS if SECONDS in units else units.most_common(1)[0][0]
    if "k" in units or "bn" in units:
        unit = ONES if ratio(unit, ONES) else unit
    agreeing = sum(count for name, count in units.items() if ratio(name, unit))
    return unit if agreeing >= _AGREEING * units.total() else None


def _is_bare(text: str) -> bool:
    return any(_bare_number(text, mark) is not None for mark in (POINT, COMMA))


def unmarked(value: float) -> str:
    """A number with no decimal mark, so that it reads the same under either."""
    digits, _, exponent = repr(value).partition("e")
    whole, _, fraction = digits.removesuffix(".0").partition(".")
    power = int(exponent or 0) - len(fraction)
    return f"{int(whole + fraction)}e{power}" if power else whole + fraction
