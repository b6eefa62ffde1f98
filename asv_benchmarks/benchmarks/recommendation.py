"""SFCML at 100,000 users x 50,000 items, beside implicit's ALS."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sklearn_wauc import SFCML

from .common import Benchmark, extra_bytes, needs, seconds, size


def interactions(count):
    rng, shape = np.random.default_rng(0), (size(100_000), size(50_000))
    users, items = rng.integers(shape[0], size=count), shape[1] * rng.random(count) ** 2
    ones = np.ones(count, dtype=np.float32)
    return sparse.csr_matrix((ones, (users, items.astype(int))), shape)


def per_epoch(fit):
    """Five epochs less one, so that set-up costs cancel."""
    few, many = (min(seconds(lambda n=n: fit(n)) for _ in range(2)) for n in (1, 5))
    return (many - few) / 4


def ours(X, **params):
    return per_epoch(lambda n: SFCML(max_iter=n, **params).fit(X))


class Large(Benchmark):
    def setup(self):
        self.X = interactions(size(5_000_000))

    def track_epoch_over_als(self):
        needs("implicit")
        from implicit.cpu.als import AlternatingLeastSquares as ALS

        with threadpool_limits(1, "blas"):  # as implicit asks; it has its own threads
            als = per_epoch(lambda n: ALS(64, iterations=n).fit(self.X, False))
        return ours(self.X) / als

    def track_epoch_over_one_of_a_fifth_the_interactions(self):
        fifth = ours(interactions(size(1_000_000)), early_stopping=False)
        return ours(self.X, early_stopping=False) / fifth

    def track_extra_gigabytes(self):
        return extra_bytes(lambda: seconds(lambda: SFCML(max_iter=2).fit(self.X))) / 1e9

    track_extra_gigabytes.unit = "GB"
