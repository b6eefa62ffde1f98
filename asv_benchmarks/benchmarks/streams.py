from sklearn.linear_model import SGDClassifier

from sklearn_wauc import SOLA
from sklearn_wauc.datasets import make_gaussian_ranking

from .common import Benchmark, ratio_of_times, size


class Stream(Benchmark):
    def setup(self):
        self.X, self.y = make_gaussian_ranking(size(500_000), 100, random_state=0)

    def track_one_pass_over_sgd(self):
        return ratio_of_times(
            lambda: SOLA().partial_fit(self.X, self.y),
            lambda: SGDClassifier().partial_fit(self.X, self.y, classes=[-1, 1]),
        )

    def track_one_row_speedup_over_sgd(self):
        def feeder(model):
            model.partial_fit(self.X[:1000], self.y[:1000], classes=[-1, 1])

            def feed():
                for i in range(1000, 3000):
                    model.partial_fit(self.X[i : i + 1], self.y[i : i + 1])

            return feed

        return ratio_of_times(feeder(SGDClassifier()), feeder(SOLA()))
