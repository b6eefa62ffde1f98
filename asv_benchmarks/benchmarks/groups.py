"""Bags and unlabeled sets."""

import numpy as np
from sklearn.metrics import roc_auc_score

from sklearn_wauc import MultiInstanceAUC, UmAUC
from sklearn_wauc.datasets import make_bags, make_gaussian_ranking
from sklearn_wauc.metrics import bag_auc_score
from sklearn_wauc.model_selection import BagKFold

from .common import Benchmark, extra_bytes, ratio_of_times, seconds, size


class Sets(Benchmark):
    def setup(self):
        self.X, y = make_gaussian_ranking(size(1_000_000), 100, random_state=0)
        noisy = y + 2 * np.random.default_rng(0).standard_normal(len(y))
        self.ranks = noisy.argsort().argsort()

    def fit(self, n_sets):
        UmAUC().fit(self.X, self.ranks * n_sets // len(self.X))

    def track_time_of_1000_sets_over_2(self):
        return ratio_of_times(lambda: self.fit(1000), lambda: self.fit(2))

    def track_extra_memory_over_x(self):
        return extra_bytes(lambda: self.fit(1000)) / self.X.nbytes


class Bags(Benchmark):
    def setup(self):
        source = make_gaussian_ranking(size(1_000_000), 10, random_state=0)
        X, y, _ = make_bags(*source, n_bags=size(100_000), random_state=0)
        order = np.random.default_rng(0).permutation(len(y))
        self.X, self.y = X[order], y[order]

    def track_bag_auc_speedup(self):
        scores = self.X.sum(axis=1)
        return ratio_of_times(
            lambda: roc_auc_score(self.y[:, 0], scores),
            lambda: bag_auc_score(self.y, scores),
        )

    def track_fit_seconds(self):
        return seconds(lambda: MultiInstanceAUC().fit(self.X, self.y))

    def track_split_seconds(self):
        return seconds(lambda: list(BagKFold().split(self.X, self.y)))

    track_fit_seconds.unit = track_split_seconds.unit = "seconds"
