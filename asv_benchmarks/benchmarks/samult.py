from sklearn.linear_model import (
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
)

from sklearn_wauc import SAMULT
from sklearn_wauc.datasets import make_gaussian_ranking

from .common import Benchmark, extra_bytes, ratio_of_times, size, sparse_problem


class Dense(Benchmark):
    params = ["float64", "float32"]
    param_names = ["dtype"]

    def setup(self, dtype):
        X, self.y = make_gaussian_ranking(size(1_000_000), 100, random_state=0)
        self.X = X.astype(dtype, copy=False)

    def fit(self):
        SAMULT().fit(self.X, self.y)

    def track_time_over_gram_product(self, dtype):
        return ratio_of_times(self.fit, lambda: self.X.T @ self.X, repeat=7)

    def track_speedup_over_ridge(self, dtype):
        return ratio_of_times(lambda: RidgeClassifier().fit(self.X, self.y), self.fit)

    def track_speedup_over_logistic_cv(self, dtype):
        return ratio_of_times(
            lambda: LogisticRegressionCV().fit(self.X, self.y), self.fit, 2
        )

    def track_extra_memory_over_x(self, dtype):
        return extra_bytes(self.fit) / self.X.nbytes


class Sparse(Benchmark):
    params = ["zipf", "uniform"]
    param_names = ["columns"]

    def setup(self, columns):
        self.X, self.y = sparse_problem(columns)

    def fit(self):
        SAMULT().fit(self.X, self.y)

    def track_speedup_over_logistic(self, columns):
        return ratio_of_times(
            lambda: LogisticRegression().fit(self.X, self.y), self.fit, 2
        )

    def track_speedup_over_strict_logistic(self, columns):
        # On uniform columns the default tolerance is met by the all-zero start.
        peer = LogisticRegression(tol=1e-6)
        return ratio_of_times(lambda: peer.fit(self.X, self.y), self.fit, 1)

    def track_extra_gigabytes(self, columns):
        return extra_bytes(self.fit) / 1e9

    track_extra_gigabytes.unit = "GB"
