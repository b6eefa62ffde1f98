"""The second blend of AutoBagAUC, whose rows are whole bags."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.data import Fold, RowSet, Views
from .._core.types import Array
from .._core.weak import POOLINGS, TrustedLabels, WitnessedBags
from .._engine import (
    Blend,
    Blender,
    Folding,
    Member,
    Problem,
    build_problem,
    draw_sample,
    strata_of,
)
from .._members import MEMBERS, BagRows, BagSummariser, Pooled, SetKernel, members_of


@dataclass(frozen=True)
class BagBlend:
    """Scores bags from their rows' columns and scores."""

    summarise: BagSummariser
    blend: Blend

    def score(self, views: Views, rows: BagRows) -> Array:
        encoded, raw = self.summarise(views, rows)
        return self.blend.score(self.blend.views(encoded, raw))

    def check(self, width: int) -> None:
        self.blend.check(width)


@dataclass(frozen=True)
class BagTraining:
    """``held_out`` has a score for each of the ``bags``, NaN if it is never tested."""

    model: BagBlend
    members: list[str]
    weights: Array
    bags: Array
    held_out: Array


def fit_bag_blend(
    problem: Problem,
    labels: WitnessedBags,
    row_scores: Array,
    members: Any,
    random: np.random.Generator,
    n_jobs: int | None,
) -> BagTraining:
    """Learn from the bags in a problem of rows, in its folds.

    ``row_scores`` are the held-out scores of the user's rows, and ``labels.units``
    their bags. The built-in ``members`` are fitted to the bags' summaries too.
    """
    assert labels.units is not None
    sample, places = problem.distinct.sample, problem.distinct.places
    bags, bag_of_row = np.unique(labels.units[sample.rows], return_inverse=True)
    order = np.lexsort([places, bag_of_row])
    columns = places, bag_of_row, labels.counts[sample.rows], row_scores[sample.rows]
    summarise = BagSummariser.of(problem.views, random)
    encoded, raw = summarise(problem.views, BagRows(*(v[order] for v in columns)))

    def bags_in(mask: Array) -> Array:
        return np.unique(bag_of_row[mask])

    sets = [RowSet(bags_in(np.isin(sample.rows, rows.rows))) for rows in labels.sets]
    supervision = TrustedLabels(sets, labels.terms, None, labels.outer_codes)
    folds = [
        Fold(*(bags_in(np.isin(places, rows)) for rows in fold))
        for fold in problem.folds
    ]
    folding = Folding(folds, strata_of(supervision, len(bags)), [])
    every_bag = draw_sample(folding.strata, None, len(bags), random)
    by_bag = build_problem(encoded, every_bag, supervision, folding, random, raw)
    chosen = _members_of_bags(members)
    seed = int(random.integers(2**30))
    learner = Blender(by_bag, supervision, chosen, seed, n_jobs=n_jobs)
    fit = learner.fit(learner.sets, supervision.terms)
    return BagTraining(
        BagBlend(summarise, fit.blend),
        [member.name for member in chosen],
        fit.weights,
        bags,
        by_bag.distinct.scatter(fit.blended),
    )


def _members_of_bags(given: Any) -> list[Member]:
    """A user's estimator expects the columns of rows, so it counts only by pooling."""
    built_in = [m for m in members_of(given) if m in MEMBERS.values()]
    kernels = [SetKernel()] if MEMBERS["kernel"] in built_in else []
    return [*built_in, *kernels, *map(Pooled, POOLINGS)]
