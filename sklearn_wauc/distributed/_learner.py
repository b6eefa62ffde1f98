"""The cluster's `Learner`, whose scores never leave their workers.

Here each set is a row of cells of equal weight, and a cell's score is a quantile of
the set's. The core trims cells as it would rows; workers turn that into row weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from .._core.data import (
    Features,
    Moments,
    RowSet,
    Terms,
    find_limits,
    join,
    mean_scores,
    sample_step,
    semi_supervised_terms,
    stack_rows,
)
from .._core.linear import (
    NEARBY_ROWS,
    HeldOut,
    LinearSettings,
    Ridge,
    RidgeSolution,
    Solution,
    TwoSetEquivalent,
    average_coef,
    collapse_means,
    learner_for,
    minimise_nearby,
)
from .._core.losses import SquareLoss
from .._core.protocols import Learner, TrainingFit
from .._core.types import Array
from ._features import RemoteFeatures, sample_sets
from ._reading import Reader
from ._summaries import Sketch, merge

CELLS = 2**14
_SAMPLE_FLOATS = 2**24  # of each set
_PLACEHOLDER_FEATURES = Features(None)  # each worker puts its own chunk in its place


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

        return [
            join([part(*curve) for curve in set_curves]) for set_curves in self.curves
        ]


@dataclass(frozen=True)
class RemoteFit(TrainingFit):
    """A linear fit whose scores are those of the cells, found in one pass."""

    learner: "RemoteLearner"
    coef: Array
    square: RidgeSolution
    scoring: _Scoring

    @cached_property
    def _quantiles(self) -> list[Array]:
        found = self.learner.data.summarise(_sketches, self.scoring)
        return [
            np.concatenate([sketches[k].quantiles() for sketches in found])
            for k in (0, 1)
        ]

    @property
    def scores(self) -> Array:
        return self._quantiles[0]

    @property
    def held_out(self) -> Array:
        return self._quantiles[1]

    def score(self, features: Features) -> Array:
        return features.dot(self.coef)


class RemoteLearner(Learner[RemoteFit]):
    """The square loss. A round is two passes: one for moments, one for quantiles."""

    has_fixed_rows = False
    _sample: tuple[Features, list[RowSet]] | None = None
    _steps = Solution(np.zeros(0))
    _latest: RemoteFit  # cells stand for rows by its held-out scores

    def __init__(
        self,
        data: RemoteFeatures,
        sets: Sequence[RowSet],
        settings: LinearSettings,
        fixed_terms: Terms | None = None,
    ) -> None:
        if settings.damp and data.is_narrow_input:
            places = np.arange(0, data.shape[0], sample_step(*data.shape))
            limits = find_limits(data.gather(places)[1], np.ones(len(places)))
            data = data.reading(limits=limits)
        self.data, self._settings = data, settings
        self.collapsed = None if fixed_terms is None else _collapse(data, fixed_terms)
        self.sets = [
            RowSet(s * CELLS + np.arange(CELLS), np.full(CELLS, m.size.weight / CELLS))
            for s, m in enumerate([] if self.collapsed else data.set_moments)
        ] or list(sets)
        ridge = Ridge(cast(Features, data), sets, adaptive=settings.adaptive)
        pooled = self.collapsed.pooled if self.collapsed else None
        self._solver = ridge.solver(settings.alpha, settings.stopping, pooled)

    def fit(self, sets: list[RowSet], terms: Terms) -> RemoteFit:
        moments, trimming = self.data.set_moments, None
        if self.collapsed:
            moments, terms = self.collapsed.pair, semi_supervised_terms(2)
        elif sets is not self.sets:
            trimming = _Trimming(self._latest.scoring, list(map(self._curves, sets)))
            moments = self.data.summarise(_trimmed_moments, trimming)
        found = self._solver.fit([], moments, terms)
        coef, held_out = found.solution.coef, cast(HeldOut, found.held_out)
        held_out = replace(
            held_out, features=_PLACEHOLDER_FEATURES, means=mean_scores(moments, coef)
        )
        self._latest = RemoteFit(self, coef, found, _Scoring(coef, held_out, trimming))
        return self._latest

    def finish(self, fits: Sequence[Any], weights: Sequence[float]) -> RemoteFit:
        coef = average_coef(fits, weights, self.sets)
        if not isinstance(self._settings.loss, SquareLoss):
            coef = self._refine_on_sample(coef, fits[0])
        self._latest = RemoteFit(self, coef, fits[-1].square, _Scoring(coef))
        return self._latest

    def set_means(self, coef: Array, outer_only: bool) -> Array:
        return mean_scores(self.data.set_moments, coef)

    def result(self, coef: Array) -> Solution:
        return replace(self._steps, coef=coef)

    def _refine_on_sample(self, coef: Array, first: RemoteFit) -> Array:
        """Minimise a bounded loss near the closed form, for which a sample will do."""
        if self._sample is None:
            most = min(NEARBY_ROWS, _SAMPLE_FLOATS // self.data.width)
            parts = self.data.summarise(
                sample_sets, most / self.data.counts.sum(axis=0)
            )
            sets, start = [], 0
            for set_parts in parts:
                mass, copies = (
                    np.concatenate([part[k] for part in set_parts]) for k in (1, 2)
                )
                sets.append(RowSet(start + np.arange(len(mass)), mass, copies))
                start += len(mass)
            rows = stack_rows([part[0] for set_parts in parts for part in set_parts])
            self._sample = Features(rows), sets
        terms, settings = cast(HeldOut, first.square.held_out).terms, self._settings
        self._steps = minimise_nearby(
            *self._sample, terms, settings.loss, first.square, coef, settings.stopping
        )
        return self._steps.coef

    def _curves(self, rows: RowSet) -> list[tuple[int, Array, Array]]:
        """The weight that a set of cells gives each score, by the latest scoring."""
        quantiles = self._latest.held_out
        kept = np.bincount(rows.rows, rows.mass, len(quantiles))
        curves = []
        for s, given in enumerate(self.sets):
            if (factors := kept[given.rows] / given.mass).any():
                scores, ties = np.unique(quantiles[given.rows], return_inverse=True)
                curves.append(
                    (s, scores, np.bincount(ties, factors) / np.bincount(ties))
                )
        return curves


learner_for.register(RemoteFeatures, cast(Any, RemoteLearner))


def _collapse(data: RemoteFeatures, terms: Terms) -> TwoSetEquivalent:
    """As the core's `collapse`: a chunk sends two scatter matrices in all."""
    totals = data.counts.sum(axis=0)
    if data.reader.limits is not None:  # the terms weigh a set by its damped size
        totals = np.array(data.summarise(_weights))
    *data.known, (pooled, weighted) = data.summarise(
        _two_scatters, terms.spread / totals
    )
    means = np.array([m.mean for m in data.known])
    between = means - weighted.mean
    within = weighted.scatter - between.T * terms.spread @ between
    # One row for each set, with as many copies as the set's effective size.
    sizes = np.array([[m.size.weight, m.size.squared_weight] for m in data.known])
    sets = [RowSet(np.zeros(1, int), w[:1], w[:1] ** 2 / w[1]) for w in sizes]
    return collapse_means(pooled, within, means, sets, terms)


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
            moments = features.moments(rows)
            found[s] = Moments(
                moments.size, moments.mean, moments.scatter.diagonal().copy()
            )
            pair = moments, moments.scaled(factors[s])
            found[len(sets)] = (
                merge(found[len(sets)], pair) if len(sets) in found else pair
            )
    return found
