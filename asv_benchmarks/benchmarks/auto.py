"""AutoAUC on a large table of mixed columns, beside LightGBM."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC

from .common import Benchmark, extra_bytes, needs, ratio_of_times, size


def mixed_table(n):
    """35 columns of numbers, some with gaps, and 15 of 3 to 200 categories.

    Numbers interact with each other, and with the categories.
    """
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 35))
    signal = X[:, :10].sum(axis=1) / 3 + X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2])
    signal += X[:, 10] * (X[:, 11] > 0) * np.sign(X[:, 3]) + np.cos(X[:, 4] + X[:, 12])
    X[:, 30:][rng.random((n, 5)) < 0.1] = np.nan
    table = pd.DataFrame(X).add_prefix("x")
    for k, count in enumerate([3, 5, 8, 20] * 3 + [50, 100, 200]):
        codes = rng.integers(count, size=n)
        signal += 0.3 * rng.standard_normal(count)[codes]
        if k < 3:  # the column that matters depends on the category
            signal += 0.5 * X[np.arange(n), 13 + codes]
        names = [f"value {j}" for j in range(count)]
        table[f"c{k}"] = pd.Categorical.from_codes(codes, names)
    return table, np.where(signal + rng.logistic(size=n) > 3, 1, -1)


class LargeTable(Benchmark):
    def setup(self):
        needs("lightgbm")
        self.table, self.y = mixed_table(size(1_000_000))

    def trees(self, count):
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_estimators=count, verbose=-1).fit(self.table, self.y)

    def fit(self):
        return AutoAUC().fit(self.table, self.y)

    def track_fit_over_lightgbm(self):
        return ratio_of_times(self.fit, lambda: self.trees(100), repeat=1)

    def stopped_trees(self, table, y):
        """The peer of ``reports.auto_large``, stopped on the last tenth of the rows."""
        from lightgbm import LGBMClassifier, early_stopping

        n = len(y) - len(y) // 10
        peer = LGBMClassifier(
            num_leaves=63, learning_rate=0.05, n_estimators=5000, metric="auc"
        ).set_params(verbose=-1)
        return peer.fit(
            table[:n],
            y[:n],
            eval_set=[(table[n:], y[n:])],
            callbacks=[early_stopping(50, verbose=False)],
        )

    def track_fit_over_stopped_lightgbm(self):
        return ratio_of_times(
            self.fit, lambda: self.stopped_trees(self.table, self.y), repeat=1
        )

    def track_lead_over_stopped_lightgbm(self):
        n = len(self.y)
        table, y = mixed_table(n + n // 5)
        peer = self.stopped_trees(table[:n], y[:n])
        theirs = roc_auc_score(y[n:], peer.predict_proba(table[n:])[:, 1])
        return AutoAUC().fit(table[:n], y[:n]).score(table[n:], y[n:]) - theirs

    def track_extra_memory_over_table(self):
        return extra_bytes(self.fit) / self.table.memory_usage(deep=True).sum()

    def track_scoring_over_300_trees(self):
        ours, theirs = self.fit(), self.trees(300)
        jobs = ours.decision_function, theirs.predict_proba
        return ratio_of_times(*(lambda job=job: job(self.table) for job in jobs), 1)


class Cores(Benchmark):
    params = [4000, 50_000]
    param_names = ["rows"]

    def track_one_core_over_two(self, rows):
        table, y = mixed_table(max(size(rows), 200))
        jobs = (lambda n=n: AutoAUC(n_jobs=n).fit(table, y) for n in (1, 2))
        return ratio_of_times(*jobs, repeat=1)
