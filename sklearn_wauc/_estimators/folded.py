"""The base of rankers that make their own folds of distinct rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from .._base import BaseRanker
from .._core.data import Fold, Layout
from .._core.protocols import Supervision
from .._core.types import Array, Matrix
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
    check_same_length,
    check_weights,
    factorize,
    label_column,
)
from .._utils.sklearn_private import take
from .._utils.warn import warn
from ..model_selection._shared import (
    near_copies,
    warn_of_close_rows,
    warn_of_memorised_column,
)


class Given(NamedTuple):
    """What ``fit`` was given, besides the labels' meaning."""

    X: Any
    sample_weight: ArrayLike | None = None
    groups: ArrayLike | None = None
    #: The y for a splitter in ``cv``; by default the rows' strata.
    y: Any = None
    #: Whether the figure that is reported comes from the folds of ``cv``.
    is_judged_by_cv: bool = True
    #: A number for each row, which tells apart copies whose rules voted differently.
    details: Array | None = None
    #: The rows in their folds, if another outcome's model has made those already.
    problem: Problem | None = None


class FoldedRanker(BaseRanker):
    """Turns rows and any supervision into a `Problem`."""

    cv: Any

    def _problem(
        self, given: Given, supervision: Supervision, random: np.random.Generator
    ) -> Problem:
        """Sample and encode the rows, and put them in folds."""
        if given.problem is not None:
            shared = given.problem.labelled(supervision.sets, supervision.terms)
            return replace(shared, outer_codes=supervision.outer_codes)
        X, n_rows = given.X, given.X.shape[0]
        strata = strata_of(supervision, n_rows)
        weights = check_weights(given.sample_weight, n_rows)
        at_most = getattr(self, "max_samples", n_rows)
        sample = draw_sample(strata, weights, at_most, random, supervision.units)
        rows = X if len(sample.rows) == n_rows else take(X, sample.rows)
        encoded, raw = self._encode(rows, sample), rows if self._reads_raw() else None
        y = strata if given.y is None else given.y
        cv = splits_of(self.cv, X, y, given.groups, self._halves(supervision, sample))
        links = [] if supervision.units is None else [supervision.units]
        if given.groups is not None:
            links.append(factorize(label_column(given.groups))[1])
            check_same_length("groups", len(links[-1]), n_rows)
        folding = Folding(cv, strata, links, near_copies(rows), given.details)
        problem = build_problem(
            encoded, sample, supervision, folding, random, raw, self._layout()
        )
        problem = replace(problem, directions=self._directions(rows, encoded.shape[1]))
        if given.groups is not None and not problem.folds:
            warn(
                "No rows can be held out, because groups, with any bags that they "
                "share, join all of a class into one. Give finer groups."
            )
        if problem.folds and given.is_judged_by_cv:
            warn_of_memorising(rows, problem)
        return problem

    def _halves(self, supervision: Supervision, sample: Sample) -> bool:
        """Whether two folds may stand in for the default number."""
        return False

    def _encode(self, rows: Any, sample: Sample) -> Matrix:
        """The sample's rows as numbers."""
        return rows

    def _layout(self) -> Layout | None:
        """Where the encoded columns hold text, if that is known."""
        return None

    def _directions(self, rows: Any, width: int) -> Array | None:
        """Which way the scores must go with each of so many encoded columns."""
        return None

    def _reads_raw(self) -> bool:
        return False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def warn_of_memorising(rows: Any, problem: Problem) -> None:
    """``rows`` are the sample's, as the user gave them."""
    sides, fold = np.zeros(problem.n_rows), problem.folds[-1]
    sides[problem.whole.sets[0].rows], sides[problem.whole.sets[-1].rows] = -1, 1
    first = problem.distinct.first
    of_sample = np.zeros(rows.shape[0])
    of_sample[first] = sides
    if not warn_of_memorised_column(rows, of_sample, Fold(*(first[k] for k in fold))):
        warn_of_close_rows(problem.views, sides, fold)
