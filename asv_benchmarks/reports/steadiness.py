"""How many of their top 100 new rows two seeds of AutoAUC share, on the raw tables."""

import warnings

import numpy as np

from sklearn_wauc import AutoAUC

from . import common, raw_tables


def trial(folder, name, setting):
    train, test, truth, _ = raw_tables.split(folder, name, 0)
    y, tops = raw_tables.weaken(truth, setting, 0), []
    for seed in 0, 1:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = AutoAUC(n_jobs=1, random_state=seed).fit(train, y)
        tops.append({*np.argsort(-model.decision_function(test))[:100]})
    yield {"Table": name, "Labels": setting, "shared": len(tops[0] & tops[1])}


if __name__ == "__main__":
    folder = common.command_line(__doc__, splits=1).parse_args().data
    aside = raw_tables.table_names(folder)[1]
    cases = [(folder, name, each) for name in aside for each in raw_tables.SETTINGS]
    records = common.run_trials(trial, cases)
    common.print_table(common.mean_table(records, "Table", "Labels", "shared"), 0)
    print(f"Mean: {records['shared'].mean():.1f}")
