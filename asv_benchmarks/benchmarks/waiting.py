"""Kernels, wide tables and long ones, beside the work that a peer cannot avoid."""

import numpy as np
from scipy import linalg
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from sklearn_wauc import SAMPURA, WSAUC
from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking

from .common import Benchmark, extra_bytes, ratio_of_times, size

WEAKEN = {
    "clean": lambda y: y,
    "noisy": lambda y: flip_labels(y, rate=0.2, random_state=0),
    "PU": lambda y: hide_labels(y, keep=(0.3, 0), random_state=0),
    "semi": lambda y: hide_labels(y, keep=0.1, random_state=0),
}


class Kernel(Benchmark):
    params = [[2000, 20_000, 100_000], list(WEAKEN)]
    param_names = ["rows", "labels"]

    def setup(self, rows, labels):
        self.X, self.y = make_gaussian_ranking(max(size(rows), 200), 20, random_state=0)
        self.weak, self.count = WEAKEN[labels](self.y), min(1500, len(self.y))

    def fit(self, count):
        return lambda: WSAUC(kernel="rbf", n_components=count, random_state=0).fit(
            self.X, self.weak
        )

    def peer(self):
        landmarks = Nystroem(gamma=0.05, n_components=self.count)
        make_pipeline(landmarks, RidgeClassifier()).fit(self.X, self.y)

    def track_default_over_nystroem(self, rows, labels):
        return ratio_of_times(self.fit("auto"), self.peer, 1)

    def track_all_landmarks_over_nystroem(self, rows, labels):
        return ratio_of_times(self.fit(self.count), self.peer, 1)

    def track_all_landmarks_over_limit(self, rows, labels):
        """The limit is one Gram matrix and its eigh, in single precision."""
        mapped = np.random.default_rng(0).random((len(self.y), self.count), np.float32)
        return ratio_of_times(
            self.fit(self.count),
            lambda: linalg.eigh(mapped.T @ mapped, driver="evd"),
            1,
        )


class Wide(Benchmark):
    params = [4000, 5000]
    param_names = ["rows"]

    def track_time_over_gram_and_eigh(self, rows):
        X, y = make_gaussian_ranking(size(rows), size(2000), random_state=0)
        return ratio_of_times(
            lambda: WSAUC().fit(X, y), lambda: np.linalg.eigh(X.T @ X), 3
        )


class Long(Benchmark):
    params = ["WSAUC", "SAMPURA"]
    param_names = ["model"]
    unit = "MB"

    def track_extra_megabytes(self, model):
        X, y = make_gaussian_ranking(size(2_000_000), 20, random_state=0)
        ours, y = (WSAUC(), y) if model == "WSAUC" else (SAMPURA(), WEAKEN["semi"](y))
        return extra_bytes(lambda: ours.fit(X, y)) / 1e6
