"""A scientist's job: a table, a list of known ids, and the ranked candidates."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FIT = "fit", "genes.csv", "--id", "gene", "--out", "m"
QUICK = "--param", "members=['linear', 'additive']"


@pytest.fixture(autouse=True)
def known(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(500, 3)), columns=[*"abc"]
    )
    table.insert(0, "gene", [f"G{k}" for k in range(500)])
    table.to_csv("genes.csv", index=False)
    return table["gene"][table["a"] > 1.2][:25].tolist()


@pytest.mark.parametrize("heading", ["", "gene\n", "symbol\n"])
def test_a_list_gives_the_labels(cli, known, heading):
    Path("known.txt").write_text(heading + "\n".join([*map(str.lower, known), "XYZ"]))
    Path("not.csv").write_text("source,gene\na,G0\nb,G1\n")
    run = cli(*FIT, *QUICK, "--positives", "known.txt", "--negatives", "not.csv")
    assert "25 positive, 2 negative, 473 unlabeled" in run.out, run.err
    assert "1 of the 26 ids in known.txt match no row of genes.csv: ['XYZ']" in run.err


def test_lists_that_cannot_be_meant_are_refused(cli, known):
    Path("known.txt").write_text("\n".join(known))
    Path("other.txt").write_text("\n".join([known[0], "E1", "E2"]))
    assert "match no row" in cli(*FIT, "--positives", "other.txt").error
    assert (
        "both lists"
        in cli(*FIT, "--positives", "known.txt", "--negatives", "other.txt").error
    )
    assert (
        "--id"
        in cli("fit", "genes.csv", "--out", "m", "--positives", "known.txt").error
    )
    Path("mixed.csv").write_text("gene,ok\nG1,yes\nG2,no\n")
    assert "tells them apart" in cli(*FIT, "--positives", "mixed.csv").error
    assert "--novelty" in cli(*FIT).error


@pytest.mark.parametrize(
    "method", [QUICK, ("--method", "WSAUC")], ids=["auto", "linear"]
)
def test_the_list_the_report_and_review_name_the_same_rows(cli, known, method):
    Path("known.txt").write_text("\n".join(known))
    lists = "--positives", "known.txt"
    more = (
        "--candidates",
        "c.csv",
        "--rank-intervals",
        3,
        "--top",
        50,
        "--report",
        "r.html",
    )
    assert cli(*FIT, *method, *lists, *more).status == 0
    listed = pd.read_csv("c.csv")
    assert set(listed["gene"][listed["known"] == "positive"]) == set(known)
    assert listed["chance_top_50"].sum() == pytest.approx(50)
    top = listed["gene"][listed["candidate"] <= 12].tolist()
    assert (
        cli("review", "m", "genes.csv", *lists, "--count", 12).table["gene"].tolist()
        == top
    )
    assert re.findall(r"<td>(G\d+)</td>", Path("r.html").read_text())[:12] == top
    assert "--positives" in cli("review", "m", "genes.csv").error
    assert "25 positive" in cli("evaluate", "m", "genes.csv", *lists).out


def test_from_no_labels_to_a_first_model(cli):
    run = cli(*FIT, "--novelty", "--report", "r.html", "--candidates", "c.csv")
    assert "no AUC" in run.out, run.err
    worklist = cli("review", "m", "genes.csv", "--count", 30).table
    is_high = pd.read_csv("genes.csv").set_index("gene")["a"][worklist["gene"]] > 1
    worklist.assign(verdict=np.where(is_high, "yes", "no")).to_csv("w.csv", index=False)
    run = cli(*FIT, "--verdicts", "w.csv")
    assert f"{is_high.sum()} of 30 positive" in run.out, run.err
    assert "same --verdicts" in cli("review", "m", "genes.csv").err
    scores = cli("score", "m", "genes.csv").scores
    assert np.corrcoef(scores, pd.read_csv("genes.csv")["a"])[0, 1] > 0.4
