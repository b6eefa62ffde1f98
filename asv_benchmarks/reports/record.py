"""Record the true AUC, the printed AUC and the fit time for every kind of label.

Run it before and after a change, the second time with ``--against`` the first's file.
"""

import warnings
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import AutoAUC, AutoBagAUC, AutoSetAUC, OneVsRestAUC, encode_bags
from sklearn_wauc.datasets import label_by_rule
from sklearn_wauc.review import plan_review

from . import common, raw_tables, vote_tasks
from .real_labels import FOUND_BY_THE_RULE

_ROWS = 2000


def read(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)


def with_verdicts(train, truth, y, goal, seed):
    """200 verdicts. A peer's scores pick them, so that every run has the same ones."""
    X = StandardScaler().fit_transform(raw_tables.encoded(train, train)[0]).clip(-4, 4)
    scores = LogisticRegression(C=0.05, max_iter=500).fit(X, y).decision_function(X)
    plan = plan_review(scores, y, 200, goal=goal, random_state=seed)
    y, chances = y.copy(), np.zeros(len(y))
    y[plan.rows], chances[plan.rows] = truth[plan.rows], plan.chances
    return y, chances


def weak_labels(kind, train, truth, seed):
    """The estimator, y, and the further arguments of ``fit``."""
    rng, rate = np.random.default_rng(seed), np.mean(truth > 0)
    if kind in raw_tables.SETTINGS:
        return AutoAUC, raw_tables.weaken(truth, kind, seed), {}
    if kind == "investigated":
        return AutoAUC, label_by_rule(train, truth, random_state=seed)[0], {}
    if kind == "made bags":
        bags = np.arange(len(truth)) // max(round(0.7 / rate), 2)
        labels = np.where(np.bincount(bags, truth > 0) > 0, 1, -1)[bags]
        return AutoBagAUC, encode_bags(labels, bags), {}
    if kind == "sets":
        rates = np.linspace(0.3, 1.7, 10) * rate
        ids = [rng.choice(rates, len(truth), p=p / p.sum()) for p in (rates, 1 - rates)]
        return AutoSetAUC, np.where(truth > 0, *ids), {}
    if kind == "unmarked":
        y = raw_tables.weaken(truth, "PU", seed)
        return AutoAUC, with_verdicts(train, truth, y, "find", seed)[0], {}
    y, flagged = label_by_rule(train, truth, random_state=seed, **FOUND_BY_THE_RULE)
    if kind == "flagged":
        return AutoAUC, y, {"flagged": flagged}
    y, chances = with_verdicts(train, truth, y, "learn", seed)
    return AutoAUC, y, {"reviewed": chances}


def on_a_table(kind, folder, name, seed):
    train, test, truth, test_truth = raw_tables.split(folder, name, seed, _ROWS)
    estimator, y, marks = weak_labels(kind, train, truth, seed)
    return estimator(), train, y, marks, by_rows(test[:5000], test_truth[:5000])


def by_rows(test, truth):
    return lambda model: roc_auc_score(truth, model.decision_function(test))


def timed(folder, name, seed):
    table = read(Path(folder, "timed", f"{name}.csv.gz"))
    y, place = table.pop("label").to_numpy(), np.arange(len(table)) / len(table)
    past = (place < 0.7) & (np.random.default_rng(seed).random(len(y)) < 0.4)
    judge = by_rows(table[place >= 0.7], y[place >= 0.7])
    return AutoAUC(), table[past], y[past], {"time": table["time"][past]}, judge


def large(folder, name, seed):
    table = read(Path(folder, "large", f"{name}.csv.gz"))
    table = table.sample(frac=1, random_state=seed)[:40_000]
    y = table.pop("label").to_numpy()
    return (
        AutoAUC(),
        table[:30_000],
        y[:30_000],
        {},
        by_rows(table[30_000:], y[30_000:]),
    )


def real_bags(folder, name, seed):
    table = read(Path(folder, "bags", f"{name}.csv.gz"))
    y = encode_bags(table.pop("label"), table.pop("bag"))
    bags = np.unique(y[:, 1], return_inverse=True)[1]
    is_seen = (np.random.default_rng(seed).random(len(y)) < 0.6)[bags]

    def judge(model):
        return model.score(table[~is_seen], y[~is_seen])

    return AutoBagAUC(), table[is_seen], y[is_seen], {}, judge


def outcomes(folder, name, seed):
    table = pd.read_csv(Path(folder, "outcomes", f"{name}.csv.gz"))
    table = table.sample(frac=1, random_state=seed)[:_ROWS]
    labels, half = table.filter(regex="^label"), len(table) // 2
    table = table.drop(columns=list(labels))
    y = labels[:200].reindex(table.index[:half]).squeeze()

    def judge(model):
        return model.score(table[half:], labels[half:].squeeze())

    return OneVsRestAUC(AutoAUC()), table[:half], y, {}, judge


def ruled(n_labels, folder, name, seed):
    train, test = vote_tasks.split(folder, name, seed)
    y = vote_tasks.some_labels(train.truth, n_labels, seed) if n_labels else None
    judge = by_rows(test.with_votes, test.truth)
    return AutoAUC(rules=list(train.votes)), train.with_votes, y, {}, judge


def kinds_of_label(folder):
    """For each kind, the function that makes a case, and the names of its data."""

    def names(subfolder):
        return sorted(
            p.name.split(".")[0] for p in Path(folder, subfolder).glob("*.gz")
        )

    made = "investigated", "flagged", "verdicts", "unmarked", "made bags", "sets"
    return {
        kind: (partial(on_a_table, kind), names("tables"))
        for kind in (*raw_tables.SETTINGS, *made)
    } | {
        "time": (timed, names("timed")),
        "real bags": (real_bags, names("bags")),
        "outcomes": (outcomes, names("outcomes")),
        "rules": (partial(ruled, 0), vote_tasks.PUBLISHED[:6]),
        "rules and labels": (partial(ruled, 100), vote_tasks.PUBLISHED[:6]),
        "large": (large, ["diamonds", "flights"]),
    }


def trial(kind, make, folder, name, seed):
    warnings.simplefilter("ignore", UserWarning)
    model, X, y, marks, judge = make(folder, name, seed)
    getattr(model, "estimator", model).set_params(n_jobs=1, random_state=seed)
    start = process_time()
    model.fit(X, y, **marks)
    found = {"seconds": process_time() - start, "printed": model.held_out_auc_}
    yield {"kind": kind, "data": name, "seed": seed, "true": judge(model), **found}


def main():
    parser = common.command_line(__doc__, splits=1)
    parser.add_argument("out", type=Path, help="the CSV file to write")
    parser.add_argument("--against", type=Path, help="an earlier run's file")
    parser.add_argument("--kinds", nargs="+", help="only these kinds of label")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    cases = [
        (kind, make, args.data, name, seed)
        for kind, (make, names) in kinds_of_label(args.data).items()
        if not args.kinds or kind in args.kinds
        for name in names
        for seed in range(args.splits)
    ]
    keys = ["kind", "data", "seed"]
    records = common.run_trials(trial, cases, args.jobs).set_index(keys)
    records.to_csv(args.out)
    means = records.groupby("kind", sort=False).mean()
    if args.against:
        before = pd.read_csv(args.against, index_col=keys).loc[records.index]
        changes = (records - before).groupby("kind")
        means["true: change"] = changes["true"].mean()
        means["largest"] = changes["true"].agg(lambda values: values.abs().max())
        means["printed: change"] = changes["printed"].mean()
        means["time ratio"] = (
            means["seconds"] / before["seconds"].groupby("kind").mean()
        )
    common.print_table(means, digits=4)


if __name__ == "__main__":
    main()
