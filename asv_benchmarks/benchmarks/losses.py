import numpy as np

from sklearn_wauc._core.losses import LOSSES

from .common import Benchmark, ratio_of_times, size


class MillionScores(Benchmark):
    params = [list(LOSSES), ["normal", "outlier", "saturated"]]
    param_names = ["loss", "scores"]

    def track_time_over_argsort(self, loss, scores):
        values = np.random.default_rng(0).standard_normal(size(1_000_000))
        values *= 1e6 if scores == "saturated" else 1
        values[0] = 1e12 if scores == "outlier" else 0
        sets = np.split(values, 2)
        return ratio_of_times(lambda: LOSSES[loss].risk(*sets), values.argsort, 5)
