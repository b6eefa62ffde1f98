"""SAMULT's true test AUC against supervised_weight, with 10% of rows labelled."""

from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sklearn_wauc import SAMULT
from sklearn_wauc.datasets import hide_labels

from . import common


def trial(X, y, seed):
    X, test, y, truth = common.standardised_split(X, y, seed, most_rows=5000)
    weak = hide_labels(y, keep=0.1, random_state=seed)
    models = {
        f"SAMULT(supervised_weight={g})": SAMULT(supervised_weight=g).fit(X, weak)
        for g in (1, 0.9, 0.75, 0.5, 0)
    }
    models["LogisticRegression()"] = LogisticRegression().fit(
        X[weak != 0], weak[weak != 0]
    )
    for name, model in models.items():
        yield {
            "Model": name,
            "AUC": roc_auc_score(truth, model.decision_function(test)),
        }


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=20).parse_args()
    sets = common.read_folder(args.data).values()
    cases = [(X, y, seed) for X, y in sets for seed in range(args.splits)]
    common.print_table(
        common.run_trials(trial, cases).groupby("Model", sort=False).mean()
    )
