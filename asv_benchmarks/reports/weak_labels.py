"""True test AUC of untuned WSAUC and its peers, with labels weakened in five ways."""

import numpy as np
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import roc_auc_score

from sklearn_wauc import SAMULT, WSAUC
from sklearn_wauc.datasets import flip_labels, hide_labels

from . import common, set_aside

LOGISTIC = ["LogisticRegression", "LogisticRegressionCV"]


def settings(y, seed):
    flipped = flip_labels(y, rate=0.2, random_state=seed)
    yield "10% labelled", hide_labels(y, keep=0.1, random_state=seed)
    yield "PU", hide_labels(y, keep=(0.2, 0), random_state=seed)
    yield "30% flipped", flip_labels(y, rate=0.3, random_state=seed)
    yield "Few, flipped", hide_labels(flipped, keep=0.1, random_state=seed + 1000)
    yield "Clean", y


def contenders(setting, X, y):
    """(name, model, X, y). Peers get the labelled rows, or with PU data all rows."""
    yield "WSAUC", WSAUC(), X, y
    yield "SAMULT", SAMULT(), X, y
    known = (y != 0) | (setting == "PU")
    data = X[known], (y[known] > 0) * 1
    yield "LogisticRegression", LogisticRegression(), *data
    # With too few labels to make three folds, it falls back on the default.
    enough = np.bincount(data[1]).min() >= 3
    tuned = LogisticRegressionCV(Cs=6, cv=3, scoring="roc_auc")
    yield "LogisticRegressionCV", tuned if enough else LogisticRegression(), *data


def trial(name, X, y, seed):
    X, test, y, truth = common.standardised_split(X, y, seed, most_rows=5000)
    for setting, weak in settings(y, seed):
        for method, model, *data in contenders(setting, X, weak):
            auc = roc_auc_score(truth, model.fit(*data).decision_function(test))
            yield {"Data": name, "Labels": setting, "Method": method, "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=5).parse_args()
    for load in set_aside.unseen, set_aside.seen:
        cases = [
            (name, X, y, 100 + seed)
            for name, (X, y) in load(args.data).items()
            for seed in range(args.splits)
        ]
        table = common.mean_table(common.run_trials(trial, cases), "Method", "Labels")
        table.loc["WSAUC's lead"] = table.loc["WSAUC"] - table.loc[LOGISTIC].max()
        common.print_table(table, digits=4)
