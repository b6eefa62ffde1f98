"""Fit several outcomes from presence-only records, such as sightings of species.

A *find* is a row that records an outcome at a *place*, which is a distinct row of
features. Finds show where people looked as much as what is there. So each outcome's
finds are compared with those of the other outcomes, which share that sampling bias.
This is the target-group background of Phillips et al. (2009).
"""

from collections.abc import Iterator
from dataclasses import replace
from operator import add
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from .._base import midpoint_intercept
from .._core.data import Fold, Scale, join, run_tasks, serial_blas, typical_means
from .._core.types import Array
from .._engine import Blend, WeightedFit
from .._evaluation import HeldOut
from .._folds import equal_rows
from .._labels import Labels, Outcomes, channels_of, read_labels
from .._members import Finds, joint_forest, joint_kernel
from .._utils.findings import finding
from .._utils.wording import either
from .dataset import Dataset, build_dataset
from .encoding import blend_scores
from .fitting import FittedBlend
from .outcomes import labels_of_all
from .settings import BlendSettings

# `are_finds` needs at least this share, and this number, of finds at a place that
# already has another outcome. Neither value was tuned.
_SHARED_PLACES, _FEWEST_SHARED = 0.05, 10
# Outcomes whose places have a lower cosine similarity belong to different surveys. This
# value separated birds from plants in the regions used for tuning.
_LEAST_OVERLAP = 0.002
_MEMBERS = {"kernel": joint_kernel, "forest": joint_forest}
_MESSAGE = (
    "The rows are taken as finds, and one place can have finds of several kinds. Each "
    "kind is compared with the places of the other finds, since people looked there "
    "too. For classes that exclude each other, pass {}."
)


def are_finds(table: Any, outcomes: Outcomes) -> bool:
    """Return whether the rows look like presence-only records.

    They do if equal rows often have different outcomes, but seldom the same outcome
    twice. In a table that is merely coarse, equal rows mostly have the same outcome, or
    are no more frequent than chance explains.
    """
    rows, kinds = np.nonzero(outcomes.codes > 0)
    if not len(rows) or (not outcomes.are_classes and (outcomes.codes < 0).any()):
        return False
    keys, chance = equal_rows(table)
    places, by_chance = keys[rows], chance * len(rows) ** 2 / 2
    n_pairs = len(np.unique(np.c_[places, kinds], axis=0))
    # A single multilabel row with several outcomes does not count as a shared place.
    n_further = min(n_pairs, len(np.unique(rows))) - len(np.unique(places))
    n_repeats = len(rows) - n_pairs
    return n_further >= max(
        _SHARED_PLACES * len(rows), _FEWEST_SHARED, 2 * n_repeats, 20 * by_chance
    )


def fit_finds(
    table: Any,
    is_found: Array,
    weights: Array | None,
    groups: Any,
    flagged: Any,
    settings: BlendSettings,
) -> Iterator[FittedBlend]:
    """Yield a model for each column of ``is_found``.

    ``flagged`` gives the survey that each find came from. If it is None, the surveys
    are inferred from which outcomes share places.
    """
    is_visit = np.asarray(is_found.any(axis=1))
    each = [
        read_labels(np.where(found, 1, -1 * is_visit), weights) for found in is_found.T
    ]
    together = replace(labels_of_all(each, is_visit.astype(int)), is_timeless=True)
    dataset = build_dataset(table, together, groups, settings)
    if flagged is None:
        of_outcome = _surveys_of(_finds_in(dataset, is_found, is_visit).found > 0)
    else:
        surveys = channels_of(flagged, len(is_visit))
        of_outcome = np.array([np.bincount(surveys[f]).argmax() for f in is_found.T])
    # Fit joint models for each survey with several outcomes, and for all outcomes.
    scopes = [of_outcome == survey for survey in np.unique(of_outcome)]
    scopes = [s for s in scopes if 1 < s.sum() < len(s)] + [np.ones(len(each), bool)]
    finds = [_finds_in(dataset, is_found[:, scope], is_visit) for scope in scopes]
    dataset.problem.views.prepare(["normal", "plain"])
    seed, tasks = (
        settings.draw_seed(),
        [(k, name) for k in range(len(scopes)) for name in _MEMBERS],
    )
    with serial_blas():
        fitted = run_tasks(
            lambda task: [_MEMBERS[task[1]](finds[task[0]], seed)],
            tasks,
            settings.n_jobs,
            add,
        )
    folds = dataset.in_user_rows(dataset.problem.folds)
    for outcome, found in enumerate(is_found.T):
        own = [
            (name, joint.of_outcome(int(scopes[k][:outcome].sum())))
            for (k, name), joint in zip(tasks, fitted, strict=True)
            if scopes[k][outcome]
        ]
        nearest = next(
            f for f, scope in zip(finds, scopes, strict=True) if scope[outcome]
        )
        labels = _labels_of(dataset, found, nearest.visited > 0, weights)
        yield _blend_of(dataset, own, labels, folds, settings)


def _surveys_of(is_found: Array) -> Array:
    """Cluster outcomes into surveys. Those that hardly share a place are separated."""
    if is_found.shape[1] < 2:
        return np.zeros(1, int)
    apart = np.nan_to_num(pdist(is_found.T.astype(float), "cosine"), nan=1).clip(0)
    return fcluster(linkage(apart, "average"), 1 - _LEAST_OVERLAP, "distance")


def _finds_in(dataset: Dataset, is_found: Array, is_visit: Array) -> Finds:
    """Aggregate finds by place. Repeated finds of an outcome at a place count once."""
    distinct = dataset.problem.distinct
    sample, places = distinct.sample, distinct.places
    mass = np.bincount(places, sample.weights) / np.bincount(places)
    found = np.zeros((len(mass), is_found.shape[1]))
    rows, kinds = np.nonzero(is_found[sample.rows])
    found[places[rows], kinds] = mass[places[rows]]
    unvisited = mass * ~is_visit[sample.rows[distinct.first]]
    return Finds(
        dataset.problem.views,
        found,
        found.max(axis=1),
        unvisited,
        dataset.problem.folds,
    )


def _labels_of(
    dataset: Dataset, is_found: Array, is_visited: Array, weights: Array | None
) -> Labels:
    """Return labels on one row per visited place: positive if the outcome is there."""
    distinct = dataset.problem.distinct
    rows, codes = distinct.sample.rows[distinct.first], np.full(len(is_found), -1)
    codes[rows[np.bincount(distinct.places, is_found[distinct.sample.rows]) > 0]] = 1
    is_used = np.isin(np.arange(len(codes)), rows[is_visited | (codes[rows] > 0)])
    # If every visited place is positive, compare with the unvisited places too.
    if (codes[is_used] > 0).all():
        is_used[rows] = True
    labels = read_labels(codes, is_used * (1.0 if weights is None else weights))
    note = finding(
        "finds",
        None,
        float(is_used.mean()),
        _MESSAGE.format(either("finds=False", "--no-finds")),
    )
    return replace(labels, weights=weights, groups=dataset.groups).noting(
        *dataset.findings, note
    )


def _blend_of(
    dataset: Dataset,
    own: list[tuple[str, Any]],
    labels: Labels,
    folds: list[Fold],
    settings: BlendSettings,
) -> FittedBlend:
    """Blend the members with equal weights, as finds are too few to learn weights."""
    problem, share = dataset.problem, 1 / len(own)
    scatter, visited = (
        problem.distinct.scatter,
        join(problem.distinct.gather(labels.sets)),
    )
    parts, by_member, final = [], [], np.zeros(labels.n_rows)
    for _, (fit, scores, held_out) in own:
        scale = Scale.of(scores, visited)
        parts.append(WeightedFit(fit, scale.centre, scale.spread, share))
        by_member.append(scatter(scale.standardise(held_out)))
        final += share * scatter(scale.standardise(scores))
    blend, sample = Blend(problem.views.quantiles, parts), problem.distinct.sample
    if not sample.mask.all():
        final = blend_scores(
            dataset.encoder, [blend], dataset.table, "auto", settings.n_jobs
        )[:, 0]
    scores = np.where(sample.mask, np.mean(by_member, axis=0), final)
    fitted = FittedBlend(
        dataset.encoder,
        blend,
        [name for name, _ in own],
        np.full(len(own), share),
        np.array([labels.auc_of_rows(each) for each in by_member]),
        HeldOut(scores, folds, None, final),
        sample,
        len(folds),
        0,
        None,
        dataset.table,
        sample.mask,
        None,
        labels,
        [],
    )
    return fitted.shifted(midpoint_intercept(typical_means(final, labels.outer))[0])
