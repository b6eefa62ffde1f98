"""The base of rankers that make their own folds of distinct rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from .._base import BinaryRanker
from .._core.data import Features, semi_supervised_terms
from .._core.protocols import Comparison
from .._core.types import Array
from .._core.weak import with_verdicts
from .._labels import (
    LabeledSets,
    before_review,
    check_reviewed,
    check_same_length,
    factorize,
    label_column,
    read_labels,
    summary_of,
)
from .._members import Problem, build_problem, splits_of

_REVIEWED = 3  # added to a row's kind, which is otherwise its code plus 1


class FoldedRanker(BinaryRanker):
    """Turns rows and labels into a `Problem`."""

    __metadata_request__fit = {"groups": True, "reviewed": True}
    __metadata_request__score = {"reviewed": True}

    cv: Any

    def _read_kinds(self, n_rows: int, y: Any, weights: Any, reviewed: Any) -> Array:
        """Each row's code and whether it was reviewed, as one small number."""
        labeled = read_labels(y, weights)
        check_same_length("X", n_rows, labeled.n_rows)
        self.classes_ = labeled.require_two().classes
        kinds = (labeled.row_codes + 1).astype(np.int8)
        if reviewed is not None:
            kinds[check_reviewed(reviewed, n_rows) & (kinds != 1)] += _REVIEWED
        return kinds

    def _problem(
        self,
        features: Features,
        rows: Array,
        weights: Array,
        given: tuple[Any, Array, ArrayLike | None],
        random: np.random.Generator,
    ) -> Problem:
        """``features`` has only the ``rows`` of the (X, kinds, groups) ``given``.

        If the negatives look picked, they are marked as reviewed in those kinds.
        """
        X, kinds, groups = given
        splits, numbers = splits_of(self.cv, X, kinds, groups, rows), None
        if groups is not None:
            numbers = factorize(label_column(groups))[1]
            check_same_length("groups", len(numbers), len(kinds))
            numbers = numbers[rows]

        def build() -> Problem:
            own = features.source, kinds[rows], weights
            return build_problem(*own, self._compare, (splits, numbers), random)

        problem = build()
        labeled = sets_of(problem.kinds, np.bincount(problem.places, weights))
        if len(labeled.sets) == 3 and labeled.verdicts is None:
            problem.views.prepare(["normal"])
            labeled = self._screened(Features(problem.views.normal), labeled)
            if labeled.verdicts is not None:
                kinds[kinds == 0] += _REVIEWED
                problem = build()
        self._ranked_ = summary_of(labeled)
        return problem

    def _compare(self, kinds: Array, weights: Array) -> Comparison:
        labeled = sets_of(kinds, weights).require_two()
        terms = semi_supervised_terms(len(labeled.sets), self._supervised_weight())
        earlier = Comparison(labeled.sets, terms)
        if labeled.verdicts and all(labeled.verdicts):
            return with_verdicts(earlier, *labeled.verdicts)
        return earlier

    def _supervised_weight(self) -> float:
        return 0.9

    def _pools_picked_negatives(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def sets_of(kinds: Array, weights: Array | None) -> LabeledSets:
    """The sets of rows of these kinds."""
    return before_review(
        read_labels(kinds % _REVIEWED - 1, weights), kinds >= _REVIEWED
    )
