"""AutoAUC at work: its delay, its reasons, and what a true direction costs."""

import warnings
from itertools import chain
from timeit import repeat

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from sklearn_wauc import AutoAUC
from sklearn_wauc.inspection import contributions

from . import raw_tables
from .common import command_line, mean_table, print_table, run_trials

#: What anyone in the trade would expect, written down before any fit.
DIRECTIONS = {
    "home_equity_default": {
        "DELINQ": 1,
        "DEROG": 1,
        "NINQ": 1,
        "DEBTINC": 1,
        "CLAGE": -1,
    },
    "taiwan_card_default": {"LIMIT_BAL": -1, "PAY_AMT1": -1, "PAY_AMT2": -1},
    "compas_recidivism": {"priors_count": 1, "age": -1, "juv_fel_count": 1},
    "wine_quality": {"alcohol": 1, "volatile acidity": -1},
    "online_shoppers": {"PageValues": 1, "ExitRates": -1},
    "hotel_cancellation": {"lead_time": 1, "total_of_special_requests": -1},
}


def milliseconds(work, times=15):
    return 1000 * min(repeat(work, number=1, repeat=times))


def delays(folder, name, seed):
    train, test, y, _ = raw_tables.split(folder, name, seed)
    kinds = {
        n: "category" for n in train if not pd.api.types.is_numeric_dtype(train[n])
    }
    typed = (
        pd.concat([train, test]).astype(kinds).rename(columns=lambda n: str(hash(n)))
    )
    ours = AutoAUC(n_jobs=1, random_state=seed).fit(train, y)
    peer = LGBMClassifier(n_estimators=300, n_jobs=1, verbose=-1).fit(
        typed[: len(y)], y
    )

    def ratio(count):
        rows, same = test[:count], typed[len(y) :][:count]
        ms = milliseconds(lambda: ours.decision_function(rows))
        return ms, ms / milliseconds(lambda: peer.predict_proba(same))

    def reasons(count, **options):
        options["background"] = train[:count]
        return milliseconds(lambda: contributions(ours, test[:1], **options), 3)

    figures = "1 row, ms", "1 row, ratio", "100 rows, ms", "100 rows, ratio"
    found = dict(zip(figures, (*ratio(1), *ratio(100)), strict=True))
    found["--reasons, ms"] = reasons(12, n_permutations=24)
    found["contributions, ms"] = reasons(100)
    for figure, value in found.items():
        yield {"Table": name, "figure": figure, "auc": value}


def directions(folder, name, seed):
    warnings.simplefilter("ignore", UserWarning)
    train, test, truth, test_truth = raw_tables.split(folder, name, seed)
    for setting in "clean", "PU", "semi":
        y = raw_tables.weaken(truth, setting, seed)
        free, bound = (
            AutoAUC(n_jobs=1, random_state=seed, monotonic_cst=given)
            .fit(train, y)
            .score(test, test_truth)
            for given in (None, DIRECTIONS[name])
        )
        yield {"Table": name, "figure": setting, "auc": bound - free}


def main():
    parser = command_line(__doc__, splits=3)
    parser.add_argument("work", choices=["delays", "directions"])
    options = parser.parse_args()
    is_timed = options.work == "delays"
    names = chain(*raw_tables.table_names(options.data)) if is_timed else DIRECTIONS
    seeds = range(1 if is_timed else options.splits)
    cases = [(options.data, name, seed) for name in names for seed in seeds]
    records = run_trials(
        delays if is_timed else directions, cases, 1 if is_timed else -1
    )
    means = mean_table(records, "Table", "figure")
    means.loc["median" if is_timed else "mean"] = (np.median if is_timed else np.mean)(
        means, axis=0
    )
    print_table(means, 1 if is_timed else 4)


if __name__ == "__main__":
    main()
