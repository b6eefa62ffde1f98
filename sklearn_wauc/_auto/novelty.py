"""Use novelty (outlier) scores when there are few known positives, or no labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core.data import RowSet, Scale, join, semi_supervised_terms, serial_blas
from .._core.types import Array
from .._core.weak import TrustedLabels
from .._engine import BlendRound, WeightedFit
from .._labels import NEGATIVE, POSITIVE, UNLABELED, Labels, check_weights
from .._members import MEMBERS

# These are the constants of `_weight`, tuned on eight anomaly tables and six ordinary
# ones. `_EXPECTED_LEAD` is a prior that positives are one standard deviation more novel
# than other rows.
_EXPECTED_LEAD, _MOST_LEAD, _FADING, _MOST_POSITIVES = 1.0, 2.0, 0.7, 50
_NO_LABELS = (
    "There are no labels, so there is no AUC. The rows are ranked by "
    "how unlike the others they are, which need not make them "
    "positive. Review the top of the list, and fit again with the "
    "verdicts."
)


@dataclass(frozen=True)
class NoLabels(Labels):
    """A stand-in for missing labels, in which both sets hold every row.

    Only an unsupervised member can learn a ranking from it.
    """

    are_classes = are_of_single_rows = False

    def supervision(self, *_: Any, **__: Any) -> TrustedLabels:
        return TrustedLabels(self.sets, semi_supervised_terms(2))


def no_labels(members: Any, y: Any, sample_weight: Any, n_rows: int) -> Labels | None:
    """Return `NoLabels` if novelty is the only member and y has no label; else None."""
    if isinstance(members, str) or list(members) != ["novelty"]:
        return None
    if y is not None and (np.asarray(y) != UNLABELED).any():
        return None
    weights = check_weights(sample_weight, n_rows)
    rows = np.arange(n_rows) if weights is None else np.flatnonzero(weights)
    sets = [RowSet(rows, None if weights is None else weights[rows])] * 2
    return NoLabels(
        np.array([NEGATIVE, POSITIVE]),
        sets,
        n_rows,
        weights=weights,
        no_auc_reason=_NO_LABELS,
    )


def with_novelty(fitted: BlendRound, labels: Labels, seed: int) -> BlendRound:
    """Add the novelty member to a blend fitted on a few positives and unlabeled rows.

    A few positives cannot show where all positives lie, but they can show whether
    positives tend to be outliers. Any other blend is returned unchanged.
    """
    problem = fitted.problem
    may_add = (
        problem.directions is None
        and problem.outcome is None
        and not problem.has_only_text
    )
    if not (
        may_add and labels.are_of_single_rows and labels.codes == [UNLABELED, POSITIVE]
    ):
        return fitted
    positives, everyone = problem.whole.sets[-1], join(problem.whole.sets)
    if positives.mass.sum() >= _MOST_POSITIVES:
        return fitted
    with serial_blas():
        fit, scores = (
            MEMBERS["novelty"].given(problem, seed).fit_and_score(problem.whole)
        )
        spread = Scale.of(fitted.blend.score(problem.views), everyone).spread
    scale = Scale.of(scores, everyone)
    scores = scale.standardise(scores)
    weight = spread * _weight(scores, positives)
    by_fold = [
        spread * _weight(scores, problem.part(train).sets[-1]) * scores[test]
        for train, test in problem.folds
    ]
    share = 1 / (1 + weight)
    parts = [*fitted.blend.parts, WeightedFit(fit, scale.centre, scale.spread, weight)]
    return replace(
        fitted,
        blend=replace(
            fitted.blend,
            parts=[replace(p, weight=share * p.weight) for p in parts if p.weight],
        ),
        members=[*fitted.members, "novelty"],
        weights=share * np.r_[fitted.weights, weight],
        by_member=np.vstack([fitted.by_member, scores]),
        blended=share * (fitted.blended + problem.held_out(by_fold)),
    )


def _weight(scores: Array, positives: RowSet) -> float:
    """Return the weight of the standardised novelty scores, relative to the blend.

    For n positives with mean score m, it is
    ``clip(m + 1, 0, 2) * max(1 - n / 50, 0) / n ** 0.7``.
    """
    count, lead = max(positives.mass.sum(), 1), positives.mean(scores) + _EXPECTED_LEAD
    fade = max(1 - count / _MOST_POSITIVES, 0) / count**_FADING
    return float(np.clip(lead, 0, _MOST_LEAD) * fade)
