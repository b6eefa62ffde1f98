import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc.datasets import make_event_log
from sklearn_wauc.persistence import load_model

LOG, CASES, ACCOUNTS = make_event_log(300, n_days=450, random_state=0)
TABLES = "--entities", "accounts.xlsx"
FIT = (
    *("fit", "log.csv", "--entity", "account", "--time", "at", "--horizon", "30d"),
    *("--cases", "cases.csv", *TABLES, "--param", "members=['linear']", "--out", "m"),
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LOG.to_csv("log.csv", index=False, sep=";", decimal=",")
    CASES.to_csv("cases.csv", index=False, date_format="%d/%m/%Y %H:%M:%S")
    ACCOUNTS.assign(name=[f"Name {k}" for k in ACCOUNTS.index]).to_excel(
        "accounts.xlsx", index=False
    )


def test_from_a_log_to_a_list_and_back(cli):
    fitted = cli(*FIT, "--as-of", "2024-12-01", "--report", "fit.html")
    assert "as a forecast" in fitted.out, fitted.err
    model = load_model("m")
    top = cli(
        "score",
        "m",
        "log.csv",
        *TABLES,
        "--top",
        9,
        "--reasons",
        2,
        "--probability",
        "--keep",
        "name",
    ).table
    expected = model.rank(LOG, entities=ACCOUNTS)[:9]
    assert top["account"].tolist() == expected["account"].tolist()
    assert top["name"][0] == f"Name {int(top['account'][0][1:])}"
    assert_allclose(top["score"].astype(float), expected["score"], atol=1e-5)
    assert top["reason_1"].str.fullmatch(r"[a-z].* = \S{1,8}").all()

    judge = "evaluate", "m", "log.csv", *TABLES, "--cases", "cases.csv", "--json"
    found = json.loads(cli(*judge, "--report", "later.html").out)
    assert found["auc"] == pytest.approx(
        model.score(LOG, CASES, entities=ACCOUNTS), abs=1e-4
    )
    own = json.loads(cli(*judge, "--as-of", "2024-12-01").out)
    assert own["auc"] == pytest.approx(model.held_out_auc_)

    worklist = cli(
        "review", "m", "log.csv", *TABLES, "--as-of", "2024-12-01", "--count", 10
    ).table
    worklist.assign(verdict=np.resize(["yes", "no"], 10)).to_csv(
        "done.csv", index=False
    )
    assert "5 of 10 positive" in cli(*FIT, "--verdicts", "done.csv").out


def test_refusals_speak_of_files_and_flags(cli):
    assert "needs --horizon" in cli(*FIT[:6], *FIT[8:]).error
    assert "no --label" in cli(*FIT, "--label", "kind").error
    LOG.astype({"at": str}).replace({"at": {str(LOG["at"][5]): "3 o'clock"}}).to_csv(
        "log.csv", index=False
    )
    assert "log.csv, line 7" in cli(*FIT).error


def test_known_at(cli):
    rng = np.random.default_rng(0)
    filed = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(400, size=1500), "D")
    table = pd.DataFrame({"x": rng.normal(size=1500), "filed": filed})
    closed = (table["filed"] + pd.Timedelta("50D")).where(
        table["x"] + rng.normal(size=1500) > 1.5
    )
    closed = closed.where(closed <= filed.max())
    table.assign(closed=closed, y=closed.notna()).to_csv("late.csv", index=False)
    labels = "--label", "y", "--positive", "true", "--negative", "false"
    run = cli(
        "fit",
        "late.csv",
        *labels,
        "--time",
        "filed",
        "--known-at",
        "closed",
        *FIT[-4:],
        "--report",
        "r.html",
    )
    assert "too recent" in run.out, run.err
    assert "closed" not in load_model("m").feature_names_in_


def test_a_review_of_a_log_says_what_it_skips_and_uses(cli):
    today, later = ("--as-of", "2024-12-01"), ("--as-of", "2024-12-21")
    cli(*FIT, *today)
    review = "review", "m", "log.csv", *TABLES, "--reasons", 1
    first = cli(*review, *today, "--cases", "cases.csv", "--count", 10)
    n_recent = CASES["at"].between("2024-11-01", "2024-12-01").sum()
    assert f"{n_recent} entities had a case within the last horizon" in first.err
    first.table.assign(verdict="yes").to_csv("done.csv", index=False)
    said = " ".join(cli(*FIT, *today, "--verdicts", "done.csv").out.split())
    assert "0 of the 10 positive ones add a case" in said
    # These entities can have another case, so a confirmed one comes back.
    again = *review, *later, "--verdicts", "done.csv"
    assert "10 rows" in cli(*again).err
    assert "skipped" not in cli(*again, "--skip-for", "7d").err


def test_each_cut_off_has_its_own_top_rows(cli):
    cli(*FIT, "--as-of", "2024-12-01")
    judge = "evaluate", "m", "log.csv", *TABLES, "--cases", "cases.csv"
    count = int(cli(*judge).out.split("Cut-offs: ")[1].split(",")[0])
    found = json.loads(cli(*judge, "--top", 7, "--json").out)["comparison"]
    assert found["records"][0]["top"] == 7 * count > 7
    assert f"highest 7 at each of the {count} cut-offs" in found["summary"]
