"""The figure that AutoAUC prints with and without time=, against the next period's."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from sklearn_wauc import AutoAUC

from . import common

CUTS = 0.4, 0.55, 0.7, 0.8
SET_ASIDE = ["hotel_bookings", "apache_commits", "flight_delays", "sba_loans"]


def trial(path, cut, seed):
    """A random half of the rows up to the cut trains, and the next fifth tests."""
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    y, place = table.pop("label").to_numpy(), np.arange(len(table)) / len(table)
    past = (place < cut) & (np.random.default_rng(seed).random(len(y)) < 0.5)
    future = (cut <= place) & (place < cut + 0.2)
    models = []
    for marks in {}, {"time": table["time"][past]}:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            models.append(
                AutoAUC(n_jobs=1, random_state=seed).fit(table[past], y[past], **marks)
            )
    plain, timed = (model.score(table[future], y[future]) for model in models)
    low, high = models[1].held_out_interval_
    yield {
        "Table": path.name.split(".")[0],
        "default less true": models[0].held_out_auc_ - plain,
        "forecast less true": models[1].held_out_auc_ - timed,
        "its size": abs(models[1].held_out_auc_ - timed),
        "coverage": low <= timed <= high,
        "width": high - low,
        "gain in AUC": timed - plain,
    }


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=3).parse_args()
    paths = sorted(Path(args.data).glob("**/timed/*.csv*"))
    cases = [
        (p, cut, seed) for p in paths for cut in CUTS for seed in range(args.splits)
    ]
    means = common.run_trials(trial, cases).groupby("Table").mean()
    groups = {"design": means.drop(SET_ASIDE).mean(), "all": means.mean()}
    common.print_table(pd.concat([means, pd.DataFrame(groups).T]))
