"""Flags, times and rounds of review, with no Python."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc import WSAUC, AutoAUC
from sklearn_wauc.datasets import label_by_rule, make_claims
from sklearn_wauc.preprocessing import TableEncoder
from sklearn_wauc.review import plan_review

TABLE, TRUTH = make_claims(1000, as_frame=True, random_state=0)
Y, FLAGGED = label_by_rule(
    TABLE, TRUTH, keep_flagged=(0.8, 0), keep_unflagged=(0.1, 0), random_state=0
)
LABELS = ["--label", "outcome", "--positive", "fraud"]
QUICK = ["--method", "AutoAUC", "--param", "members=['linear']", "--out", "model"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.assign(outcome=np.where(Y, "fraud", "")).to_csv("data.csv", index=False)


def words(run):
    assert run.status == 0, run.err
    return " ".join(run.out.split())


def test_a_plain_fit_says_what_its_figure_leaves_out(cli):
    said = words(cli("fit", "data.csv", *LABELS, *QUICK))
    assert "too high if they were found by a rule" in said
    assert "review --goal measure" in said
    linear = words(cli("fit", "data.csv", *LABELS, "--method", "WSAUC", "--out", "m"))
    assert "along column 'insured_on'" in linear


def test_flags_and_times_are_as_in_python(cli):
    pd.read_csv("data.csv").assign(alert=np.where(FLAGGED, "Yes", "no")).to_csv(
        "data.csv", index=False
    )
    said = words(
        cli(
            "fit",
            "data.csv",
            *LABELS,
            *QUICK,
            "--flagged",
            "alert",
            "--time",
            "claimed_on",
        )
    )
    model = AutoAUC(members=["linear"]).fit(
        TABLE, Y, flagged=FLAGGED, time=TABLE["claimed_on"]
    )
    assert "Flagged: 200 rows" in said
    assert (
        f"AutoAUC {model.held_out_auc_:.3f} ({model.held_out_interval_[0]:.3f} to"
        in said
    )
    for period in model.periods_:
        assert f"to {str(period['end'])[:10]} {period['auc']:.3f}" in said
    assert "--time" not in said
    assert (
        f"{model.score(TABLE, Y, flagged=FLAGGED):.4f}"
        in cli("evaluate", "model", "data.csv", "--in-sample").out
    )
    TABLE.to_csv("new.csv", index=False)
    scored = cli("score", "model", "new.csv", "--in-sample")
    assert_allclose(scored.scores, model.decision_function(TABLE), atol=1e-6)
    assert "cannot support" in cli("score", "model", "new.csv", "--probability").error
    refused = cli(
        "fit", "data.csv", *LABELS, "--time", "age", "--method", "WSAUC", "--out", "m"
    )
    assert "cannot take time (--time)" in refused.error


def test_an_audit_is_blind_unless_asked(cli):
    cli("fit", "data.csv", *LABELS, *QUICK, "--folds", 1)
    review = "review", "model", "data.csv", "--count", 8, "--goal"
    assert list(cli(*review, "measure").table) == [
        "claim_id",
        "row",
        "verdict",
        "ticket",
    ]
    for flags in ["measure", "--show-score"], ["learn"]:
        assert {"score", "reason_3"} <= {*cli(*review, *flags).table}


@pytest.mark.slow
def test_verdicts_on_next_months_file_teach_with_their_chances(cli):
    later, later_truth = make_claims(600, as_frame=True, random_state=1)
    later["claim_id"] = "next-" + later["claim_id"]
    later.to_parquet("next.parquet")
    method = ["--method", "WSAUC", "--out", "model"]
    cli("fit", "data.csv", *LABELS, *method, "--folds", 1)
    scores = cli("score", "model", "next.parquet").scores
    flags = "--goal", "measure", "--count", 150
    worklist = cli("review", "model", "next.parquet", *flags).table
    plan = plan_review(scores, np.zeros(600), 150, goal="measure", random_state=0)
    worklist.assign(verdict=later_truth[plan.rows]).to_csv("back.csv")
    fit = "fit", "data.csv", *LABELS, *method, "--verdicts", "back.csv"
    assert "--append" in cli(*fit).error
    said = words(cli(*fit, "--append", "next.parquet"))
    assert (
        f"back.csv (measure): {np.sum(later_truth[plan.rows] > 0)} of 150 positive"
        in said
    )
    assert "drawn at random and checked" in said
    assert "AUC on the verdicts alone: 0." in said
    y, chances = np.r_[Y, np.zeros(600, int)], np.zeros(1600)
    y[1000 + plan.rows], chances[1000 + plan.rows] = (
        later_truth[plan.rows],
        plan.chances,
    )
    X = TableEncoder().fit_transform(pd.concat([TABLE, later]))
    expected = (
        WSAUC(random_state=0).fit(X, y, reviewed=chances).decision_function(X[1000:])
    )
    scored = cli("score", "model", "next.parquet", "--probability")
    assert_allclose(scored.scores, expected, atol=1e-5)
    assert "by the verdicts" in scored.err


def test_an_appended_file_is_checked(cli):
    fit = "fit", "data.csv", *LABELS, *QUICK, "--folds", 1, "--append"
    assert "an id that an earlier file has too" in cli(*fit, "data.csv").error
    later = TABLE.assign(claim_id="next-" + TABLE["claim_id"], age=TABLE["age"] * 12)
    later.to_csv("next.csv", index=False)
    said = cli(*fit, "next.csv").err
    assert "1,000 rows are unlabeled" in said
    assert "'age' is about 1" in said
    later.assign(outcome="fraud").to_csv("next.csv", index=False)
    pd.read_csv("data.csv").assign(alert=FLAGGED).to_csv("data.csv", index=False)
    assert "'alert'" in cli(*fit, "next.csv", "--flagged", "alert").error
