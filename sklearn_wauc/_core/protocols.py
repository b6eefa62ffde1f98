"""The three seams: what to rank, how to learn that, and what was learnt.

`weak.train` calls a supervision and a learner in turn. Neither calls the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from .data import Features, RowSet, Terms, clip_outlying_scores, join
from .types import Array


class Comparison(NamedTuple):
    """Weighted sets of rows, and the terms that rank some of them above others."""

    sets: list[RowSet]
    terms: Terms


class Fit(Protocol):
    """A fitted scorer. It knows nothing of labels."""

    @property
    def scores(self) -> Array:
        """The score of every training row."""

    @property
    def held_out(self) -> Array:
        """The score that each training row would get if the fit had not seen it."""

    def score(self, features: Features) -> Array:
        """Score new rows."""


class Learner(Protocol):
    """Minimises given terms, without knowing where the rows' weights came from."""

    #: The supervision's sets, weighted `as_counts`. Their rows index a fit's scores.
    sets: list[RowSet]
    #: Whether a row number means the same row in every fit.
    has_fixed_rows: bool = True

    def fit(self, sets: list[RowSet], terms: Terms) -> Fit:
        """One round. It may cut corners that `finish` makes up for."""

    def finish(self, fits: Sequence[Fit], weights: Sequence[float]) -> Fit:
        """The final model: the weighted mean of these rounds, on one scale."""
        return Blend(fits, np.divide(weights, score_deviations(fits, self.sets)))


class Supervision(Protocol):
    """What the labels say: sets, lowest first, their terms, and which rows to doubt.

    The methods are given the learner's version of ``sets``. By default no row is
    doubted, so training takes one round.
    """

    sets: list[RowSet]
    terms: Terms
    #: Whether there may be very many sets, none of which is ever reweighted.
    has_many_sets: bool = False

    def start(self, sets: list[RowSet], first: Fit) -> None:
        """Look at the fit to the whole sets, before any row is reweighted."""
        return None

    def reweight(self, sets: list[RowSet], fit: Fit) -> Comparison | None:
        """Weigh rows by an estimate, which `train` undoes if it ranks worse."""
        return None

    def trim(self, sets: list[RowSet], fit: Fit) -> Comparison | None:
        """Drop rows by a rule that the user gave, which `train` always follows."""
        return None


@dataclass(frozen=True)
class Blend:
    """The `Fit` that is a weighted sum of others."""

    fits: Sequence[Fit]
    weights: Array

    @property
    def scores(self) -> Array:
        return self.weights @ [fit.scores for fit in self.fits]

    @property
    def held_out(self) -> Array:
        return self.weights @ [fit.held_out for fit in self.fits]

    def score(self, features: Features) -> Array:
        return self.weights @ [fit.score(features) for fit in self.fits]


def score_deviations(fits: Sequence[Fit], sets: Sequence[RowSet]) -> list[float]:
    """Each fit's standard deviation of scores over all the sets; 1 if it has none."""
    everyone = join(sets)
    return [
        everyone.deviation(clip_outlying_scores(fit.scores, sets)) or 1.0
        for fit in fits
    ]
