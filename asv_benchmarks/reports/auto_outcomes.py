"""OneVsRestAUC against tuned trees of all classes at once, and separate fits."""

import warnings
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

from sklearn_wauc import AutoAUC, OneVsRestAUC

from . import raw_tables
from .common import command_line, mean_table, print_table, run_trials

SET_ASIDE = ["multilabel_drug_use", "thyroid"]
_MOST_ROWS, _FEWEST_LABELS = 4000, 2


def macro_auc(truth, scores):
    pairs = zip(truth.T, scores.T, strict=True)
    return np.mean([roc_auc_score(t, s) for t, s in pairs if 0 < t.sum() < len(t)])


def chances(model, X, truth, rows, are_classes):
    """Fit a classifier to a boolean column for each outcome, and score some rows."""
    found = np.zeros((len(rows), truth.shape[1]))
    if are_classes:
        model.fit(X, truth.argmax(axis=1))
        found[:, model.classes_] = model.predict_proba(rows)
    elif isinstance(model, LGBMClassifier):
        for k in np.flatnonzero(truth.std(axis=0)):
            found[:, k] = model.fit(X, truth[:, k]).predict_proba(rows)[:, 1]
    else:
        for k, of_outcome in enumerate(model.fit(X, truth).predict_proba(rows)):
            found[:, k] = of_outcome[:, -1]
    return found


def tuned_trees(X, truth, test, are_classes, seed):
    """The best of four forests and two boosters, by macro AUC over four folds."""
    candidates = [
        kind(200, max_features=share, min_samples_leaf=leaf, random_state=seed)
        for kind, share, leaf in [
            (RandomForestClassifier, "sqrt", 1),
            (RandomForestClassifier, 0.5, 3),
            (ExtraTreesClassifier, "sqrt", 1),
            (ExtraTreesClassifier, 0.5, 2),
        ]
    ]
    settings = {"learning_rate": 0.04, "colsample_bytree": 0.5, "min_child_samples": 5}
    candidates += [
        LGBMClassifier(num_leaves=leaves, n_jobs=1, verbose=-1, **settings)
        for leaves in (4, 12)
    ]

    def held_out_auc(model):
        scores = np.zeros(truth.shape)
        for seen, kept in KFold(4, shuffle=True, random_state=seed).split(X):
            scores[kept] = chances(model, X[seen], truth[seen], X[kept], are_classes)
        return macro_auc(truth, scores)

    return chances(max(candidates, key=held_out_auc), X, truth, test, are_classes)


def trial(path, seed, n_labels):
    warnings.simplefilter("ignore", UserWarning)
    table = pd.read_csv(path).sample(frac=1, random_state=seed)[:_MOST_ROWS]
    labels = table.filter(regex="^label")
    table, are_classes = table.drop(columns=list(labels)), labels.shape[1] == 1
    train, test = table[: int(0.6 * len(table))], table[int(0.6 * len(table)) :]
    known = labels[: min(n_labels, len(train))]
    y = known.reindex(train.index).squeeze()

    start = perf_counter()
    model = OneVsRestAUC(AutoAUC(n_jobs=1, random_state=seed)).fit(train, y)
    together = perf_counter() - start
    truth = labels.to_numpy() == (model.classes_ if are_classes else 1)
    seen, unseen = truth[: len(known)], truth[len(train) :]
    codes = np.r_[2 * seen - 1, np.zeros((len(train) - len(seen), seen.shape[1]), int)]
    start = perf_counter()
    apart = [
        AutoAUC(n_jobs=1, random_state=seed).fit(train, column)
        if column.max()
        else None
        for column in codes.T
    ]
    alone = perf_counter() - start
    X, rows = raw_tables.encoded(train, test)
    scores = {
        "OneVsRestAUC": model.decision_function(test),
        "separate fits": np.transpose(
            [m.decision_function(test) if m else np.zeros(len(test)) for m in apart]
        ),
        "tuned trees": tuned_trees(X[: len(seen)], seen, rows, are_classes, seed),
    }
    kept = seen.sum(axis=0) >= _FEWEST_LABELS
    found = {k: macro_auc(unseen[:, kept], s[:, kept]) for k, s in scores.items()}
    found["lead"] = found["OneVsRestAUC"] - found["tuned trees"]
    found["printed"] = np.nanmean(model.held_out_aucs_[kept])
    found["time"] = together / alone
    for figure, value in found.items():
        yield {"Data": path.name.split(".")[0], "figure": figure, "auc": value}


def main():
    parser = command_line(__doc__, splits=3)
    parser.add_argument("--labels", type=int, default=200)
    parser.add_argument("--design", action="store_true", help="skip those set aside")
    options = parser.parse_args()
    paths = sorted(Path(options.data, "outcomes").glob("*.csv.gz"))
    cases = [
        (path, seed, options.labels)
        for path in paths
        if not (options.design and path.name.split(".")[0] in SET_ASIDE)
        for seed in range(options.splits)
    ]
    means = mean_table(run_trials(trial, cases), "Data", "figure")
    aside = means.index.isin(SET_ASIDE)
    groups = {"design": means[~aside], "set aside": means[aside], "all": means.copy()}
    for name, rows in groups.items():
        means.loc[name] = rows.mean()
    print_table(means, 4)


if __name__ == "__main__":
    main()
