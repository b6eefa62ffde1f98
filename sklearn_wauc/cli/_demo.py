"""``sklearn-wauc demo``, which needs no extra and no download."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from .. import AutoAUC
from ..datasets import flip_labels, hide_labels, make_claims
from ..metrics import weak_auc_score
from ..preprocessing import TableEncoder

_ROWS = 2000
_SETTINGS: dict[str, Callable[..., Any]] = {
    "10% labelled": partial(hide_labels, keep=0.1),
    "30% of positives only": partial(hide_labels, keep=(0.3, 0)),
    "20% of labels flipped": partial(flip_labels, rate=0.2),
    "clean": partial(hide_labels, keep=1),
}


def demo(options: Namespace) -> None:
    table, truth = make_claims(_ROWS, random_state=0)
    test, test_truth = make_claims(_ROWS, random_state=1)
    encoder = TableEncoder(sparse_output=False).fit(table)
    X, X_test = encoder.transform(table), encoder.transform(test)
    print(f"Ranking {_ROWS:,} simulated insurance claims, whose rows look like this:")
    print(*table[:2].tolist(), sep="\n")
    print("\nTrue AUC on new claims, with no model tuned:\n")
    print(f"{'training labels':<24} AutoAUC   random forest   boosted trees")
    for name, weaken in _SETTINGS.items():
        y = weaken(truth, random_state=0)
        scores = [AutoAUC().fit(table, y).decision_function(test)]
        known = (y == y.min()) | (y == y.max())
        for kind in RandomForestClassifier, HistGradientBoostingClassifier:
            trees = kind(random_state=0).fit(X[known], y[known])
            scores.append(trees.predict_proba(X_test)[:, 1])
        ours, forest, boosted = (
            weak_auc_score(test_truth, ranking) for ranking in scores
        )
        print(f"{name:<24}{ours:>8.3f}{forest:>16.3f}{boosted:>16.3f}", flush=True)
