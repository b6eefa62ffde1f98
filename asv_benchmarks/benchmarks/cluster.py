"""20,000,000 x 50 (8 GB), on two workers of 1 GB each."""

import os

import dask
import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

from sklearn_wauc import SAMULT, distributed
from sklearn_wauc.datasets import flip_labels, make_gaussian_ranking

from .common import Benchmark, ratio_of_times, size

CHUNK, N_FILES = size(100_000), 10


def stored(folder, name, n_rows, *width):
    """The files are read over and over, so that the disk need not hold 8 GB."""
    paths = (f"{folder}/{name}{k % N_FILES}.npy" for k in range(n_rows // CHUNK))
    parts = (dask.delayed(np.load)(path) for path in paths)
    return da.concatenate([da.from_delayed(p, (CHUNK, *width), float) for p in parts])


def problem(folder, source, n_rows):
    if source == "files":
        return stored(folder, "X", n_rows, 50), stored(folder, "y", n_rows)
    X = da.random.default_rng(0).standard_normal((n_rows, 50), chunks=(CHUNK, 50))
    return X, da.where(X[:, 0] + X[:, 1] > 0, 1, -1)


class Cluster(Benchmark):
    params = ["files", "generated"]
    param_names = ["source"]

    def setup_cache(self):
        for k in range(N_FILES):
            X, y = make_gaussian_ranking(CHUNK, 50, auc=0.99, random_state=k)
            np.save(f"X{k}", X)
            np.save(f"y{k}", flip_labels(y, random_state=k).astype(float))
        return os.getcwd()

    def setup(self, folder, source):
        self.cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="1GB",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        )
        self.client = Client(self.cluster)
        self.large, self.small = (
            problem(folder, source, n) for n in (size(20_000_000), size(2_000_000))
        )
        distributed.fit(SAMULT(), *self.small)  # the workers import the package

    def teardown(self, folder, source):
        self.client.close()
        self.cluster.close()

    def fit(self):
        distributed.fit(SAMULT(), *self.large)

    def track_fit_over_gram_matrix(self, folder, source):
        X = self.large[0]
        return ratio_of_times(self.fit, (X.T @ X).compute, repeat=2)

    def track_ten_times_the_rows(self, folder, source):
        return ratio_of_times(
            self.fit, lambda: distributed.fit(SAMULT(), *self.small), 2
        )
