"""The training rows in canonical form: deduplicated, weighted, sorted and in folds.

This form makes a model independent of the order of the rows, and makes repeating a row
equivalent to weighting it. It also keeps duplicates of a test row out of training.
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
    """The training data. ``views``, ``whole`` and ``folds`` index the distinct rows."""

    distinct: DistinctRows
    views: Views
    #: Whether the dense views omit columns that are neither constant nor text, such as
    #: the rare levels of a large category.
    has_other_columns: bool
    #: The sets and terms of all distinct rows.
    whole: Comparison
    #: The label codes (-1, 0 or 1) of the lowest and the highest set.
    outer_codes: tuple[int, int]
    folds: list[Fold]
    layout: Layout
    #: With several outcomes, this one's `Outcome`, which holds the shared forests.
    outcome: Any = None
    #: Each encoded column's monotonic constraint: 1 increasing, -1 decreasing, 0 none.
    directions: Array | None = None
    #: Whether the histogram booster can skip its final fit, because it will be refitted
    #: later on a larger sample or because only out-of-fold scores are needed.
    skips_final_fit: bool = False

    @property
    def n_rows(self) -> int:
        return self.views.encoded.shape[0]

    @property
    def is_large(self) -> bool:
        """Whether there are enough labels that bias matters more than variance."""
        lowest, *_, highest = self.whole.sets
        return are_many(len(lowest), len(highest))

    @property
    def has_only_text(self) -> bool:
        """Whether X is all text, so that the dense views hold only text lengths."""
        of_text = np.r_[self.layout.apart, self.layout.lengths]
        seen = self.views.quantiles["columns"]
        return bool(len(self.layout.apart) and np.isin(seen, of_text).all())

    @property
    def view_directions(self) -> Array:
        """The monotonic constraints, for the columns of the dense views."""
        quantiles, found = self.views.quantiles, np.zeros(len(self.views.is_flag), int)
        if self.directions is not None:
            ends = quantiles["starts"][:-1], quantiles["starts"][1:] - 1
            rises = np.sign(quantiles["scores"][ends[1]] - quantiles["scores"][ends[0]])
            found[: len(rises)] = rises * self.directions[quantiles["columns"]]
        return found

    @property
    def tested(self) -> Array:
        """The rows that are in at least one test fold."""
        is_tested = np.zeros(self.n_rows, dtype=bool)
        for fold in self.folds:
            is_tested[fold.test] = True
        return np.flatnonzero(is_tested)

    def part(self, rows: Array) -> Comparison:
        """Return the sets and terms restricted to these rows."""
        return self.whole.part(np.bincount(rows, minlength=self.n_rows) > 0)

    def held_out(self, by_fold: Sequence[Array]) -> Array:
        """Join the folds' test scores: each row gets its mean, or NaN if untested."""
        return join_folds(by_fold, self.folds, self.n_rows)

    def labelled(self, sets: list[RowSet], terms: Terms) -> "Problem":
        """Return the problem with other labels, given as sets of the user's rows."""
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
    """Deduplicate the sample and split it into folds.

    ``X`` holds the sample's encoded rows, and ``raw`` the same rows before encoding.
    """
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
