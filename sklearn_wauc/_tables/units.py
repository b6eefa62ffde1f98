"""Units after a number, as in "22.5kg", and durations, which are read in seconds."""

import re

#: The second is the unit of a column such as "540K" and "1.3M".
SECONDS, ONES = "s", "ones"
#: A few letters or signs after the last digit. Of Chinese ones, more are a sentence.
SUFFIX = re.compile(
    r"(.*[\d.,]) ?"
    r"((?:sq |cu |fl )?(?:[^\W\d_\u2e80-\ud7ff]|[°/]){1,8}[23]?"
    r"|[\u2e80-\ud7ff]{1,3})\.?"
)


def _family(**sizes: float) -> dict[str, float]:
    """Each keyword lists the spellings of one unit."""
    return {name: size for names, size in sizes.items() for name in names.split("_")}


_TIMES = _family(
    ms=0.001,
    s_sec_secs_second_seconds=1,
    m_min_mins_minute_minutes=60,
    h_hr_hrs_hour_hours=3600,
    d_day_days=86_400,
    w_week_weeks=604_800,
    mo_month_months=2_629_800,
    y_yr_yrs_year_years=31_557_600,
)
_FAMILIES = (
    _TIMES,
    _family(mg=0.001, g=1, kg_kgs=1000, t=1e6, oz=28.349523125, lb_lbs=453.59237),
    _family(mm=0.001, cm=0.01, m=1, km=1000, ft=0.3048, mi_mile_miles=1609.344),
    _family(ones=1, k=1e3, m_mn_mio=1e6, b_bn=1e9),
    _family(ml=0.001, cl=0.01, dl=0.1, l=1),
    _family(b=1, kb=1e3, mb=1e6, gb=1e9, tb=1e12, kib=2**10, mib=2**20, gib=2**30),
)
# Python and pandas write "-1 days +23:59:00", .NET "2.11:35:40", Oracle "+02 11:35:40".
_CLOCK = re.compile(
    r"(?:([+-]?\d+)( ?d(?:ays?)?,? \+?|[ .:](?=\d+:\d\d:)))?"
    r"(-?\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"
)
_PART = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+)")
_PARTS = re.compile(rf"(?:{_PART.pattern},? ?){{2,6}}")
_ISO = re.compile(r"p(\d+d(?=t|$))?(?:t((?:\d+h)?(?:\d+m)?(?:[\d.]+s)?))?")


def ratio(unit: str, to: str | None) -> float | None:
    """How many of ``to`` make one ``unit``; ``None`` if they measure other things."""
    if unit == to:
        return 1.0
    for family in _FAMILIES:
        if unit in family and to in family:
            return family[unit] / family[to]
    return None


def parse_duration(text: str) -> float | None:
    """The seconds in `folded` text such as "1 days 02:03:04", "1h 30m" or "PT90M"."""
    if clock := _CLOCK.fullmatch(text):
        days, gap, hours, minutes, seconds = clock.groups("0")
        rest = abs(int(hours)) * 3600 + int(minutes) * 60 + float(seconds)
        is_back = "-" in hours or ("-" in days and "d" not in gap)
        return int(days) * 86_400 + (-rest if is_back else rest)
    if iso := _ISO.fullmatch(text):
        text = "".join(iso.groups(""))
    elif not _PARTS.fullmatch(text):
        return None
    parts = _PART.findall(text)
    if not parts or any(unit not in _TIMES for _, unit in parts):
        return None
    return sum(float(count) * _TIMES[unit] for count, unit in parts)
