"""Turn row scores into bag scores, by pooling or by a second, bag-level blend."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from .._base import bag_sketch, midpoint_intercept
from .._core.data import Fold, RowSet, Views, typical_means, with_importance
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
from .._evaluation import Evaluation, HeldOut
from .._labels import LabelsOnBags, shares_in_bags
from .._members import MEMBERS, BagRows, BagSummariser, Pooled, SetKernel, members_of
from .._tables import remember_table, rows_of
from .dataset import Dataset
from .encoding import ROWS_AT_ONCE, encode, read_whole
from .fitting import FittedBlend
from .models import blend_attributes
from .settings import BlendSettings


@dataclass(frozen=True)
class BagBlend:
    """A blend that scores bags, from summaries of their columns and row scores."""

    summarise: BagSummariser
    blend: Blend

    def score(self, views: Views, rows: BagRows) -> Array:
        encoded, raw = self.summarise(views, rows)
        return self.blend.score(self.blend.views(encoded, raw))

    def score_table(
        self,
        encoder: Any,
        row_blend: Blend,
        table: Any,
        scores: Array,
        bag_of_row: Array,
        weights: Array | None,
    ) -> Array:
        """Return each bag's score, given a table and the ``scores`` of its rows."""
        table, counts = read_whole(encoder, table), shares_in_bags(weights, bag_of_row)
        order = np.argsort(bag_of_row, kind="stable")
        order = order[counts[order] > 0]
        # Cut the blocks at bag boundaries, so that no bag is split.
        starts = np.unique(
            bag_of_row[order].searchsorted(bag_of_row[order[::ROWS_AT_ONCE]])
        )
        found = np.zeros(bag_of_row.max() + 1)
        for start, stop in pairwise([*starts, len(order)]):
            rows = order[start:stop]
            views = row_blend.views(encode(encoder, rows_of(table, rows)))
            bags, numbers = np.unique(bag_of_row[rows], return_inverse=True)
            in_bags = BagRows(np.arange(len(rows)), numbers, counts[rows], scores[rows])
            found[bags] = self.score(views, in_bags)
        return found

    def check(self, width: int) -> None:
        self.blend.check(width)


@dataclass(frozen=True)
class FittedBags:
    """A row-level model, and the way in which its scores become bag scores."""

    rows: FittedBlend
    #: ``pooling`` is the user's choice, or else the one with the higher out-of-fold
    #: AUC. ``blend`` and ``intercept`` are the bag-level model, if there is one.
    pooling: str
    blend: BagBlend | None
    intercept: float
    members: list[str]
    weights: Array
    #: Out-of-fold scores, in which each row has the score of its bag.
    held_out: HeldOut


def fit_bags(
    dataset: Dataset,
    labels: LabelsOnBags,
    rows: FittedBlend,
    pooling: str,
    settings: BlendSettings,
) -> FittedBags:
    """Choose how to score bags, using the out-of-fold scores of their rows."""
    supervision, bag_of_row = labels.supervision(), labels.bags.bag_of_row
    scores, folds, forecast, final = rows.held_out
    assert final is not None
    is_blended = pooling == "auto" and labels.bags.ids is not None
    if pooling == "auto":
        tested = [of_set[~np.isnan(scores[of_set.rows])] for of_set in supervision.sets]
        aucs = supervision.aucs(tested, rows.held_out.filled)
        pooling = "mean" if aucs["mean"] > aucs["max"] else "max"
    if not is_blended:
        shift = _midpoint(labels.pooled(final, pooling), labels)
        forecast, final = (
            None if each is None else labels.pooled(each, pooling)
            for each in (forecast, final)
        )
        held_out = HeldOut(
            labels.pooled(scores, pooling), folds, forecast, final
        ).shifted(shift)
        return FittedBags(
            rows.shifted(shift), pooling, None, 0.0, [pooling], np.ones(1), held_out
        )

    settings.report("fitting the bags' summaries")
    problem, filled = dataset.problem, rows.held_out.filled
    found = _fit_bag_blend(problem, supervision, filled, settings)
    by_bag = found.model.score_table(
        rows.encoder, rows.blend, rows.table, final, bag_of_row, labels.weights
    )
    final = by_bag[bag_of_row]
    # Bags outside the sample were never trained on, so their scores can stay.
    by_bag[found.bags] = found.held_out
    scores = by_bag[bag_of_row]
    if forecast is not None:
        problem = replace(problem, folds=list(rows.forward_folds))
        filled = np.where(np.isnan(forecast), filled, forecast)
        forward = _fit_bag_blend(problem, supervision, filled, settings)
        by_bag = np.full(len(by_bag), np.nan)
        by_bag[forward.bags] = forward.held_out
        forecast = by_bag[bag_of_row]
    shift = _midpoint(final, labels)
    held_out = HeldOut(scores, folds, forecast, final).shifted(shift)
    return FittedBags(
        rows, pooling, found.model, shift, found.members, found.weights, held_out
    )


def _midpoint(bag_scores: Array, labels: LabelsOnBags) -> float:
    """Return the intercept that puts zero midway between the low and the high bags."""
    return float(
        midpoint_intercept(typical_means(bag_scores, labels.per_case().outer))[0]
    )


def bag_attributes(
    table: Any, labels: LabelsOnBags, bags: FittedBags, evaluation: Evaluation
) -> dict[str, Any]:
    """Return AutoBagAUC's fitted attributes, with bags in order of first appearance."""
    firsts = np.sort(np.unique(labels.bags.bag_of_row, return_index=True)[1])
    scores, _, forecast, _ = bags.held_out
    return blend_attributes(table, labels, bags.rows, evaluation) | {
        "pooling_": bags.pooling,
        "bag_members_": bags.members,
        "bag_weights_": bags.weights,
        "held_out_bag_scores_": scores[firsts],
        "forecast_scores_": None if forecast is None else forecast[firsts],
        "n_rounds_": bags.rows.n_rounds,
        "_training_table_": remember_table(
            bags.rows.encoder, table, bags.rows.held_out.filled, bags.held_out.filled
        ),
        "_bag_blend_": bags.blend,
        "_bag_intercept_": bags.intercept,
        "_seen_": bag_sketch(labels.bags, bags.rows.held_out.final),
    }


@dataclass(frozen=True)
class _BagTraining:
    """A bag-level fit. ``held_out`` scores each of ``bags``; NaN if untested."""

    model: BagBlend
    members: list[str]
    weights: Array
    bags: Array
    held_out: Array


def _fit_bag_blend(
    problem: Problem,
    labels: WitnessedBags,
    row_scores: Array,
    settings: BlendSettings,
) -> _BagTraining:
    """Fit a blend on bag summaries, using the folds of the row-level ``problem``.

    ``row_scores`` are the out-of-fold scores of the user's rows, and ``labels.units``
    gives each row's bag. `_members_of_bags` chooses the members.
    """
    assert labels.units is not None
    random, bag_of_all = settings.random, labels.units
    sample, places = problem.distinct.sample, problem.distinct.places
    bags, bag_of_row = np.unique(labels.units[sample.rows], return_inverse=True)
    order = np.lexsort([places, bag_of_row])
    columns = places, bag_of_row, labels.counts[sample.rows], row_scores[sample.rows]
    summarise = BagSummariser.of(problem.views, random)
    encoded, raw = summarise(problem.views, BagRows(*(v[order] for v in columns)))

    def bags_in(mask: Array) -> Array:
        return np.unique(bag_of_row[mask])

    def as_bags(rows: RowSet) -> RowSet:
        """Convert rows to bags, equally weighted unless reweighted by period."""
        found = RowSet(bags_in(np.isin(sample.rows, rows.rows)))
        mass = np.bincount(bag_of_all[rows.rows], rows.mass)[bags[found.rows]]
        return found if np.allclose(mass, mass[:1]) else with_importance(found, mass)

    sets = list(map(as_bags, labels.sets))
    supervision = TrustedLabels(sets, labels.terms, None, labels.outer_codes)
    folds = [
        Fold(*(bags_in(np.isin(places, rows)) for rows in fold))
        for fold in problem.folds
    ]
    folding = Folding(folds, strata_of(supervision, len(bags)), [])
    every_bag = draw_sample(folding.strata, None, len(bags), random)
    by_bag = build_problem(encoded, every_bag, supervision, folding, random, raw)
    chosen = _members_of_bags(settings.members, problem)
    learner = Blender(
        by_bag, supervision, chosen, settings.draw_seed(), n_jobs=settings.n_jobs
    )
    fit = learner.fit(learner.sets, supervision.terms)
    return _BagTraining(
        BagBlend(summarise, fit.blend),
        [member.name for member in chosen],
        fit.weights,
        bags,
        by_bag.distinct.scatter(fit.blended),
    )


def _members_of_bags(given: Any, problem: Problem) -> list[Member]:
    """Return the members of the bag-level blend.

    A user's estimator expects row-level columns, so it contributes only through the
    pooled row scores. With monotonic constraints only pooling is used, since the other
    members would break them.
    """
    if problem.directions is not None:
        return list(map(Pooled, POOLINGS))
    built_in = [m for m in members_of(given) if m in MEMBERS.values()]
    kernels = [SetKernel()] if MEMBERS["kernel"] in built_in else []
    return [*built_in, *kernels, *map(Pooled, POOLINGS)]
