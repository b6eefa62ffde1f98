"""The defaults on Parquet files of four times the workers' memory; one is killed."""

import argparse
import math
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

ROWS, WIDTH, FILES_IN_MEMORY = 100_000, 50, 10
SECONDS_TO_KILL = 10


def part(seed):
    """Numbers, a column of text, and labels y with a curved boundary."""
    rng = np.random.default_rng(seed)
    X, shop = rng.standard_normal((ROWS, WIDTH)), rng.integers(5, size=ROWS)
    signal = X[:, :10].sum(axis=1) / 2 + X[:, 0] * X[:, 1] + shop / 2
    y = np.where(signal + rng.logistic(size=ROWS) > 4, 1, -1)
    return pd.DataFrame(X).add_prefix("x").assign(shop=np.take([*"abcde"], shop), y=y)


def compare(client, make, columns, folder):
    table, test = dd.read_parquet(folder), part(10**6)
    scores = []
    for kills in False, True:
        if kills:
            victim = min(client.run(os.getpid).values())
            threading.Timer(SECONDS_TO_KILL, os.kill, [victim, signal.SIGKILL]).start()
        start = perf_counter()
        model = distributed.fit(make(), table[columns], table["y"])
        spent, auc = perf_counter() - start, model.score(test[columns], test["y"])
        print(f"{model}: {spent:.0f} s, AUC {auc:.4f}", flush=True)
        scores.append(model.decision_function(test[columns]))
    assert victim not in client.run(os.getpid).values()
    print("Largest change with a worker killed:", np.ptp(scores, axis=0).max())
    some = pd.concat(map(part, range(FILES_IN_MEMORY)))
    auc = make().fit(some[columns], some["y"]).score(test[columns], test["y"])
    print(f"In memory, on {len(some):,} rows: AUC {auc:.4f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="of each worker")
    limit = parser.parse_args().megabytes * 10**6
    warnings.filterwarnings("ignore", "AutoAUC")  # which says that it took a sample
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=limit,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )
    with TemporaryDirectory() as folder, cluster, Client(cluster) as client:
        for k in range(math.ceil(4 * 2 * limit / (8 * ROWS * WIDTH))):
            path = Path(folder) / f"{k}.parquet"
            part(k).to_parquet(path, compression=None, use_dictionary=False)
        numbers = [f"x{k}" for k in range(WIDTH)]
        compare(client, WSAUC, numbers, folder)
        compare(client, AutoAUC, [*numbers, "shop"], folder)
