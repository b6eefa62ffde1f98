"""The partial AUC and adversarial comparisons of Yang (2022), on long-tailed images.

The five rarest classes are positive. The test images are not thinned.
"""

import numpy as np
import torch
from benchmarks.network import small_network

from sklearn_wauc import neural
from sklearn_wauc.metrics import partial_auc_score
from sklearn_wauc.neural._losses.base import like, shares
from sklearn_wauc.neural._training import Objective

from . import common
from .images import long_tailed, read_pixels


class BalancedCrossEntropy(torch.nn.Module):
    def forward(self, scores, y, weights):
        weights = shares(np.array([y > 0, y < 0]) * weights).mean(axis=0)
        losses = torch.nn.functional.softplus(-like(y, scores) * scores.ravel())
        return like(weights, scores) @ losses


class CrossEntropy(neural.NeuralPartialAUC):
    """The peer, with the same loop and early stopping."""

    def _objectives(self, labeled):
        super()._objectives(labeled)
        return (Objective(BalancedCrossEntropy()),) * 2


# On so few CIFAR-10 images, every curve misses a two-way box.
MIN_TPR = {"fashion": 0.6, "cifar10": 0.0}
BOX = {"max_fpr": 0.4, "max_iter": 20}
PARTIAL = {
    "balanced cross-entropy": CrossEntropy(**BOX),
    "square AUC": neural.NeuralWSAUC(trim_positive=0, trim_negative=0, max_iter=20),
    **{
        f"{weighting}, {form}": neural.NeuralPartialAUC(
            weighting=weighting, form=form, **BOX
        )
        for weighting in ("hard", "poly", "exp")
        for form in ("pairwise", "min_max")
        if (weighting, form) != ("hard", "min_max")
    },
}
ATTACK = {"epsilon": 8, "bounds": (0, 255)}
ADVERSARIAL = {
    "AdAUC": neural.NeuralAdversarialAUC(n_steps=5, max_iter=10, **ATTACK),
    "AdAUC, no schedule": neural.NeuralAdversarialAUC(
        n_steps=5, max_iter=10, stationarity=0, **ATTACK
    ),
    "square AUC": neural.NeuralWSAUC(trim_positive=0, trim_negative=0, max_iter=10),
    "balanced cross-entropy": CrossEntropy(max_fpr=1, max_iter=10),
}


def fitted(model, folder, name, first, seed):
    X, classes, is_test = read_pixels(folder, name)
    y = np.where(classes >= 5, 1, -1)
    rows = long_tailed(classes, np.flatnonzero(~is_test), first, seed)
    model.set_params(module=small_network, random_state=seed).fit(X[rows], y[rows])
    return model, X[is_test], y[is_test]


def partial_trial(folder, name, method, seed):
    box, model = {"max_fpr": 0.4, "min_tpr": MIN_TPR[name]}, PARTIAL[method]
    if "min_tpr" in model.get_params():
        model.set_params(**box)
    model, X, y = fitted(model, folder, name, 800, seed)
    area = partial_auc_score(y, model.decision_function(X), **box)
    yield {"Method": method, "Column": name, "auc": area}


def adversarial_trial(folder, method, seed):
    model, X, y = fitted(ADVERSARIAL[method], folder, "mnist", 5000, seed)
    attacks = {"clean": (0, 1), "FGSM": (8, 1), "PGD-20": (8, 20)}
    for column, (epsilon, n_steps) in attacks.items():
        options = ATTACK | {"epsilon": epsilon, "n_steps": n_steps}
        auc = neural.attacked_auc_score(model, X, y, **options)
        yield {"Method": method, "Column": column, "auc": auc}


if __name__ == "__main__":
    args = common.command_line(__doc__, splits=2).parse_args()
    cases = [
        (args.data, name, method, seed)
        for name in ("fashion", "cifar10")
        for method in PARTIAL
        for seed in range(args.splits)
    ]
    attacks = [(args.data, method, 0) for method in ADVERSARIAL]
    for trial, trial_cases in (partial_trial, cases), (adversarial_trial, attacks):
        records = common.run_trials(trial, trial_cases)
        common.print_table(common.mean_table(records, "Method", "Column"))
