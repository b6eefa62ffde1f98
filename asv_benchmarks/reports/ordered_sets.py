"""Tables 5-1 to 5-3 and figure 5-3 of Xie (2023), with UmAUC(kernel="rbf")."""

import math

import numpy as np
import pandas as pd

from sklearn_wauc import UmAUC
from sklearn_wauc.datasets import make_sets

from . import common

PRIORS = "uniform", "biased", "concentrated", "biased_concentrated"
SETTINGS = {
    **{f"{name} priors": {"priors": name} for name in PRIORS},
    **{
        f"half reduced to {r}": {"sizes": "reduced", "reduction": r}
        for r in (0.8, 0.6, 0.4, 0.2)
    },
    "random sizes": {"sizes": "random"},
}
PUBLISHED = pd.DataFrame(
    {
        "kmnist, 10 sets": [
            0.938,
            0.851,
            0.870,
            0.896,
            0.936,
            0.934,
            0.926,
            0.928,
            0.928,
        ],
        "kmnist, 50 sets": [
            0.931,
            0.883,
            0.867,
            0.904,
            0.938,
            0.932,
            0.937,
            0.928,
            0.941,
        ],
        "cifar10, 10 sets": [
            0.905,
            0.866,
            0.884,
            0.887,
            0.907,
            0.901,
            0.901,
            0.895,
            0.904,
        ],
        "cifar10, 50 sets": [
            0.889,
            0.861,
            0.861,
            0.873,
            0.900,
            0.895,
            0.893,
            0.890,
            0.902,
        ],
    },
    index=list(SETTINGS),
)
POSITIVE = {"kmnist": [1, 3, 5, 7, 9], "cifar10": [2, 3, 4, 5, 6, 7]}


def trial(folder, name, row, column, options, seed):
    X, classes, is_test = common.read_images(folder, name)
    y = np.isin(classes, POSITIVE[name])
    if is_test is None:
        is_test = np.random.default_rng(0).permutation(len(y)) < len(y) // 5
    rows, ids, _ = make_sets(X[~is_test], y[~is_test], random_state=seed, **options)
    model = UmAUC(kernel="rbf", random_state=seed).fit(rows, ids)
    yield {"Setting": row, "Data": column, "auc": model.score(X[is_test], y[is_test])}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=3).parse_args()
    cases = [
        (name, row, f"{name}, {m} sets", options | {"n_sets": m})
        for name in POSITIVE
        for m in (10, 50)
        for row, options in SETTINGS.items()
    ]
    cases += [
        ("cifar10", "AUC", f"r = {r}", {"sizes": [math.ceil(800 / r)] * 5 + [800] * 5})
        for r in (1, 2, 4, 8, 16)
    ]
    seeded = [(args.data, *case, seed) for case in cases for seed in range(args.splits)]
    records = common.run_trials(trial, seeded)
    curve = records["Setting"] == "AUC"
    ours = common.mean_table(records[~curve], "Setting", "Data")
    common.print_table(common.beside(ours, PUBLISHED))
    common.print_table(common.mean_table(records[curve], "Setting", "Data"))
