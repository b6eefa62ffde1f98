"""The trimming rounds of the core, on scores that never leave their workers.

Here each set is a row of cells of equal weight, and a cell's score is a quantile of
the set's. The core trims cells as it would rows; workers turn that into row weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._core.data import (
    Features,
    Moments,
    RowSet,
    Terms,
    find_limits,
    join,
    sample_step,
)
from .._core.linear import (
    DirectRidge,
    HeldOut,
    Learner,
    Recipe,
    Ridge,
    equivalent_pair,
    learner_for,
)
from .._core.types import Array
from ._features import RemoteFeatures
from ._reading import Reader
from ._summaries import Sketch, merge

CELLS = 2**14
_ELSEWHERE = Features(None)  # each worker puts its own chunk in its place


@dataclass(frozen=True)
class _Scoring:
    """A model's scores; with ``held_out``, those of rows left out of its ``fit``."""

    coef: Array
    held_out: HeldOut | None = None
    fit: "_Trimming | None" = None

    def scores(self, features: Features, sets: list[RowSet]) -> tuple[Array, Array]:
        scores = features.dot(self.coef)
        if self.held_out is None:
            return scores, scores
        used = sets if self.fit is None else self.fit.apply(features, sets)
        return scores, replace(self.held_out, features=features, sets=used)(scores)


@dataclass(frozen=True)
class _Trimming:
    """Each new set, as (given set, scores, the weights at those scores) triples."""

    scoring: _Scoring
    curves: list[list[tuple[int, Array, Array]]]

    def apply(self, features: Features, sets: list[RowSet]) -> list[RowSet]:
        scores = self.scoring.scores(features, sets)[1]

        def part(s: int, known: Array, factors: Array) -> RowSet:
            return sets[s].scaled(np.interp(scores[sets[s].rows], known, factors))

        return [join([part(*curve) for curve in own]) for own in self.curves]


class RemoteLearner(Learner):
    """A round is two passes: one for moments and one for quantiles."""

    _scoring: _Scoring  # the latest, by which cells stand for rows

    def __init__(
        self,
        data: RemoteFeatures,
        sets: Sequence[RowSet],
        recipe: Recipe,
        only_terms: Terms | None = None,
    ) -> None:
        self.recipe, self.lift = recipe, np.asarray
        self.n_iter, self.converged, self.collapsed = 0, True, []
        self.features: Any = self  # whose dot gives quantiles
        if recipe.damp and data.is_table:
            places = np.arange(0, data.shape[0], sample_step(*data.shape))
            limits = find_limits(data.gather(places)[1], np.ones(len(places)))
            data = data.reading(limits=limits)
        self._data = data
        if only_terms is None:
            first, *others = data.set_moments
            self.pooled = sum(others, start=first)
            self.sets = [
                RowSet(
                    s * CELLS + np.arange(CELLS), np.full(CELLS, m.size.weight / CELLS)
                )
                for s, m in enumerate(data.set_moments)
            ]
        else:
            self._collapse(only_terms)
        adaptive = recipe.adaptive and data.is_table
        self._ridge = DirectRidge(_ELSEWHERE, self.pooled, recipe.alpha, adaptive)

    def square(self, sets: Sequence[RowSet], terms: Terms) -> Ridge:
        if self.collapsed:
            return super().square(sets, terms)
        moments, trimming = self._data.set_moments, None
        if sets is not self.sets:
            trimming = _Trimming(self._scoring, [self._curves(rows) for rows in sets])
            job = partial(_trimmed_moments, self._data.reader, trimming)
            found = self._data.chunks.summarise(job)
            moments = [found[s] for s in range(len(sets))]
        ridge = self._ridge.fit([], moments, terms)
        coef = self.note(ridge.solution)
        assert isinstance(ridge.held_out, HeldOut)
        means = [float(own.mean @ coef) for own in moments]
        self._latest = _Scoring(coef, replace(ridge.held_out, means=means), trimming)
        return replace(ridge, held_out=self._held_out)

    def dot(self, coef: Array) -> Array:
        """The cells' scores. The same pass prepares the latest fit's held-out ones."""
        scoring = self._latest if coef is self._latest.coef else _Scoring(coef)
        job = partial(_sketches, self._data.reader, scoring)
        found = self._data.chunks.summarise(job)
        self._quantiles, self._left_out = (
            np.concatenate([found[s][kind].quantiles() for s in range(len(found))])
            for kind in (0, 1)
        )
        self._scoring = _Scoring(coef)
        return self._quantiles

    def _held_out(self, scores: Array) -> Array:
        self._scoring, self._quantiles = self._latest, self._left_out
        return self._quantiles

    def _settled(self, sets: Sequence[RowSet], before: Sequence[RowSet]) -> bool:
        return False  # the same cells may hold other rows

    def _curves(self, rows: RowSet) -> list[tuple[int, Array, Array]]:
        """The weight that a set of cells gives each score, by the latest scoring."""
        kept = np.bincount(rows.rows, rows.mass, len(self._quantiles))
        curves = []
        for s, given in enumerate(self.sets):
            if (factors := kept[given.rows] / given.mass).any():
                scores, ties = np.unique(
                    self._quantiles[given.rows], return_inverse=True
                )
                curves.append(
                    (s, scores, np.bincount(ties, factors) / np.bincount(ties))
                )
        return curves

    def _collapse(self, terms: Terms) -> None:
        """As `ordered_sets.collapse`: chunks send two scatter matrices in all."""
        data = self._data
        if data.reader.limits is not None:  # the terms weigh a set by its damped size
            sizes = data.chunks.summarise(partial(_weights, data.reader))
            totals = np.array([sizes[s] for s in range(len(sizes))])
        else:
            totals = data.counts.sum(axis=0)
        factors = terms.spread / totals
        found = data.chunks.summarise(partial(_two_scatters, data.reader, factors))
        self.pooled, weighted = found.pop("all")
        data.known = [found[s] for s in range(len(found))]
        means = np.array([own.mean for own in data.known])
        between = means - weighted.mean
        within = weighted.scatter - between.T * terms.spread @ between
        self.sets = [
            RowSet(np.array([s]), np.array([m.size.weight]), np.array([_worth(m)]))
            for s, m in enumerate(data.known)
        ]
        self.collapsed = equivalent_pair(
            within, means - self.pooled.mean, self.sets, terms
        )


learner_for.register(RemoteFeatures, RemoteLearner)


def _worth(moments: Moments) -> float:
    return moments.size.weight**2 / moments.size.squared_weight


def _trimmed_moments(
    reader: Reader, trimming: _Trimming, _: int, X: Any, y: Any
) -> dict:
    features, given = reader.read(X, y)
    sets = trimming.apply(features, given)
    return {s: features.moments(rows) for s, rows in enumerate(sets) if rows}


def _sketches(reader: Reader, scoring: _Scoring, _: int, X: Any, y: Any) -> dict:
    features, sets = reader.read(X, y)
    both = scoring.scores(features, sets)
    return {
        s: tuple(Sketch.of(scores[rows.rows], rows.mass, CELLS) for scores in both)
        for s, rows in enumerate(sets)
        if rows
    }


def _weights(reader: Reader, _: int, X: Any, y: Any) -> dict:
    return {s: rows.mass.sum() for s, rows in enumerate(reader.read(X, y)[1])}


def _two_scatters(reader: Reader, factors: Array, _: int, X: Any, y: Any) -> dict:
    features, sets = reader.read(X, y)
    found: dict[Any, Any] = {}
    for s, rows in enumerate(sets):
        if rows:
            own = features.moments(rows)
            found[s] = Moments(own.size, own.mean, own.scatter.diagonal().copy())
            pair = own, own.scaled(factors[s])
            found["all"] = merge(found["all"], pair) if "all" in found else pair
    return found
