"""A team's months by commands alone: fit, score, review, refit and compare."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from sklearn_wauc.datasets import make_event_log
from sklearn_wauc.persistence import load_model

QUICK = "--param", "members=['linear']"
FIT = "--label", "outcome", "--positive", "fraud", "--negative", "ok", *QUICK
ROLES = "--id", "account", "--time", "month"


def month(number):
    """Each month 50 of 600 accounts leave, and 50 come. Also the truth by account."""
    rng = np.random.default_rng(number)
    risk, noise = rng.normal(size=(2, 600))
    is_fraud = 1.5 * risk + rng.logistic(size=600) > 2.5
    table = pd.DataFrame(
        {
            "account": [f"A{k:04}" for k in 50 * number + np.arange(600)],
            "month": f"2025-{number:02}-01",
            "risk": risk.round(3),
            "noise": noise.round(3),
            "region": rng.choice(["north", "south"], 600),
            "amount": rng.lognormal(5, 1.5, 600).round(2),
            "outcome": np.where(is_fraud, "fraud", "ok"),
        }
    )
    return table


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    pd.concat(map(month, range(1, 5))).to_csv("past.csv", index=False)
    for number in range(5, 11):
        month(number).drop(columns="outcome").to_csv(f"{number}.csv", index=False)
    pd.concat(map(month, (8, 9))).to_csv("later.csv", index=False)
    assert cli("fit", "past.csv", *FIT, *ROLES, "--out", "first").status == 0


def check(path, number=None, **columns):
    """Fill in a worklist, as a reviewer who is right would."""
    table = pd.read_csv(path, dtype=str)
    if number:
        truth = month(number).set_index("account")["outcome"]
        columns["verdict"] = truth[table["account"]].to_numpy()
    table.assign(**columns).to_csv(path, index=False)
    return table.assign(**columns)


def review(cli, model, data, out, *flags):
    run = cli("review", model, data, "--count", 40, "--out", out, *flags)
    assert run.status == 0, run.err
    return run


def test_three_months(cli):
    model, history, lists, seen, alerts = "first", [], [], set(), []
    for number in 5, 6, 7:
        scored = cli("score", model, "later.csv", "--percentile").table
        alerts.append(np.mean(scored["percentile"].astype(float) > 95))
        review(cli, model, f"{number}.csv", name := f"list{number}.csv", *lists)
        accounts = {*check(name, number)["account"]}
        assert len(accounts) == 40
        assert not accounts & seen
        seen |= accounts
        history += "--append", f"{number}.csv"
        lists += "--verdicts", name
        model = f"after{number}"
        fitted = cli("fit", "past.csv", *FIT, *ROLES, *history, *lists, "--out", model)
        assert "best column: risk" in fitted.out, fitted.err
        assert "hardly better than 'risk' alone" in fitted.out
    assert_allclose(alerts, 0.05, atol=0.02)
    judged = cli(
        *("evaluate", model, "later.csv", "--against", "first", "--against", "noise"),
        *("--by", "region", "--time", "month", "--group", "account"),
        *("--value", "amount", "--plot", "both.png", "--report", "both.html"),
    )
    assert judged.status == 0, judged.err
    assert "after7 is better than noise" in judged.out.splitlines()[-1]
    assert "2025-09" in judged.out
    assert "Compared: by subgroup" in Path("both.html").read_text()
    assert Path("both.png").stat().st_size


def test_a_comparison_as_json(cli):
    run = cli("evaluate", "first", "later.csv", "--against", "noise", "--json")
    found, later = json.loads(run.out), pd.read_csv("later.csv")
    own, other = found["comparison"]["records"][:2]
    auc = roc_auc_score(later["outcome"] == "fraud", later["noise"])
    assert other["auc"] == pytest.approx(auc)
    assert own["auc"] == pytest.approx(found["auc"])
    assert [*found["comparison"]["verdicts"].values()] == ["better"]
    assert "no column" in cli("evaluate", "first", "later.csv", "--against", "x").error


def test_a_fall_since_fitting_is_told(cli):
    later = pd.read_csv("later.csv")
    later.assign(risk=later["noise"]).to_csv("later.csv", index=False)
    assert "fallen from 0.8" in cli("evaluate", "first", "later.csv").err


def test_a_cleared_account_rests_and_a_confirmed_one_stays_off(cli):
    review(cli, "first", "5.csv", "list.csv")
    checked = check("list.csv", 5)
    confirmed, cleared = (
        {*checked["account"][checked["verdict"] == word]} for word in ("fraud", "ok")
    )

    def listed(data, *flags):
        words = "review", "first", data, "--verdicts", "list.csv", "--count", 600
        return {*cli(*words, *flags).table["account"]}

    assert not listed("6.csv") & (confirmed | cleared)
    for later in listed("9.csv"), listed("6.csv", "--skip-for", "14d"):
        assert later & cleared
        assert not later & confirmed


def test_the_latest_word_wins(cli):
    review(cli, "first", "5.csv", "old.csv")
    review(cli, "first", "5.csv", "new.csv")
    account = check("old.csv", verdict="no")["account"][0]
    check("new.csv", verdict="yes")
    words = "fit", "past.csv", *FIT, *ROLES, "--out", "m", "--append", "5.csv"
    both = *words, "--verdicts", "old.csv", "--verdicts", "new.csv"
    error = cli(*both).err
    assert all(part in error for part in (account, "old.csv", "new.csv"))
    check("old.csv", checked_on="2025-06-01")
    check("new.csv", checked_on="2025-06-20")
    n_frauds = np.sum(pd.read_csv("past.csv")["outcome"] == "fraud")
    assert f"{n_frauds + 40} positive" in cli(*both).out
    month(5).to_csv("5.csv", index=False)
    n_frauds += np.sum(month(5)["outcome"] == "fraud")
    assert f"{n_frauds} positive" in cli(*words, "--verdicts", "old.csv").out


def test_the_same_month_twice_is_refused(cli):
    twice = "--append", "5.csv", "--append", "5.csv"
    assert "same time" in cli("fit", "past.csv", *FIT, *ROLES, *twice, "--out", "m").err


def test_reviewers_share_a_list_and_their_agreement_is_told(cli):
    review(cli, "first", "5.csv", "list.csv", "--reviewers", 2)
    first, second = check("list-1.csv", 5), check("list-2.csv", 5)
    shared = {*first["account"]} & {*second["account"]}
    assert (len(shared), len(first) + len(second)) == (5, 45)
    is_disputed = second["account"] == min(shared)
    second.loc[is_disputed, "verdict"] = second["verdict"].map(
        {"ok": "fraud", "fraud": "ok"}
    )
    second.to_csv("list-2.csv", index=False)
    assert "agree on 80%" in cli("audit", "list-1.csv", "list-2.csv").out


def test_money_orders_the_scores_and_the_worklist(cli):
    plain = cli("score", "first", "5.csv", "--probability").table
    losses = plain["probability"].astype(float) * month(5)["amount"]
    found = cli("score", "first", "5.csv", "--value", "amount").table
    assert_allclose(found["expected_loss"].astype(float), sorted(losses)[::-1], 1e-4)
    best = month(5)["account"][losses.nlargest(9).index].tolist()
    for words in ("score", "--top"), ("review", "--count"):
        top = cli(words[0], "first", "5.csv", "--value", "amount", words[1], 9).table
        assert top["account"].tolist() == best


def test_positives_alone_rank_by_money_but_give_no_amounts(cli):
    past = pd.read_csv("past.csv")
    past["outcome"] = np.where((past["outcome"] == "fraud") & (past.index % 2), "y", "")
    past.to_csv("past.csv", index=False)
    cli(
        "fit", "past.csv", "--label", "outcome", "--positive", "y", *QUICK, "--out", "m"
    )
    run = cli("score", "m", "5.csv", "--value", "amount")
    assert "expected_loss" not in run.table
    assert "up to a factor" in run.err
    run = cli("score", "m", "5.csv", "--value", "amount", "--unlabeled-prior", 0.08)
    assert "expected_loss" in run.table


def test_three_months_of_an_event_log(cli):
    events, cases, accounts = make_event_log(400, n_days=560, random_state=0)
    accounts["balance"] = np.arange(400) % 37 * 100
    for name, table in ("log", events), ("cases", cases), ("accounts", accounts):
        table.to_csv(f"{name}.csv", index=False)
    log, lists, seen = ("log.csv", "--entities", "accounts.csv"), [], set()
    roles = "--entity", "account", "--time", "at", "--horizon", "30d", *QUICK
    for day in "2025-01-01", "2025-02-01", "2025-03-01":
        today = "--as-of", day, *lists
        run = cli("fit", *log, *roles, "--cases", "cases.csv", *today, "--out", day)
        assert run.status == 0, run.err
        words = "review", day, *log, *today, "--value", "balance", "--count", 15
        assert cli(*words, "--out", f"{day}.csv").status == 0
        listed = {*check(f"{day}.csv", verdict="no")["account"]}
        assert not listed & seen
        seen |= listed
        lists += "--verdicts", f"{day}.csv"
    judged = cli(
        *("evaluate", day, *log, "--cases", "cases.csv", "--against", "2025-01-01"),
        *("--against", "age", "--by", "channel", "--value", "balance"),
    )
    assert "age" in judged.out.splitlines()[-1], judged.err
    assert "partner" in judged.out


def test_without_times_a_checked_account_stays_off_next_months_list(cli):
    for number in 5, 6:
        table = month(number).drop(columns=["month", "outcome"])
        table[table.index != 9 * (number == 6)].to_csv(f"{number}.csv", index=False)
    month(1).drop(columns="month").to_csv("past.csv", index=False)
    cli("fit", "past.csv", *FIT, "--id", "account", "--out", "m")
    review(cli, "m", "5.csv", "list.csv")
    words = "review", "m", "6.csv", "--verdicts", "list.csv", "--count", 600
    checked = {*check("list.csv", 5)["account"]}
    assert {*cli(*words).table["account"]} == {
        *pd.read_csv("6.csv")["account"]
    } - checked


def test_a_later_word_lets_an_account_back_and_starts_its_rest(cli):
    for name, verdict, day in ("old.csv", "yes", "05-03"), ("new.csv", "no", "05-28"):
        review(cli, "first", "5.csv", name)
        accounts = {*check(name, verdict=verdict, checked_on=f"2025-{day}")["account"]}
    words = "review", "first", "6.csv", "--count", 600, "--verdicts", "old.csv"
    for rest, come_back in ("2d", True), ("10d", False):
        listed = cli(*words, "--verdicts", "new.csv", "--skip-for", rest).table
        assert bool(accounts & {*listed["account"]}) == come_back


def test_months_as_numbers_are_read_as_in_fitting(cli):
    for name in "past", "5", "10":
        table = pd.read_csv(f"{name}.csv")
        table["month"] = table["month"].str[:7].str.replace("-", "")
        table.to_csv(f"{name}.csv", index=False)
    cli("fit", "past.csv", *FIT, *ROLES, "--out", "m")
    review(cli, "m", "5.csv", "list.csv")
    cleared = {*check("list.csv", verdict="no")["account"]}
    words = "review", "m", "10.csv", "--count", 600, "--verdicts", "list.csv"
    assert cleared & {*cli(*words).table["account"]}


def test_rows_no_later_than_training_are_not_compared(cli):
    pd.concat(map(month, (4, 8))).to_csv("both.csv", index=False)
    run = cli("evaluate", "first", "both.csv", "--against", "noise", "--json")
    assert json.loads(run.out)["comparison"]["records"][0]["n_rows"] == 600
    month(4).to_csv("4.csv", index=False)
    assert "later rows" in cli("evaluate", "first", "4.csv", "--against", "noise").err


def test_a_logs_finds_are_learnt_but_not_judged(cli):
    events, cases, _ = make_event_log(300, n_days=400, random_state=0)
    events.to_csv("log.csv", index=False)
    cases.to_csv("cases.csv", index=False)
    words = "fit", "log.csv", "--entity", "account", "--time", "at", "--horizon", "30d"
    words += "--cases", "cases.csv", *QUICK, "--out", "m"
    cli(*words)
    before = load_model("m").periods_
    review(cli, "m", "log.csv", "list.csv", "--as-of", "2024-12-01")
    check("list.csv", verdict="yes")
    assert cli(*words, "--verdicts", "list.csv").status == 0
    after = load_model("m").periods_
    assert sum(p["n_positives"] for p in after) == sum(p["n_positives"] for p in before)


def test_evaluating_on_the_training_period_is_called_no_forecast(cli):
    pd.concat(map(month, (4, 5))).to_csv("both.csv", index=False)
    assert "600 rows are from the period" in cli("evaluate", "first", "both.csv").err
    assert "from the period" not in cli("evaluate", "first", "later.csv").err


def test_a_workbook_holds_computed_columns_as_numbers(cli):
    wanted = "--value", "amount", "--percentile", "--out", "s.xlsx"
    cli("score", "first", "5.csv", *wanted)
    cells = pd.read_excel("s.xlsx", dtype=object).iloc[0]
    assert not any(isinstance(cells[n], str) for n in ("expected_loss", "percentile"))
