"""Linear models: seconds to come within 0.001 of the better of two final test AUCs."""

from functools import partial

import numpy as np
import pandas as pd
from benchmarks.common import seconds
from benchmarks.libauc_peer import auc_trainer, partial_auc_trainer, train

from sklearn_wauc import WSAUC, PartialAUC
from sklearn_wauc.datasets import make_gaussian_ranking
from sklearn_wauc.metrics import partial_auc_score

from . import common
from .partial import split

EPOCHS = 12


def problems(folder):
    X, y = make_gaussian_ranking(150_000, 100, random_state=0)
    mixing = np.random.default_rng(0).standard_normal((100, 100)) / 10
    for name, matrix in ("independent", X), ("correlated", X @ mixing):
        yield name, common.standardised_split(matrix, y, 0, test_size=1 / 3)
    yield "adult", split("adult", *common.read_adult(folder), 0)
    for name in "ijcnn1", "phishing", "mammography":
        yield (
            name,
            split(name, *common.read_table(folder / f"tabular/{name}.csv.gz"), 0),
        )


def race(model, trainers, max_fpr, X, test, y, truth):
    """LibAUC is favoured: it gets its best rate by the test rows."""

    def measure(coef):
        return partial_auc_score(truth, test @ coef, max_fpr=max_fpr)

    spent = min(seconds(partial(model.fit, X, y)) for _ in range(3))
    runs = [
        [(time, measure(coef)) for time, coef in train(X, y, make, EPOCHS)]
        for make in trainers
    ]
    ours, theirs = measure(model.coef_[0]), max(run[-1][1] for run in runs)
    target = max(ours, theirs) - 0.001
    reached = [time for run in runs for time, auc in run if auc >= target]
    return {
        "our AUC": f"{ours:.4f}",
        "LibAUC's": f"{theirs:.4f}",
        "our seconds": f"{spent:.2f}" if ours >= target else "never",
        "LibAUC's seconds": f"{min(reached):.2f}" if reached else "never",
    }


if __name__ == "__main__":
    args, rows = common.command_line(__doc__, splits=1).parse_args(), {}
    for name, data in problems(args.data):
        whole = [auc_trainer(rate) for rate in (1, 0.1, 0.02)]
        top = [partial_auc_trainer(len(data[0]), rate) for rate in (0.1, 0.01, 0.001)]
        rows[f"WSAUC, {name}"] = race(WSAUC(), whole, 1.0, *data)
        rows[f"PartialAUC, {name}"] = race(PartialAUC(), top, 0.1, *data)
    common.print_table(pd.DataFrame(rows).T)
