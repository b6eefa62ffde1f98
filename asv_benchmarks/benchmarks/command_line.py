"""Whole runs of ``sklearn-wauc score``, beside a pandas script."""

import os
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import WSAUC
from sklearn_wauc.datasets import make_gaussian_ranking

from .common import Benchmark, ratio_of_times, size

COMMAND = [sys.executable, "-m", "sklearn_wauc"]
SCRIPT = """
import sys, joblib, pandas as pd
table = pd.read_csv(sys.argv[1], dtype={"id": str})
model = joblib.load("pipeline")
scores = model.decision_function(table[model.feature_names_in_])
table[["id"]].assign(score=scores).to_csv("theirs.csv", index=False)
"""
# A child starts with its parent's peak, so a small process must launch the command.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def run(*words):
    return subprocess.run(words, check=True, capture_output=True).stdout


class Score(Benchmark):
    params = [200_000, 2_000_000]
    param_names = ["rows"]

    def setup_cache(self):
        X, y = make_gaussian_ranking(size(100_000), 20, random_state=0)
        table = pd.DataFrame(X.round(5)).add_prefix("x")
        joblib.dump(make_pipeline(StandardScaler(), WSAUC()).fit(table, y), "pipeline")
        table["id"] = [f"{k:07}" for k in np.arange(len(y))]
        table.assign(y=y)[:5000].to_csv("train.csv", index=False)
        labels = ["--label", "y", "--positive", "1", "--negative", "-1"]
        run(*COMMAND, "fit", "train.csv", *labels, "--out", "blend", "--folds", "1")
        labels += ["--method", "WSAUC"]
        run(*COMMAND, "fit", "train.csv", *labels, "--out", "model", "--folds", "1")
        header, body = table.to_csv(index=False).split("\n", 1)
        for n_rows in self.params:
            with open(f"{n_rows}.csv", "w") as file:
                file.writelines([header, "\n", *[body] * (size(n_rows) // len(y))])
        return os.getcwd()

    def setup(self, folder, n_rows):
        os.chdir(folder)
        self.ours = [*COMMAND, "score", "model", f"{n_rows}.csv", "--out", "ours.csv"]

    def track_time_over_pandas(self, folder, n_rows):
        theirs = sys.executable, "-c", SCRIPT, f"{n_rows}.csv"
        return ratio_of_times(lambda: run(*self.ours), lambda: run(*theirs))

    def track_reasons_over_none(self, folder, n_rows):
        top = *COMMAND, "score", "blend", f"{n_rows}.csv", "--top", "200"
        return ratio_of_times(lambda: run(*top, "--reasons", "3"), lambda: run(*top), 1)

    def track_peak_megabytes(self, folder, n_rows):
        return float(run(sys.executable, "-c", PEAK, *self.ours))

    track_peak_megabytes.unit = "MB"
