"""The command line on the census data, with 90% of the training labels blanked."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc.cli._baseline import fit_logistic
from sklearn_wauc.persistence import load_model

from .common import command_line, print_table, run_trials

N_TRAINING = 32_561
LABELS = "--label", "income", "--positive", ">50K", "--negative", "<=50K"


def run(*words):
    command = [sys.executable, "-m", "sklearn_wauc", *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def trial(table, seed):
    train, test = table[:N_TRAINING].copy(), table[N_TRAINING:]
    train.loc[np.random.default_rng(seed).random(len(train)) < 0.9, "income"] = ""
    with TemporaryDirectory() as name:
        first, second, model = (Path(name) / part for part in "abm")
        train.to_csv(first, index=False)
        test.to_csv(second, index=False)
        run("fit", first, *LABELS, "--out", model, "--folds", 1)
        ours = json.loads(run("evaluate", model, second, "--json"))["auc"]
        encode = load_model(model)[0].transform
    codes = train["income"].map({">50K": 1, "<=50K": -1, "": 0}).to_numpy()
    peer = fit_logistic(encode(train), codes).decision_function(encode(test))
    yield {"AutoAUC": ours, "logistic": roc_auc_score(test["income"] == ">50K", peer)}


if __name__ == "__main__":
    options = command_line(__doc__, 4).parse_args()
    table = pd.read_csv(options.data / "raw" / "adult.csv.gz")
    cases = [(table, seed) for seed in range(options.splits)]
    print_table(run_trials(trial, cases).agg(["mean", "min", "max"]))
