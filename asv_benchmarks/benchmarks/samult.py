from sklearn.linear_model import (
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
)

from sklearn_wauc import SAMULT
from sklearn_wauc.datasets import make_gaussian_ranking

from .common import Benchmark, extra_bytes, sparse_problem, time_ratio


class Dense(Benchmark):
    params = ["float64", "float32"]
    param_names = ["dtype"]

    def setup(self, dtype):
        X, self.y = make_gaussian_ranking(1_000_000, 100, random_state=0)
        self.X = X.astype(dtype, copy=False)

    def fit(self):
        SAMULT().fit(self.X, self.y)

    def track_time_over_gram_product(self, dtype):
        return time_ratio(self.fit, lambda: self.X.T @ self.X, repeat=7)

    def track_speedup_over_ridge(self, dtype):
        return time_ratio(lambda: RidgeClassifier().fit(self.X, self.y), self.fit)

    def track_speedup_over_logistic_cv(self, dtype):
        return time_ratio(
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
        return time_ratio(lambda: LogisticRegression().fit(self.X, self.y), self.fit, 2)

    def track_extra_gigabytes(self, columns):
        return extra_bytes(self.fit) / 1e9

    track_extra_gigabytes.unit = "GB"
