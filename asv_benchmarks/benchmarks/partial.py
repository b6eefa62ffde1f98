"""Partial and worst-case AUC."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from sklearn_wauc import AdversarialAUC, PartialAUC
from sklearn_wauc.datasets import make_gaussian_ranking
from sklearn_wauc.metrics import partial_auc_score

from .common import Benchmark, extra_bytes, needs, ratio_of_times, seconds, size
from .libauc_peer import partial_auc_trainer, seconds_to_reach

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

    def track_extra_memory_over_x(self, model):
        return (
            extra_bytes(lambda: MODELS[model]().fit(*self.data)) / self.data[0].nbytes
        )


class Peer(Benchmark):
    def track_speedup_over_libauc(self):
        """To within 0.005 of our test partial AUC, at the better of two rates."""
        needs("libauc")
        X, y = make_gaussian_ranking(size(150_000), 100, random_state=0)
        (X, test), (y, truth) = (np.split(v, [size(100_000)]) for v in (X, y))

        def measure(coef):
            return partial_auc_score(truth, test @ coef, max_fpr=0.1)

        ours = PartialAUC(max_fpr=0.1)
        own = min(seconds(lambda: ours.fit(X, y)) for _ in range(2))
        target = measure(ours.coef_[0]) - 0.005
        trainers = (partial_auc_trainer(len(y), rate) for rate in (0.01, 0.001))
        return (
            min(seconds_to_reach(target, measure, X, y, t, 8) for t in trainers) / own
        )
