"""The protocol for raw tables: their splits, the weak labels, and the tuned trees."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split

from sklearn_wauc.preprocessing import TableEncoder

SETTINGS = "clean", "noisy", "PU", "semi"


def table_names(folder):
    """The tables that designs were tried on, and the six that only judged them."""
    names = sorted(p.name.split(".")[0] for p in Path(folder, "tables").glob("*.csv*"))
    aside = names[1::3]
    return [name for name in names if name not in aside], aside


def read_raw(folder, name):
    path = Path(folder, "tables", f"{name}.csv.gz")
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    return table, table.pop("label").to_numpy()


def split(folder, name, seed, most_rows=4000):
    """(train, test, training truth, test truth); at most 60% of the rows train."""
    table, truth = read_raw(folder, name)
    n_train = min(most_rows, int(0.6 * len(truth)))
    return train_test_split(
        table, truth, train_size=n_train, stratify=truth, random_state=seed
    )


def weaken(truth, setting, seed):
    rng, y = np.random.default_rng(seed), truth.copy()
    positives, negatives = (rng.permutation(np.flatnonzero(y == k)) for k in (1, -1))
    if setting == "noisy":
        count = int(0.3 * min(len(positives), len(negatives)))
        y[positives[:count]], y[negatives[:count]] = -1, 1
    elif setting == "PU":
        y[:] = 0
        y[positives[: int(0.3 * len(positives))]] = 1
    elif setting == "semi":
        for rows in positives, negatives:
            y[rows[round(200 * len(rows) / len(y)) :]] = 0
    return y


def encoded(train, test):
    """Dense matrices for the peers, from AutoAUC's encoder.

    Categories of under ten rows are left out, since they would only slow the trees.
    """
    encoder = TableEncoder(sparse_output=False)
    X = encoder.fit_transform(train).astype("f")
    kept = np.count_nonzero(X, axis=0) >= 10
    return X[:, kept], encoder.transform(test).astype("f")[:, kept]


def two_classes(X, y):
    """The labelled rows, or the positives against the unlabeled rows."""
    rows = (y == y.min()) | (y == y.max())
    return X[rows], (y[rows] == y.max()).astype(int)


def tuned_trees(X, y, seed):
    """The best scorer, by held-out AUC, of three forests and two boosters."""
    import lightgbm

    X, y = two_classes(X, y)
    candidates = []
    shared = {"oob_score": True, "bootstrap": True, "random_state": seed}
    for forest in (
        RandomForestClassifier(200, min_samples_leaf=1, **shared),
        RandomForestClassifier(200, min_samples_leaf=10, **shared),
        ExtraTreesClassifier(200, min_samples_leaf=3, max_features=0.3, **shared),
    ):
        held_out = forest.fit(X, y).oob_decision_function_[:, 1]
        candidates.append((roc_auc_score(y, held_out), [forest]))
    folds = list(StratifiedKFold(4, shuffle=True, random_state=seed).split(X, y))
    for leaves in 4, 16:
        held_out, models = np.zeros(len(y)), []
        for fitted, kept in folds:
            settings = {"objective": "binary", "num_leaves": leaves, "verbose": -1}
            settings |= {"learning_rate": 0.03, "feature_fraction": 0.5, "seed": seed}
            settings |= {"bagging_fraction": 0.8, "bagging_freq": 1, "num_threads": 1}
            settings |= {"min_data_in_leaf": min(20, len(y) // 30)}
            data = lightgbm.Dataset(X[fitted], y[fitted])
            model = lightgbm.train(
                settings,
                data,
                2000,
                [data.create_valid(X[kept], y[kept])],
                callbacks=[lightgbm.early_stopping(50, verbose=False)],
            )
            held_out[kept] = model.predict(X[kept], num_threads=1)
            models.append(model)
        candidates.append((roc_auc_score(y, held_out), models))
    best = max(candidates, key=lambda candidate: candidate[0])[1]
    if len(best) == 1:
        return lambda rows: best[0].predict_proba(rows)[:, 1]
    return lambda rows: np.mean([b.predict(rows, num_threads=1) for b in best], 0)
