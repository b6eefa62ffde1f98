"""Kernels, wide tables and long ones, beside the work that a peer cannot avoid."""

import numpy as np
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

    def track_time_over_nystroem(self, rows, labels):
        X, y = make_gaussian_ranking(max(size(rows), 200), 20, random_state=0)
        landmarks = Nystroem(gamma=0.05, n_components=min(1500, len(y)))
        peer, weak = make_pipeline(landmarks, RidgeClassifier()), WEAKEN[labels](y)
        ours = WSAUC(kernel="rbf", random_state=0)
        return ratio_of_times(lambda: ours.fit(X, weak), lambda: peer.fit(X, y), 1)


class Wide(Benchmark):
    params = [4000, 5000]
    param_names = ["rows"]

    def track_time_over_gram_and_eigh(self, rows):
        X, y = make_gaussian_ranking(size(rows), size(2000), random_state=0)
        return ratio_of_times(
            lambda: WSAUC().fit(X, y), lambda: np.linalg.eigh(X.T @ X), 1
        )


class Long(Benchmark):
    params = ["WSAUC", "SAMPURA"]
    param_names = ["model"]
    unit = "MB"

    def track_extra_megabytes(self, model):
        X, y = make_gaussian_ranking(size(2_000_000), 20, random_state=0)
        ours, y = (WSAUC(), y) if model == "WSAUC" else (SAMPURA(), WEAKEN["semi"](y))
        return extra_bytes(lambda: ours.fit(X, y)) / 1e6
