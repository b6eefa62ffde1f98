"""Measuring, and the problems that several benchmarks share."""

import os
import tracemalloc
import warnings
from importlib.util import find_spec
from time import perf_counter

import numpy as np
from asv_runner.benchmarks.mark import SkipNotImplemented
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

# Divides every size, to check that the suite runs. The figures then mean nothing.
SHRINK = int(os.environ.get("SKLEARN_WAUC_SHRINK", "1"))


def size(count):
    return count // SHRINK


def needs(peer):
    if not find_spec(peer):
        raise SkipNotImplemented(f"{peer} is not installed")


class Benchmark:
    timeout = 1800
    unit = "ratio"


def seconds(job):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", FutureWarning)  # of the peers' defaults
        start = perf_counter()
        job()
        return perf_counter() - start


def ratio_of_times(first, second, repeat=3):
    """Best time of one job over the other's. They alternate, to share any drift."""
    times = np.array([(seconds(first), seconds(second)) for _ in range(repeat)])
    return float(np.divide(*times.min(axis=0)))


def extra_bytes(job):
    """The peak of what the job allocates through Python and NumPy."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def sparse_problem(columns, per_row=50):
    """Column frequencies are "zipf", as words' are, or "uniform"."""
    rng, n, d = np.random.default_rng(0), size(200_000), size(1_000_000)
    draws = rng.random(n * per_row)
    indices = (d**draws if columns == "zipf" else d * draws).astype(np.int32)
    starts = np.arange(0, n * per_row + 1, per_row, dtype=np.int32)
    X = sparse.csr_array((rng.random(n * per_row), indices, starts), (n, d))
    X.sum_duplicates()
    signal = X @ rng.standard_normal(d)
    noisy = signal + 0.5 * signal.std() * rng.standard_normal(n)
    return X, np.where(noisy > np.median(noisy), 1, -1)
