"""Partial AUC up to a false-positive rate of 0.1 on raw tables with clean labels."""

from itertools import chain

from sklearn.linear_model import LogisticRegression

from sklearn_wauc import AutoAUC, PartialAUC
from sklearn_wauc.metrics import partial_auc_score

from . import common, raw_tables


def trial(folder, name, seed, blends):
    train, test, y, truth = raw_tables.split(folder, name, seed)
    X, X_test = (matrix.astype(float) for matrix in raw_tables.encoded(train, test))
    models = {"PartialAUC": PartialAUC(), "Logistic": LogisticRegression(max_iter=500)}
    if blends:
        models = {"AutoAUC": AutoAUC(), "max_fpr=0.1": AutoAUC(max_fpr=0.1)}
    for method, model in models.items():
        scores = model.fit(X, y).decision_function(X_test)
        yield {
            "Table": name,
            "Method": method,
            "auc": partial_auc_score(truth, scores, max_fpr=0.1),
        }


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("--blends", action="store_true", help="AutoAUC instead")
    args = parser.parse_args()
    names = chain(*raw_tables.table_names(args.data))
    cases = [
        (args.data, n, seed, args.blends) for n in names for seed in range(args.splits)
    ]
    table = common.mean_table(common.run_trials(trial, cases), "Table", "Method")
    table.loc["mean"] = table.mean()
    common.print_table(table)
