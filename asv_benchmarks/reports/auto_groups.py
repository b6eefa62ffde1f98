"""AutoBagAUC and AutoSetAUC on raw tables, against what a user would do instead."""

from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC, AutoBagAUC, AutoSetAUC, UmAUC, encode_bags
from sklearn_wauc.model_selection import BagKFold

from . import common, raw_tables
from .bags import PUBLISHED


def timed(model, *arguments, **options):
    start = process_time()
    return model.fit(*arguments, **options), process_time() - start


def rows_from_bags(folder, name, seed):
    """Bags of 0.7 / rate random rows, positive if any row is. Rows are judged."""
    train, test, truth, test_truth = raw_tables.split(folder, name, seed)
    bags = np.arange(len(truth)) // max(round(0.7 / np.mean(truth > 0)), 2)
    copied = np.where(np.bincount(bags, truth > 0) > 0, 1, -1)[bags]
    options = {"n_jobs": 1, "random_state": seed}
    y = encode_bags(copied, bags)
    # These bags are drawn at random, so their rows' dates make no event log.
    ours, seconds = timed(AutoBagAUC(**options), train, y, time=False)
    peer, peer_seconds = timed(AutoAUC(**options), train, copied, groups=bags)
    yield {
        "Data": name,
        "AutoBagAUC": roc_auc_score(test_truth, ours.decision_function(test)),
        "copied labels": roc_auc_score(test_truth, peer.decision_function(test)),
        "seconds": seconds,
        "AutoAUC's seconds": peer_seconds,
    }


def rows_from_sets(folder, name, seed):
    """Each row joins one of ten sets, with 0.3 to 1.7 times the base rate."""
    train, test, truth, test_truth = raw_tables.split(folder, name, seed)
    rates, rng = (
        np.linspace(0.3, 1.7, 10) * np.mean(truth > 0),
        np.random.default_rng(seed),
    )
    if_positive, if_negative = (
        rng.choice(rates, len(truth), p=shares / shares.sum())
        for shares in (rates, 1 - rates)
    )
    y, options = (
        np.where(truth > 0, if_positive, if_negative),
        {"n_jobs": 1, "random_state": seed},
    )
    X, X_test = raw_tables.encoded(train, test)
    ours, seconds = timed(AutoSetAUC(**options), train, y)
    yield {
        "Data": name,
        "AutoSetAUC": roc_auc_score(test_truth, ours.decision_function(test)),
        "UmAUC": roc_auc_score(test_truth, UmAUC().fit(X, y).decision_function(X_test)),
        "printed": ours.held_out_auc_,
        "seconds": seconds,
        "AutoAUC's seconds": timed(AutoAUC(**options), train, y > np.median(rates))[1],
    }


def summaries(X, bags):
    by_bag = pd.DataFrame(X).groupby(bags, sort=False)
    return np.c_[by_bag.mean(), by_bag.max(), by_bag.min(), by_bag.size()]


def real_bags(path, seed, fold, n_folds):
    """One fold of whole bags, which are judged. The thesis's sets have no peer here."""
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y = encode_bags(table.pop("label"), table.pop("bag"))
    splits = BagKFold(n_folds, shuffle=True, random_state=seed).split(table, y)
    (train, y), (test, y_test) = ((table.iloc[k], y[k]) for k in list(splits)[fold])
    options = {"n_jobs": 1, "random_state": seed}
    ours, seconds = timed(AutoBagAUC(**options), train, y)
    found = {"Data": path.name.split(".")[0], "AutoBagAUC": ours.score(test, y_test)}
    if path.parent.name == "bags":
        X, X_test = raw_tables.encoded(train, test)
        labels, truth = (
            pd.Series(both[:, 0]).groupby(both[:, 1], sort=False).first().to_numpy()
            for both in (y, y_test)
        )
        trees = raw_tables.tuned_trees(summaries(X, y[:, 1]), labels, seed)
        found["tuned trees"] = roc_auc_score(
            truth, trees(summaries(X_test, y_test[:, 1]))
        )
    else:
        found["the thesis"] = PUBLISHED["Published WSAUC"][found["Data"]]
    found["printed"] = ours.held_out_auc_
    if fold == 0:
        peer_seconds = timed(AutoAUC(**options), train, y[:, 0], groups=y[:, 1])[1]
        found |= {"seconds": seconds, "AutoAUC's seconds": peer_seconds}
    yield found


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("work", choices=["rows", "sets", "bags", "mil"])
    args, aside = parser.parse_args(), []
    seeds = range(args.splits)
    if args.work in ("bags", "mil"):
        paths = sorted(Path(args.data, args.work).glob("*.csv*"))
        trial, count = real_bags, 5 if args.work == "bags" else 10
        cases = [(p, s, k, count) for p in paths for s in seeds for k in range(count)]
    else:
        tried, aside = raw_tables.table_names(args.data)
        trial = rows_from_bags if args.work == "rows" else rows_from_sets
        cases = [(args.data, name, seed) for name in tried + aside for seed in seeds]
    means = common.run_trials(trial, cases).groupby("Data", sort=False).mean()
    means.insert(2, "lead", means.iloc[:, 0] - means.iloc[:, 1])
    groups = (
        {"design": means.drop(aside), "set aside": means.loc[aside]} if aside else {}
    )
    for name, rows in (groups | {"all": means.copy()}).items():
        means.loc[name] = rows.mean()
    means["time ratio"] = means.pop("seconds") / means.pop("AutoAUC's seconds")
    common.print_table(means, digits=4)
