"""``sklearn-wauc demo``, which needs no extra and no download."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from .. import WSAUC, encode_labels
from .._core.types import Array
from ..datasets import flip_labels, hide_labels
from ..metrics import weak_auc_score
from ._baseline import fit_logistic

_SPLITS = 10
_SETTINGS: dict[str, Callable[..., Array]] = {
    "10% labelled": partial(hide_labels, keep=0.1),
    "30% of positives only": partial(hide_labels, keep=(0.3, 0)),
    "30% of labels flipped": partial(flip_labels, rate=0.3),
    "clean": partial(hide_labels, keep=1),
}


def _true_aucs(X: Array, truth: Array, weaken: Callable[..., Array]) -> Array:
    aucs = []
    splits = StratifiedShuffleSplit(_SPLITS, test_size=0.3, random_state=0)
    for seed, (train, test) in enumerate(splits.split(X, truth)):
        scaled = StandardScaler().fit(X[train]).transform(X)
        y = weaken(truth[train], random_state=seed)
        models = (
            WSAUC().fit(scaled[train], y),
            fit_logistic(scaled[train], y, tune=False),
            fit_logistic(scaled[train], y),
        )
        scores = (model.decision_function(scaled[test]) for model in models)
        aucs.append([weak_auc_score(truth[test], own) for own in scores])
    return np.mean(aucs, axis=0)


def run(options: Namespace) -> None:
    X, diagnosis = load_breast_cancer(return_X_y=True)
    truth = encode_labels(diagnosis, positive=0, negative=1)  # 0 is malignant
    print(f"Ranking {len(X)} breast tumours (Wisconsin data) from weakened labels.")
    print(f"True AUC on test rows, the mean of {_SPLITS} splits:\n")
    print(f"{'training labels':<24}{'WSAUC':>8}{'logistic':>12}{'logistic, tuned':>18}")
    for name, weaken in _SETTINGS.items():
        ours, plain, tuned = _true_aucs(X, truth, weaken)
        print(f"{name:<24}{ours:>8.3f}{plain:>12.3f}{tuned:>18.3f}", flush=True)
