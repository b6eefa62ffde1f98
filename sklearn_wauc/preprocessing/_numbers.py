"""Numbers as people write them: grouped, with a currency sign, or as percentages."""

import re

from ._spelling import MISSING_NUMBER, folded

# These patterns suit both Python's regular expressions and Arrow's.
CURRENCY = "([a-z]{0,2}[$]|[\u20ac\u00a3\u00a5\u20b9\u20a9\u20bd]|usd|eur|gbp|chf)"


def number_pattern(mark: str, other: str) -> str:
    """A number with this decimal mark, whose thousands the other may set off."""
    gap = f"[{other} '\u2019]"
    # In threes, or India's twos and a three.
    grouped = rf"[1-9]\d{{0,2}}({gap}\d{{3}})+|[1-9]\d?({gap}\d\d)+{gap}\d{{3}}"
    return rf"[+-]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"


_PATTERNS = {".": number_pattern(".", ","), ",": number_pattern(",", ".")}
_SIGNS = re.compile(f"^([+-]?) ?{CURRENCY} ?| ?{CURRENCY}$")


def parse_number(text: str, mark: str = ".") -> float | None:
    """The value; NaN if it is missing, and ``None`` if the text is no number.

    "12%" is 0.12, as in a spreadsheet, and "(12)" is -12, as in accounts.
    """
    text = folded(text).replace("\u2212", "-")
    if text in MISSING_NUMBER:
        return float("nan")
    if text in ("true", "false"):
        return float(text == "true")
    if text.lstrip("+-") in ("inf", "infinity"):
        return float(text.replace("+-", "-"))
    if text[0] + text[-1] == "()":
        text = "-" + text[1:-1].strip()
    text, is_percentage = _SIGNS.sub(r"\1", text), text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if not re.fullmatch(_PATTERNS[mark], text):
        return None
    digits = re.sub(f"[^0-9e+{mark}-]", "", text).replace(mark, ".")
    if is_percentage:  # dividing would miss the double that "0.123" gives
        return float(digits) / 100 if "e" in digits else float(digits + "e-2")
    return float(digits)


def find_mark(texts: list[str]) -> str | None:
    """The decimal mark that more texts need; ``None`` if they do not tell."""
    marked = [text for text in texts[:5000] if "." in text or "," in text]
    point, comma = (
        sum(parse_number(text, mark) is not None for text in marked) for mark in ".,"
    )
    return None if point == comma else ".,"[comma > point]
