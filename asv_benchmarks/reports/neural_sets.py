"""Table 5-1 of Xie (2023), with NeuralUmAUC on ten sets."""

import numpy as np
from benchmarks.network import small_network

from sklearn_wauc.datasets import make_sets
from sklearn_wauc.neural import NeuralUmAUC

from . import common
from .images import read_pixels
from .ordered_sets import POSITIVE, PRIORS, PUBLISHED


def trial(folder, name, priors, seed):
    X, classes, is_test = read_pixels(folder, name)
    y = np.isin(classes, POSITIVE[name])
    rows, ids, _ = make_sets(X[~is_test], y[~is_test], priors=priors, random_state=seed)
    module = small_network if name == "cifar10" else None
    model = NeuralUmAUC(module=module, max_iter=10, random_state=seed).fit(rows, ids)
    auc = model.score(X[is_test], y[is_test])
    yield {"Setting": f"{priors} priors", "Data": f"{name}, 10 sets", "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=1).parse_args()
    cases = [
        (args.data, name, priors, seed)
        for name in POSITIVE
        for priors in PRIORS
        for seed in range(args.splits)
    ]
    ours = common.mean_table(common.run_trials(trial, cases), "Setting", "Data")
    common.print_table(common.beside(ours, PUBLISHED.loc[ours.index, ours.columns]))
