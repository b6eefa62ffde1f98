"""Tables 4-2, 4-3 and 4-5 of Xie (2023): odd classes against even, trimmed or not."""

import numpy as np
from benchmarks.network import small_network

from sklearn_wauc.datasets import flip_labels, hide_labels
from sklearn_wauc.neural import NeuralWSAUC

from . import common
from .images import read_pixels

UNTRIMMED = {"trim_positive": 0, "trim_negative": 0, "unlabeled_prior": None}
# (table, setting): the published AUC of WSAUC on MNIST and on Fashion-MNIST
PUBLISHED = {
    ("4-2", (0.2, 0.2)): (0.996, 0.994),
    ("4-2", (0.2, 0.4)): (0.995, 0.993),
    ("4-2", (0.4, 0.4)): (0.991, 0.991),
    ("4-3", (0.2, 0.05)): (0.938, 0.981),
    ("4-3", (0.4, 0.1)): (0.957, 0.986),
    ("4-5", (0.0, 0.05)): (0.983, 0.984),
    ("4-5", (0.3, 0.05)): (0.952, 0.974),
    ("4-5", (0.3, 0.1)): (0.983, 0.988),
}
NAMES = {
    "4-2": "{:.0%} of positives, {:.0%} of negatives flipped",
    "4-3": "{:.0%} positive, {:.0%} of those labelled",
    "4-5": "{:.0%} flipped, {:.0%} labelled",
}


def weakened(truth, table, setting, n_rows, seed):
    """Training rows and their labels."""
    rows = np.random.default_rng(seed).permutation(len(truth))
    if table == "4-3":
        count = round(setting[0] * n_rows)
        sides = rows[truth[rows] > 0][:count], rows[truth[rows] < 0][: n_rows - count]
        rows = np.concatenate(sides)
        return rows, hide_labels(truth[rows], keep=(setting[1], 0), random_state=seed)
    rows, rate = rows[:n_rows], setting if table == "4-2" else setting[0]
    y = flip_labels(truth[rows], rate=rate, random_state=seed)
    keep = 1 if table == "4-2" else setting[1]
    return rows, hide_labels(y, keep=keep, random_state=seed + 1)


def trial(folder, name, table, setting, n_rows, trimmed, seed):
    X, classes, is_test = read_pixels(folder, name)
    truth = np.where(classes % 2, 1, -1)
    rows, y = weakened(truth[~is_test], table, setting, n_rows, seed)
    model = NeuralWSAUC(module=small_network, max_iter=10, random_state=seed)
    model.set_params(**{} if trimmed else UNTRIMMED).fit(X[rows], y)
    row = f"{table}: {NAMES[table].format(*setting)}"
    row += ", all rows" * (n_rows == 60_000)
    auc, column = model.score(X[is_test], truth[is_test]), ["untrimmed", "trimmed"]
    yield {"Table": row, "Model": f"{name}, {column[trimmed]}", "auc": auc}
    published = PUBLISHED[table, setting][name == "fashion"]
    yield {"Table": row, "Model": f"{name}, published", "auc": published}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=2).parse_args()
    seeds = range(2, 2 + args.splits)  # 0 and 1 helped to choose the rules
    seeded = [
        (args.data, "mnist", "4-2", (0.4, 0.4), 60_000, trimmed, seeds[0])
        for trimmed in (True, False)
    ]
    seeded += [
        (args.data, name, *key, 10_000, trimmed, seed)
        for name in ("mnist", "fashion")
        for key in PUBLISHED
        for trimmed in (True, False)
        for seed in seeds
    ]
    records = common.run_trials(trial, seeded)
    common.print_table(common.mean_table(records, "Table", "Model"))
