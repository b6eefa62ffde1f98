"""Tables 2-2 and 2-3 of Xie (2023): 20% test rows, 10% of training labels kept."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from sklearn_wauc import PNUAUC, SAMPURA, SAMULTCV, WSAUC, AutoAUC, BoostedAUC
from sklearn_wauc.datasets import hide_labels

from . import common

PUBLISHED = pd.read_csv(
    Path(__file__).with_name("published_semi_supervised.csv"), comment="#", index_col=0
)
# The sets with the rows and columns that the thesis states.
MATCHING = [
    "australian",
    "breastw",
    "clean1",
    "credit-g",
    "fourclass",
    "german",
    "haberman",
    "ijcnn1",
    "madelon",
    "parkinsons",
    "phishing",
    "vote",
]


def tuned_logistic(X, y):
    folds = list(StratifiedKFold(min(5, np.bincount(y > 0).min())).split(X, y))

    def held_out(C):
        fits = ((LogisticRegression(C=C).fit(X[a], y[a]), b) for a, b in folds)
        return np.mean(
            [roc_auc_score(y[b], m.decision_function(X[b])) for m, b in fits]
        )

    return LogisticRegression(C=max([0.01, 1, 100], key=held_out)).fit(X, y)


def trial(name, X, y, seed):
    X, test, y, truth = common.standardised_split(X, y, seed, test_size=0.2)
    weak = hide_labels(y, keep=0.1, random_state=seed)
    known, positives = weak != 0, (weak > 0) * 1
    tuned = SAMULTCV(
        supervised_weights=[1, 0.8, 0.5], max_pairs=5000, random_state=seed
    )
    svm = WSAUC(loss="hinge", penalty="l2", unlabeled_prior=None, tol=1e-2)
    stumps = BoostedAUC(num_leaves=2, learning_rate=0.2, random_state=seed)
    # The thesis gives the prior-dependent methods the true prior.
    prior, pu_prior = np.mean(y[~known] > 0), np.mean(y[positives == 0] > 0)
    fits = {
        "Supervised": lambda: tuned.fit(X[known], weak[known]),
        "Logistic": lambda: tuned_logistic(X[known], weak[known]),
        "PNUAUC": lambda: PNUAUC(unlabeled_prior=prior).fit(X, weak),
        "SAMULT": lambda: tuned.fit(X, weak),
        "SAMPURA": lambda: SAMPURA(random_state=seed).fit(X, weak),
        "PU-RSVM": lambda: svm.fit(X, positives),
        "PU-AUC": lambda: PNUAUC(unlabeled_prior=pu_prior).fit(X, positives),
        "SAMULT P+U": lambda: tuned.fit(X, positives),
        "WSAUC": lambda: WSAUC().fit(X, positives),
        "AutoAUC": lambda: AutoAUC().fit(X, positives),
        "RankBoost": lambda: stumps.fit(X[known], weak[known]),
        "SSRankBoost": lambda: clone(stumps).set_params(n_neighbors=2).fit(X, weak),
    }
    for method, fit in fits.items():
        auc = roc_auc_score(truth, fit().decision_function(test))
        yield {"Data": name, "Method": method, "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=5).parse_args()
    cases = [
        (name, X, y, seed)
        for name, (X, y) in common.read_folder(args.data).items()
        if name in PUBLISHED.index
        for seed in range(args.splits)
    ]
    ours = common.mean_table(common.run_trials(trial, cases), "Data", "Method")
    theirs = PUBLISHED.loc[ours.index]
    for table in ours, theirs:
        table.loc["mean"] = table.mean()
        table.loc["mean of starred"] = table[table.index.isin(MATCHING)].mean()
    both = common.beside(ours[theirs.columns], theirs)
    starred = [f"{name} \\*" if name in MATCHING else name for name in both.index]
    both.index = ours.index = starred
    common.print_table(
        both.iloc[:, :5].join(ours["RankBoost"]).join(both["SSRankBoost"])
    )
    common.print_table(both.iloc[:, 5:8].join(ours[["WSAUC", "AutoAUC"]]))
