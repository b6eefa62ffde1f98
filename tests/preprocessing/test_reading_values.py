"""Each kind of cell has a right value, whatever else its column holds."""

import warnings
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_wauc._tables.arrow_text import arrow_text
from sklearn_wauc._tables.columns import from_objects
from sklearn_wauc._tables.encoder import read_for
from sklearn_wauc.preprocessing import TableEncoder

N = np.arange(120)


def values(train, test=None, **options):
    """What a column of ``test`` is read as, by an encoder fitted on ``train``."""
    frames = [pd.DataFrame({"v": cells}) for cells in (train, test or train)]
    return read_for(TableEncoder(**options).fit(frames[0]), frames[1]).values["v"]


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


DOLLARS = [f"${k * 37:,}" for k in N]
GROUPED = [f"{1000 + k * 37:,}" for k in N]
COMMAS = [f"{k},5" for k in N]
DAY_FIRST = [f"{k % 28 + 1:02}/{k % 11 + 1:02}/2020" for k in N]


def test_a_stray_mark_is_refused_or_is_a_gap():
    for train, test in (DOLLARS, [*DOLLARS, "12,50"]), ([*DOLLARS, "12,50"], None):
        with pytest.raises(ValueError, match="row 120.*'12,50'.*one decimal mark"):
            values(train, test)
        with pytest.warns(UserWarning, match="1 in all, count as missing"):
            found = values(train, test, errors="missing")
        assert_array_equal(found, [*(N * 37), np.nan])
    assert values(DOLLARS, ["12,50"]) == 12.5


def test_a_stray_date_is_refused():
    with pytest.raises(ValueError, match="'01/13/2020'.*some with the month first"):
        values(DAY_FIRST, ["03/04/2020", "01/13/2020"])


def test_a_column_that_proves_another_spelling_takes_it():
    found = values(DAY_FIRST, ["03/04/2020", "01/13/2020", "01/14/2020"])
    assert found[0] == seconds(2020, 3, 4)
    assert values(DOLLARS, ["1,200", "12,5", "7,25"]).tolist() == [1.2, 12.5, 7.25]
    assert values(COMMAS, ["1.200"]) == 1200


def test_a_lost_percent_sign_is_refused_even_in_one_row():
    percentages = [f"{k}.5%" for k in N]
    for lost in list(N + 0.5), [60.5]:
        with pytest.raises(ValueError, match="lost its % sign"):
            values(percentages, lost)
    assert values(percentages, [0.605]) == 0.605


def test_a_column_in_doubt_follows_the_others():
    train = pd.DataFrame({"price": N / 8, "count": N * 1000 % 977})
    test = pd.DataFrame({"price": ["1,5", "2,25"], "count": ["1.200", "850"]})
    assert read_for(TableEncoder().fit(train), test).values["count"][0] == 1200


def test_a_mark_that_nothing_proves_is_refused():
    german = [f"{k * 37:,}".replace(",", ".") for k in N]
    amounts, cents = list(N * 37), [f"{k * 37}.25" for k in N]
    for train, test in [
        (german, None),
        (GROUPED, None),
        (amounts, german),
        (amounts, ["1.200"]),
        (cents, german),
        (list(N / 7), ["1,234"]),
    ]:
        with pytest.raises(ValueError, match="mark could be decimal.*decimal to"):
            values(train, test)
    assert_array_equal(values(german, decimal="comma"), amounts)
    assert values(list(N / 7), ["1.234"]) == values(cents, ["1.234"]) == 1.234


def test_a_setting_is_never_overruled():
    with pytest.raises(ValueError, match="'01/13/2020'"):
        values(DAY_FIRST, ["01/14/2020", "01/13/2020"][::-1], day_first=True)
    assert values(GROUPED, decimal="comma")[0] == 1
    assert values([*GROUPED, "none yet", "ask"], decimal="comma")[0] == 1
    with pytest.raises(ValueError, match="with a decimal point"):
        values(GROUPED, COMMAS, decimal="point")


def test_a_setting_may_be_changed_after_fitting():
    encoder, row = TableEncoder().fit([{"v": "2020-01-01"}]), [{"v": "03/04/2020"}]
    with pytest.raises(ValueError, match="ambiguous.*day_first"):
        encoder.transform(row)
    found = read_for(encoder.set_params(day_first=True), row)
    assert found.values["v"] == seconds(2020, 4, 3)


def test_typed_numbers_keep_their_point_among_commas():
    assert values([*COMMAS, 1.234, Decimal("2.125")])[-2:].tolist() == [1.234, 2.125]


@pytest.mark.parametrize(
    ("spelling", "cell", "value"),
    [
        ("{}.5kg", "22.5kg", 22.5),
        ("{}.5kg", "500 g", 0.5),
        ("{},5 °C", "-3,5 °C", -3.5),
        ("{} mmHg", "80", 80),
        ("{} days 02:03:04", "-1 days +23:59:00", -60),
        ("{} days 02:03:04", "1 day, 2:03:04", 93_784),
        ("{}:03:04", "2:03:04", 7384),
        ("{}.11:35:40", "-1.00:00:10", -86_410),
        ("+{:02} 11:35:40.000000", "1 02:03:04", 93_784),
        ("{}:03:35:32", "1:00:00:05", 86_405),
        ("P{}DT2H", "P2D", 172_800),
        ("{}h 5m", "PT1H30M", 5400),
        ("{}:28", "25:28", 91_680),
        ("{}.2K", "1.27M", 1_270_000),
        ("{} sq ft", "3188 sq ft", 3188),
        ("CAD {}.81", "$ (3,187.81)", -3187.81),
        ("Rs{}", "3187.81-", -3187.81),
        ("kr {},-", "\u20ba3188", 3188),
        ("{}.5 h", "90 min", 1.5),
        ("{}.5", "\u0661\u0662\u066b\u0665", 12.5),
    ],
)
def test_units_and_durations(spelling, cell, value):
    assert values([spelling.format(k) for k in N], [cell]) == pytest.approx(value)


def test_another_unit_is_never_taken_for_the_same():
    with pytest.raises(ValueError, match="'3 km'.*numbers in kg"):
        values([f"{k}.5kg" for k in N], ["3 km"])


@pytest.mark.parametrize(
    "cell",
    [
        "2021-07-04 10:30:00 EDT",
        "07/04/2021 10:30 AM EDT",
        "2021-07-04 16:30 CEST",
        "2021-07-04T10:30:00-04",
        "2021-07-04 16:30:00 GMT+2",
        "2021-07-04 10:30:00 America/New_York",
        "Sun, 04 Jul 2021 10:30:00 -0400",
        "Sun Jul 04 10:30:00 EDT 2021",
        "Sunday, July 4, 2021 2:30 PM",
        "2021\u5e747\u67084\u65e5 14:30",
        "04/Jul/2021:14:30:00 +0000",
        "04-Jul-21 02.30.00 PM",
        "Jul 4th, 2021 at 2:30 p.m.",
        "Sun Jul 04 2021 16:30:00 GMT+0200 (CEST)",
        "20210704T143000Z",
        "Sun Jul  4 23:30:00 JST 2021",
        "Sun Jul  4 02:30:00 PM UTC 2021",
        "Sun Jul  4 02:30:00 PM 2021",
        "Sun Jul 04 15:30:00 GMT+01:00 2021",
        "Sun Jul 04 2021 06:30:00 GMT-0800 (Pacific Standard Time)",
        "Sun, 04 Jul 2021 03:30 PM +0100",
        "2021-07-04 10:30:00 US/Eastern",
        "2021-07-04 10:30:00 America/Port-au-Prince",
        "2021-07-04T16:30+02:00[Europe/Paris]",
        "2021-07-04T14:30Z[UTC]",
        "2021-07-04 16:30:00 +0200 CEST",
        "2021-07-04 14:30:00 UTC",
        "2021-07-04 15:30:00.0000000 +01:00",
        "2021-07-04-14.30.00.000000",
        "04JUL2021:14:30:00",
        "04jul2021 14:30:00",
        "04-JUL-21 04.30.00.000000000 PM +02:00",
        "Jul  4 2021  2:30:00:000PM",
        "Jul 4, 2021, 2:30:00\u202fPM",
        "4. July 2021 14:30",
        "Sun 07/04/2021 14:30",
        "2021:07:04 14:30:00",
        "44381.6041666667",
        "1625409000",
        "1625409000000",
        "2021/07/04 14:30:00.000000000",
    ],
)
def test_zones_and_spellings_of_one_moment(cell):
    train = [f"12/{k % 28 + 1}/2020" for k in N]
    assert values(train, [cell]) == seconds(2021, 7, 4, 14, 30)


def test_two_digit_years_keep_their_order():
    births = [f"18/06/{year % 100:02}" for year in range(1931, 2006)]
    assert values(births).tolist() == [seconds(y, 6, 18) for y in range(1931, 2006)]
    assert values(births, ["18/06/64"]) == seconds(1964, 6, 18)
    typed = pd.to_datetime([f"{year}-06-18" for year in range(1931, 2006)])
    assert values(typed, ["18/06/64"]) == seconds(1964, 6, 18)
    expiries = [f"18/06/{year}" for year in range(24, 35)]
    assert values(expiries)[-1] == seconds(2034, 6, 18)


def test_each_rows_own_clock_gives_the_hour():
    hours, zones = N % 24, np.array(["-08:00", "+00:00", "+05:30", "+09:00"])[N // 30]
    cells = [f"2021-03-01T{h:02}:00:00{z}" for h, z in zip(hours, zones, strict=True)]
    encoder = TableEncoder().set_output(transform="pandas")
    found = encoder.fit_transform(pd.DataFrame({"at": cells}))
    assert_allclose(found["at (hour)"], (hours - hours.mean()) / hours.std())
    instants = pd.to_datetime(cells, utc=True).astype("int64").to_numpy(float)
    assert np.corrcoef(found["at (time)"], instants)[0, 1] == pytest.approx(1)


def test_the_users_own_date_format():
    cells = [int(f"{k % 28 + 1:02}{k % 12 + 1:02}2020") for k in N]
    for form in "%d%m%Y", {"v": "%d%m%Y"}:
        assert values(cells, [1112020], date_format=form) == seconds(2020, 11, 1)
    with pytest.warns(UserWarning, match="No column has dates of the form"):
        values(N / 7, date_format="%d%m%Y")


@pytest.mark.parametrize(
    "cell",
    ["soon", "22300", "7", "31/02/2020", "2020-01-05 10:00 XYZT", "May", "1 2 3"],
)
def test_a_cell_that_is_no_date_is_refused(cell):
    with pytest.raises(ValueError, match="should hold dates"):
        values(DAY_FIRST, [cell])


THAI = "\u0e25\u0e39\u0e01\u0e04\u0e49\u0e32\u0e41\u0e08\u0e49\u0e07\u0e27\u0e48\u0e32"
RANDOM = np.random.default_rng(0)
KEPT = {
    "cost_of_claim": ("number", RANDOM.permutation(120) * 61 + 1000),
    "claim": ("number", RANDOM.permutation(120) ** 2 + 50),
    "price_index": ("number", RANDOM.permutation(120) + 90),
    "Year": ("number", N + 1900),
    "built": ("number", N + 1880),
    "weight": ("number", [f"{k}.5kg" for k in N]),
    "wait": ("number", pd.to_timedelta(N * 4001, "s").astype(str)),
    "seen": ("date", [f"2021-07-04 10:{k // 2:02}:{k % 60:02} EDT" for k in N]),
    "chinese": ("text", [f"{k}\u53f7\u5ba2\u6237\u8bf4\u6ca1\u6536\u5230" for k in N]),
    "thai": ("text", [THAI * 2 + THAI[k % 9 :] + THAI[: k // 30] for k in N]),
    "short wait": ("number", pd.to_timedelta(N * 401, "s").astype(str)),
    "one padded": ("number", ["05", *map(str, N[1:] * 7 % 900)]),
    "amount": ("number", [f"{k * 977:08}" for k in N]),
    "paid": ("number and category", [k / 7 if k % 3 == 0 else "unknown" for k in N]),
    "grade": ("category", ["a", "b", "\u0663"] * 40),
    "network": ("category", ["3G", "4G", "5G"] * 40),
}


@pytest.mark.parametrize("name", KEPT)
def test_real_columns_are_kept(name):
    kind, cells = KEPT[name]
    assert TableEncoder().fit(pd.DataFrame({name: cells})).kinds_ == {name: kind}


@pytest.mark.parametrize(
    "name", ["Order ID ", "claim_id_x", "loanid", "Kundennr", "pk"]
)
def test_ids_with_gaps_are_known_by_name(name):
    kinds = TableEncoder().fit(pd.DataFrame({name: N * 3 + 50, "x": N / 7})).kinds_
    assert kinds[name] == "identifier"


def test_a_common_word_does_not_hide_dates():
    found = values(DAY_FIRST + ["pending"] * 60, ["01/01/2020", "pending"])
    assert_array_equal(found, [seconds(2020, 1, 1), np.nan])


def test_rows_with_names_are_matched_by_them():
    encoder, other = TableEncoder().fit(PLAIN), PLAIN.iloc[:, ::-1]
    dicts = [{"N": row.pop("n"), **row} for row in PLAIN[1:].to_dict("records")]
    for rows in (
        list(other.itertuples(index=False)),
        [row for _, row in other.iterrows()],
        [PLAIN.iloc[0].to_dict(), *dicts],
    ):
        assert_allclose(encoder.transform(rows), encoder.transform(PLAIN))


def test_weights_do_not_hide_an_identifier():
    table = pd.DataFrame({"n": N, "ref": [f"C-{k}" for k in N], "x": N / 7})
    kinds = TableEncoder().fit(table, sample_weight=np.full(120, 2)).kinds_
    assert list(kinds.values()) == ["identifier", "identifier", "number"]


def test_a_doubtful_omission_is_told_unless_asked_for():
    table = pd.DataFrame({"a": [f"{k}~7" for k in N], "b": N + 500, "x": N / 7})
    with pytest.warns(
        UserWarning, match="Left out: column 'a', as.*'b', as it numbers"
    ):
        TableEncoder().fit(table)
    assert TableEncoder(drop=["a", "b"]).fit(table).kinds_["a"] == "dropped"


def test_hindi_words_stay_whole():
    word = "\u0915\u093f\u0924\u093e\u092c"
    table = pd.DataFrame({"note": [f"{word} {k}" for k in N]})
    names = TableEncoder(texts=["note"]).fit(table).get_feature_names_out()
    assert f"note word {word!r}" in names


PLAIN = pd.DataFrame(
    {"n": N % 17, "x": np.where(N % 5, N / 7, np.nan), "town": ["Bern", "Chur"] * 60}
)
FORMS = {
    "sparse": lambda t: t.astype({"n": "Sparse[int]", "x": "Sparse[float]"}),
    "Int128": lambda t: pl.from_pandas(t).cast({"n": getattr(pl, "Int128", pl.Int64)}),
    "batch": lambda t: pa.RecordBatch.from_pandas(t),
    "view": lambda t: pa.table(t).set_column(
        2, "town", pa.array(list(t["town"]), pa.string_view())
    ),
    "dicts": lambda t: t.to_dict("records"),
    "dicts without gaps": lambda t: [row.dropna().to_dict() for _, row in t.iterrows()],
    "Arrow in pandas": lambda t: t.convert_dtypes(dtype_backend="pyarrow"),
}


@pytest.mark.parametrize("form", FORMS)
def test_tables_of_any_type(form):
    expected, other = TableEncoder().fit(PLAIN), FORMS[form](PLAIN)
    assert_allclose(expected.transform(other), expected.transform(PLAIN))
    fitted = TableEncoder().fit(other, sample_weight=np.r_[np.ones(119), 0])
    assert fitted.kinds_ == expected.kinds_


def test_durations_are_seconds_in_every_type():
    spans = [timedelta(seconds=int(k) * 4001) for k in N]
    encoder = TableEncoder().fit(pd.DataFrame({"v": spans}))
    forms = [pa.array(spans, pa.duration(unit)) for unit in ("s", "ns")]
    for table in *(pa.table({"v": v}) for v in forms), pl.DataFrame({"v": spans}):
        assert_array_equal(read_for(encoder, table).values["v"], N * 4001)
    assert read_for(encoder, [{"v": spans[1]}]).values["v"] == 4001


@pytest.mark.parametrize("seed", range(40))
def test_arrows_quick_numbers_equal_pythons(seed):
    rng = np.random.default_rng(seed)
    cells = "1 -2 +3 1.5 1,5 1.234 1,234 1.234,5 1,234.5 .5 5. 1e3 1E-2 NA nan - 007"
    pool = [*cells.split(), "", " 4 ", "1 234", "1'234", "inf", "0x1", "1_0", None]
    texts = [pool[k] for k in rng.choice(len(pool), 3)]
    for mark in ".,":
        quick = arrow_text(pa.array(texts, pa.string()), "v").numbers(mark)
        assert_array_equal(quick[:2], from_objects(texts, "v").numbers(mark)[:2])


@pytest.mark.parametrize("seed", range(30))
def test_no_cell_raises_anything_but_a_refusal(seed):
    rng = np.random.default_rng(seed)
    pieces = [*"0129.,-+:/()%$e \u0663\u00b2\u2212", "inf", "kg", "days", "EDT", "Sun "]
    cells = ["".join(rng.choice(pieces, rng.integers(1, 7))) for _ in range(300)]
    cells = [cell for cell in cells if "inf" not in cell.strip("+- ") or len(cell) > 5]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        assert (
            len(values(DAY_FIRST, [*cells, *DAY_FIRST * 3], errors="missing"))
            == len(cells) + 360
        )
        finite = [cell for cell in cells if "inf" not in cell and "e" not in cell]
        assert (
            len(values(COMMAS, [*finite, *COMMAS * 3], errors="missing"))
            == len(finite) + 360
        )
        assert (
            TableEncoder(errors="missing")
            .fit(pd.DataFrame({"v": cells, "x": 0.5}))
            .kinds_["v"]
        )


def test_a_date_format_with_no_year_reads_the_leap_day():
    rows = [{"day": day} for day in ("28|02", "29|02", "01|03")]
    times = TableEncoder(date_format="%d|%m").fit_transform(rows)[:, 0]
    assert times[0] < times[1] < times[2]
    assert np.isclose(times[1] - times[0], times[2] - times[1])
