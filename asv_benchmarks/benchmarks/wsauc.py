import numpy as np
from asv_runner.benchmarks.mark import skip_for_params
from sklearn.linear_model import LogisticRegressionCV

from sklearn_wauc import WSAUC
from sklearn_wauc.datasets import flip_labels, make_gaussian_ranking

from .common import Benchmark, extra_bytes, needs, ratio_of_times, size

UNTRIMMED = {"trim_positive": 0, "trim_negative": 0, "unlabeled_prior": None}


class Linear(Benchmark):
    params = ["independent", "correlated"]
    param_names = ["columns"]

    def setup(self, columns):
        X, y = make_gaussian_ranking(size(150_000), 100, random_state=0)
        if columns == "correlated":
            X = X @ np.random.default_rng(0).standard_normal((100, 100)) / 10
        self.X, self.test = np.split(X, [size(100_000)])
        self.y, self.truth = np.split(y, [size(100_000)])

    def track_speedup_over_logistic_cv(self, columns):
        return ratio_of_times(
            lambda: LogisticRegressionCV().fit(self.X, self.y),
            lambda: WSAUC().fit(self.X, self.y),
            repeat=2,
        )

    @skip_for_params([("correlated",)])  # the peer takes too long to wait for
    def track_speedup_over_survival_svm(self, columns):
        needs("sksurv")
        from sksurv.svm import FastSurvivalSVM
        from sksurv.util import Surv

        # Every positive "dies" before every negative is censored: the same pairs.
        jitter = np.random.default_rng(0).random(len(self.y))
        target = Surv.from_arrays(self.y > 0, np.where(self.y > 0, 1, 2 + jitter))
        ours = WSAUC(loss="squared_hinge", **UNTRIMMED)
        return ratio_of_times(
            lambda: FastSurvivalSVM(random_state=0).fit(self.X, target),
            lambda: ours.fit(self.X, self.y),
            repeat=1,
        )


class Kernel(Benchmark):
    def setup(self):
        self.X, y = make_gaussian_ranking(size(500_000), 50, random_state=0)
        self.y = flip_labels(y, random_state=0)

    def fit(self, n):
        WSAUC(kernel="rbf", n_components=1000, random_state=0).fit(
            self.X[:n], self.y[:n]
        )

    def track_extra_gigabytes(self):
        return extra_bytes(lambda: self.fit(size(500_000))) / 1e9

    track_extra_gigabytes.unit = "GB"

    def track_time_for_ten_times_the_rows(self):
        return ratio_of_times(
            lambda: self.fit(size(500_000)), lambda: self.fit(size(50_000)), 1
        )
