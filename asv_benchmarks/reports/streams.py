"""Table 3-3 and figures 3-2 to 3-4 of Xie (2023): CI builds in time order."""

from time import perf_counter

import numpy as np
import pandas as pd
from river import linear_model, preprocessing, tree
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import OAM, SAMULT, SOLA, SPAM, OnePassAUC
from sklearn_wauc.datasets import make_gaussian_ranking

from . import common


class River:
    def __init__(self, model):
        self.model = model

    def fit(self, X, y):
        for row, label in zip(X.tolist(), y, strict=True):
            self.model.learn_one(dict(enumerate(row)), bool(label > 0))
        return self

    partial_fit = fit

    def decision_function(self, X):
        rows = (dict(enumerate(row)) for row in X.tolist())
        return [self.model.predict_proba_one(row).get(True, 0) for row in rows]


def contenders():
    """Name to (model, whether it takes unlabeled rows)."""
    one_pass = {"max_iter": 1, "shuffle": False, "tol": None, "random_state": 0}
    logistic = preprocessing.StandardScaler() | linear_model.LogisticRegression()
    return {
        "SOLA": (SOLA(), True),
        "SOLA, saddle": (SOLA(algorithm="saddle"), True),
        "OAM": (OAM(random_state=0), True),
        "OnePassAUC": (OnePassAUC(), True),
        "SPAM": (SPAM(), True),
        "SAMULT, batch": (make_pipeline(StandardScaler(), SAMULT()), True),
        "SGDClassifier": (SGDClassifier(**one_pass), False),
        "SGDClassifier, scaled": (
            make_pipeline(StandardScaler(), SGDClassifier("log_loss", **one_pass)),
            False,
        ),
        "river logistic": (River(logistic), False),
        "river Hoeffding tree": (River(tree.HoeffdingTreeClassifier()), False),
    }


def trial(name, X, y, last_outcome):
    # The last 100 labelled builds, or more until five have each outcome.
    start = min(
        np.flatnonzero(y)[-100], np.flatnonzero(y > 0)[-5], np.flatnonzero(y < 0)[-5]
    )
    test = start + np.flatnonzero(y[start:])
    for method, (model, takes_all) in contenders().items():
        train = np.flatnonzero((y[:start] != 0) | takes_all)
        scores = model.fit(X[train], y[train]).decision_function(X[test])
        yield {"Data": name, "Method": method, "auc": roc_auc_score(y[test], scores)}
    auc = roc_auc_score(y[test], X[test, last_outcome])
    yield {"Data": name, "Method": "last outcome alone", "auc": auc}


def update_times(X, y):
    """Microseconds to take in one more build, after 1,000 and after 10,000."""
    times = {}
    for method, (model, _) in contenders().items():
        if method.endswith("scaled"):
            continue
        times[method] = {}
        for n in 1000, 10_000:
            model.fit(X[:n], y[:n])
            start = perf_counter()
            for i in range(n, n + 200):
                if hasattr(model, "partial_fit"):
                    model.partial_fit(X[i : i + 1], y[i : i + 1])
                else:
                    model.fit(X[:i], y[:i])
            times[method][f"after {n:,}"] = (perf_counter() - start) / 200 * 1e6
    return pd.DataFrame(times).T


def gaps_to_batch(ijcnn1):
    """Test AUC after one pass over 100,000 shuffled rows."""
    rng = np.random.default_rng(0)
    X, y = make_gaussian_ranking(200_000, 20, positive_share=0.01, random_state=0)
    mixing = np.linalg.qr(rng.standard_normal((20, 20)))[0] * np.logspace(0, -1.5, 20)
    order = rng.permutation(len(ijcnn1[1]))
    problems = {
        "independent, scaled 1e-3 to 1e3": (X * np.logspace(-3, 3, 20), y),
        "ijcnn1": (ijcnn1[0][order], ijcnn1[1][order]),
        "correlated (condition number 1,000)": (X @ mixing.T, y),
    }
    models = {"SOLA": SOLA(), "SAMULT": make_pipeline(StandardScaler(), SAMULT())}
    n = 100_000
    return pd.DataFrame(
        {
            method: {
                k: m.fit(X[:n], y[:n]).score(X[n:], y[n:])
                for k, (X, y) in problems.items()
            }
            for method, m in models.items()
        }
    )


if __name__ == "__main__":
    folder = common.command_line(__doc__, splits=1).parse_args().data
    builds = common.read_folder(folder / "ci_builds")
    cases = []
    for name, (X, y) in builds.items():
        header = pd.read_csv(folder / "ci_builds" / f"{name}.csv.gz", nrows=0).columns
        cases.append((name, X, y, header.get_loc("last_outcome")))
    table = common.mean_table(common.run_trials(trial, cases, 1), "Method", "Data")
    common.print_table(table.assign(mean=table.mean(axis=1)))
    common.print_table(update_times(*builds["rails"]), digits=0)
    common.print_table(
        gaps_to_batch(common.read_table(folder / "tabular" / "ijcnn1.csv.gz")), 4
    )
