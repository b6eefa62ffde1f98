import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import sklearn_wauc
from sklearn_wauc import AutoSetAUC
from sklearn_wauc.cli._arguments import METHODS
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.preprocessing import TableEncoder


def test_report(fit, claims):
    report = fit(folds=3).out
    n = claims["outcome"].value_counts()
    assert f"{n['fraud']} positive, {n['ok']} negative, {n['']} unlabeled" in report
    assert "Numbers: amount (with gaps), age\nText: town (3 common values)" in report
    assert re.search("Left out as ids.*: claim id", report)
    for name in "WSAUC", "logistic regression, tuned":
        found = re.search(name + r" +(\S+)  \((\S+) to (\S+)\)", report)
        auc, low, high = map(float, found.groups())
        assert 0.7 < low < auc < high < 1


@pytest.mark.slow
def test_noise_is_not_flattered(fit):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 80)))
    table.assign(outcome=["ok", "fraud"] * 50).to_csv("claims.csv", index=False)
    assert float(re.search(r"WSAUC +(\S+)", fit(folds=3).out)[1]) < 0.65


@pytest.mark.parametrize("n_towns", [3, 300])
def test_pipeline_equals_one_of_scikit_learns_parts(cli, fit, claims, n_towns):
    table = pd.concat([claims] * 15).assign(
        town=[f"t{k % n_towns}" for k in range(1800)]
    )
    table.to_csv("claims.csv", index=False)
    fit("--drop", "claim id", "--method", "samult", "--param", "alpha=0.5")
    parts = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            ["amount", "age"],
        ),
        (OneHotEncoder(), ["town", "gap"]),
    ).fit_transform(table.assign(gap=table["amount"].isna()))
    parts = parts[:, [*range(parts.shape[1] - 2), -1]]
    y = table["outcome"].map({"fraud": 1, "ok": -1, "": 0})
    expected = sklearn_wauc.SAMULT(alpha=0.5).fit(parts, y).decision_function(parts)
    assert_allclose(cli("score", "new", "claims.csv").scores, expected, atol=1e-9)
    assert_allclose(load_model("new").decision_function(table), expected, atol=1e-9)


@pytest.mark.parametrize("method", METHODS[:-4])
def test_every_method(cli, fit, method):
    assert f"Saved {method}" in fit("--method", method.lower()).out
    assert (
        json.loads(cli("evaluate", "new", "claims.csv", "--json", "--in-sample").out)[
            "auc"
        ]
        > 0.75
    )


def test_kinds_of_column(fit, claims):
    n = len(claims)
    claims.assign(
        serial=range(1, n + 1),
        zip=["02134", "10001"] * (n // 2),
        day=pd.date_range("2020-01-01", periods=n),
        nothing=np.nan,
        rooms=["1", "2", "3+"] * (n // 3),
        price=np.random.default_rng(0).permutation(n) * 977,
    ).to_csv("claims.csv", index=False)
    assert "mixed with words: rooms\nDates: day\n" in fit().out
    report = fit("--text", "rooms").out
    assert (
        "age, price\nText: town (3 common values), zip (2 common values), rooms (3"
        in report
    )
    for line in "claim id, serial\n", "empty: nothing\n":
        assert line in report


def test_labels_as_numbers_and_given_missing_values(fit, claims):
    codes = claims["outcome"].map({"fraud": "+1", "ok": "-1.0", "": "NA"})
    claims.assign(outcome=codes).to_csv("claims.csv", index=False)
    labels = ["--label", "outcome", "--positive", "1", "--negative", "-1"]
    assert f"{(codes == '-1.0').sum()} negative" in fit(labels=labels).out
    found = fit("--negative", "na", labels=labels).out
    assert f"{(codes != '+1').sum()} negative, 0 unlabeled" in found


@pytest.fixture
def cases(claims):
    known = claims[claims["outcome"] != ""].sort_values("outcome")
    bags = known["outcome"] + (np.arange(len(known)) // 3).astype(str)
    known = known.assign(case=bags).sample(frac=1, random_state=0)
    known.to_csv("claims.csv", index=False)
    return known


def test_bags_with_the_papers_method(cli, fit, cases):
    report = fit("--bag", "case", "--method", "MultiInstanceAUC", folds=3).out
    assert "Bags: " in report
    assert "MultiInstanceAUC " in report
    scored = cli("score", "new", "claims.csv").table.astype({"score": float})
    best = scored.groupby("case")["score"].max()
    found = json.loads(
        cli("evaluate", "new", "claims.csv", "--json", "--in-sample").out
    )
    assert found["auc"] == pytest.approx(roc_auc_score(best.index < "g", best))
    assert "a bag that is" in fit("--bag", "age").error


def test_a_line_for_each_bag(cli, fit, cases):
    assert "AutoBagAUC " in fit("--bag", "case", folds=2).out
    by_row = cli("score", "new", "claims.csv").table.astype({"score": float})
    words = ["score", "new", "claims.csv", "--bag", "case", "--probability"]
    by_bag = cli(*words, "--reasons", 1, "--keep", "age").table
    groups, scores = by_row.groupby("case", sort=False), by_bag["score"].astype(float)
    assert by_bag["case"].tolist() == cases["case"].unique().tolist()
    assert by_bag["rows"].astype(int).tolist() == groups.size().tolist()
    deciding = groups["score"].idxmax().to_numpy()
    assert by_bag["deciding_row"].astype(int).tolist() == (deciding + 1).tolist()
    assert_allclose(by_bag["age"].astype(float), cases["age"].iloc[deciding])
    is_fraud = by_bag["case"] < "g"
    chances = by_bag["probability"].astype(float)
    assert chances.mean() == pytest.approx(is_fraud.mean(), abs=0.1)
    found = json.loads(cli("evaluate", "new", "claims.csv", "--json").out)
    assert found["auc"] == pytest.approx(roc_auc_score(is_fraud, scores))
    assert_allclose(cli(*words, "--top", 3).scores, scores.nlargest(3))
    assert "Add --bag" in cli("score", "new", "claims.csv", "--probability").error


def test_bags_whose_size_tells_the_label_are_remarked(fit, claims):
    known = claims[claims["outcome"] != ""].sort_values("outcome")
    sizes = np.where(known["outcome"] == "fraud", 1, 2)
    bags = known["outcome"] + (np.arange(len(known)) // sizes).astype(str)
    known.assign(case=bags).to_csv("claims.csv", index=False)
    assert (
        "number of rows alone"
        in fit("--bag", "case", "--method", "MultiInstanceAUC").out
    )


def test_evaluate_keeps_the_order_of_sets_given_in_python(cli, claims):
    tiers = claims["outcome"].map({"fraud": 1, "": 2, "ok": 3})
    encoder = TableEncoder(numbers=["a"])  # or it is taken for a leak
    model = AutoSetAUC(order=[3, 2, 1], members=["linear"], encoder=encoder)
    save_model(model.fit(claims[["age"]].assign(a=-tiers), tiers), "python")
    claims.assign(tier=tiers, a=-tiers).to_csv("claims.csv", index=False)
    found = cli("evaluate", "python", "claims.csv", "--set", "tier", "--json").out
    assert json.loads(found)["auc"] > 0.9


def test_a_model_of_rows_scores_a_bag_by_its_highest(cli, model, cases):
    by_row = cli("score", model, "claims.csv", "--keep", "case").table
    best = by_row.astype({"score": float}).groupby("case", sort=False)["score"].max()
    words = ["score", model, "claims.csv", "--bag", "case"]
    assert_allclose(cli(*words).scores, best)
    assert "not fitted on labels of bags" in cli(*words, "--probability").error


def test_sets_by_rate_or_by_name(cli, fit, claims):
    rates = claims["outcome"].map({"fraud": 0.8, "ok": 0.1, "": 0.4})
    claims.assign(rate=rates).to_csv("rates.csv", index=False, sep=";", decimal=",")
    flags = ["--set", "rate", "--drop", "outcome"]
    report = fit(data="rates.csv", labels=flags, folds=3).out
    assert "first: 0.1 (" in report
    assert "AutoSetAUC " in report
    chances = cli("score", "new", "claims.csv", "--probability").table["probability"]
    assert chances.astype(float).mean() == pytest.approx(rates.mean(), abs=0.1)
    fit(
        "--method",
        "AutoSetAUC",
        "--param",
        "rates=none",
        data="rates.csv",
        labels=flags,
    )
    expected = cli("score", "new", "claims.csv").scores
    true = ["--label", "outcome", "--positive", "fraud", "--negative", "ok", "--json"]
    assert json.loads(cli("evaluate", "new", "claims.csv", *true).out)["auc"] > 0.8
    assert "--order" in fit(labels=["--set", "outcome"]).error
    order = ["--order", "ok", "--order", "", "--order", "fraud"]
    assert fit(*order, labels=["--set", "outcome"]).status == 0
    assert_allclose(cli("score", "new", "claims.csv").scores, expected)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--label outcome --positive fraud", "no meaning given: ['ok']"),
        ("--label outcom --positive fraud", "Is it 'outcome'?"),
        ("--label outcome", "--positive VALUE"),
        ("--label outcome --positive x --negative ok --negative fraud", "spelling"),
        ("--label outcome --positive ok --negative OK", "two meanings"),
        ("--label outcome --positive ok --unlabeled fraud --set age", "only one"),
        ("--set age --method wsauc", "go together"),
        ("--set age --method forest", "invalid choice"),
        ("--set age --param depth=3", "names of AutoSetAUC"),
        ("--set age --method umauc --param alpha=-1", "'alpha' parameter"),
        ("--set age --drop age", "already has a role"),
        ("--set amount", "Give every row a set"),
        ("--set age --out claims.csv", "also an input"),
        ("--set age --out no/such/file", "no/such/file: No such file"),
    ],
)
def test_mistake_is_one_line_and_keeps_the_earlier_model(fit, words, message):
    Path("new").write_text("earlier")
    assert message in fit(*words.split(), labels=[]).error
    assert Path("new").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["claims.csv", "new"]


def test_many_categories(cli, fit, claims):
    table = pd.concat([claims] * 50).assign(town=[f"t{k // 5}" for k in range(6000)])
    table.to_csv("claims.csv", index=False)
    assert "town (1200 common values)" in fit("--method", "samult").out


@pytest.mark.parametrize("flag", ["--candidates", "--report"])
def test_two_outputs_cannot_share_a_file(cli, claims, flag):
    labels = "--label", "outcome", "--positive", "fraud", "--negative", "ok"
    run = cli("fit", "claims.csv", *labels, "--out", "m.html", flag, "./m.html")
    assert "each need a file alone" in run.error
