"""AutoAUC on labels that an old rule or a review left, and its printed figure."""

import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC
from sklearn_wauc.datasets import label_by_rule
from sklearn_wauc.review import plan_review

from . import common, raw_tables

FOUND_BY_THE_RULE = {"keep_flagged": (0.8, 0), "keep_unflagged": (0.05, 0)}


class Case:
    def __init__(self, folder, name, seed, rule):
        self.train, self.test, self.truth, self.test_truth = raw_tables.split(
            folder, name, seed, most_rows=3000
        )
        self.seed, self.rule = seed, rule

    def labels(self, **options):
        options |= {"rule": self.rule, "random_state": self.seed}
        return label_by_rule(self.train, self.truth, **options)

    def fit(self, y, **marks):
        """The model, and its true AUC."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = AutoAUC(n_jobs=1, random_state=self.seed).fit(
                self.train, y, **marks
            )
        return model, roc_auc_score(self.test_truth, model.decision_function(self.test))

    def reviewed(self, model, y, count, goal):
        """The labels with verdicts, and the rows' chances."""
        scores, y, chances = model.held_out_scores_, y.copy(), np.zeros(len(y))
        plan = plan_review(scores, y, count, goal=goal, random_state=self.seed)
        y[plan.rows], chances[plan.rows] = self.truth[plan.rows], plan.chances
        return y, chances


def investigated(case):
    """Every flagged row was labelled, and no other. AutoAUC is given no hint."""
    y = case.labels()[0]
    model, auc = case.fit(y)
    X, X_test = raw_tables.encoded(case.train, case.test)
    trees = roc_auc_score(
        case.test_truth, raw_tables.tuned_trees(X, y, case.seed)(X_test)
    )
    return {
        "AUC": auc,
        "over tuned trees": auc - trees,
        "printed less true": model.held_out_auc_ - auc,
    }


def found(case):
    """Only positives are known, and the rule found most of them."""
    y, flagged = case.labels(**FOUND_BY_THE_RULE)
    model, plain = case.fit(y)
    results = {"AUC": plain, "no hint: printed less true": model.held_out_auc_ - plain}
    with_verdicts, chances = case.reviewed(model, y, 200, "learn")
    for name, (model, auc) in {
        "flagged": case.fit(y, flagged=flagged),
        "verdicts": case.fit(with_verdicts, reviewed=chances),
    }.items():
        results[f"{name}: gain"] = auc - plain
        results[f"{name}: printed less true"] = model.held_out_auc_ - auc
    return results


def costs(case):
    """The positives are a random sample, so no remedy is needed."""
    y = raw_tables.weaken(case.truth, "PU", case.seed)
    model, plain = case.fit(y)
    with_verdicts, chances = case.reviewed(model, y, 200, "learn")
    days = np.random.default_rng(case.seed).integers(365, size=len(y))
    return {
        "AUC": plain,
        "flagged": case.fit(y, flagged=case.labels()[1])[1] - plain,
        "verdicts": case.fit(with_verdicts, reviewed=chances)[1] - plain,
        "time": case.fit(y, time=days)[1] - plain,
    }


def unmarked(case):
    """The top rows of a model of random positives are labelled, and not marked."""
    y = raw_tables.weaken(case.truth, "PU", case.seed)
    model, plain = case.fit(y)
    return {"AUC": plain} | {
        f"top {count}": case.fit(case.reviewed(model, y, count, "find")[0])[1] - plain
        for count in (1, 20, 200, 600)
    }


def trial(measure, folder, name, seed, rule):
    yield {"Table": name} | measure(Case(folder, name, seed, rule))


if __name__ == "__main__":
    measures = {f.__name__: f for f in (investigated, found, costs, unmarked)}
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--rule", choices=["sum", "tree"], default="sum")
    parser.add_argument(
        "--design", action="store_true", help="skip the tables set aside"
    )
    args = parser.parse_args()
    tried, aside = raw_tables.table_names(args.data)
    cases = [
        (measures[args.measure], args.data, name, seed, args.rule)
        for name in tried + aside * (not args.design)
        for seed in range(args.splits)
    ]
    means = common.run_trials(trial, cases).groupby("Table", sort=False).mean()
    groups = {"design": means.loc[tried], "set aside": means.drop(tried), "all": means}
    summary = pd.DataFrame({name: rows.mean() for name, rows in groups.items()}).T
    common.print_table(pd.concat([means, summary]), digits=4)
