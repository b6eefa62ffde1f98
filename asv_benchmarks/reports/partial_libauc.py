"""LibAUC's partial AUC losses on the problems of `partial`, with a linear model."""

from itertools import product

from benchmarks.libauc_peer import partial_auc_trainer, train

from sklearn_wauc.metrics import partial_auc_score

from . import common
from .partial import BOXES, PUBLISHED_TRAINING_ROWS, split


def trial(name, X, y, seed):
    X, test, y, truth = split(name, X, y, seed)
    visited = {False: [], True: []}
    for two_way, rate, softness in product(visited, (0.1, 0.01), (0.1, 1.0)):
        make = partial_auc_trainer(len(y), rate, softness, two_way)
        visited[two_way] += [coef for _, coef in train(X, y, make, epochs=8)]
    for max_fpr, min_tpr in BOXES:
        box = {"max_fpr": max_fpr, "min_tpr": min_tpr}
        # The best settings and stopping point on the training rows, for this box.
        aucs = [partial_auc_score(y, X @ coef, **box) for coef in visited[min_tpr > 0]]
        best = visited[min_tpr > 0][aucs.index(max(aucs))]
        auc = partial_auc_score(truth, test @ best, **box)
        yield {"Data": f"{name} ({max_fpr}, {min_tpr})", "Method": "LibAUC", "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=3).parse_args()
    problems = {
        name: common.read_table(args.data / "tabular" / f"{name}.csv.gz")
        for name in ("ijcnn1", "mammography")
    } | {"adult": common.read_adult(args.data)}
    cases = [
        (name, X, y, seed)
        for name, (X, y) in problems.items()
        for seed in range(1 if name in PUBLISHED_TRAINING_ROWS else args.splits)
    ]
    common.print_table(
        common.mean_table(common.run_trials(trial, cases, 1), "Data", "Method")
    )
