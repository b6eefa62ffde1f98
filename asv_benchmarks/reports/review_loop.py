"""The review loop on raw tables with 30% of the positives labelled."""

import warnings
from itertools import chain
from time import process_time

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from sklearn_wauc import WSAUC, AutoAUC
from sklearn_wauc._core.data import Features
from sklearn_wauc._labels import looks_picked, read_labels
from sklearn_wauc.review import audit, plan_review

from . import common, raw_tables


class Case:
    def __init__(self, folder, name, seed, method):
        train, test, self.truth, self.test_truth = raw_tables.split(folder, name, seed)
        self.X, self.test = (X.astype(float) for X in raw_tables.encoded(train, test))
        self.y, self.seed = raw_tables.weaken(self.truth, "PU", seed), seed
        self.method = method

    def fit(self, y, reviewed=None, method=None):
        """Scores to plan by, and the true AUC on the test rows."""
        method = method or self.method
        if method == "forest":  # it takes the finds as further positives
            model = RandomForestClassifier(
                min_samples_leaf=5, oob_score=True, random_state=self.seed
            )
            scores = model.fit(self.X, y > 0).oob_decision_function_[:, 1]
            return scores, roc_auc_score(
                self.test_truth, model.predict_proba(self.test)[:, 1]
            )
        model = AutoAUC(random_state=self.seed) if method == "AutoAUC" else WSAUC()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model.fit(self.X, y, reviewed=reviewed)
        scores = getattr(model, "held_out_scores_", None)
        scores = model.decision_function(self.X) if scores is None else scores
        return scores, model.score(self.test, self.test_truth)

    def with_top(self, scores, count):
        y, rows = self.y.copy(), plan_review(scores, self.y, count).rows
        y[rows] = self.truth[rows]
        return y

    def loop(self, goal, start, method=None):
        y, mask, (scores, auc) = self.y.copy(), np.zeros(len(self.y), bool), start
        for turn in range(4):
            rows = plan_review(scores, y, 50, goal=goal, random_state=turn).rows
            y[rows], mask[rows] = self.truth[rows], True
            scores, auc = self.fit(y, mask, method)
        return auc, np.sum(y[mask] > 0)


def unmarked(case):
    (scores, before), found = case.fit(case.y), {}
    for count in 1, 10, 50, 200:
        auc = case.fit(case.with_top(scores, count))[1]
        found[f"unmarked top {count}: change"] = auc - before
        found["unmarked: lowest AUC"] = min(auc, found.get("unmarked: lowest AUC", 1))
    return found


def loop(case):
    start = scores, before = case.fit(case.y)
    found = {"AUC before": before}
    found["never refitted: finds"] = np.sum(case.with_top(scores, 200) > case.y)
    for goal in "find", "learn":
        auc, found[f"{goal}: finds"] = case.loop(goal, start)
        found[f"{goal}: change"], found[f"{goal}: AUC"] = auc - before, auc
    start = case.fit(case.y, method="forest")
    found["forest: AUC"], found["forest: finds"] = case.loop("find", start, "forest")
    return found


def checks(case):
    scores, alarms, covered = case.fit(case.y)[0], [], {}
    for seed in range(20):
        y = raw_tables.weaken(case.truth, "semi", 100 * case.seed + seed)
        alarms.append(looks_picked(Features(case.X), read_labels(y)) is not None)
    start = process_time()
    WSAUC().fit(case.X, y)
    middle = process_time()
    looks_picked(Features(case.X), read_labels(y))
    cost = (process_time() - middle) / (middle - start)
    # The biased sample: only positives that look it were ever reported.
    likely = (case.truth > 0) & (scores > np.quantile(scores[case.truth > 0], 0.7))
    for kind, y in {"random": case.y, "biased": likely * 1}.items():
        hidden, hidden_scores = case.truth[y == 0] > 0, scores[y == 0]
        listed = hidden[np.argsort(-hidden_scores)]
        for seed in range(10):
            plan = plan_review(
                scores, y, 200, goal="measure", random_state=100 * case.seed + seed
            )
            result = audit(plan, case.truth)
            for name, (_, low, high), true in [
                ("hidden positives", result.hidden_positives, hidden.sum()),
                ("precision at 200", result.precision_at(200), listed[:200].mean()),
                (
                    "recall at 500",
                    result.recall_at(500),
                    listed[:500].sum() / hidden.sum(),
                ),
                ("AUC", result.auc, roc_auc_score(hidden, hidden_scores)),
            ]:
                covered.setdefault(f"coverage, {kind}: {name}", []).append(
                    low <= true <= high
                )
    found = {"false warnings": np.mean(alarms), "share of a fit's time": cost}
    return found | {name: np.mean(hits) for name, hits in covered.items()}


def prior(case):
    from pulearn import HistogramMatchPriorEstimator, ScarEMPriorEstimator

    true, model = np.mean(case.truth[case.y == 0] > 0), WSAUC().fit(case.X, case.y)
    low, high = model.unlabeled_prior_interval_
    found = {"WSAUC: error": abs(model.unlabeled_prior_ - true)}
    found |= {"WSAUC: coverage": float(low <= true <= high), "WSAUC: width": high - low}
    for cls in HistogramMatchPriorEstimator, ScarEMPriorEstimator:
        with warnings.catch_warnings(action="ignore"):
            overall = cls().estimate(case.X, case.y).pi
        share = (overall - case.y.mean()) / (1 - case.y.mean())
        found[f"{cls.__name__}: error"] = abs(share - true)
    return found


def trial(measure, *arguments):
    yield measure(Case(*arguments))


if __name__ == "__main__":
    measures = {
        function.__name__: function for function in (unmarked, loop, checks, prior)
    }
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--method", choices=["WSAUC", "AutoAUC"], default="WSAUC")
    args = parser.parse_args()
    cases = [
        (measures[args.measure], args.data, name, seed, args.method)
        for name in chain(*raw_tables.table_names(args.data))
        for seed in range(args.splits)
    ]
    records = common.run_trials(trial, cases)
    by_table = records.groupby(records.index // args.splits).mean()
    common.print_table(
        pd.DataFrame({"mean": records.mean(), "lowest table": by_table.min()}), 4
    )
