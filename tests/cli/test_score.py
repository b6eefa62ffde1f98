import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from sklearn_wauc import WSAUC
from sklearn_wauc._files import decoding
from sklearn_wauc.persistence import save_model

IDS = ["007", "=1+1", "NA", 'a,"b"\nc', "-5", "@x", "+cmd|' /C'!A0", "1e5", "", "鳞"]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(decoding, "_STRETCH", 500)


@pytest.fixture
def odd_ids(claims):
    claims[:10].assign(**{"claim id": IDS}).to_csv("claims.csv", index=False)


def test_columns_are_matched_by_name(cli, claims, model):
    expected = cli("score", model, "claims.csv")
    assert expected.table["claim id"].tolist() == claims["claim id"].tolist()
    claims.iloc[:, 3::-1].assign(extra="x").to_csv("other.csv", index=False)
    assert_allclose(cli("score", model, "other.csv").scores, expected.scores)
    claims.drop(columns="age").to_csv("other.csv", index=False)
    assert "no column 'age'" in cli("score", model, "other.csv").error


def test_unseen_categories_are_scored_and_counted(cli, claims, model):
    claims.assign(town="Basel").to_csv("claims.csv", index=False)
    found = cli("score", model, "claims.csv")
    assert np.isfinite(found.scores).all()
    assert "town (120)" in found.err


def test_no_rows(cli, claims, model):
    claims[:0].to_csv("claims.csv", index=False)
    assert cli("score", model, "claims.csv", "--top", 3).out == "claim id,score\n"
    assert "no rows" in cli("evaluate", model, "claims.csv").error


@pytest.mark.parametrize("count", [1, 7, 500])
def test_top(cli, claims, model, count):
    claims.drop(columns="claim id").to_csv("claims.csv", index=False)
    order = np.argsort(-cli("score", model, "claims.csv").scores, kind="stable")
    found = cli("score", model, "claims.csv", "--top", count).table
    assert found["row"].astype(int).tolist() == (order[:count] + 1).tolist()


@pytest.mark.parametrize("name", ["o.csv", "o.TSV", "o.csv.gz", "o.parquet", "o.xlsx"])
def test_ids_come_out_as_they_went_in(cli, odd_ids, model, name):
    assert cli("score", model, "claims.csv", "--out", name, "--verbatim").out == ""
    as_is = {"dtype": str, "keep_default_na": False}
    if name.endswith("xlsx"):
        assert openpyxl.load_workbook(name).active["A3"].data_type == "s"
        found = pd.read_excel(name, engine="openpyxl", **as_is)
    elif name.endswith("parquet"):
        found = pd.read_parquet(name)
    else:
        found = pd.read_csv(name, sep="\t" if "TSV" in name else ",", **as_is)
    assert found["claim id"].tolist() == IDS
    expected = cli("score", model, "claims.csv").scores
    assert_allclose(found["score"].astype(float), expected)


def test_formulas_stay_text_in_csv(cli, odd_ids, model):
    found = cli("score", model, "claims.csv")
    expected = ["'" * (k in (1, 6)) + text for k, text in enumerate(IDS)]
    assert found.table["claim id"].tolist() == expected
    assert "into 2 cells" in found.err


@pytest.mark.parametrize("name", ["o.csv", "o.csv.gz", "o.parquet", "o.xlsx"])
@pytest.mark.parametrize(
    "trouble", [None, KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")]
)
def test_failure_keeps_the_earlier_file(cli, claims, model, name, trouble, monkeypatch):
    def fail(_):
        raise type(trouble)(*trouble.args)

    Path(name).write_text("earlier")
    if trouble is None:
        with open("claims.csv", "a") as file:
            file.write("999,oops,40,Bern,ok\n")
    else:
        monkeypatch.setattr(os, "fsync", fail)
    error = cli("score", model, "claims.csv", "--in-sample", "--out", name).error
    assert any(text in error for text in ("line 122", "interrupt", f"{name}: No space"))
    assert Path(name).read_text() == "earlier"
    assert sorted(os.listdir()) == ["claims.csv", name]


@pytest.mark.slow
def test_closed_pipe_ends_quietly(claims, model):
    command = [sys.executable, "-m", "sklearn_wauc", "score", model, "claims.csv"]
    with subprocess.Popen([*command, "--in-sample"], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_main_runs_in_any_thread(cli, claims, model):
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(cli, "score", model, "claims.csv").result()
    assert_allclose(found.scores, cli("score", model, "claims.csv").scores)


def test_help_does_not_import_scikit_learn():
    command = [sys.executable, "-X", "importtime", "-m", "sklearn_wauc", "fit", "-h"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--positive" in done.stdout
    assert not {"sklearn", "numpy", "pyarrow"} & set(done.stderr.split())


def test_evaluate(cli, claims, model):
    scores, known = cli("score", model, "claims.csv").scores, claims["outcome"] != ""
    auc = roc_auc_score(claims["outcome"][known] == "fraud", scores[known])
    found = cli(
        "evaluate", model, "claims.csv", "--in-sample", "--json", "--plot", "roc.png"
    )
    found = json.loads(found.out)
    assert found["low"] < found["auc"] == pytest.approx(auc)
    assert found["sets"]["unlabeled"] == (~known).sum()
    assert Path("roc.png").read_bytes().startswith(b"\x89PNG")
    swapped = ["--in-sample", "--positive", "ok", "--negative", "fraud"]
    assert f"{1 - auc:.4f} (95%" in cli("evaluate", model, "claims.csv", *swapped).out


def test_model_saved_from_python(cli, claims):
    steps = (OneHotEncoder(), ["town"]), ("passthrough", ["age"])
    X = pd.read_csv("claims.csv")[["town", "age"]]
    model = make_pipeline(make_column_transformer(*steps), WSAUC())
    save_model(model.fit(X, claims["outcome"] == "fraud"), "own")
    assert_allclose(
        cli("score", "own", "claims.csv").scores, model.decision_function(X)
    )
    assert "not a sklearn_wauc model" in cli("score", "claims.csv", "own").error
