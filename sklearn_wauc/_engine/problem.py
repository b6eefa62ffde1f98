"""Training rows in a canonical form: distinct, weighted, ordered and in folds.

That form is why neither the order of the rows, nor repeats in place of weights, can
change a model, and why no copy of a held-out row is trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core.data import (
    Fold,
    Layout,
    RowSet,
    Terms,
    Views,
    fit_quantiles,
    guess_layout,
    join_folds,
)
from .._core.protocols import Comparison, Supervision
from .._core.types import Array, Matrix
from .._utils.sklearn_private import take
from .distinct import DistinctRows, find_distinct, hash_of_rows
from .sample import Sample
from .splits import Folding, are_many


@dataclass(frozen=True)
class Problem:
    """The distinct rows. ``views``, ``whole`` and ``folds`` all number them alike."""

    distinct: DistinctRows
    views: Views
    #: Whether X has columns that vary, are no text, and yet are in no dense view.
    has_other_columns: bool
    whole: Comparison
    #: What the lowest and the highest set are, as label codes.
    outer_codes: tuple[int, int]
    folds: list[Fold]
    layout: Layout
    #: If it is one of several outcomes, what the members of them all share.
    outcome: Any = None
    #: For each encoded column, 1 if scores must not fall as it rises, -1, or 0.
    directions: Array | None = None
    #: Whether the booster will be grown later, on more rows than these.
    will_regrow: bool = False

    @property
    def n_rows(self) -> int:
        return self.views.encoded.shape[0]

    @property
    def is_large(self) -> bool:
        """Whether labels are so many that noise matters less than fine detail."""
        lowest, *_, highest = self.whole.sets
        return are_many(len(lowest), len(highest))

    @property
    def has_only_text(self) -> bool:
        """Whether the dense views see nothing but the texts' lengths."""
        of_text = np.r_[self.layout.apart, self.layout.lengths]
        seen = self.views.quantiles["columns"]
        return bool(len(self.layout.apart) and np.isin(seen, of_text).all())

    @property
    def view_directions(self) -> Array:
        """The `directions` of the dense views' columns."""
        quantiles, found = self.views.quantiles, np.zeros(len(self.views.is_flag), int)
        if self.directions is not None:
            ends = quantiles["starts"][:-1], quantiles["starts"][1:] - 1
            rises = np.sign(quantiles["scores"][ends[1]] - quantiles["scores"][ends[0]])
            found[: len(rises)] = rises * self.directions[quantiles["columns"]]
        return found

    @property
    def tested(self) -> Array:
        """The rows that some fold tests."""
        is_tested = np.zeros(self.n_rows, dtype=bool)
        for fold in self.folds:
            is_tested[fold.test] = True
        return np.flatnonzero(is_tested)

    def part(self, rows: Array) -> Comparison:
        """The labels of some rows."""
        return self.whole.part(np.bincount(rows, minlength=self.n_rows) > 0)

    def held_out(self, by_fold: Sequence[Array]) -> Array:
        """Each row's mean score over the folds that test it; NaN if none does."""
        return join_folds(by_fold, self.folds, self.n_rows)

    def labelled(self, sets: list[RowSet], terms: Terms) -> "Problem":
        """The same rows and folds, under other sets of the user's rows."""
        whole = Comparison(self.distinct.gather(sets), terms)
        return replace(self, whole=whole)._without_useless_folds()

    def _without_useless_folds(self) -> "Problem":
        def is_useful(fold: Fold) -> bool:
            lowest, *_, highest = self.part(fold.train).sets
            return bool(len(fold.test) and lowest and highest)

        return replace(self, folds=list(filter(is_useful, self.folds)))


def build_problem(
    X: Matrix,
    sample: Sample,
    supervision: Supervision,
    folding: Folding,
    random: np.random.Generator,
    raw: Any = None,
    layout: Layout | None = None,
) -> Problem:
    """X holds the sample's encoded rows, and ``raw`` their columns as given."""
    layout = guess_layout(X, sample.weights) if layout is None else layout
    quantiles, has_other_columns = fit_quantiles(X, sample.weights, layout.apart)
    hashes, strata = hash_of_rows(X), folding.strata[sample.rows]
    if folding.details is not None:
        strata = strata * (folding.details.max() + 1) + folding.details[sample.rows]
    salt = int(random.integers(2**62))
    distinct = find_distinct(sample, Views(X, quantiles), hashes, strata, salt)
    distinct, folds = folding.folds_of(distinct, hashes, random)
    raw = None if raw is None else take(raw, distinct.first)
    return Problem(
        distinct,
        Views(X[distinct.first], quantiles, raw),
        has_other_columns,
        Comparison(distinct.gather(supervision.sets), supervision.terms),
        supervision.outer_codes,
        folds,
        layout,
    )._without_useless_folds()
