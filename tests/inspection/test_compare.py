import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC, AutoEventAUC
from sklearn_wauc.datasets import make_event_log
from sklearn_wauc.inspection import compare, report
from sklearn_wauc.model_selection import evaluate_fit
from sklearn_wauc.plotting import ComparisonDisplay


def problem(seed, n=900):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["good", "weak", "noise"])
    X["kind"], X["amount"] = rng.choice([*"abc"], n), rng.lognormal(3, 1, n)
    X["day"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(
        rng.integers(90, size=n), "D"
    )
    odds = 2 * X["good"] - 0.6 * X["weak"] + 2 * (X["kind"] == "a") - 2
    return X, np.where(odds + rng.logistic(size=n) > 0, 1, -1)


X, Y = problem(0)


def test_every_figure_equals_a_slow_count():
    found = compare(
        ["good", "noise"], X, Y, by="kind", time="day", value="amount", top=40
    )
    records = pd.DataFrame(found.records).set_index(["scope", "part", "ranker"])
    records, top = records.sort_index(), X.assign(y=Y).nlargest(40, "good")
    overall = records.loc["all", "", "good"]
    assert overall["auc"] == pytest.approx(roc_auc_score(Y, X["good"]))
    assert overall["finds"] == np.sum(top["y"] > 0)
    caught = top["amount"][top["y"] > 0].sum() / X["amount"][Y > 0].sum()
    assert overall["money"] == pytest.approx(caught)
    is_february = X["day"].dt.month == 2
    auc = roc_auc_score(Y[is_february], X["good"][is_february])
    assert records.loc["period", "2025-02", "good"]["auc"] == pytest.approx(auc)
    finds = np.sum(top["y"][is_february[top.index]] > 0)
    assert records.loc["period", "2025-02", "good"]["finds"] == finds
    aucs, weights = [], []
    for kind, rows in X.groupby("kind"):
        aucs.append(roc_auc_score(Y[rows.index], rows["good"]))
        weights.append(np.sum(Y[rows.index] > 0))
        record = records.loc["subgroup", kind, "good"]
        assert record["auc"] == pytest.approx(aucs[-1])
        assert record["alerts"] == np.mean(top["kind"] == kind)
    pooled = records.loc["within subgroups", "", "good"]["auc"]
    assert pooled == pytest.approx(np.average(aucs, weights=weights))


def test_it_ends_in_a_sentence():
    near = X["good"] + 1e-3 * X["noise"]
    found = compare({"a": "good", "b": X["noise"], "c": near, "d": Y}, X, Y)
    assert found.verdicts == {"b": "better", "c": "too close to tell", "d": "worse"}
    assert str(found).endswith(found.summary)
    assert compare(["weak"], X, Y).records[0]["ranker"] == "weak (low first)"


def test_copies_of_a_group_do_not_narrow_the_interval():
    def width(table, y, **options):
        record = compare(["good", "weak"], table, y, **options).records[1]
        return record["difference_high"] - record["difference_low"]

    rows = np.arange(200).repeat(9)
    many = X.iloc[rows].reset_index(drop=True).assign(customer=rows)
    once = width(X[:200], Y[:200])
    assert width(many, Y[rows], groups="customer") == pytest.approx(once, rel=0.1)


def test_true_ties_are_rarely_called():
    calls = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        groups = np.arange(400) // 5
        y = rng.choice([-1, 1], 80)[groups]
        a, b = (
            y * 0.4
            + rng.normal(size=(2, 80))[:, groups]
            + rng.normal(size=(2, 400)) / 3
        )
        calls.append(compare({"a": a, "b": b}, None, y, groups=groups).verdicts["b"])
    assert calls.count("too close to tell") >= 135


def test_a_model_is_not_flattered_by_its_own_table():
    model = AutoAUC(members=["forest"]).fit(X, Y)
    found = compare([model, "good"], X, Y, value="amount")
    assert found.records[0]["auc"] == pytest.approx(model.held_out_auc_, abs=0.01)
    assert found.records[0]["money_by_value"] > found.records[0]["money"]
    assert ComparisonDisplay.from_comparison(found).figure_.axes
    assert found.summary in report(model, X, Y, comparison=found)._repr_html_()


def test_the_best_column_is_chosen_within_folds():
    model = AutoAUC(members=["linear"])
    found = evaluate_fit(model.fit(X, Y), X, Y)
    assert found.best_column == "good"
    assert found.best_column_auc.estimate == pytest.approx(
        roc_auc_score(Y, X["good"]), abs=0.01
    )
    rng = np.random.default_rng(0)
    noise, y = rng.normal(size=(300, 300)), rng.choice([-1, 1], 300)
    assert max(roc_auc_score(y, column) for column in noise.T) > 0.58
    assert evaluate_fit(model.fit(noise, y), noise, y).best_column_auc.estimate < 0.56


def test_models_of_a_log_meet_on_cut_offs_that_neither_knew():
    events, cases, accounts = make_event_log(300, n_days=500, random_state=0)
    old, new = (
        AutoEventAUC(
            AutoAUC(members=["linear"]), entity="account", time="at", horizon="30d"
        ).fit(events, cases, as_of=day)
        for day in ("2024-10-01", "2025-01-01")
    )
    found = compare(
        {"old": old, "new": new}, events, cases, by="channel", entities=accounts
    )
    assert found.records[1]["auc"] == pytest.approx(new.score(events, cases), abs=1e-6)
    assert min(r["part"] for r in found.records if r["scope"] == "period") >= "2024-12"


def test_ties_share_the_top_and_money_is_never_turned_round():
    table = X.assign(flag=X["good"] > 0, amount=np.exp(-X["good"]))
    flag, amount = compare(["flag", "amount"], table, Y, value="amount", top=50).records
    assert flag["finds"] == pytest.approx(50 * np.mean(Y[table["flag"]] > 0))
    assert (amount["ranker"], amount["auc"] < 0.5) == ("amount", True)
