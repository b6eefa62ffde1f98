"""Table 4-4 of Xie (2023): bag AUC in ten folds of whole bags."""

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import MultiInstanceAUC
from sklearn_wauc.model_selection import BagKFold

from . import common

PUBLISHED = pd.DataFrame(
    {
        "Published best peer": [0.907, 0.839, 0.630, 0.859, 0.884],
        "Published WSAUC": [0.960, 0.986, 0.904, 0.959, 0.966],
    },
    index=["musk1", "musk2", "fox", "tiger", "elephant"],
)


def trial(name, X, y, train, test):
    def scaled(**options):
        model = MultiInstanceAUC(random_state=0, **options)
        return make_pipeline(StandardScaler(), model)

    models = {
        "Linear": scaled(),
        "RBF": scaled(kernel="rbf"),
    }
    for method, model in models.items():
        auc = model.fit(X[train], y[train]).score(X[test], y[test])
        yield {"Data": name, "Method": method, "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=1).parse_args()
    cases = []
    for name, (table, labels) in common.read_folder(args.data).items():
        X, y = table[:, 1:], np.c_[labels, table[:, 0].astype(int)]
        for seed in range(args.splits):
            folds = BagKFold(10, shuffle=True, random_state=seed).split(X, y)
            cases += [(name, X, y, *fold) for fold in folds]
    ours = common.mean_table(common.run_trials(trial, cases), "Data", "Method")
    table = ours.join(PUBLISHED)
    table.loc["mean"] = table.mean()
    common.print_table(table)
