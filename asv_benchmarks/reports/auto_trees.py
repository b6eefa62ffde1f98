"""AutoAUC against tuned trees on raw tables, in four label settings."""

from pathlib import Path
from time import process_time

from sklearn.metrics import roc_auc_score

from sklearn_wauc import WSAUC, AutoAUC
from sklearn_wauc.persistence._archive import pack

from . import common, raw_tables


def trial(folder, name, setting, seed):
    train, test, truth, test_truth = raw_tables.split(folder, name, seed)
    y = raw_tables.weaken(truth, setting, seed)
    X, X_test = raw_tables.encoded(train, test)
    start = process_time()
    ours = AutoAUC(n_jobs=1, random_state=seed).fit(train, y)
    middle = process_time()
    trees = raw_tables.tuned_trees(X, y, seed)
    end = process_time()
    yield {
        "Table": name,
        "Labels": setting,
        "seed": seed,
        "AutoAUC": roc_auc_score(test_truth, ours.decision_function(test)),
        "tuned trees": roc_auc_score(test_truth, trees(X_test)),
        "WSAUC": roc_auc_score(test_truth, WSAUC().fit(X, y).decision_function(X_test)),
        "our seconds": middle - start,
        "their seconds": end - middle,
        "MB": len(pack(ours)) / 1e6,
    }


def draw(means, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.8), layout="constrained")
    axes = figure.subplots()
    for place, (_, leads) in enumerate(means.items()):
        axes.plot(leads, [place] * len(leads), "o", color="C0", alpha=0.4)
        axes.plot(leads.mean(), place, "|", color="black", markersize=22, mew=2.5)
    axes.axvline(0, color="grey", linewidth=1)
    axes.set_yticks(range(4), ["clean", "noisy", "positives only", "200 labels"])
    axes.set_xlabel("AutoAUC's true AUC minus tuned trees' (dots: tables; bar: mean)")
    axes.set_ylim(3.5, -0.5)
    figure.savefig(path, dpi=110)


def report(records, aside, figure):
    records["lead"] = records["AutoAUC"] - records["tuned trees"]
    means = common.mean_table(records, "Table", "Labels", "lead")
    if figure:
        draw(means, figure)
    is_aside = means.index.isin(aside)
    groups = {"the other twelve": ~is_aside, "the six set aside": is_aside}
    summary = {name: means[rows].mean() for name, rows in groups.items()}
    for name, row in (summary | {"all": means.mean()}).items():
        means.loc[name] = row
    common.print_table(means.assign(mean=means.mean(axis=1)), digits=4)
    aucs = records.groupby("Labels", sort=False)[["AutoAUC", "tuned trees", "WSAUC"]]
    common.print_table(aucs.mean())
    ours, theirs = records[["our seconds", "their seconds"]].mean()
    print(f"Fit: {ours:.1f} s of one core against {theirs:.1f} s, {ours / theirs:.2f}x")
    print(
        "Model file: median {:.1f} MB, most {:.1f}".format(
            *records["MB"].quantile([0.5, 1])
        )
    )


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("--figure", type=Path, help="a picture to draw")
    parser.add_argument("--records", type=Path, help="a CSV file of every trial")
    args = parser.parse_args()
    tried, aside = raw_tables.table_names(args.data)
    cases = [
        (args.data, name, setting, seed)
        for name in tried + aside
        for setting in raw_tables.SETTINGS
        for seed in range(args.splits)
    ]
    records = common.run_trials(trial, cases)
    if args.records:
        records.to_csv(args.records, index=False)
    report(records, aside, args.figure)
