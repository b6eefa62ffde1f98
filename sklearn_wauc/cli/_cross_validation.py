"""The held-out AUC of a pipeline and of logistic regression, on the same folds."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone

from .._core.types import Array
from ..metrics import auc_interval, compare_auc
from ..model_selection import BagKFold, SetKFold
from ._baseline import fit_logistic
from ._messages import progress


def _held_out(pipeline: Any, X: Any, y: Array, sides: Array, n_folds: int) -> Array:
    splitter = SetKFold if y.ndim == 1 else BagKFold
    codes, scores = sides if y.ndim == 1 else sides[:, 0], np.zeros((2, len(y)))
    folds = splitter(n_folds, shuffle=True, random_state=0).split(y, y)
    with progress("cross-validating", "folds", n_folds) as bar:
        for train, test in folds:
            encoder, ranker = (clone(step) for _, step in pipeline.steps)
            seen = encoder.fit_transform(X.take(train))
            unseen = encoder.transform(X.take(test))
            models = ranker.fit(seen, y[train]), fit_logistic(seen, codes[train])
            for own, model in zip(scores, models, strict=True):
                # Each fold's model has its own scale, and the scores are pooled.
                known = model.decision_function(seen)
                own[test] = model.decision_function(unseen) - known.mean()
                own[test] /= known.std() or 1
            bar.update()
    return scores


def cross_validated(
    pipeline: Any, X: Any, y: Array, sides: Array, what: str, n_folds: int
) -> list[str]:
    """The lines of the report. ``sides`` and ``what`` come from `two_sides`."""
    codes = sides if y.ndim == 1 else np.unique(sides, axis=0)[:, 0]
    fewest = int(min(np.sum(codes == codes.min()), np.sum(codes == codes.max())))
    if y.ndim == 1:
        fewest = min(fewest, np.sort(np.unique(y, return_counts=True)[1])[-2])
    if fewest < 3:
        return ["Too few labels to cross-validate: each side needs three."]
    n_folds = min(n_folds, fewest)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit on all rows has given them
        ours, peer = _held_out(pipeline, X, y, sides, n_folds)
    pooling = getattr(pipeline[-1], "pooling", "max")
    line = "  {:<28}{: .3f}  ({:.3f} to {:.3f})".format
    return [
        f"AUC of {what}, over {n_folds} folds, with its 95% interval:",
        line(type(pipeline[-1]).__name__, *auc_interval(sides, ours, pooling=pooling)),
        line("logistic regression, tuned", *auc_interval(sides, peer, pooling=pooling)),
        line("difference", *compare_auc(sides, ours, peer, pooling=pooling)[:3]),
    ]
