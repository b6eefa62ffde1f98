"""Box-normalised test partial AUC, and worst-case AUC against epsilon."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import WSAUC, AdversarialAUC, PartialAUC
from sklearn_wauc.metrics import partial_auc_score, robust_auc_score

from . import common

BOXES = (0.02, 0), (0.1, 0), (0.3, 0.5), (0.3, 0.7)
PUBLISHED_TRAINING_ROWS = {"ijcnn1": 49_990, "adult": 32_561}


def split(name, X, y, seed):
    if name not in PUBLISHED_TRAINING_ROWS:
        return common.standardised_split(X, y, seed)
    n = PUBLISHED_TRAINING_ROWS[name]
    X = StandardScaler().fit(X[:n]).transform(X)
    return X[:n], X[n:], y[:n], y[n:]


def trial(group, name, X, y, seed, weightings):
    X, test, y, truth = split(name, X, y, seed)
    full = {"Logistic": LogisticRegression().fit(X, y), "WSAUC": WSAUC().fit(X, y)}
    for max_fpr, min_tpr in BOXES:
        box = {"max_fpr": max_fpr, "min_tpr": min_tpr}
        for_box = {w: PartialAUC(weighting=w, **box).fit(X, y) for w in weightings}
        for method, model in (full | for_box).items():
            auc = partial_auc_score(truth, model.decision_function(test), **box)
            yield {
                "Data": f"{group} ({max_fpr}, {min_tpr})",
                "Method": method,
                "auc": auc,
            }


def under_attack(folder):
    X, digit, is_test = common.read_images(folder, "mnist")
    X, y = X.astype(float), np.where(digit % 2, 1, -1)
    train, test = (X[~is_test], y[~is_test]), (X[is_test], y[is_test])
    logistic, rows = LogisticRegression().fit(*train), {}
    for epsilon in 0.05, 0.1:
        models = {
            "AdversarialAUC": AdversarialAUC(epsilon=epsilon).fit(*train),
            "Logistic": logistic,
        }
        rows[epsilon] = {
            f"{name}, {case}": robust_auc_score(model, *test, epsilon=size)
            for name, model in models.items()
            for case, size in (("clean", 0), ("attacked", epsilon))
        }
    return pd.DataFrame(rows).T.rename_axis("epsilon")


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=5)
    parser.add_argument("--attack", action="store_true", help="the MNIST table instead")
    args = parser.parse_args()
    if args.attack:
        common.print_table(under_attack(args.data))
        raise SystemExit
    problems = common.read_folder(args.data / "tabular") | {
        "adult": common.read_adult(args.data)
    }
    cases = [
        (name, name, *problems[name], seed, ["hard", "poly", "exp"])
        for name in ("ijcnn1", "adult", "mammography")
        for seed in range(1 if name in PUBLISHED_TRAINING_ROWS else args.splits)
    ]
    cases += [
        ("small sets", name, X, y, seed, ["hard"])
        for name, (X, y) in problems.items()
        if len(y) <= 1000
        for seed in range(args.splits)
    ]
    common.print_table(
        common.mean_table(common.run_trials(trial, cases), "Data", "Method")
    )
