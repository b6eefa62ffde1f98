"""The base of rankers that make their own folds, from labels on rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base import FlaggedRanker
from .._core.data import Features, RowSet, semi_supervised_terms
from .._core.protocols import Supervision
from .._core.types import Array
from .._core.weak import TrustedLabels
from .._engine import Problem
from .._labels import (
    Labels,
    before_review,
    check_same_length,
    held_out_linear_scores,
    pool_negatives,
    read_labels,
    summary_of,
    with_flags,
)
from ..model_selection._shared import Times
from .folded import FoldedRanker, Given
from .row_labels import SUPERVISED_WEIGHT, Lesson, lesson_of


class RowProblem(NamedTuple):
    """The labels as they were read, and what to learn from which rows."""

    labeled: Labels
    lesson: Lesson
    supervision: Supervision
    problem: Problem


class FoldedRowRanker(FlaggedRanker, FoldedRanker):
    """A `FoldedRanker` that allows for how its labels arose."""

    __metadata_request__fit = {"groups": True}
    # The hedge is a model of its own here, so neither mistake costs much more.
    _least_review_chance = 0.5

    def _row_problem(
        self,
        given: Given,
        y: Any,
        reviewed: Any,
        flagged: Any,
        random: np.random.Generator,
        times: Times | None = None,
        periods: Array | None = None,
    ) -> RowProblem:
        labeled = read_labels(y, given.sample_weight)
        check_same_length("X", given.X.shape[0], labeled.n_rows)
        self.classes_ = labeled.require_two().classes
        labeled = with_flags(before_review(labeled, reviewed).require_two(), flagged)
        terms, strata = (
            semi_supervised_terms(len(labeled.sets)),
            _strata(labeled, periods),
        )
        problem = self._problem(
            given, TrustedLabels(labeled.sets, terms, strata), random
        )
        is_unmarked = labeled.verdicts is None and labeled.channels is None
        if len(labeled.sets) == 3 and is_unmarked:
            labeled = self._as_screened(problem, labeled)
        self._ranked_ = summary_of(labeled)

        def line(low: RowSet, high: RowSet) -> Array:
            problem.views.prepare(["normal"])
            sides = problem.distinct.gather([low, high])
            scores = held_out_linear_scores(Features(problem.views.normal), *sides)
            return np.nan_to_num(problem.distinct.scatter(scores))

        may_correct = self._pools_picked_negatives() or labeled.channels is not None
        lesson = lesson_of(
            labeled,
            line if may_correct else None,
            self._supervised_weight(),
            None if times is None else times.values,
            problem.has_only_text,
        )
        codes = labeled.codes[0], labeled.codes[-1]
        supervision = TrustedLabels(*lesson.comparison, strata, codes)
        return RowProblem(
            labeled, lesson, supervision, replace(problem, outer_codes=codes)
        )

    def _as_screened(self, problem: Problem, labeled: Labels) -> Labels:
        """Look for picked or swapped labels, in the distinct rows' normal scores."""
        distinct, sample = problem.distinct, problem.distinct.sample
        codes = labeled.row_codes[sample.rows[distinct.first]]
        problem.views.prepare(["normal"])
        weights = np.bincount(distinct.places, sample.weights)
        found = self._screened(
            Features(problem.views.normal), read_labels(codes, weights)
        )
        if found.verdicts is not None:
            return pool_negatives(labeled)
        return replace(
            labeled, looks_picked=found.looks_picked, pooled_share=found.pooled_share
        )

    def _supervised_weight(self) -> float:
        return SUPERVISED_WEIGHT

    def _pools_picked_negatives(self) -> bool:
        return True


def _strata(labeled: Labels, periods: Array | None) -> Array:
    """One number for the rows with the same label, verdict, channel and period."""
    strata = labeled.row_codes + 1
    for number, rows in enumerate(labeled.verdicts or (), 3):
        strata[rows.rows] = number
    for numbers in labeled.channels, periods:
        if numbers is not None:
            strata = strata * (numbers.max() + 1) + numbers
    return np.unique(strata, return_inverse=True)[1]
