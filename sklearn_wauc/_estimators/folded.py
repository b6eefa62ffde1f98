"""The bases of rankers that make their own folds of distinct rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from .._base import BaseRanker, BinaryRanker
from .._core.data import Features, semi_supervised_terms
from .._core.protocols import Comparison, Supervision
from .._core.types import Matrix
from .._core.weak import TrustedLabels, with_verdicts
from .._engine import (
    Folding,
    Problem,
    Sample,
    build_problem,
    draw_sample,
    splits_of,
    strata_of,
)
from .._labels import (
    LabeledSets,
    before_review,
    check_same_length,
    check_weights,
    factorize,
    label_column,
    pool_negatives,
    read_labels,
    summary_of,
)
from .._utils.sklearn_private import take
from .._utils.warn import warn

SUPERVISED_WEIGHT = 0.9  # of P over N, beside the terms with unlabeled rows
_REFUTED, _CONFIRMED = 3, 5  # strata; another row's is its code plus 1


class Given(NamedTuple):
    """What ``fit`` was given, besides the labels' meaning."""

    X: Any
    sample_weight: ArrayLike | None = None
    groups: ArrayLike | None = None
    #: The y for a splitter in ``cv``; by default the rows' strata.
    y: Any = None


class FoldedRanker(BaseRanker):
    """Turns rows and any supervision into a `Problem`."""

    cv: Any

    def _problem_builder(
        self, given: Given, supervision: Supervision, random: np.random.Generator
    ) -> Callable[[Supervision], Problem]:
        """Sample and encode the rows. The result builds their problem."""
        X, n_rows = given.X, given.X.shape[0]
        strata, weights = strata_of(supervision, n_rows), given.sample_weight
        weights = check_weights(weights, n_rows)
        at_most = getattr(self, "max_samples", n_rows)
        sample = draw_sample(strata, weights, at_most, random, supervision.units)
        rows = X if len(sample.rows) == n_rows else take(X, sample.rows)
        encoded, raw = self._encode(rows, sample), rows if self._reads_raw() else None
        y = strata if given.y is None else given.y
        cv = splits_of(self.cv, X, y, given.groups)
        links = [] if supervision.units is None else [supervision.units]
        if given.groups is not None:
            links.append(factorize(label_column(given.groups))[1])
            check_same_length("groups", len(links[-1]), n_rows)

        def build(labels: Supervision) -> Problem:
            folding = Folding(cv, strata_of(labels, n_rows), links)
            problem = build_problem(encoded, sample, labels, folding, random, raw)
            if given.groups is not None and not problem.folds:
                warn(
                    "No rows can be held out, because groups, with any bags that they "
                    "share, join all of a class into one. Give finer groups."
                )
            return problem

        return build

    def _encode(self, rows: Any, sample: Sample) -> Matrix:
        """The sample's rows as numbers."""
        return rows

    def _reads_raw(self) -> bool:
        return False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class FoldedRowRanker(BinaryRanker, FoldedRanker):
    """A `FoldedRanker` of labels on rows."""

    __metadata_request__fit = {"groups": True, "reviewed": True}
    __metadata_request__score = {"reviewed": True}

    def _row_problem(
        self, given: Given, y: Any, reviewed: Any, random: np.random.Generator
    ) -> tuple[LabeledSets, Supervision, Problem]:
        """If the negatives look picked, they are taken as reviewed."""
        labeled = read_labels(y, given.sample_weight)
        check_same_length("X", given.X.shape[0], labeled.n_rows)
        self.classes_ = labeled.require_two().classes
        labeled = before_review(labeled, reviewed).require_two()
        supervision = self._supervision(labeled)
        build = self._problem_builder(given, supervision, random)
        problem = build(supervision)
        if len(labeled.sets) == 3 and labeled.verdicts is None:
            screened = self._screened(*_distinct_rows(problem, labeled))
            labeled = replace(labeled, looks_picked=screened.looks_picked)
            if screened.verdicts is not None:
                labeled = pool_negatives(labeled)
                problem = build(supervision := self._supervision(labeled))
        self._ranked_ = summary_of(labeled)
        return labeled, supervision, problem

    def _supervision(self, labeled: LabeledSets) -> Supervision:
        terms = semi_supervised_terms(len(labeled.sets), self._supervised_weight())
        comparison, strata = Comparison(labeled.sets, terms), labeled.row_codes + 1
        if labeled.verdicts:
            refuted, confirmed = labeled.verdicts
            strata[refuted.rows], strata[confirmed.rows] = _REFUTED, _CONFIRMED
            if refuted and confirmed:
                comparison = with_verdicts(comparison, refuted, confirmed)
        outer_codes = labeled.codes[0], labeled.codes[-1]
        return TrustedLabels(*comparison, strata, outer_codes)

    def _supervised_weight(self) -> float:
        return SUPERVISED_WEIGHT

    def _pools_picked_negatives(self) -> bool:
        return True


def _distinct_rows(
    problem: Problem, labeled: LabeledSets
) -> tuple[Features, LabeledSets]:
    """The distinct rows' normal scores, and their labels."""
    distinct, sample = problem.distinct, problem.distinct.sample
    codes = labeled.row_codes[sample.rows[distinct.first]]
    problem.views.prepare(["normal"])
    weights = np.bincount(distinct.places, sample.weights)
    return Features(problem.views.normal), read_labels(codes, weights)
