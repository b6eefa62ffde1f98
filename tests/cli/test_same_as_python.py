"""Python and the command line give the same answers, whichever made the model."""

import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from sklearn_wauc import (
    WSAUC,
    AutoAUC,
    AutoBagAUC,
    AutoSetAUC,
    CalibratedRanker,
    OneVsRestAUC,
    batch,
    encode_bags,
)
from sklearn_wauc.datasets import hide_labels, make_claims
from sklearn_wauc.model_selection import evaluate_fit
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.preprocessing import TableEncoder

TABLE, TRUTH = make_claims(500, as_frame=True, random_state=0)
Y = hide_labels(TRUTH, keep=(0.7, 0), random_state=0)
LABELLED = TABLE.assign(outcome=np.where(Y, "fraud", ""))
LABELS = "--label", "outcome", "--positive", "fraud"
QUICK = {"members": ["linear", "additive"]}
FIT = "fit", "data.csv", "--param", f"members={QUICK['members']}", "--out", "cli"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LABELLED.to_csv("data.csv", index=False)


def chances(run):
    return run.table["probability"].astype(float)


def printed(run, name):
    return re.search(name + r" +(\S+)  \((\S+) to (\S+)\)", run.out).groups()


def rounded(*figures):
    return tuple(f"{figure:.3f}" for figure in figures)


@pytest.mark.parametrize("prior", ["auto", 0.07])
def test_probabilities_are_those_of_python(cli, prior):
    model = AutoAUC(**QUICK).fit(TABLE, Y)
    save_model(model, "python")
    assert cli(*FIT, *LABELS).status == 0
    flags = ["--probability", "--in-sample", "--unlabeled-prior", prior]
    expected = model.probability(TABLE, unlabeled_prior=prior)
    for name in "cli", "python":
        assert_allclose(
            chances(cli("score", name, "data.csv", *flags)), expected, atol=1e-6
        )
    assert_allclose(
        load_model("cli").probability(TABLE, unlabeled_prior=prior), expected, atol=1e-6
    )
    assert expected.mean() == pytest.approx(np.mean(TRUTH > 0), abs=0.08)


def test_probabilities_of_classes_and_of_bags_are_those_of_python(cli):
    kinds = np.where(TRUTH > 0, "fraud", np.where(TABLE["age"] > 45, "old", "young"))
    model = OneVsRestAUC(AutoAUC(**QUICK)).fit(TABLE, kinds)
    save_model(model, "python")
    found = cli(
        "score", "python", "data.csv", "--class", "old", "--probability", "--in-sample"
    )
    assert_allclose(chances(found), model.probability(TABLE)[:, 1], atol=1e-6)
    assert chances(found).mean() == pytest.approx(np.mean(kinds == "old"), abs=0.02)

    bags = np.arange(500) // 3
    y = encode_bags(np.bincount(bags, TRUTH > 0)[bags] > 0, bags)
    model = AutoBagAUC(**QUICK).fit(TABLE, y, time=False)
    save_model(model, "python")
    TABLE.assign(bag=bags).to_csv("data.csv", index=False)
    found = cli(
        "score", "python", "data.csv", "--bag", "bag", "--probability", "--in-sample"
    )
    assert_allclose(chances(found), model.bag_probability(TABLE, bags), atol=1e-6)


@pytest.mark.parametrize("blank", [np.nan, None, ""])
def test_a_blank_group_is_a_group_of_its_own(cli, blank):
    groups = pd.Series([f"c{k % 10}" if k < 30 else blank for k in range(500)])
    own = [f"c{k % 10}" if k < 30 else f"alone {k}" for k in range(500)]
    model = AutoAUC(**QUICK).fit(TABLE, Y, groups=groups)
    assert (
        model.held_out_auc_ == AutoAUC(**QUICK).fit(TABLE, Y, groups=own).held_out_auc_
    )
    LABELLED.assign(who=groups).to_csv("data.csv", index=False)
    found = printed(cli(*FIT, *LABELS, "--group", "who"), "AutoAUC")
    assert found == rounded(model.held_out_auc_, *model.held_out_interval_)


def test_the_baseline_and_the_figure_of_sets_are_those_of_python(cli):
    rates = np.where(np.arange(500) % 4, np.where(TRUTH > 0, 0.6, 0.1), 0.3)
    TABLE.assign(rate=rates).to_csv("data.csv", index=False)
    model, run = AutoSetAUC(**QUICK).fit(TABLE, rates), cli(*FIT, "--set", "rate")
    assert printed(run, "AutoSetAUC") == rounded(
        model.held_out_auc_, *model.held_out_interval_
    )
    assert printed(run, "tuned") == rounded(*evaluate_fit(model, TABLE, rates).baseline)
    found = json.loads(cli("evaluate", "cli", "data.csv", "--json", "--in-sample").out)
    assert found["auc"] == pytest.approx(model.score(TABLE, rates))


@pytest.mark.parametrize(
    "model",
    [
        AutoAUC(**QUICK),
        make_pipeline(TableEncoder(), WSAUC()),
        CalibratedRanker(AutoAUC(**QUICK), unlabeled_prior=0.05),
    ],
    ids=["blend", "pipeline", "calibrated"],
)
def test_a_model_from_python_skips_labels_and_explains_a_row_alone(cli, model):
    save_model(model.fit(TABLE, Y), "python")
    LABELLED[::-1].to_csv("sorted.csv", index=False)
    listed = cli("review", "python", "sorted.csv", "--count", 30).table
    assert not Y[499 - (listed["row"].astype(int) - 1)].any()
    top = cli("score", "python", "data.csv", "--top", 5, "--reasons", 2).table
    LABELLED[LABELLED["claim_id"] == top["claim_id"][3]].to_csv("one.csv", index=False)
    alone = cli("score", "python", "one.csv", "--reasons", 2).table.filter(
        like="reason"
    )
    assert alone.iloc[0].tolist() == top.filter(like="reason").iloc[3].tolist()
    assert all(alone.iloc[0])
    assert "'age' is about" in drift_notes(cli)


def drift_notes(cli):
    TABLE.assign(age=12 * TABLE["age"]).to_csv("months.csv", index=False)
    return cli("score", "python", "months.csv").err


def test_labels_that_a_python_model_cannot_recognise_are_asked_for(cli):
    save_model(AutoAUC(**QUICK).fit(TABLE, Y), "python")
    LABELLED[:401].to_csv("other.csv", index=False)
    review = "review", "python", "other.csv", "--count", 30
    assert "['outcome'], pass --label" in cli(*review).error
    assert not Y[cli(*review, *LABELS).table["row"].astype(int) - 1].any()
    assert Y[cli(*review, "--no-label").table["row"].astype(int) - 1].any()


def test_a_model_without_typical_rows_is_given_some(cli):
    save_model(WSAUC().fit(TABLE[["age"]].fillna(40), TRUTH), "python")
    TABLE.dropna().to_csv("data.csv", index=False)
    TABLE[:1].assign(age=18).to_csv("one.csv", index=False)
    score = "score", "python", "one.csv", "--reasons", 1
    assert "--background" in cli(*score).error
    assert cli(*score, "--background", "data.csv").table["reason_1"][0] == "age = 18"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_the_whole_job_runs_on_data_frames(cli, frame):
    labels, data = batch.LabelColumns("outcome", positive="fraud"), frame(LABELLED)
    result = batch.fit(data, labels, estimator=AutoAUC(**QUICK))
    run = cli(*FIT, *LABELS)
    assert printed(run, "difference") == rounded(*result.evaluation.difference)
    scores = pa.concat_tables(batch.score(result.model, data))["score"]
    assert_allclose(scores, cli("score", "cli", "data.csv").scores, atol=1e-6)

    worklist = batch.review(result.model, data, 100, goal="measure").to_pandas()
    listed = cli("review", "cli", "data.csv", "--count", 100, "--goal", "measure").table
    assert worklist["claim_id"].tolist() == listed["claim_id"].tolist()
    worklist["verdict"] = TRUTH[worklist["row"] - 1] > 0
    assert batch.audit(worklist).n_found == worklist["verdict"].sum()
    again = batch.fit(data, labels, estimator=AutoAUC(**QUICK), verdicts=worklist)
    assert again.sizes["negative"] == (~worklist["verdict"]).sum()
    assert "Rounds of review" in again.report().html
    assert batch.evaluate(again.model, data).sizes["positive"] == Y.sum()


def test_a_model_is_not_used_to_find_the_class_that_it_ranks_lowest(cli):
    words = np.where(TRUTH > 0, "fraud", "ok")
    save_model(AutoAUC(**QUICK).fit(TABLE, words), "python")
    TABLE.assign(outcome=words).to_csv("data.csv", index=False)
    flags = "--label", "outcome", "--positive", "fraud", "--negative", "ok"
    for command in "evaluate", "review":
        assert (
            "y == 'fraud'"
            in cli(command, "python", "data.csv", *flags, "--in-sample").error
        )
    assert "high scores mean 'ok'" in cli("score", "python", "data.csv").err


def test_review_asks_where_the_labels_are_if_it_could_list_labelled_rows(cli):
    cli(*FIT, *LABELS)
    renamed = LABELLED.rename(columns={"outcome": "status"})[:-7]
    renamed.to_csv("renamed.csv", index=False)
    assert "'status'" in cli("review", "cli", "renamed.csv").error
    save_model(AutoAUC(**QUICK).fit(TABLE, 1 * (TRUTH > 0)), "python")
    for words in np.where(TRUTH > 0, "fraud", "ok"), np.arange(len(TRUTH)) % 30:
        TABLE.assign(status=words).to_csv("other.csv", index=False)
        assert "--no-label" in cli("review", "python", "other.csv", "--in-sample").error


def test_every_class_is_evaluated_with_its_marks(cli):
    kinds = np.where(TRUTH > 0, "fraud", np.where(TABLE["age"] > 40, "old", "young"))
    flagged = TABLE["age"].fillna(0) % 3 == 0
    TABLE.assign(kind=kinds, alert=flagged).to_csv("data.csv", index=False)
    model = OneVsRestAUC(AutoAUC(**QUICK)).fit(TABLE[::2], kinds[::2])
    save_model(model, "python")
    flags = "--label", "kind", "--flagged", "alert", "--json"
    found = json.loads(cli("evaluate", "python", "data.csv", *flags).out)
    assert found["auc"] == pytest.approx(model.score(TABLE, kinds, flagged=flagged))
