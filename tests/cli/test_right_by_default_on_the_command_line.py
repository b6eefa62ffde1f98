"""The commands act or refuse as Python does, and in the user's own words."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc import AutoAUC, datasets
from sklearn_wauc.persistence import load_model

TABLE, TRUTH = datasets.make_claims(500, as_frame=True, random_state=0)
WORDS = np.where(TRUTH > 0, "fraud", "ok")
LABELS = "--label", "y", "--positive", "fraud", "--negative", "ok", "--out", "m"
TREES = "--param", "members=['forest']"
pytestmark = pytest.mark.usefixtures("claims")  # for its working folder


def evaluated(cli, *words):
    return json.loads(cli("evaluate", "m", *words, "--json").out)


@pytest.mark.parametrize("method", [TREES, ("--method", "WSAUC")])
def test_an_id_that_repeats_makes_the_folds(cli, method):
    rng, who = np.random.default_rng(0), np.arange(200).repeat(3)
    X = pd.DataFrame(rng.normal(size=(200, 40))[who] + rng.normal(size=(600, 40)))
    y = rng.choice(["fraud", "ok"], 200)[who]
    X.add_prefix("x").assign(customer_id=who, y=y).to_csv("t.csv", index=False)
    found = cli("fit", "t.csv", *LABELS, *method).out
    assert "Found: Rows with the same 'customer_id'" in found
    grouped = evaluated(cli, "t.csv")
    assert grouped["low"] < 0.5
    cli("fit", "t.csv", *LABELS, *method, "--no-group")
    ungrouped = evaluated(cli, "t.csv")
    assert ungrouped["low"] > 0.5
    counted = evaluated(cli, "t.csv", "--group", "customer_id")
    assert counted["auc"] == ungrouped["auc"]
    assert counted["low"] < ungrouped["low"]


def test_the_table_of_training_gets_its_held_out_scores_in_any_order_and_format(cli):
    table = TABLE.assign(y=WORDS)
    table.to_csv("t.csv", index=False)
    cli("fit", "t.csv", *LABELS, *TREES)
    model = load_model("m")
    table[::-1].to_parquet("turned.parquet", index=False)
    run = cli("score", "m", "turned.parquet")
    assert "training table" in run.err
    assert_allclose(run.scores, model.held_out_scores_[::-1], atol=1e-6)
    assert evaluated(cli, "t.csv")["auc"] == pytest.approx(model.held_out_auc_)
    assert evaluated(cli, "t.csv", "--in-sample")["auc"] > model.held_out_auc_ + 0.05
    other = table.assign(age=table["age"] + 1)
    other.to_csv("other.csv", index=False)
    assert_allclose(
        cli("score", "m", "other.csv").scores, model.decision_function(other), atol=1e-6
    )
    cli("fit", "t.csv", *LABELS, "--method", "WSAUC", "--folds", 1)
    refused = cli("evaluate", "m", "t.csv")
    assert refused.status == 1
    assert "--in-sample" in refused.err


def test_a_leak_is_left_out_as_in_python(cli):
    TABLE.assign(y=WORDS, paid=(TRUTH > 0) * np.arange(1, 501) / 7).to_csv(
        "t.csv", index=False
    )
    assert "Dropped: paid" in cli("fit", "t.csv", *LABELS, *TREES).out
    expected = AutoAUC(members=["forest"]).fit(TABLE, TRUTH).held_out_auc_
    assert load_model("m").held_out_auc_ == pytest.approx(expected)


def test_words_are_never_said_to_be_swapped_codes(cli):
    X, truth = datasets.make_gaussian_ranking(2000, 3, auc=0.95, random_state=0)
    y = np.where(np.arange(2000) % 5, "ok", np.where(truth > 0, "fraud", ""))
    pd.DataFrame(X, columns=[*"abc"]).assign(y=y).to_csv("t.csv", index=False)
    run = cli("fit", "t.csv", *LABELS, "--method", "WSAUC")
    assert (run.status, run.err) == (0, "")


@pytest.mark.parametrize(
    ("positive", "verdicts", "said"),
    [
        ("no", ("yes", "no"), "could mean either"),
        ("0", ("1", "0"), "could mean either"),
        ("fraud", ("yes", ""), "no negative verdict"),
        ("no", ("positive", "negative"), None),
    ],
)
def test_verdicts_that_could_be_misread_are_refused(cli, positive, verdicts, said):
    y = np.where((TRUTH > 0) & (np.arange(500) % 2 > 0), positive, "")
    TABLE.assign(y=y).to_csv("t.csv", index=False)
    cli(
        "fit",
        "t.csv",
        "--label",
        "y",
        "--positive",
        positive,
        "--method",
        "WSAUC",
        "--out",
        "m",
    )
    worklist = cli("review", "m", "t.csv", "--goal", "measure", "--count", 100).table
    is_found = TRUTH[pd.to_numeric(worklist["row"]) - 1] > 0
    worklist.assign(verdict=np.where(is_found, *verdicts)).to_csv("w.csv", index=False)
    run = cli("audit", "w.csv", "--json")
    if said:
        assert said in run.error
    else:
        assert json.loads(run.out)["found"] == is_found.sum()


@pytest.mark.parametrize("method", ["WSAUC", "AutoAUC", "CalibratedRanker"])
def test_every_method_has_probabilities_that_sum_to_the_positives(cli, method):
    TABLE.assign(y=WORDS).to_csv("t.csv", index=False)
    cli("fit", "t.csv", *LABELS, "--method", method)
    for flags in (), ["--in-sample"]:
        chances = cli("score", "m", "t.csv", "--probability", *flags).table[
            "probability"
        ]
        assert chances.astype(float).sum() == pytest.approx(np.sum(TRUTH > 0), rel=0.15)
