"""Months, zones, units, tags and long codes are read rightly, or else refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_wauc import AutoAUC
from sklearn_wauc._tables import read_for
from sklearn_wauc._tables.times import _read_times
from sklearn_wauc.preprocessing import TableEncoder

MONTHS = pd.Series(pd.date_range("2018-01-01", periods=40, freq="MS"))
DAYS = pd.Series(pd.date_range("2019-12-01", periods=90, freq="5D"))
QUARTERS = MONTHS[::3]


def frame(cells, name="v"):
    return pd.DataFrame({name: list(cells) if isinstance(cells, np.ndarray) else cells})


def in_seconds(dates):
    return (dates - pd.Timestamp(0)).dt.total_seconds().to_numpy()


PERIODS = {
    form: (MONTHS.dt.strftime(form), MONTHS)
    for form in ("%b-%Y", "%B %Y", "%b-%y", "%m.%Y", "%m/%Y", "%Y/%m", "%Y%m", "%YM%m")
} | {
    "2021-6": ([f"{d.year}-{d.month}" for d in MONTHS], MONTHS),
    "2021.6": ([f"{d.year}.{d.month}" for d in MONTHS], MONTHS),
    "3.2021 as floats": (MONTHS.dt.strftime("%m.%Y").astype(float), MONTHS),
    "periods": (MONTHS.dt.to_period("M"), MONTHS),
    "2019Q1": (QUARTERS.dt.to_period("Q"), QUARTERS),
    "Q1 2019": ([f"Q{d.quarter} {d.year}" for d in QUARTERS], QUARTERS),
    "31012021": (DAYS.dt.strftime("%d%m%Y"), DAYS),
    "1312021 as integers": (DAYS.dt.strftime("%m%d%Y").astype(int), DAYS),
    "20210131": (DAYS.dt.strftime("%Y%m%d").astype(int), DAYS),
}


@pytest.mark.parametrize("form", PERIODS)
def test_periods_are_dates_as_a_column_and_as_time(form):
    cells, dates = PERIODS[form]
    found = read_for(TableEncoder().fit(frame(cells)), frame(cells))
    assert_array_equal(found.values["v"], in_seconds(dates))
    times = _read_times(frame(cells)["v"], len(dates), None)
    assert_array_equal(times.values, in_seconds(dates))


def test_unix_time_needs_a_name_that_says_so():
    counts = in_seconds(DAYS).astype(int)
    table = pd.DataFrame({"created_at": counts * 1000, "revenue": counts})
    assert TableEncoder().fit(table).kinds_ == {
        "created_at": "date",
        "revenue": "number",
    }


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (MONTHS.dt.strftime("%d%m%Y"), "day and month are ambiguous"),
        (DAYS.dt.strftime("%d%m%y").astype(int), "year of two digits"),
        (pd.Series([float(f"{d.year}.{d.month}") for d in MONTHS]), "and October"),
    ],
)
def test_times_whose_order_is_in_doubt_are_refused(cells, message):
    with pytest.raises(ValueError, match=message):
        _read_times(cells, len(cells), None)


@pytest.mark.parametrize("fitted_with_zone", [True, False])
def test_a_zone_on_one_side_is_refused_until_it_is_named(fitted_with_zone):
    zoned = pd.Series(pd.date_range("2021", periods=99, freq="91h", tz="Europe/Zurich"))
    tables = [frame(zoned.dt.tz_localize(None)), frame(zoned.dt.tz_convert("UTC"))]
    train, other = tables[::-1] if fitted_with_zone else tables
    encoder = TableEncoder().fit(train)
    with pytest.raises(ValueError, match="time zone.*time_zone"):
        encoder.transform(other)
    encoder.set_params(time_zone="Europe/Zurich")
    assert_allclose(encoder.transform(other), encoder.transform(train))


AMOUNTS = {
    "narrow": lambda rng, n: rng.lognormal(7, 0.8, n).round(),
    "wide": lambda rng, n: rng.lognormal(5, 2, n).round(2),
    "mostly zero": lambda rng, n: rng.gamma(2, 50, n) * (rng.random(n) < 0.4),
    "signed": lambda rng, n: rng.normal(0, 50, n),
    "even": lambda rng, n: rng.uniform(0, 50, n),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", AMOUNTS)
def test_other_units_are_refused_but_a_shift_is_scored(kind, seed):
    rng = np.random.default_rng(seed)
    encoder = TableEncoder().fit(frame(AMOUNTS[kind](rng, 1000)))
    new = np.sort(AMOUNTS[kind](rng, 5000))
    for shifted in new[-50:], new[-1000:], new[:300], new * 1.3, new[::500] * 100:
        encoder.transform(frame(shifted))
    for factor in 100, 0.001:
        with pytest.raises(ValueError, match="other units.*check_units=False"):
            encoder.transform(frame(new[::20] * factor))
    assert (
        len(encoder.set_params(check_units=False).transform(frame(new * 100))) == 5000
    )


def test_a_misspelt_key_is_refused_in_any_row():
    rows = [{"amount": k / 3, "age": k % 7} for k in range(30)]
    encoder = TableEncoder().fit(rows)
    for batch in [{"amonut": 1, "age": 2}], [*rows, {"amonut": 1, "age": 2}]:
        with pytest.raises(ValueError, match="no key 'amount'. Is it 'amonut'"):
            encoder.transform(batch)
    with pytest.raises(ValueError, match="no column 'amount'"):
        encoder.transform([{"age": 2}] * 30)


@pytest.mark.parametrize(
    "join", [",".join, ";".join, "|".join, "/".join, list, set, tuple]
)
def test_tags_are_read_one_by_one(join):
    rng, tags = np.random.default_rng(0), ["oak", "tin", "lead", "felt", "clay", "wool"]
    lists = [rng.choice(tags, rng.integers(1, 4), False).tolist() for _ in range(300)]
    encoder = TableEncoder().set_params(sparse_output=False)
    found = encoder.fit_transform(frame([join(each) for each in lists]))
    lead = list(encoder.get_feature_names_out()).index("v word 'lead'")
    assert_array_equal(found[:, lead] > 0, ["lead" in each for each in lists])


@pytest.mark.parametrize("mark", ["*", "", "-", " #"])
def test_a_word_is_kept_without_its_serial_number(mark):
    shops = np.resize(["FUELSTOP", "LUCKYBET", "CHEMIST"], 90)
    table = frame([f"{shop}{mark}{10**6 + k}" for k, shop in enumerate(shops)])
    found = TableEncoder().fit(table).transform(frame([f"LUCKYBET{mark}7654321"]))
    assert found.tolist() == [[0, 0, 1]]


def test_long_codes_stay_apart_or_are_refused():
    def table(step, dtype):
        codes = [
            None if k % 11 == 0 else 73 * 10**15 + k % 6 * step for k in range(200)
        ]
        return pl.DataFrame({"merchant": codes}).cast(dtype)

    for first, second in (pl.Int64, pl.Float64), (pl.Float64, pl.String):
        encoder = TableEncoder().fit(table(10**6 + 1, first))
        expected = encoder.transform(table(10**6 + 1, first))
        assert expected.shape[1] == 7
        assert_array_equal(encoder.transform(table(10**6 + 1, second)), expected)
    encoder = TableEncoder().fit(table(1, pl.Int64))
    assert len(encoder.categories_["merchant"]) == 7
    for call in encoder.transform, TableEncoder().fit:
        with pytest.raises(ValueError, match="too long for floats"):
            call(table(1, pl.Float64))


@pytest.mark.parametrize("n_values", [0, 1])
def test_an_array_may_have_an_empty_column(n_values):
    X = np.random.default_rng(0).normal(size=(800, 3))
    X[n_values:, 2] = np.nan
    assert AutoAUC(members=["histogram"]).fit(X, X[:, 0] > 0).held_out_auc_ > 0.95


def test_a_clock_before_the_date_hides_no_day_and_month():
    at = DAYS + pd.Timedelta("12:21:05")
    for form in "%H:%M:%S %d/%m/%Y", "%I:%M:%S %p, %d.%m.%y":
        table = frame(at.dt.strftime(form))
        found = read_for(TableEncoder().fit(table), table).values["v"]
        assert_array_equal(found, in_seconds(at))
    with pytest.raises(ValueError, match="ambiguous"):
        TableEncoder().fit(frame(["10:00 03/04/2020", "11:00 05/06/2021"]))


def test_neither_the_mark_nor_the_order_of_tags_matters():
    rng, tags = np.random.default_rng(0), ["C", "C++", "C#", "red wine", "elm", "oak"]
    lists = [rng.choice(tags, rng.integers(1, 4), False).tolist() for _ in range(300)]
    encoder = TableEncoder(sparse_output=False).fit(frame(lists))
    for join in str, "|".join, "\n".join, lambda each: str(np.array(each[::-1])):
        found = encoder.transform(frame([*map(join, lists)]))
        assert_allclose(found, encoder.transform(frame(lists)))
    assert len(np.unique(encoder.transform(frame(tags)), axis=0)) == len(tags)


def test_the_top_of_a_power_law_is_scored_but_its_cents_are_not():
    amounts = (np.random.default_rng(0).pareto(2, 50_000) + 1) * 100
    encoder = TableEncoder().fit(frame(amounts[:1000]))
    encoder.transform(frame(np.sort(amounts)[-50:]))
    with pytest.raises(ValueError, match="other units"):
        encoder.transform(frame(amounts[-500:] * 100))


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        ([4.99, 9.99, 19.99] * 99, [499, 999, 1999] * 20, "other units"),
        (list(np.arange(90) % 60), ["45%", "12%"], "no % sign"),
        (pd.to_timedelta(np.arange(99) * 4001, "s"), [1.53, 0.2], "hold days"),
    ],
)
def test_changes_of_unit_that_few_values_show(train, test, message):
    with pytest.raises(ValueError, match=message):
        TableEncoder().fit(frame(train)).transform(frame(test))


def test_unix_nanoseconds_are_numbers_and_other_long_codes_are_ids():
    drawn = np.random.default_rng(0).integers(10**16, size=200)
    table = pd.DataFrame({"v": 17 * 10**17 + drawn, "w": 10**18 + 800 * drawn})
    assert TableEncoder().fit(table).kinds_ == {"v": "number", "w": "identifier"}
