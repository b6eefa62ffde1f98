import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, scale
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import make_table

from sklearn_wauc.preprocessing import TableEncoder

TABLE = make_table(120)[0]


def encoded(train, test=None, **options):
    encoder = TableEncoder(sparse_output=False, **options).fit(train)
    matrix = encoder.transform(train if test is None else test)
    return pd.DataFrame(matrix, columns=encoder.get_feature_names_out())


@parametrize_with_checks([TableEncoder()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_equals_scikit_learns_parts():
    found = encoded(TABLE)
    filled = SimpleImputer(strategy="median").fit_transform(TABLE[["amount"]])
    assert_allclose(found[["amount"]], scale(filled), atol=1e-12)
    assert_array_equal(found["amount (gap)"], TABLE["amount"].isna())
    hot = OneHotEncoder(sparse_output=False).fit_transform(TABLE[["town"]])
    assert_array_equal(found.filter(like="town="), hot)
    words = TfidfVectorizer(
        ngram_range=(1, 2), token_pattern=r"\w+", min_df=2, sublinear_tf=True
    )
    assert_allclose(
        found.filter(like="note word"), words.fit_transform(TABLE["note"]).toarray()
    )
    when = TABLE["opened"].dt
    parts = {"month": when.month, "day": when.day, "weekday": when.day_of_week}
    for name, values in (parts | {"hour": when.hour + when.minute / 60}).items():
        assert_allclose(found[f"opened ({name})"], scale(values), atol=1e-9)


N = np.arange(120)
KINDS = {
    "identifier": {
        "customer number": N * 977,
        "Unnamed: 0": N[::-1] * 3,
        "serial": N + 1,
        "ref": [f"C-{k:05}" for k in N * 13],
        "ticket": [f"Order {k}" for k in N],
    },
    "number": {
        "price": N * 977,
        "fee": [f"${k * 100:,}" for k in N],
        "rate": [f"{k},5 %" for k in N],
        "flag": ["True", "FALSE"] * 60,
        "wait": pd.to_timedelta(N * 1.5, "s"),
    },
    "category": {
        "zip": ["02134", "10001"] * 60,
        "shop_id": N % 7,
        "grade": pd.Categorical(N % 3),
        "age": pd.cut(N, 3),
    },
    "number and category": {"years": ["1", "2", "3", "never"] * 30},
    "date": {
        "born": [f"{k % 28 + 1}/2/99 7:05" for k in N],
        "paid": [f"March {k % 28 + 1}, 2021" for k in N],
        "clock": [f"{k % 24}:30" for k in N],
    },
    "text": {"note": TABLE["note"]},
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds(kind):
    encoder = TableEncoder().fit(pd.DataFrame(KINDS[kind] | {"x": N / 7}))
    assert encoder.kinds_ == dict.fromkeys(KINDS[kind], kind) | {"x": "number"}
    assert encoder.reasons_.keys() == encoder.kinds_.keys()


def test_an_empty_column_is_left_out_aloud():
    with pytest.warns(UserWarning, match="Left out: column 'blank'"):
        encoder = TableEncoder().fit(pd.DataFrame({"blank": [None, "NA"], "x": 0.5}))
    assert encoder.kinds_ == {"blank": "empty", "x": "number"}


def test_guesses_can_be_overruled():
    given = {"numbers": ["claim_id"], "categories": ["note"], "texts": ["town"]}
    kinds = TableEncoder(drop=[1], **given).fit(TABLE).kinds_
    found = [kinds[name] for name in ("claim_id", "note", "town", "amount")]
    assert found == ["number", "category", "text", "dropped"]
    with pytest.raises(ValueError, match="Is it 'town'"):
        TableEncoder(drop=["twon"]).fit(TABLE)


def spelt(form):
    return lambda t: t.assign(opened=t["opened"].dt.strftime(form))


SAME = {
    "floats": lambda t: t.astype({"branch_id": float, "urgent": float}),
    "text": lambda t: t.astype(str),
    "objects": lambda t: t.astype(object),
    "categories": lambda t: t.astype("category"),
    "nullable": lambda t: t.convert_dtypes(),
    "padded": lambda t: t.assign(branch_id=t["branch_id"].map("{:03}".format)),
    "yes and no": lambda t: t.assign(urgent=np.where(t["urgent"], "Yes", "no")),
    "capitals": lambda t: t.assign(town=" " + t["town"].str.upper()),
    "day first": spelt("%d.%m.%Y %H:%M"),
    "month first": spelt("%m/%d/%y %I:%M %p"),
    "month by name": spelt("%d-%b-%Y %H:%M:%S"),
    "other order": lambda t: t.iloc[:, :0:-1].assign(extra=1),
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
}


@pytest.mark.parametrize("form", SAME)
def test_meaning_survives_a_change_of_type(form):
    expected = encoded(TABLE)
    assert_allclose(encoded(TABLE, SAME[form](TABLE)), expected, atol=1e-9)


@pytest.mark.parametrize("form", ["text", "polars", "arrow", "day first", "nullable"])
def test_fitting_on_another_type_gives_the_same_matrix(form):
    assert_allclose(encoded(SAME[form](TABLE), TABLE), encoded(TABLE), atol=1e-9)


def test_ambiguous_dates_are_refused_and_can_be_settled():
    table = pd.DataFrame({"day": ["03/04/2020", "01/05/2020"]})
    with pytest.raises(ValueError, match="ambiguous.*day_first"):
        encoded(table)
    assert encoded(table, day_first=False)["day (time)"].tolist() == [1, -1]
    assert encoded(table, day_first=True)["day (time)"].tolist() == [-1, 1]
    with pytest.raises(ValueError, match="some with the month first"):
        encoded(pd.DataFrame({"day": ["13/04/2020", "04/13/2020"]}))


def test_words_among_numbers_are_never_silent():
    amounts = TABLE["amount"].astype(object)
    faulty = TABLE.assign(amount=amounts.where(N != 3, "ten"))
    for tables in (TABLE, faulty), (faulty,):
        with pytest.raises(ValueError, match="'amount' holds 'ten'.*errors='missing'"):
            encoded(*tables)
    with pytest.warns(UserWarning, match="count as missing"):
        found = encoded(TABLE, faulty, errors="missing")
    assert_allclose(found, encoded(TABLE, TABLE.assign(amount=amounts.where(N != 3))))


def test_one_wild_value_leaves_the_others_apart():
    found = encoded(pd.DataFrame({"x": np.r_[N / 7, 1e30]}))["x"]
    assert (np.diff(found) > 1e-4).all()
