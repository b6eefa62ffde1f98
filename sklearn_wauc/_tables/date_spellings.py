"""The spellings of dates that dateutil does not know, as data."""

MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR = r"((?:19|20)\d\d)"
_QUARTERS = {"1": "01", "2": "04", "3": "07", "4": "10"}

#: Each habit, in lower case, and its plain form: first those of clocks, then the rest.
CLOCKS = {
    r"^(\d\d?:[\d:.]+(?: ?[ap]m)?),? (.*\d[-/. ].*\d|.*\d{4})$": r"\2 \1",
    r"^(\d{4}):(\d\d):(\d\d) ": r"\1-\2-\3 ",  # cameras
    r"^(\d\d/?[a-z]{3}/?\d{2,4}):(?=\d\d?:\d\d)": r"\1 ",  # SAS and web servers
    r"(?<=\d)[- ](\d\d?)\.(\d\d)\.(\d\d)(?!\d)": r" \1:\2:\3",  # DB2, Oracle
    r"(:\d\d:\d\d):(\d{3})": r"\1.\2",  # SQL Server
}
REWRITES = {
    r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]": r"\1-\2-\3 ",
    r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$": r"\1",  # a week of pandas
    rf"^{_YEAR}(?:[-/]|-?m|年)(\d\d?)月?$": r"\1-\2-01",
    rf"^(\d\d?)[-/]{_YEAR}$": r"\2-\1-01",
    rf"^({MONTH})\.?[-/ ']*(\d\d|\d{{4}})$": r"01 \1 \2",
    rf"^{_YEAR}[-/ ]?({MONTH})$": r"01 \2 \1",
    r"^(q[1-4][-/ ']|[1-4]q)(\d\d)$": r"\g<1>20\2",
    rf"^(?:q([1-4])|([1-4])q)[-/ ']?{_YEAR}$": r"\3q\1\2",
    **{rf"^{_YEAR}[-/ ]?q{k}$": rf"\1-{month}-01" for k, month in _QUARTERS.items()},
    r"^(\d\d?)\. ?(\d\d?)\. (\d{4})": r"\1.\2.\3",
    r"([ap])\.m\.": r"\1m",
    r" ?\b(?:utc|gmt) ?(?=[+-])": " ",  # dateutil would turn the sign, as POSIX does
    r"(?<=[+-]\d{4}) [a-z]{3,5}$| \([a-z ]+\)$|^0 days ": "",  # Go, JavaScript, pandas
}

#: What a cell must hold to count as a date, and not as a code or a number.
DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?(?![\d.])|\d\d?([-/.])\d\d?\2(?:\d\d|\d{4})(?![\d.])"
    rf"|\d(?:st|nd|rd|th|\.)?(?: of)?[-/ ]?{MONTH}[-/., ]*\d\d"
    rf"|{MONTH}[-/. ]+\d\d?(?:st|nd|rd|th)?(?:[-/, ]+\d\d(?![:])|.* \d{{4}}$)"
    rf"|\d{{4}}[-/ ]{MONTH}[-/ ]\d"
)

#: Dates that look like numbers. A column takes one only if all its cells fit.
DAY_FIRST, MONTH_FIRST, DOTTED_MONTH = "%d%m%Y", "%m%d%Y", "%Y.%m"
PACKED = (
    *("%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%Y%m", "%m%Y", "%m.%Y"),
    *(DAY_FIRST, MONTH_FIRST, DOTTED_MONTH),
)

#: Counts of time, as (least, most, ticks in a second, the count in 1970): Excel's days,
#: and Unix time in four units.
COUNTS = [(1e4, 1e5, 1 / 86_400, 25_569)] + [
    (3e8 * ticks, 4e9 * ticks, ticks, 0) for ticks in (1, 1e3, 1e6, 1e9)
]

#: Hours east of UTC.
ZONES = {
    name: hours
    for hours, names in {
        -10: "hst", -9: "akst", -8: "pst pt akdt", -7: "mst mt pdt", -6: "cst ct mdt",
        -5: "est et cdt", -4: "edt ast", -3.5: "nst", -3: "brt adt art", -2.5: "ndt",
        0: "utc gmt z ut wet", 1: "cet met mez bst west wat",
        2: "cest mest mesz eet sast cat", 3: "eest msk eat idt trt", 5: "pkt",
        5.5: "ist", 7: "ict wib", 8: "hkt sgt awst myt pht", 9: "jst kst", 9.5: "acst",
        10: "aest", 10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
    }.items()
    for name in names.split()
}  # fmt: skip
