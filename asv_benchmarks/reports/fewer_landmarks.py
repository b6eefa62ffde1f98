"""What WSAUC(kernel="rbf") loses by stopping at fewer than 1,500 landmarks."""

from benchmarks.waiting import WEAKEN

from sklearn_wauc import WSAUC

from . import common, raw_tables


def trial(folder, name, seed):
    train, test, y, truth = raw_tables.split(folder, name, seed)
    X, X_test = (matrix.astype(float) for matrix in raw_tables.encoded(train, test))
    for weaken in WEAKEN.values():
        model = WSAUC(kernel="rbf", random_state=seed).fit(X, weaken(y))
        change, stopped = 0.0, model.n_components_ < 1500
        if stopped:
            change = model.score(X_test, truth)
            model.set_params(n_components=1500).fit(X, weaken(y))
            change -= model.score(X_test, truth)
        yield {"Table": name, "stopped": stopped, "change in AUC": change}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=3).parse_args()
    design, set_aside = raw_tables.table_names(args.data)
    cases = [
        (args.data, name, seed)
        for name in design + set_aside
        for seed in range(args.splits)
    ]
    records = common.run_trials(trial, cases)
    records["set aside"] = records.pop("Table").isin(set_aside)
    by_group = records.groupby(["set aside", "stopped"])
    print(by_group.agg(["count", "mean", "min", "max"]).round(4))
