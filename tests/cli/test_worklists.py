"""No verdict is lost, and none lands on another row."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from conftest import LABELS
from sklearn_wauc.batch import ColumnRoles, FileOptions, LabelColumns
from sklearn_wauc.batch._training_data import read_training_data
from sklearn_wauc.cli._arguments import parser
from sklearn_wauc.cli._commands import _record
from sklearn_wauc.persistence import load_model

STORED = Path(__file__).parents[1] / "worklists"


def taught(data, worklist="list.csv", *words):
    """The rows that ``fit`` gives a verdict."""
    words = "fit", data, *LABELS, "--out", "-", "--verdicts", worklist, *words
    options = parser().parse_args(list(map(str, words)))
    records = (_record(k, options) for k in (LabelColumns, ColumnRoles, FileOptions))
    found = read_training_data(data, *records, options.append, options.verdicts)
    return np.flatnonzero(found.marks["reviewed"]).tolist()


@pytest.fixture
def review(cli, fit):
    def run(table, verdicts="positive", *words, index=False):
        """Save a table and its filled-in worklist, and return the listed rows."""
        table.to_csv("table.csv", index=index)
        assert fit(data="table.csv").status == 0
        listed = cli("review", "new", "table.csv", "--count", 12, *words).table
        listed.assign(verdict=np.resize(verdicts, 12)).to_csv("list.csv", index=False)
        return sorted(listed["row"].astype(int) - 1)

    return run


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx"])
def test_verdicts_are_not_overwritten(cli, fit, claims, model, name):
    assert cli("review", model, "claims.csv", "--out", name).status == 0
    is_text = name.endswith("csv")
    listed = (pd.read_csv if is_text else pd.read_excel)(name).assign(verdict="да")
    save = listed.to_csv if is_text else listed.to_excel
    save(
        name,
        index=False,
        **{"encoding": "cp1251", "errors": "replace"} if is_text else {},
    )
    before = Path(name).read_bytes()
    for command in "review", "score":
        assert "would be lost" in cli(command, model, "claims.csv", "--out", name).error
    assert "would be lost" in fit("--out", name).error
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("counter", [None, "index", "id", "claim_id"])
def test_verdicts_follow_their_rows_when_those_are_numbered_afresh(
    claims, review, counter
):
    def exported(table):
        table = table.reset_index(drop=True)
        return table.reset_index(names=counter) if counter else table

    table = claims.drop(columns="claim id").assign(size=np.arange(120) * 7 % 120 / 8)
    rows = review(exported(table), index=not counter)
    gone = min({*range(120)} - {*rows})
    exported(table.drop(gone)).to_csv("fewer.csv", index=not counter)
    assert taught("fewer.csv") == [row - (row > gone) for row in rows]
    exported(table.drop(rows[3])).to_csv("fewer.csv", index=not counter)
    with pytest.raises(ValueError, match="matches 0 rows"):
        taught("fewer.csv")


def test_renumbered_rows_are_followed_in_any_order(claims, review):
    table = claims.assign(**{"claim id": [f"R{k:04}" for k in range(120)]})
    rows = review(table)
    table.iloc[::-1].assign(**{"claim id": table["claim id"].to_numpy()}).to_csv(
        "turned.csv", index=False
    )
    assert taught("turned.csv") == sorted(119 - row for row in rows)


def test_an_id_that_repeats_is_not_a_rows_own(claims, review):
    claims["claim id"] = [f"C-{k // 2}" for k in range(120)]
    rows = review(claims)
    claims.drop(rows[0]).to_csv("fewer.csv", index=False)
    with pytest.raises(ValueError, match="matches 0 rows"):
        taught("fewer.csv")


def test_a_ticket_reads_doubtful_dates_as_the_model_does(cli, fit, claims):
    months = pd.to_datetime([f"{1960 + k % 9}-{k % 12 + 1}-01" for k in range(120)])
    table = claims.drop(columns="claim id").assign(born=months)
    table.to_csv("table.csv", index=False, date_format="%d/%m/%y")
    table.to_parquet("table.parquet")
    fit("--day-first", data="table.csv")
    listed = cli("review", "new", "table.csv", "--count", 12).table
    listed.assign(verdict="yes").to_csv("list.csv", index=False)
    assert taught("table.parquet") == sorted(listed["row"].astype(int) - 1)


def test_an_edited_worklist_that_cannot_be_read_is_kept(cli, claims, model):
    listed = cli("review", model, "claims.csv").table.assign(verdict="yes")
    listed.rename(columns={"verdict": "checked"}).to_csv("list.csv", index=False)
    with pd.ExcelWriter("list.xlsx") as book:
        for name in "first", "second":
            listed.to_excel(book, sheet_name=name, index=False)
    for name in "list.csv", "list.xlsx":
        assert (
            "would be lost" in cli("review", model, "claims.csv", "--out", name).error
        )
    assert taught("claims.csv", "list.xlsx", "--sheet", "second")


def test_an_id_outlasts_a_change_of_values(claims, review):
    claims["claim id"] = [f"C-{k * 7}" for k in range(120)]
    rows = review(claims)
    claims.assign(age=claims["age"] + 1)[::-1].to_csv("later.csv", index=False)
    assert taught("later.csv") == sorted(119 - row for row in rows)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_wide_table_is_known_in_any_format(claims, review, seed):
    rng = np.random.default_rng(seed)
    names = [f"feature_{k}" for k in range(120)]
    table = pd.DataFrame(rng.integers(2, size=(120, 120)) > 0, columns=names).assign(
        size=np.where(
            rng.random(120) < 0.2, np.nan, rng.integers(9, size=120) / 7
        ).astype("f4"),
        day=pd.Timestamp("2020") + pd.to_timedelta(rng.integers(9, size=120), "D"),
        outcome=claims["outcome"],
    )
    rows = review(table)
    table.to_parquet("table.parquet")
    table.to_excel("table.xlsx", index=False)
    table.to_csv("other.csv", sep=";", decimal=",", na_rep="NA", date_format="%d %b %Y")
    for path in "table.csv", "table.parquet", "table.xlsx", "other.csv":
        assert taught(path) == rows


def test_a_cross_is_never_silently_positive(fit, claims, review):
    review(claims, ["y", "x"])
    assert "beside 'y' could mean either" in fit("--verdicts", "list.csv").error
    review(claims, ["x", "n"])
    assert "taken as positive" in fit("--verdicts", "list.csv").err


@pytest.mark.parametrize("words", [[], ["--encoding", "cp1251"]])
def test_a_worklist_in_another_encoding(fit, claims, review, words):
    claims["town"] = claims["town"].replace("Zürich", "Москва")
    rows = review(claims)
    Path("list.csv").write_bytes(Path("list.csv").read_text("utf-8").encode("cp1251"))
    assert taught("table.csv", "list.csv", *words) == rows
    fit("--verdicts", "list.csv", *words, data="table.csv")
    assert "москва" in load_model("new")[0].categories_["town"]


def test_a_control_character_survives_a_workbook(cli, claims, model):
    claims.assign(note="a\x01b").to_csv("noted.csv", index=False)
    words = "--keep", "note", "--keep", "amount", "--keep", "age", "--keep", "town"
    assert not cli("review", model, "noted.csv", *words, "--out", "list.xlsx").status
    assert {*cli("score", model, "list.xlsx", "--keep", "note").table["note"]} == {
        "a\x01b"
    }


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["ids", "index", "wide"])
def test_stored_worklists_open(version, name):
    path = STORED / f"{name}_format_{version}.csv"
    rows = sorted(pd.read_csv(path)["row"] - 1)
    assert taught(STORED / f"{name}.csv", path) == rows


def test_a_first_format_ticket_is_not_believed_against_its_reasons(claims):
    table = pd.read_csv(STORED / "index.csv", index_col=0)
    pd.concat([table[1:], table[:1]], ignore_index=True).to_csv("moved.csv")
    with pytest.raises(ValueError, match="has other values"):
        taught("moved.csv", STORED / "index_format_1.csv")
