"""Probabilities for ``score``, from the held-out scores that ``fit`` kept."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit

from .._base import last_step_and_input
from .._core.curves import fit_log_ratio
from .._core.data import RowSet, clip_outlying_scores
from .._core.types import Array
from .._labels import (
    UNLABELED,
    LabeledSets,
    check_share,
    prior_before_review,
    prior_interval_of,
)
from ._messages import say
from ._model import SavedModel

_QUANTILES = 400


def evidence_of(labeled: LabeledSets, held_out: Array, ranker: Any) -> dict[str, Any]:
    """Each set's scores in brief, so that ``score`` can calibrate for any prior."""
    found: dict[str, Any] = {
        "codes": labeled.codes,
        "sizes": list(map(len, labeled.sets)),
    }
    scores, found["scores"] = clip_outlying_scores(held_out, labeled.sets), []
    for rows in labeled.sets:
        count = min(len(rows), _QUANTILES)
        levels = (np.arange(count) + 0.5) / count
        found["scores"].append(
            np.quantile(scores[rows.rows], levels, method="hazen").tolist()
        )
    if UNLABELED in labeled.codes:
        prior: Any = prior_interval_of(labeled, labeled.sets, scores)
        if ends := getattr(ranker, "unlabeled_prior_interval_", None):
            prior = ranker.unlabeled_prior_, *ends
        found["prior"] = list(prior)
        found["before_review"] = [prior_before_review(labeled, end) for end in (0, 1)]
    return found


def probability_of(
    saved: SavedModel, prior: float | None, of_bags: bool = False
) -> Callable[[Any, Array, Array | None], Array]:
    """A function of the features, the scores and any bags. It says what it rests on."""
    ranker = saved.ranker
    knows_bags = hasattr(ranker, "bag_decision_function")
    unit = "bags" if knows_bags else "rows"
    is_calibrated = prior is None and getattr(ranker, "base_rate_", None) is not None
    if of_bags and not knows_bags:
        raise ValueError(
            "This model was not fitted on labels of bags, so it has no probabilities "
            "for bags. Leave out --bag or --probability."
        )
    if knows_bags and not (of_bags or is_calibrated):
        raise ValueError(
            "This model was fitted on labels of bags, so only bags have probabilities. "
            "Add --bag COLUMN."
        )
    if is_calibrated:
        basis = ", reading the sets' values as their rates" * hasattr(ranker, "rates_")
        say(
            "note",
            f"the probabilities take {ranker.base_rate_:.1%} of all {unit} to be "
            f"positive{basis}.",
        )
        return partial(_from_the_model, saved)
    evidence = saved.known.get("evidence")
    if evidence is None and hasattr(ranker, "sets_"):
        raise ValueError(
            "--probability needs the sets' rates. Fit AutoSetAUC on a --set column of "
            "shares between 0 and 1."
        )
    if evidence is None:
        raise ValueError(
            "This file lacks the summary of held-out scores that --probability needs. "
            "Fit the model with 'sklearn-wauc fit', without --folds 1, or save a "
            "CalibratedRanker from Python."
        )
    shares, basis = (
        [float(code > 0) for code in evidence["codes"]],
        "as among the labels",
    )
    if "prior" in evidence:
        estimate, low, high = evidence["prior"]
        origin = (
            f"a rough estimate, {low:.1%} to {high:.1%}; give --unlabeled-prior if "
            "you know it"
        )
        if prior is not None:
            estimate, origin = check_share(prior, "--unlabeled-prior"), "as given"
        basis = f"from a prior of {estimate:.1%} among the unlabeled {unit} ({origin})"
        share = np.interp(estimate, [0, 1], evidence["before_review"])
        shares[evidence["codes"].index(UNLABELED)] = float(share)
    elif prior is not None:
        raise ValueError(
            "--unlabeled-prior has no effect: no training row was unlabeled."
        )
    sets, start = [], 0
    for quantiles, size in zip(evidence["scores"], evidence["sizes"], strict=True):
        sets.append(
            RowSet(
                start + np.arange(len(quantiles)),
                np.full(len(quantiles), size / len(quantiles)),
            )
        )
        start += len(quantiles)
    slope, offset = fit_log_ratio(np.concatenate(evidence["scores"]), sets, shares)
    rate = np.average(shares, weights=evidence["sizes"])
    say(
        "note",
        f"the probabilities take {rate:.1%} of all {unit} to be positive, {basis}.",
    )
    return lambda X, scores, bags: expit(slope * scores + offset + logit(rate))


def _from_the_model(
    saved: SavedModel, X: Any, scores: Array, bags: Array | None
) -> Array:
    if bags is None:
        return saved.model.predict_proba(saved.as_input(X))[:, 1]
    model, X = last_step_and_input(saved.model, saved.as_input(X))
    return model.bag_predict_proba(X, bags)[:, 1]
