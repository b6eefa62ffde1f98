from sklearn.metrics import roc_auc_score

from sklearn_wauc import metrics
from sklearn_wauc.datasets import make_gaussian_ranking

from .common import Benchmark, ratio_of_times, size


class MillionRows(Benchmark):
    def setup(self):
        X, self.y = make_gaussian_ranking(size(1_000_000), 1, random_state=0)
        self.scores = X[:, 0]

    def track_weak_auc_speedup(self):
        return ratio_of_times(
            lambda: roc_auc_score(self.y, self.scores),
            lambda: metrics.weak_auc_score(self.y, self.scores),
        )

    def track_partial_auc_speedup(self):
        return ratio_of_times(
            lambda: roc_auc_score(self.y, self.scores, max_fpr=0.1),
            lambda: metrics.partial_auc_score(self.y, self.scores, max_fpr=0.1),
        )

    def track_interval_speedup(self):
        return ratio_of_times(
            lambda: roc_auc_score(self.y, self.scores),
            lambda: metrics.auc_interval(self.y, self.scores),
        )
