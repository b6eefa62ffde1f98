"""The defaults on Parquet files of four times the workers' memory; one is killed."""

import argparse
import os
import signal
import threading
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.distributed import Client, LocalCluster

from sklearn_wauc import WSAUC, AutoAUC, distributed
from sklearn_wauc.datasets import flip_labels, make_gaussian_ranking

ROWS, WIDTH, DISTINCT_FILES = 50_000, 50, 8


def frame(seed):
    X, y = make_gaussian_ranking(ROWS, WIDTH, positive_share=0.1, random_state=seed)
    return pd.DataFrame(X).add_prefix("x"), y


def write(folder, n_bytes):
    """A few files, linked over and over so that the disk need not hold them all."""
    for k in range(DISTINCT_FILES):
        X, y = frame(k)
        weak = flip_labels(y, rate=0.05, random_state=k)
        X.assign(y=weak).to_parquet(
            folder / f"{k}.parquet", compression=None, use_dictionary=False
        )
    for k in range(DISTINCT_FILES, int(n_bytes / (8 * ROWS * WIDTH)) + 1):
        os.link(folder / f"{k % DISTINCT_FILES}.parquet", folder / f"{k}.parquet")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=600, help="of each worker")
    limit, (test, truth) = parser.parse_args().megabytes * 10**6, frame(99)
    warnings.simplefilter("ignore")
    options = {
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    cluster = LocalCluster(n_workers=2, memory_limit=limit, silence_logs=50, **options)
    with TemporaryDirectory() as name, cluster, Client(cluster) as client:
        write(Path(name), 4 * 2 * limit)
        table = dd.read_parquet(name)
        for make in WSAUC, lambda: AutoAUC(max_samples=30_000):
            scores = []
            for kills in False, True:
                if kills:
                    victim = min(client.run(os.getpid).values())
                    threading.Timer(1.5, os.kill, [victim, signal.SIGKILL]).start()
                start = perf_counter()
                model = distributed.fit(make(), table.drop(columns="y"), table["y"])
                scores.append(model.decision_function(test))
                print(
                    f"{model}: {perf_counter() - start:.0f} s, AUC",
                    model.score(test, truth),
                    flush=True,
                )
            print(
                "Largest change with a worker killed:",
                np.ptp(scores, axis=0).max(),
                flush=True,
            )
