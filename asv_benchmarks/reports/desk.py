"""The command line on raw tables with 30% of the positives labelled."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC
from sklearn_wauc.cli import main

from . import common, raw_tables


def command_scores(train, y, test):
    with TemporaryDirectory() as folder:
        first, second, model, out = (str(Path(folder, name)) for name in "abmo")
        train.assign(known=np.where(y > 0, "yes", "")).to_csv(first, index=False)
        test.to_csv(second, index=False)
        labels = "--label", "known", "--positive", "yes"
        with redirect_stdout(StringIO()), redirect_stderr(said := StringIO()):
            status = main(["fit", first, *labels, "--folds", "1", "--out", model])
            status = status or main(["score", model, second, "--out", out])
        if status:
            raise RuntimeError(said.getvalue())
        return pd.read_csv(out)["score"].to_numpy(), said.getvalue().count("note:")


def trial(folder, name, seed):
    train, test, truth, test_truth = raw_tables.split(folder, name, seed)
    y, (X, X_test) = (
        raw_tables.weaken(truth, "PU", seed),
        raw_tables.encoded(train, test),
    )
    ours, n_notes = command_scores(train, y, test)
    forest = RandomForestClassifier(min_samples_leaf=5, random_state=seed).fit(X, y)
    theirs = forest.predict_proba(X_test)[:, 1]
    yield {
        "Table": name,
        "AUC less Python's": roc_auc_score(test_truth, ours)
        - AutoAUC().fit(train, y).score(test, test_truth),
        "top 200": np.sum(test_truth[np.argsort(-ours)[:200]] > 0),
        "forest's": np.sum(test_truth[np.argsort(-theirs)[:200]] > 0),
        "notes": n_notes,
    }


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=1).parse_args()
    names = chain(*raw_tables.table_names(args.data))
    cases = [(args.data, name, seed) for name in names for seed in range(args.splits)]
    table = common.run_trials(trial, cases).groupby("Table").mean()
    table.loc["mean"] = table.mean()
    common.print_table(table)
