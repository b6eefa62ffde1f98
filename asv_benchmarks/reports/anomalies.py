"""A handful of known anomalies, on tables of ADBench: AutoAUC beside CatBoost.

Each table gives 70% of its rows to training, in which k anomalies are known and all
other rows are unlabeled. In the order of their names, every second table was set aside.
"""

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from sklearn_wauc import AutoAUC

from . import common

COUNTS = 2, 5, 20


def trial(name, part, table, count, seed):
    from catboost import CatBoostClassifier

    X, test, truth, test_truth = train_test_split(
        *table, train_size=0.7, stratify=table[1], random_state=seed
    )
    y = np.zeros(len(X), int)
    y[np.random.default_rng(seed).permutation(np.flatnonzero(truth > 0))[:count]] = 1
    ours = AutoAUC(n_jobs=1, random_state=seed).fit(X, y)
    peer = CatBoostClassifier(
        300, verbose=0, thread_count=1, allow_writing_files=False, random_seed=seed
    ).fit(X, y)
    auc = roc_auc_score(test_truth, ours.decision_function(test))
    theirs = roc_auc_score(test_truth, peer.predict_proba(test)[:, 1])
    low, high = ours.held_out_interval_
    yield {
        "table": name,
        "part": part,
        "known": count,
        "AutoAUC": auc,
        "CatBoost": theirs,
        "lead": auc - theirs,
        "covered": low <= auc <= high,
        "printed": not np.isnan(ours.held_out_auc_),
        "error": abs(ours.held_out_auc_ - auc),
    }


if __name__ == "__main__":
    given = common.command_line(__doc__, splits=5).parse_args()
    tables = common.read_folder(given.data / "anomalies")
    cases = [
        (name, "set aside" if place % 2 else "design", tables[name], count, 10 + seed)
        for place, name in enumerate(sorted(tables, key=str.lower))
        for count in COUNTS
        for seed in range(given.splits)
    ]
    records = common.run_trials(trial, cases).drop(columns="table")
    print(records.groupby(["known", "part"]).mean().round(3))
    print(records.drop(columns="part").groupby("known").mean().round(3))
