"""--rule, --each and --negative-rest."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc.persistence import load_model

RULES = ["--rule", "large", "--rule", "local"]


@pytest.fixture
def voted(claims):
    table = claims.assign(
        large=np.where(claims["amount"] > 2000, "yes", "no"),
        local=np.where(claims["town"] == "Zürich", "", "-1"),
    )
    table.to_csv("voted.csv", index=False)
    return table


@pytest.fixture
def kinds(claims):
    is_large = (claims["outcome"] == "fraud") & (claims["amount"] > 2200)
    table = claims.assign(outcome=claims["outcome"].mask(is_large, "Big fraud"))
    table.to_csv("kinds.csv", index=False)
    return table


def test_rules_alone_start_the_review_loop(cli, voted):
    words = "fit", "voted.csv", *RULES, "--drop", "outcome", "--out", "m"
    run = cli(*words, "--report", "r.html")
    assert "Agreement with the rules" in run.out
    assert "AUC of" not in run.out
    assert "coverage" in run.out
    assert "review" in run.out
    assert "local" in Path("r.html").read_text()
    scores = cli("score", "m", "voted.csv", "--in-sample").scores
    assert_allclose(scores, load_model("m").decision_function(voted), atol=1e-6)
    without = cli("score", "m", "claims.csv")
    assert "no votes are counted" in without.err
    assert (without.scores != scores).any()
    assert "more labels" in cli("score", "m", "voted.csv", "--probability").error

    worklist = cli("review", "m", "voted.csv", "--count", 20).table
    assert worklist.filter(like="reason").stack().str.contains("large = yes").any()
    worklist["verdict"] = ["positive", "negative"] * 10
    worklist.to_csv("checked.csv", index=False)
    again = cli(*words, "--verdicts", "checked.csv").out
    assert "10 of 20 positive" in again
    assert "AUC of" not in again


def test_rules_beside_labels_get_their_precision(cli, voted):
    labels = "--label", "outcome", "--positive", "fraud", "--negative-rest"
    run = cli("fit", "voted.csv", *RULES, *labels, "--out", "m")
    known = voted[(voted["large"] == "yes") & (voted["outcome"] != "")]
    assert f"{np.mean(known['outcome'] == 'fraud'):.0%} (" in run.out
    assert "AUC of positive against negative" in run.out
    assert "taken as negative: ['ok']" in run.err


def test_a_cell_that_is_no_vote_is_refused_by_its_line(cli, voted):
    voted.assign(local=["maybe", *voted["local"][1:]]).to_csv("bad.csv", index=False)
    error = cli("fit", "bad.csv", *RULES, "--out", "m").error
    assert "line 2" in error
    assert "no vote" in error
    assert (
        "AutoAUC"
        in cli("fit", "voted.csv", *RULES, "--out", "m", "--method", "WSAUC").error
    )


def test_each_class_is_ranked_scored_and_evaluated(cli, kinds):
    run = cli("fit", "kinds.csv", "--label", "outcome", "--each", "--out", "m")
    assert "Big fraud" in run.out
    assert "mean" in run.out
    model, table = load_model("m"), cli("score", "m", "kinds.csv").table
    assert list(table) == ["claim id", "score_Big fraud", "score_fraud", "score_ok"]
    scores = table.filter(like="score").astype(float)
    assert_allclose(scores, model.held_out_scores_, atol=1e-6)
    assert "--class" in cli("score", "m", "kinds.csv", "--top", 3).error
    top = cli("score", "m", "kinds.csv", "--class", "big fraud", "--top", 3).scores
    assert_allclose(top, scores["score_Big fraud"].nlargest(3))

    found = json.loads(cli("evaluate", "m", "kinds.csv", "--json").out)
    assert found["auc"] == pytest.approx(model.held_out_auc_)
    one = json.loads(cli("evaluate", "m", "kinds.csv", "--class", "ok", "--json").out)
    assert one["auc"] == pytest.approx(found["classes"]["ok"]["auc"])
    worklist = cli("review", "m", "kinds.csv", "--class", "ok", "--count", 5).table
    rows = pd.to_numeric(worklist["row"]) - 1
    assert (kinds["outcome"][rows] == "").all()

    worklist.assign(verdict="positive").to_csv("checked.csv", index=False)
    labels = "--label", "outcome", "--positive", "fraud", "--negative-rest"
    other = cli("fit", "kinds.csv", *labels, "--verdicts", "checked.csv", "--out", "n")
    assert "made to find another label" in other.err

    kinds.assign(outcome=kinds["outcome"].str.upper()).to_csv("loud.csv", index=False)
    assert json.loads(cli("evaluate", "m", "loud.csv", "--json").out) == found
