"""No command replaces somebody's work, runs as a formula, or shows a secret."""

import csv
import io
import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sklearn_wauc import batch
from sklearn_wauc.persistence import load_model


@pytest.mark.parametrize("name", ["w.csv", "w.csv.gz", "w.xlsx", "w.parquet"])
def test_review_replaces_no_file_and_no_command_replaces_tickets(
    cli, claims, model, name
):
    worklist = cli("review", model, "claims.csv", "--count", 5).table
    edited = worklist.rename(columns={"ticket": "Anna's", "verdict": "hers"})
    write = {"xlsx": edited.to_excel, "parquet": edited.to_parquet}
    write.get(name.split(".")[-1], edited.to_csv)(name)
    before = Path(name).read_bytes()
    for command in "review", "score":
        assert "would be lost" in cli(command, model, "claims.csv", "--out", name).error
    assert Path(name).read_bytes() == before
    Path("other.csv").write_text("no ticket\n")
    assert "exists" in cli("review", model, "claims.csv", "--out", "other.csv").error
    assert cli("score", model, "claims.csv", "--out", "other.csv").status == 0


def test_a_file_that_is_saved_while_review_runs_is_kept(
    cli, claims, model, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda _: Path("w.csv").write_text("verdicts"))
    assert (
        cli("review", model, "claims.csv", "--count", 5, "--out", "w.csv").status == 1
    )
    assert Path("w.csv").read_text() == "verdicts"


def test_a_read_only_file_is_kept(cli, fit, model):
    Path("new").write_text("mine")
    Path("new").chmod(0o444)
    assert "read-only" in fit().error
    assert "read-only" in cli("score", model, "claims.csv", "--out", "new").error
    assert Path("new").read_text() == "mine"


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no hang-up.")
def test_a_hang_up_leaves_no_draft(cli, claims, model, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGHUP))
    before = signal.signal(signal.SIGHUP, lambda *_: None)
    try:
        status = cli("score", model, "claims.csv", "--out", "o.csv").status
    finally:
        signal.signal(signal.SIGHUP, before)
    assert status == 128 + signal.SIGHUP
    assert os.listdir() == ["claims.csv"]


@pytest.mark.parametrize("name", ["o.csv", "o.tsv"])
@pytest.mark.parametrize("mark", ";,\t")
def test_no_cell_starts_a_formula_at_whichever_mark_it_is_split(claims, name, mark):
    cells = ["see;=1+1;", "a,=b;=c", "x\n=1", "y;+cmd|x;-f(1)", 'q;"=2"', "z\t@SUM(1)"]
    batch.write(pa.table({"id": ["1"] * 7, "note": [*cells, "a; -5, @ann"]}), name)
    text = Path(name).read_text()
    found = [
        cell for row in csv.reader(io.StringIO(text), delimiter=mark) for cell in row
    ]
    assert not [cell for cell in found if cell.startswith(("=", "+c", "-f", "@S"))]
    assert "a; -5, @ann" in text


def test_only_the_one_id_that_a_reviewer_needs_is_shown(cli, fit, claims):
    codes = np.random.default_rng(0).permutation(10**5)[: len(claims)]
    secrets = {
        "ssn": [f"078-05-{k}" for k in codes],
        "national_id": [f"N078-05-{k}" for k in codes],
        "konto": [f"CH078-05-{k}" for k in codes],
    }
    claims.assign(**secrets)[[*secrets, *claims]].to_csv("claims.csv", index=False)
    assert fit("--report", "r.html", folds=3).status == 0
    shown = [cli(command, "new", "claims.csv").out for command in ("score", "review")]
    for text in *shown, Path("r.html").read_text():
        assert "078-05" not in text
        assert "claim id" in text
    assert "078-05" in cli("score", "new", "claims.csv", "--id", "ssn").out


@pytest.mark.parametrize("flags", [("--group", "mrn"), ()])
def test_what_only_names_a_repeated_patient_is_neither_saved_nor_shown(cli, fit, flags):
    rng, who = np.random.default_rng(0), np.arange(50).repeat(6)
    is_ill = (np.arange(50) % 3 == 0)[who]
    pd.DataFrame(
        {
            "mrn": [f"M{k}" for k in who],
            "ssn": [f"078-05-{k}" for k in who],
            "x": rng.normal(size=300) + is_ill,
            "z": rng.normal(size=300),
            "outcome": np.where(is_ill, "fraud", np.where(who % 2, "ok", "")),
        }
    ).to_csv("claims.csv", index=False)
    assert (
        fit(*flags, "--method", "AutoAUC", "--param", "members=['linear']").status == 0
    )
    assert load_model("new").encoder_.get_feature_names_out().tolist() == ["x", "z"]
    worklist = cli("review", "new", "claims.csv").out
    assert worklist.startswith("mrn,")
    assert "078-05" not in worklist
