"""WSAUC(kernel="rbf") on MNIST, odd against even."""

import numpy as np

from sklearn_wauc import WSAUC
from sklearn_wauc.datasets import flip_labels

from . import common


def cases(y, seed):
    """(name, rows, weak labels)."""
    rows = np.random.default_rng(seed).permutation(len(y))[:20_000]
    odd, even = rows[y[rows] > 0], rows[y[rows] < 0]
    yield (
        "20,000 rows, 40% flipped",
        rows,
        flip_labels(y[rows], rate=0.4, random_state=seed),
    )
    yield (
        "300 positives, 13,300 unlabeled (30% positive)",
        np.r_[odd[:4290], even[:9310]],
        np.repeat([1, 0], [300, 13_300]),
    )
    yield (
        "100 + 100 labels, 19,800 unlabeled",
        np.r_[odd[:100], even[:100], odd[100:], even[100:]],
        np.repeat([1, -1, 0], [100, 100, 19_800]),
    )


def trial(folder, seed):
    X, digit, is_test = common.read_images(folder, "mnist")
    y = np.where(digit % 2, 1, -1)
    whole = {"trim_positive": 0, "trim_negative": 0, "unlabeled_prior": None}
    for name, rows, weak in cases(y[~is_test], seed):
        methods = {"Untrimmed": whole, "Default": {}}
        if 0 in weak and -1 not in weak:
            methods["Prior given"] = {"unlabeled_prior": 0.3}
        for method, options in methods.items():
            model = WSAUC(kernel="rbf", random_state=seed, **options)
            model.fit(X[~is_test][rows], weak)
            auc = model.score(X[is_test], y[is_test])
            yield {"Labels": name, "Method": method, "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=2).parse_args()
    records = common.run_trials(trial, [(args.data, s) for s in range(args.splits)])
    common.print_table(common.mean_table(records, "Labels", "Method"), digits=4)
