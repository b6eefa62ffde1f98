"""The estimators that replace refits with low-rank updates."""

import numpy as np
from sklearn.model_selection import GridSearchCV

from sklearn_wauc import SAMPURA, SAMULT, SAMULTCV
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking

from .common import Benchmark, extra_bytes, ratio_of_times, size


class Ensemble(Benchmark):
    params = [0.5, 0.1]
    param_names = ["positive_share"]

    def setup(self, share):
        self.X, y = make_gaussian_ranking(
            size(55_000), 200, positive_share=share, random_state=0
        )
        self.y = hide_labels(y, keep=1 / 11, random_state=0)

    def fit(self):
        return SAMPURA(random_state=0).fit(self.X, self.y)

    def refit_members(self, partitions):
        X, y = self.X, self.y
        P, U, N = (X[y == code] for code in (1, 0, -1))
        for upper in partitions:
            hessian, target = np.eye(X.shape[1]), 0
            for A, B in (np.r_[P, U[upper]], N), (P, np.r_[N, U[~upper]]):
                gap = A.mean(axis=0) - B.mean(axis=0)
                hessian += (
                    np.cov(A.T, ddof=0) + np.cov(B.T, ddof=0) + np.outer(gap, gap)
                )
                target += gap
            np.linalg.solve(hessian, target)

    def track_time_over_samult(self, share):
        return ratio_of_times(self.fit, lambda: SAMULT().fit(self.X, self.y), 5)

    def track_speedup_over_refits(self, share):
        partitions = self.fit().partitions_
        return ratio_of_times(lambda: self.refit_members(partitions), self.fit, 2)

    def track_extra_memory_over_x(self, share):
        return extra_bytes(self.fit) / self.X.nbytes


class LeavePairOut(Benchmark):
    def track_speedup_over_grid_search(self):
        X, y = make_gaussian_ranking(size(50_200), 100, random_state=0)
        y = hide_labels(y, keep=200 / size(50_200), random_state=0)
        alphas, weights = np.logspace(-2, 2, 10), np.linspace(0, 1, 5)
        search = GridSearchCV(SAMULT(), {"alpha": alphas, "supervised_weight": weights})
        ours = SAMULTCV(alphas=alphas, supervised_weights=weights)
        return ratio_of_times(lambda: search.fit(X, y), lambda: ours.fit(X, y), 2)
