"""The base of rankers that make their own folds of distinct rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from .._base import BinaryRanker
from .._core.data import Features, semi_supervised_terms, split_rows
from .._core.protocols import Comparison
from .._core.types import Array
from .._labels import (
    LabeledSets,
    check_same_length,
    factorize,
    label_column,
    warn_if_swapped,
)
from .._members import Problem, build_problem, splits_of


class FoldedRanker(BinaryRanker):
    """Turns rows and labels into a `Problem`."""

    cv: Any

    def _problem(
        self,
        features: Features,
        rows: Array,
        weights: Array,
        given: tuple[Any, Array, ArrayLike | None],
        random: np.random.Generator,
    ) -> Problem:
        """``features`` has only the ``rows`` of the (X, kinds, groups) ``given``."""
        X, kinds, groups = given
        splits, numbers = splits_of(self.cv, X, kinds, groups, rows), None
        if groups is not None:
            numbers = factorize(label_column(groups))[1]
            check_same_length("groups", len(numbers), len(kinds))
            numbers = numbers[rows]
        own = features.source, kinds[rows], weights
        return build_problem(*own, self._compare, (splits, numbers), random)

    def _compare(self, kinds: Array, weights: Array) -> Comparison:
        sets = list(split_rows(kinds, weights).values())
        weight = getattr(self, "supervised_weight", 0.9)
        return Comparison(sets, semi_supervised_terms(len(sets), weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def kinds_of(labeled: LabeledSets) -> Array:
    """Each row's set, numbered from the lowest."""
    kinds = np.zeros(labeled.n_rows, dtype=np.int8)
    for number, rows in enumerate(labeled.sets):
        kinds[rows.rows] = number
    return kinds


def warn_of_swapped_codes(problem: Problem, labeled: LabeledSets) -> None:
    """Test the label convention on the distinct rows, which have no gaps."""
    if len(problem.sets) == 3:
        distinct = LabeledSets(labeled.labels, problem.sets, len(problem.kinds))
        warn_if_swapped(Features(problem.views.normal), distinct)
