"""What WSAUC(kernel="rbf") loses by stopping at fewer than 1,500 landmarks."""

import pandas as pd
from benchmarks.waiting import WEAKEN

from sklearn_wauc import WSAUC

from . import common, raw_tables


def trial(folder, name):
    train, test, y, truth = raw_tables.split(folder, name, 0)
    X, X_test = (matrix.astype(float) for matrix in raw_tables.encoded(train, test))
    for weaken in WEAKEN.values():
        model = WSAUC(kernel="rbf", random_state=0).fit(X, weaken(y))
        change, stopped = 0.0, model.n_components_ < 1500
        if stopped:
            change = model.score(X_test, truth)
            model.set_params(n_components=1500).fit(X, weaken(y))
            change -= model.score(X_test, truth)
        yield {"stopped": stopped, "change in AUC": change}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=1).parse_args()
    others, set_aside = raw_tables.table_names(args.data)
    # The rule was chosen on the remaining six.
    cases = [(args.data, name) for name in (*others[1::2], *set_aside)]
    records = pd.DataFrame(common.run_trials(trial, cases))
    print(records.groupby("stopped").agg(["count", "mean", "min", "max"]).round(4))
