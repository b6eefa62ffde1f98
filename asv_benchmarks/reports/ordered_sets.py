"""Table 5-1 of Xie (2023), with UmAUC(kernel="rbf")."""

import numpy as np
import pandas as pd

from sklearn_wauc import UmAUC
from sklearn_wauc.datasets import make_sets

from . import common

PRIORS = "uniform", "biased", "concentrated", "biased_concentrated"
PUBLISHED = pd.DataFrame(
    {
        "kmnist, 10 sets": [0.938, 0.851, 0.870, 0.896],
        "kmnist, 50 sets": [0.931, 0.883, 0.867, 0.904],
        "cifar10, 10 sets": [0.905, 0.866, 0.884, 0.887],
        "cifar10, 50 sets": [0.889, 0.861, 0.861, 0.873],
    },
    index=PRIORS,
)
POSITIVE = {"kmnist": [1, 3, 5, 7, 9], "cifar10": [2, 3, 4, 5, 6, 7]}


def trial(folder, name, priors, n_sets, seed):
    X, classes, is_test = common.read_images(folder, name)
    y = np.isin(classes, POSITIVE[name])
    if is_test is None:
        is_test = np.random.default_rng(0).permutation(len(y)) < len(y) // 5
    rows, ids, _ = make_sets(
        X[~is_test], y[~is_test], n_sets=n_sets, priors=priors, random_state=seed
    )
    model = UmAUC(kernel="rbf", random_state=seed).fit(rows, ids)
    auc = model.score(X[is_test], y[is_test])
    yield {"Priors": priors, "Data": f"{name}, {n_sets} sets", "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=2).parse_args()
    cases = [
        (args.data, name, priors, n_sets, seed)
        for name in POSITIVE
        for n_sets in (10, 50)
        for priors in PRIORS
        for seed in range(args.splits)
    ]
    ours = common.mean_table(common.run_trials(trial, cases), "Priors", "Data")
    common.print_table(common.beside(ours, PUBLISHED))
