"""How far probabilities from a few positives lie from the truth, over all tables."""

import warnings

import numpy as np
import pandas as pd

from sklearn_wauc import AutoAUC

from . import common, raw_tables


def trial(folder, name, seed, count):
    """As ``score --probability``, for 2,000 new rows."""
    train, test, truth, test_truth = raw_tables.split(
        folder, name, seed, most_rows=3000
    )
    known = np.random.default_rng(seed).permutation(np.flatnonzero(truth > 0))[:count]
    y = 1 * np.isin(np.arange(len(truth)), known)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = AutoAUC(n_jobs=1, random_state=seed).fit(train, y)
    try:
        chances = model.probability(test[:2000], unlabeled_prior="auto")
    except ValueError:
        chances = np.zeros(0)
    yield {
        "Table": name,
        "Positives": count,
        "refused": not len(chances),
        "probability": chances,
        "truth": test_truth[: len(chances)] > 0,
    }


def errors(records):
    if records["refused"].all():
        return {"refused": 1.0}
    rows = pd.DataFrame(
        {k: np.concatenate([*records[k]]) for k in ("probability", "truth")}
    )
    error, tenths = (
        rows["probability"] - rows["truth"],
        (rows["probability"] * 10).astype(int),
    )
    by_value = error.groupby(tenths).agg(["mean", "size"]).query("size >= 100")
    return {
        "worst decile": error.groupby(pd.qcut(rows["probability"], 10))
        .mean()
        .abs()
        .max(),
        "worst step of 0.1": by_value["mean"].abs().max(),
        "highest": rows["probability"].max(),
        "refused": records["refused"].mean(),
    }


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=3).parse_args()
    tried, aside = raw_tables.table_names(args.data)
    cases = [
        (args.data, name, seed, count)
        for name in tried + aside
        for seed in range(args.splits)
        for count in (5, 20, 100)
    ]
    records = common.run_trials(trial, cases)
    groups = {"design": tried, "set aside": aside, "all": tried + aside}
    found = {
        f"{count} positives, {group}": errors(part[part["Table"].isin(names)])
        for count, part in records.groupby("Positives")
        for group, names in groups.items()
    }
    common.print_table(pd.DataFrame(found).T)
