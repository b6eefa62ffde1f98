"""The whole job with no Python: fit, explain, review, audit and fit again."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from tables import make_table

from sklearn_wauc import WSAUC, AutoAUC
from sklearn_wauc.cli import main
from sklearn_wauc.datasets import hide_labels, make_claims
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.review import audit, plan_review

TABLE, TRUTH = make_claims(1000, as_frame=True, random_state=0)
Y = hide_labels(TRUTH, keep=(0.4, 0), random_state=0)
TABLE["outcome"] = np.where(Y > 0, "fraud", "")
LABELS = ["--label", "outcome", "--positive", "fraud", "--negative", "ok"]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    TABLE.to_csv(folder / "claims.csv", index=False)
    assert (
        main(["fit", f"{folder}/claims.csv", *LABELS, "--out", f"{folder}/model"]) == 0
    )
    return folder / "model"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("data.csv", index=False)


@pytest.mark.slow
def test_default_is_autoauc_as_in_python(cli, desk):
    features = TABLE.drop(columns="outcome")
    expected = AutoAUC().fit(features, Y).decision_function(features)
    found = cli("score", desk, "data.csv", "--in-sample").scores
    assert_allclose(found, expected, atol=1e-6)


def test_probability_reasons_and_kept_columns(cli, desk):
    prior = np.mean(TRUTH[Y == 0] > 0)
    found = cli("score", desk, "data.csv", "--probability", "--unlabeled-prior", prior)
    assert f"prior of {prior:.1%}" in found.err
    assert found.table["probability"].astype(float).mean() == pytest.approx(
        0.2, abs=0.08
    )
    top = cli(
        "score", desk, "data.csv", "--top", 5, "--reasons", 2, "--keep", "item"
    ).table
    assert list(top) == ["claim_id", "item", "score", "reason_1", "reason_2"]
    for _, row in top.iterrows():
        name, value = row["reason_1"].split(" = ")
        assert str(TABLE.set_index("claim_id").loc[row["claim_id"], name]) in (
            value,
            "nan",
        )


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({}, None),
        ({"age": lambda t: t["age"] * 12}, "'age' is about 1"),
        ({"age": lambda t: t["age"] + 40}, "'age' has shifted"),
        ({"cause": ""}, "'cause' is empty in 100%"),
    ],
)
def test_drift(cli, desk, change, note):
    make_claims(500, as_frame=True, random_state=1)[0].assign(**change).to_csv(
        "new.csv"
    )
    said = cli("score", desk, "new.csv").err
    assert note in said if note else not said


def filled(path, words):
    """As a reviewer returns it: with verdicts, and sorted."""
    worklist = pd.read_excel(path, engine="openpyxl")
    worklist["verdict"] = np.where(TRUTH[worklist["row"] - 1] > 0, *words)
    return worklist.sort_values(["verdict", "claim_id"])


@pytest.mark.parametrize(
    "words", [("positive", "negative"), ("Fraud", "OK"), ("1", "0")]
)
@pytest.mark.slow
def test_review_audit_and_refit(cli, desk, words):
    flags = "--goal", "measure", "--count", 150, "--reasons", 1
    assert cli("review", desk, "data.csv", *flags, "--out", "list.xlsx").status == 0
    text = filled("list.xlsx", words).to_csv(sep=";", decimal=",", index=False)
    Path("back.csv").write_text("Checked in May\n\n" + text.upper())
    found = json.loads(cli("audit", "back.csv", "--json").out)
    assert found["checked"] == 150
    scores = cli("score", desk, "data.csv").scores
    plan = plan_review(scores, Y, 150, goal="measure", random_state=0)
    expected = audit(plan, TRUTH[plan.rows] > 0).hidden_positives
    assert_allclose(list(found["hidden_positives"].values()), expected)
    TABLE[::-1].to_parquet("later")
    flags = "--verdicts", "back.csv", "--method", "WSAUC", "--out", "new"
    report = cli("fit", "later", *LABELS, *flags).out
    assert (
        f"{Y.sum() + found['found']} positive, {150 - found['found']} negative"
        in report
    )
    assert "Reviewed: 150" in report
    again = cli("review", "new", "data.csv", "--verdicts", "back.csv").table
    assert not set(again["claim_id"]) & set(filled("list.xlsx", words)["claim_id"])


def test_worklists_that_cannot_be_used(cli, desk):
    cli("review", desk, "data.csv", "--count", 5, "--out", "list.xlsx")
    worklist = filled("list.xlsx", ("yes", "no"))
    for change, message in [
        ({}, "not drawn at random"),
        ({"verdict": "maybe"}, "'maybe'. Write positive or negative"),
        ({"ticket": worklist["ticket"].str.replace("/k", "/k1")}, "not a ticket"),
    ]:
        worklist.assign(**change).to_csv("back.csv")
        assert message in cli("audit", "back.csv").error
    worklist.to_csv("back.csv")
    TABLE.assign(claim_id="other" + TABLE["claim_id"]).to_csv("data.csv")
    assert (
        "matches 0 rows"
        in cli("fit", "data.csv", *LABELS, "--verdicts", "back.csv", "--out", "m").error
    )


def test_report_keeps_text_as_text_and_tells_of_a_leak(cli):
    TABLE.assign(**{"<script>": Y * 5}).to_csv("data.csv", index=False)
    flags = "--method", "WSAUC", "--out", "m", "--report", "fit.html"
    said = " ".join(cli("fit", "data.csv", *LABELS, *flags).out.split())
    assert "'<script>' alone gives the label away" in said
    assert "Dropped: <script>" in said
    assert "&lt;script&gt;&#39; alone gives" in Path("fit.html").read_text()
    assert (
        "Found"
        not in cli("fit", "data.csv", *LABELS, *flags, "--number", "<script>").out
    )
    assert cli("evaluate", "m", "data.csv", "--report", "test.html").status == 0
    for page in Path("fit.html").read_text(), Path("test.html").read_text():
        assert "<script" not in page
        assert "<td>&lt;script&gt;</td>" in page
        assert "http" not in page


@pytest.mark.slow
def test_groups_keep_a_customers_rows_together(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(150, 4))).assign(
        outcome=rng.choice(["fraud", "ok"], 150)
    )
    table = table.loc[table.index.repeat(4)]
    table = table.assign(visit=rng.random(600), fee=rng.random(600))
    table.rename_axis("who").to_csv("data.csv")

    def figure(*flags):
        run = cli("fit", "data.csv", *LABELS, "--out", "m", *flags)
        return float(run.out.split("  AutoAUC")[1].split()[0]), "Found" in run.out

    auc, said = figure("--group", "who")
    assert auc < 0.65
    assert not said
    auc, said = figure("--drop", "who")
    assert auc < 0.65
    assert said
    assert figure("--drop", "who", "--no-group")[0] > 0.85
    auc, said = figure("--drop", "who", "--drop", "fee")  # now they are near copies
    assert auc < 0.65
    assert not said


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_index_is_no_feature_but_a_sorted_feature_is(cli, save):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": rng.normal(size=400), "outcome": ["ok"] * 200 + ["fraud"] * 200}
    )
    table = table.sample(frac=0.5, random_state=0).assign(price=np.arange(200) ** 2)
    getattr(table, save)("data")
    cli("fit", "data", *LABELS, "--out", "m", "--method", "SAMULT", "--folds", 1)
    assert load_model("m").feature_names_in_.tolist() == ["x", "price"]


def test_format_and_spelling_change_no_score(cli):
    table, y = make_table(200)
    table["zone"] = pd.Categorical((y > 0) * 2 + np.arange(200) % 3).rename_categories(
        str
    )
    table.assign(outcome=y > 0).to_parquet("data")
    flags = "--label", "outcome", "--positive", "true", "--negative", "false"
    assert (
        "zone (5 common values)"
        in cli("fit", "data", *flags, "--out", "m", "--method", "WSAUC").out
    )
    expected = cli("score", "m", "data").scores
    for form in "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p":
        table.astype({"urgent": int}).to_csv("data.csv", date_format=form)
        assert_allclose(cli("score", "m", "data.csv").scores, expected)
    table.assign(opened="03/04/2020").to_csv("data.csv")
    assert "ambiguous" in cli("score", "m", "data.csv").err


def test_pipelines_from_python_with_text_and_digit_categories(cli):
    table, y = make_table(100)
    table["zip"], table.loc[3, "note"] = ["0210", "7"] * 50, ""
    table.to_csv("data.csv", index=False)
    steps = (TfidfVectorizer(), "note"), (OneHotEncoder(), ["zip", "branch_id"])
    for model, X, flags in [
        (
            make_pipeline(make_column_transformer(*steps), WSAUC()),
            table[["note", "zip", "branch_id"]],
            [],
        ),
        (
            make_pipeline(TfidfVectorizer(), WSAUC()),
            table["note"],
            ["--free-text", "note"],
        ),
        (AutoAUC(members=["linear"]), table, []),
    ]:
        save_model(model.fit(X, y), "own")
        assert_allclose(
            cli("score", "own", "data.csv", *flags, "--in-sample").scores,
            model.decision_function(X),
        )


def test_rows_neither_vanish_nor_merge(cli, desk):
    rows = TABLE[:6].drop(columns=["claim_id", "outcome"])
    rows.reindex([0, 1, 99, 2]).to_csv("data.csv", index=False)
    assert len(cli("score", desk, "data.csv").scores) == 4
    rows = rows.assign(remark=["a", '"big', "b", 'tv 32"', "c", "d"])
    rows.to_csv("data.tsv", sep="\t", index=False, quoting=3, quotechar="'")
    assert len(cli("score", desk, "data.tsv").scores) == 6


def test_ids_of_any_type_and_formulas(cli, desk):
    rows, key = (
        pa.Table.from_pandas(TABLE[:4].drop(columns="claim_id")),
        uuid.UUID(int=7),
    )
    for ids, expected in [
        (pa.array([30000000001.0] * 4), ["30000000001"] * 4),
        (pa.array([key.bytes] * 4, pa.binary(16)), [str(key)] * 4),
        (
            pa.array(["+1+1", "-A1", "+A1&B1", "-2.5"]),
            ["'+1+1", "'-A1", "'+A1&B1", "-2.5"],
        ),
    ]:
        pq.write_table(rows.append_column("claim_id", ids), "data")
        assert cli("score", desk, "data").table["claim_id"].tolist() == expected
    TABLE[:2].assign(claim_id="a" * 40_000).to_parquet("data")
    assert "A sheet cannot hold" in cli("score", desk, "data", "--out", "o.xlsx").error


@pytest.mark.skipif(os.name != "posix", reason="It needs a POSIX shell.")
@pytest.mark.slow
def test_redirections_lose_nothing_and_end_in_one_line(desk):
    before, score = (
        Path("data.csv").read_text(),
        f'"{sys.executable}" -m sklearn_wauc score "{desk}" --in-sample',
    )
    script = f"""
        {score} - --out data.csv < data.csv
        echo first > log; {score} data.csv --top 1 --out /dev/stdout >> log
        {score} data.csv >&-
        ulimit -f 4; {score} data.csv --out big.xlsx
    """
    said = subprocess.run(["sh", "-c", script], capture_output=True, text=True).stderr
    for line, cause in zip(
        said.splitlines(), ["also an input", "standard output", "big.xlsx"], strict=True
    ):
        assert cause in line
    assert Path("data.csv").read_text() == before
    assert Path("log").read_text().startswith("first\nclaim_id,score")
