"""AutoEventAUC beside a hand-made recipe with LightGBM, and the cost of histories.

DATA has peer.py, and a folder for each log with events, cases, targets and perhaps
entities, as .csv.gz. Without DATA's logs, --scale times a made-up one.
"""

import runpy
import time
import tracemalloc

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoEventAUC
from sklearn_wauc.events import HistoryEncoder

from .common import command_line

HORIZONS = {"bitcoin_otc": 60, "retail": 30, "students": 60, "grocery": 35}


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def read_log(folder):
    """The events, cases, targets and any entities."""
    names = "events", "cases", "targets"
    tables = [pd.read_csv(folder / f"{n}.csv.gz", parse_dates=["time"]) for n in names]
    if not (path := folder / "entities.csv.gz").exists():
        return *tables, None
    entities = pd.read_csv(path)
    dates = {name: pd.to_datetime(entities[name]) for name in {"start"} & {*entities}}
    return *tables, entities.assign(**dates)


def trial(folder, seed):
    events, cases, targets, entities = read_log(folder)
    peer, horizon = (
        runpy.run_path(folder.parent / "peer.py"),
        pd.Timedelta(days=HORIZONS[folder.name]),
    )
    is_train = targets["split"] == "train"
    train, test = targets[is_train], targets[~is_train]

    def by_peer():
        columns = (
            peer["history_features"](events, targets, horizon),
            peer["static_features"](entities, targets),
        )
        X = pd.concat(columns, axis=1)
        return peer["early_stopped_lightgbm"](
            X[is_train], train["label"], train["time"], X[~is_train], seed
        )

    def ours(outcomes):
        model, today = (
            AutoEventAUC(horizon=horizon, random_state=seed),
            train["time"].max() + horizon,
        )
        _, seconds = timed(
            lambda: model.fit(events, outcomes, entities=entities, as_of=today)
        )
        scores = model.decision_function(events, at=test, entities=entities)
        return roc_auc_score(test["label"], scores), model.held_out_auc_, seconds

    scores, peer_seconds = timed(by_peer)
    (auc, printed, seconds), (alone, _, seconds_alone) = ours(train), ours(cases)
    return {
        "log": folder.name,
        "peer": (theirs := roc_auc_score(test["label"], scores)),
        "lead": auc - theirs,
        "printed less true": printed - auc,
        "cases alone less targets": alone - auc,
        "time": seconds / peer_seconds,
        "time from cases": seconds_alone / peer_seconds,
    }


def scale(n_events):
    """With a row for every 50 events, and five cut-offs for each entity."""
    rng, n_entities = np.random.default_rng(0), n_events // 250
    start = np.datetime64("2020-01-01", "us")
    events = pd.DataFrame(
        {
            "entity": rng.integers(n_entities, size=n_events),
            "time": start + rng.integers(10**8, size=n_events).astype("m8[s]"),
            "kind": pd.Categorical.from_codes(
                rng.integers(4, size=n_events), [*"abcd"]
            ),
            "shop_id": rng.integers(5000, size=n_events),
            "amount": rng.lognormal(3, 1, n_events),
        }
    )
    cut_offs = start + np.tile(np.arange(6, 11) * 10**7, n_entities).astype("m8[s]")
    rows = pd.DataFrame({"entity": np.arange(n_entities).repeat(5), "time": cut_offs})

    def history():
        return HistoryEncoder(horizon="30d").fit_transform(rows, events=events)

    sort, ours = (
        timed(call)[1]
        for call in (lambda: events.sort_values(["entity", "time"]), history)
    )
    tracemalloc.start()
    history()
    peak = tracemalloc.get_traced_memory()[1] / events.memory_usage(deep=True).sum()
    tracemalloc.stop()
    return {"events": n_events, "seconds": ours, "sorts": ours / sort, "memory": peak}


if __name__ == "__main__":
    parser = command_line(__doc__, splits=3)
    parser.add_argument("--scale", action="store_true")
    given = parser.parse_args()
    if given.scale:
        print(pd.DataFrame(map(scale, [10**6, 10**7])).round(2))
    else:
        trials = [
            trial(given.data / log, seed)
            for log in HORIZONS
            for seed in range(given.splits)
        ]
        means = pd.DataFrame(trials).groupby("log", sort=False).mean()
        print(pd.concat([means, means.mean().to_frame("mean").T]).round(4).to_string())
