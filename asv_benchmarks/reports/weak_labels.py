"""True test AUC of untuned WSAUC and its peers, with labels weakened in five ways."""

import numpy as np
from cleanlab.classification import CleanLearning
from pulearn import ElkanotoPuClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.semi_supervised import SelfTrainingClassifier

from sklearn_wauc import SAMULT, WSAUC
from sklearn_wauc.datasets import flip_labels, hide_labels

from . import common, set_aside

LOGISTIC = ["LogisticRegression", "LogisticRegressionCV"]


def settings(y, seed):
    flipped = flip_labels(y, rate=0.2, random_state=seed)
    yield "10% labelled", hide_labels(y, keep=0.1, random_state=seed)
    yield "PU", hide_labels(y, keep=(0.2, 0), random_state=seed)
    yield "30% flipped", flip_labels(y, rate=0.3, random_state=seed)
    yield "Few, flipped", hide_labels(flipped, keep=0.1, random_state=seed + 1000)
    yield "Clean", y


def contenders(setting, X, y, seed):
    """(name, model, X, y). Peers get the labelled rows, or with PU data all rows."""
    yield "WSAUC", WSAUC(), X, y
    if setting == "Clean":
        yield "WSAUC, labels 0/1", WSAUC(), X, (y > 0) * 1
    yield "SAMULT", SAMULT(), X, y
    known = (y != 0) | (setting == "PU")
    data = X[known], (y[known] > 0) * 1
    yield "LogisticRegression", LogisticRegression(), *data
    # With too few labels to make three folds, it falls back on the default.
    enough = np.bincount(data[1]).min() >= 3
    tuned = LogisticRegressionCV(Cs=6, cv=3, scoring="roc_auc")
    yield "LogisticRegressionCV", tuned if enough else LogisticRegression(), *data
    yield "Gradient boosting", HistGradientBoostingClassifier(random_state=seed), *data
    if not known.all():
        recoded = np.where(known, y > 0, -1)
        yield "Self-training", SelfTrainingClassifier(LogisticRegression()), X, recoded
    if setting == "PU":
        peer = ElkanotoPuClassifier(LogisticRegression(), random_state=seed)
        yield "pulearn", peer, X, np.where(y > 0, 1, -1)
    if "flipped" in setting:
        quiet = {"n_jobs": 1}
        peer = CleanLearning(
            LogisticRegression(),
            seed=seed,
            cv_n_folds=3,
            find_label_issues_kwargs=quiet,
        )
        yield "cleanlab", peer, *data


def trial(name, X, y, seed, most_rows, all_peers):
    X, test, y, truth = common.standardised_split(X, y, seed, most_rows=most_rows)
    for setting, weak in settings(y, seed):
        for method, model, *data in contenders(setting, X, weak, seed):
            if not (all_peers or method.startswith(("WSAUC", "Logistic"))):
                continue
            try:
                model.fit(*data)
            except ValueError:
                # These two refuse a handful of labels; their base model stands in.
                if method not in ("pulearn", "cleanlab"):
                    raise
                model = LogisticRegression().fit(*data)
            if hasattr(model, "decision_function"):
                scores = model.decision_function(test)
            else:
                scores = model.predict_proba(test)[:, -1]
            auc = roc_auc_score(truth, scores)
            yield {"Data": name, "Labels": setting, "Method": method, "auc": auc}


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=5)
    parser.add_argument("--most-rows", type=int, default=5000)
    parser.add_argument(
        "--set-aside",
        choices=["seen", "unseen"],
        help="use the set-aside problems; DATA then holds images/, raw/ and ci_builds/",
    )
    parser.add_argument("--logistic-only", action="store_true", help="skip other peers")
    args = parser.parse_args()
    load = getattr(set_aside, args.set_aside or "", common.read_folder)
    problems = load(args.data)
    records = common.run_trials(
        trial,
        [
            (name, X, y, 100 + seed, args.most_rows, not args.logistic_only)
            for name, (X, y) in problems.items()
            for seed in range(args.splits)
        ],
    )
    table = common.mean_table(records, "Method", "Labels")
    table.loc["WSAUC's lead"] = table.loc["WSAUC"] - table.loc[LOGISTIC].max()
    common.print_table(table, digits=4)
    each = common.mean_table(records, ["Method", "Data"], "Labels")
    print("WSAUC less LogisticRegressionCV, by data set\n")
    common.print_table(each.loc["WSAUC"] - each.loc["LogisticRegressionCV"])
