"""Fitting and scoring with an estimator that a user gave, ours or not."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn import get_config
from sklearn.base import is_classifier
from sklearn.utils.metadata_routing import (
    UNUSED,
    WARN,
    MetadataRequest,
    get_routing_for_object,
)
from sklearn.utils.validation import has_fit_parameter

from .._core.types import Array
from .._labels import (
    Labels,
    columns_of,
    has_bags,
    number_bags,
    read_labels_on_bags,
    read_labels_on_sets,
    read_marked_labels,
)
from ..metrics import bag_scores
from .bags import BagRanker
from .estimator import BaseRanker
from .ordered_sets import SetRanker
from .unused import cannot_take

_LEAST_PROBABILITY = 1e-3


def takes_codes(estimator: Any) -> bool:
    """Whether it is a ranker of ours, alone or in a pipeline or a search."""
    inner = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    return any(isinstance(step, BaseRanker) for step in (estimator, *inner))


def rows_to_fit(estimator: Any, y: Any) -> Array | None:
    """The labelled rows, if a classifier would take unlabeled for a third class."""
    y = np.asarray(y)
    if y.ndim != 1 or y.dtype.kind not in "if" or takes_codes(estimator):
        return None
    has_three_codes = np.array_equal(np.unique(y), [-1, 0, 1])
    return np.flatnonzero(y) if has_three_codes and is_classifier(estimator) else None


def ranking_scores(estimator: Any, X: Any) -> Array:
    """Its ``decision_function``, or else the log odds of its probabilities."""
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
        if np.ndim(scores) == 2 and np.shape(scores)[1] > 1:
            raise ValueError(
                f"This needs one score for each row, but {type(estimator).__name__} "
                "gives several. Pass the ranker of one outcome, from its estimators_."
            )
        return scores
    chances = np.asarray(estimator.predict_proba(X), dtype=float)
    chances = chances[:, 1] if chances.shape[1] == 2 else chances
    # Squeezed, not clipped, so that 0 and 1 are finite and no order is lost.
    return logit(_LEAST_PROBABILITY + (1 - 2 * _LEAST_PROBABILITY) * chances)


def last_step_and_input(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The model inside any pipelines and fitted searches, and X as it reaches that."""
    if hasattr(estimator, "best_estimator_"):
        return last_step_and_input(estimator.best_estimator_, X)
    if not hasattr(estimator, "steps"):
        return estimator, X
    X = estimator[:-1].transform(X) if len(estimator.steps) > 1 else X
    return last_step_and_input(estimator[-1], X)


def bag_scores_of(estimator: Any, X: Any, bags: Any) -> Array:
    """Its bags' scores, as they first appear; for a ranker of rows, their highest."""
    model, X = last_step_and_input(estimator, X)
    if hasattr(model, "bag_decision_function"):
        return model.bag_decision_function(X, bags)
    return bag_scores(ranking_scores(model, X), bags)


def bag_scores_by_row(estimator: Any, X: Any, bags: Any) -> Array:
    """Each row's bag's score, which any pooling turns back into `bag_scores_of`."""
    return bag_scores_of(estimator, X, bags)[number_bags(bags)]


def case_scores(estimator: Any, X: Any, labels: Labels) -> Array:
    """The scores that these labels judge: each row's own, or its bag's."""
    if has_bags(labels):
        return bag_scores_by_row(estimator, X, labels.bags.bag_of_row)
    return ranking_scores(estimator, X)


def labels_for(
    estimator: Any,
    y: Any,
    sample_weight: Any = None,
    reviewed: Any = None,
    flagged: Any = None,
) -> Labels:
    """Labels on rows, bags or sets, whichever y holds for this estimator."""
    ranker = final_step(estimator)
    if isinstance(ranker, SetRanker):
        rates = getattr(ranker, "rates", "auto")
        labels: Labels = read_labels_on_sets(y, ranker.order, rates, sample_weight)
    elif len(columns_of(y)) > 1:
        labels = read_labels_on_bags(y, sample_weight).require_two()
    else:
        return read_marked_labels(y, sample_weight, reviewed, flagged)
    for name, mark in {"reviewed": reviewed, "flagged": flagged}.items():
        if mark is not None:
            raise cannot_take(
                ranker, name, BagRanker if labels.are_classes else SetRanker
            )
    return labels


def params_for(estimator: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given values that its ``fit`` takes, under the names it has with no routing.

    Each step of a pipeline gets all that it takes, unless it has requested otherwise.
    """
    found = {name: value for name, value in given.items() if "__" in name}
    for prefix, step in _steps(estimator):
        requests = requests_of(step)
        for name in {*given, *requests}:
            request = requests.get(name, True)
            source = request if isinstance(request, str) else name
            takes = has_fit_parameter(step, name) or name in requests
            if request and takes and given.get(source) is not None:
                found[prefix + name] = given[source]
    return found


def final_step(estimator: Any) -> Any:
    """The model inside any pipelines and searches, fitted or not."""
    return [estimator, *(step for _, step in _steps(estimator))][-1]


def requests_of(estimator: Any) -> dict[str, bool | str]:
    """What its steps have asked for or declined in ``fit``, if routing is on."""
    found: dict[str, bool | str] = {}
    for _, step in _steps(estimator) if get_config()["enable_metadata_routing"] else ():
        routing = get_routing_for_object(step)
        requests = routing.fit.requests if isinstance(routing, MetadataRequest) else {}
        found |= {k: v for k, v in requests.items() if v not in (None, WARN, UNUSED)}
    return found


def _steps(estimator: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if hasattr(estimator, "steps"):
        for name, step in estimator.steps:
            yield from _steps(step, f"{prefix}{name}__")
    elif hasattr(estimator, "refit") and hasattr(estimator, "estimator"):  # a search
        yield from _steps(estimator.estimator, prefix)
    elif hasattr(estimator, "fit"):
        yield prefix, estimator


def encoder_of(model: Any) -> Any:
    """A fitted model's own encoder, or else the first step of its pipeline."""
    for wrapped in "best_estimator_", "estimator_":
        if hasattr(model, wrapped):
            return encoder_of(getattr(model, wrapped))
    if hasattr(model, "steps"):
        return encoder_of(model[0])
    return getattr(model, "encoder_", model)
