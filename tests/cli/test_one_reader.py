"""A row's score is the same alone, in any batch, in any format, and from Python."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose

from conftest import LABELS
from sklearn_wauc import WSAUC, AutoAUC
from sklearn_wauc._auto import encoding
from sklearn_wauc._files import decoding
from sklearn_wauc.persistence import load_model, save_model

QUICK = {"members": ["linear", "additive"]}


def typed_table(seed, n=150):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "amount": rng.lognormal(7, 1, n).round(),
            "rate": rng.uniform(0, 4, n).round(3),
            "weight": rng.uniform(5, 90, n).round(1),
            "rooms": rng.choice([1.125, 2.5, 3, np.nan], n),
            "wait": pd.to_timedelta(rng.integers(3e5, size=n), "s"),
            "born": pd.Timestamp("1945")
            + pd.to_timedelta(rng.integers(2e4, size=n), "D"),
            "town": rng.choice(["Bern", "Chur", "Thun"], n),
        }
    )
    risk = table.drop(columns="town").rank().fillna(70).sum(axis=1)
    table["rooms"] = table["rooms"].astype(object).fillna("studio")
    return table.assign(outcome=np.where(risk > risk.median(), "fraud", "ok"))


def written(table, mark=".", day_first=False):
    marks = str.maketrans(".,", ",." if mark == "," else ".,")
    return table.assign(
        amount=[f"{v:,.0f}".translate(marks) for v in table["amount"]],
        rate=[f"{v:.3f}".translate(marks) for v in table["rate"]],
        weight=[f"{v} kg".translate(marks) for v in table["weight"]],
        rooms=[str(v).translate(marks) for v in table["rooms"]],
        wait=table["wait"].astype(str),
        born=table["born"].dt.strftime("%d.%m.%y" if day_first else "%m/%d/%y"),
    )


def to_workbook(table, path):
    from openpyxl import Workbook

    book = Workbook()
    for row in [list(table), *table.astype(object).itertuples(index=False)]:
        book.active.append(list(row))
    book.save(path)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore:.* is read with (a decimal|the .* first)")
@pytest.mark.parametrize("fitted_in", ["python", "command line"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_rows_score_is_its_own(cli, monkeypatch, seed, fitted_in):
    habits = ".,"[seed % 2], seed > 1
    train, typed = written(typed_table(seed), *habits), typed_table(seed + 10)
    if fitted_in == "python":
        X = train.drop(columns="outcome")
        save_model(AutoAUC(**QUICK).fit(X, train["outcome"] == "fraud"), "model")
    else:
        train.to_csv("train.csv", index=False)
        words = "--method", "WSAUC", "--folds", 1, "--out", "model"
        assert cli("fit", "train.csv", *LABELS, *words).status == 0
    model, same = load_model("model"), written(typed, *habits)
    expected = model.decision_function(typed)
    assert np.mean((expected > 0) == (typed["outcome"] == "fraud")) > 0.8

    def check(found, rows=slice(None)):
        assert_allclose(found, expected[rows], atol=1e-5)

    rng = np.random.default_rng(seed)
    for size in 1, 1, 1, 2, 5, 40:
        rows = rng.choice(len(typed), size, replace=False)
        check(model.decision_function(same.iloc[rows]), rows)
        check(model.decision_function(same.iloc[rows].to_dict("records")), rows)
        same.iloc[rows].to_csv("some.csv", index=False)
        check(cli("score", "model", "some.csv").scores, rows)
    monkeypatch.setattr(encoding, "ROWS_AT_ONCE", 7)
    monkeypatch.setattr(decoding, "_STRETCH", 150)
    for mark in ".,":
        for day_first in False, True:
            # The doubtful dates come first, so that no early chunk can tell.
            order = np.argsort(typed["born"].dt.day.to_numpy())
            other = written(typed, mark, day_first).iloc[order]
            check(model.decision_function(other), order)
            other.to_csv("other.csv", index=False, sep=";")
            check(cli("score", "model", "other.csv").scores, order)
    typed.astype({"rooms": str}).to_parquet("typed.parquet")
    to_workbook(typed, "typed.xlsx")
    check(cli("score", "model", "typed.parquet").scores)
    check(cli("score", "model", "typed.xlsx", "--decimal", "comma").scores)


def test_the_decimal_flag_holds_among_words_and_is_kept(cli, fit, claims):
    size = 1 + claims["age"] / 1000
    cells = [f"{v:.3f}".replace(".", ",") for v in size]
    table = claims[["outcome"]].assign(a=cells, b=["big", "small", *cells[2:]])
    table.to_csv("commas.csv", index=False)
    assert fit("--decimal", "comma", data="commas.csv").status == 0
    typed = pd.DataFrame({"a": size, "b": ["big", "small", *size[2:]]})
    expected = load_model("new").decision_function(typed)
    assert np.ptp(expected) > 0.01
    assert_allclose(cli("score", "new", "commas.csv").scores, expected, atol=1e-6)
    assert_allclose(load_model("new").decision_function(table), expected, atol=1e-6)


@pytest.mark.parametrize("model", [AutoAUC(**QUICK), WSAUC()], ids=str)
def test_numbered_columns_are_matched_by_their_numbers(model):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)))
    scores = model.fit(X, X[0] > 0).decision_function(X)
    assert_allclose(model.decision_function(X[[2, 0, 1]]), scores)
    with pytest.raises(ValueError, match="same index in different orders"):
        model.fit(X, (X[0] > 0)[::-1])


@pytest.mark.parametrize("encoder", ["auto", None])
def test_named_columns_are_matched_by_name(encoder):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=[*"abc"])
    model = AutoAUC(encoder=encoder, **QUICK).fit(X, X["a"] > 0)
    found = model.decision_function(X.assign(d="more")[[*"dcab"]])
    assert_allclose(found, model.decision_function(X))
    with pytest.raises(ValueError, match="no column 'b'"):
        model.decision_function(X[["a", "c"]])


def test_formulas_that_were_never_calculated(cli, claims, model):
    for column in "age", "unused":
        table = claims.assign(**{column: "=B2*2"})
        table.to_excel(f"{column}.xlsx", index=False, engine="xlsxwriter")
    assert "formula with no saved result" in cli("score", model, "age.xlsx").error
    assert (
        cli("score", model, "unused.xlsx").out == cli("score", model, "claims.csv").out
    )


@pytest.mark.parametrize("first", ["claim id", "town"])
def test_a_category_named_total_is_a_row(cli, claims, model, first):
    claims.loc[119, "town"] = "Total"
    claims[[first, *claims.columns.drop(first)]].to_csv("last.csv", index=False)
    assert len(cli("score", model, "last.csv").scores) == 120


def test_a_file_with_no_header(cli, fit, claims, model):
    expected = cli("score", model, "claims.csv")
    claims.to_csv("bare.csv", index=False, header=False)
    claims.iloc[:, :-1].to_excel("bare.xlsx", index=False, header=False)
    claims.iloc[:, :-2].to_csv("narrow.csv", index=False, header=False)
    assert "pass --no-header" in cli("score", model, "bare.csv").error
    assert "3 columns" in cli("score", model, "narrow.csv", "--no-header").error
    labels = ["--label", "column 5", *LABELS[2:]]
    assert not fit(
        "--no-header", "--method", "WSAUC", data="bare.csv", labels=labels
    ).status
    for path in "bare.csv", "bare.xlsx":
        assert cli("score", model, path, "--no-header").out == expected.out
        assert_allclose(
            cli("score", "new", path, "--no-header").scores, expected.scores
        )


def test_a_date_format_is_kept_in_the_model(cli, fit, claims):
    days = pd.Timestamp("2020") + pd.to_timedelta(claims["age"] * 9, "D")
    claims.assign(age=days.dt.strftime("%d%m%Y")).to_csv("packed.csv", index=False)
    claims.assign(age=days).to_parquet("typed.parquet")
    for flag in "%d%m%Y", "age=%d%m%Y":
        assert "Dates: age" in fit("--date-format", flag, data="packed.csv").out
        assert (
            cli("score", "new", "packed.csv").out
            == cli("score", "new", "typed.parquet").out
        )
    assert "No column" in fit("--date-format", "%d|%m", data="packed.csv").error


def test_views_and_databases(cli, claims, model):
    table = pa.table(claims)
    towns = pa.array(list(claims["town"]), pa.string_view())
    if int(pa.__version__.split(".")[0]) >= 21:  # which first writes them
        pyarrow.parquet.write_table(table.set_column(3, "town", towns), "view")
        assert cli("score", model, "view").out == cli("score", model, "claims.csv").out
    with closing(sqlite3.connect("claims.db")) as database:
        claims.to_sql("claims", database)
    assert "SQLite database" in cli("score", model, "claims.db").error
    Path("other").write_bytes(bytes(range(256)) * 40 + b"\xd8")
    assert "binary file" in cli("score", model, "other").error


def test_a_parameter_never_changes_the_method(cli, claims):
    words = "fit", "claims.csv", *LABELS, "--out", "m", "--folds", 1
    assert "give --method" in cli(*words, "--param", "alpha=1").error
    run = cli(*words, "--param", "members=['linear']", "--param", "random_state=3")
    ranker = load_model("m")
    assert (type(ranker), ranker.random_state, run.err) == (AutoAUC, 3, "")
