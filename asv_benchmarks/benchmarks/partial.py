"""Partial and worst-case AUC."""

from sklearn.linear_model import LogisticRegression

from sklearn_wauc import AdversarialAUC, PartialAUC
from sklearn_wauc.datasets import make_gaussian_ranking

from .common import Benchmark, extra_bytes, ratio_of_times, size

MODELS = {"PartialAUC": PartialAUC, "AdversarialAUC": AdversarialAUC}


class Fit(Benchmark):
    params = list(MODELS)
    param_names = ["model"]

    def setup(self, model):
        self.data = make_gaussian_ranking(size(100_000), 100, random_state=0)

    def track_time_over_logistic(self, model):
        return ratio_of_times(
            lambda: MODELS[model]().fit(*self.data),
            lambda: LogisticRegression().fit(*self.data),
        )

    def track_time_over_limit(self, model):
        """The limit is a Gram matrix, two products with a vector, and a sort."""
        X, y = self.data
        return ratio_of_times(
            lambda: MODELS[model]().fit(X, y),
            lambda: (X.T @ X, (X @ (y @ X)).argsort()),
        )

    def track_extra_memory_over_x(self, model):
        return (
            extra_bytes(lambda: MODELS[model]().fit(*self.data)) / self.data[0].nbytes
        )
