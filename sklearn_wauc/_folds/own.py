"""The folds and the held-out scores that an Auto estimator keeps of its fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._core.data import Fold
from .._core.types import Array
from .._evaluation import HeldOut
from .._labels import (
    Labels,
    as_fitted,
    check_same_length,
    has_bags,
    last_step,
    number_bags,
    with_open_rows,
)

_TRAINED, _TESTED = 1, -1


def fold_roles(folds: Sequence[Fold], n_rows: int) -> Array:
    """Folds in the compact form that a model keeps: a row of bytes for each."""
    roles = np.zeros((len(folds), n_rows), np.int8)
    for of_fold, (train, test) in zip(roles, folds, strict=True):
        of_fold[train], of_fold[test] = _TRAINED, _TESTED
    return roles


def own_held_out(ranker: Any, labels: Labels) -> HeldOut | None:
    """The scores that these training labels judge; ``None`` for other estimators."""
    if not hasattr(ranker, "_fold_roles_"):
        return None
    scores, forecast = ranker.held_out_scores_, ranker.forecast_scores_
    check_same_length("the model's training table", len(scores), labels.n_rows)
    if has_bags(labels):
        bag_of_row = number_bags(labels.bags.bag_of_row)
        scores = ranker.held_out_bag_scores_[bag_of_row]
        forecast = None if forecast is None else forecast[bag_of_row]
    folds = [
        Fold(np.flatnonzero(roles == _TRAINED), np.flatnonzero(roles == _TESTED))
        for roles in ranker._fold_roles_
    ]
    return HeldOut(scores, folds, forecast)


def as_trained(ranker: Any, labels: Labels) -> Labels:
    """Its own training labels, without the open rows and in the groups it used."""
    ranker = last_step(ranker)
    if (rows := getattr(ranker, "_ranked_", {}).get("open_rows")) is not None:
        labels = with_open_rows(labels, rows)
    return replace(
        as_fitted(ranker, labels), groups=getattr(ranker, "_evidence_groups_", None)
    )
