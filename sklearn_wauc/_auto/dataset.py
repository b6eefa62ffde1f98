"""`Dataset`: a training table, sampled, encoded, rid of copies and put in folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._core.data import Features, Fold, RowSet, linked_units
from .._core.protocols import Supervision
from .._core.types import Array
from .._engine import (
    Folding,
    Problem,
    are_many,
    build_problem,
    draw_sample,
    splits_of,
    strata_of,
)
from .._folds import (
    forward_folds,
    near_copies,
    units_of,
    warn_of_close_rows,
    warn_of_memorised_column,
)
from .._labels import (
    AnyLabels,
    Labels,
    check_same_length,
    groups_for_splitter,
    held_out_linear_scores,
    number_groups,
    read_labels,
    screen_labels,
)
from .._tables import layout_of
from .._utils.sklearn_private import take
from .._utils.warn import warn
from .directions import encoded_directions
from .encoding import encode_in_blocks, fit_encoder, is_ours, reads_raw
from .rules import RuleVotes
from .settings import BlendSettings

# Between a review and a rule as the cause of picked labels, a blend loses about as much
# by either mistake, since its hedge is a model of its own.
_LEAST_REVIEW_CHANCE = 0.5


@dataclass(frozen=True)
class Dataset:
    """All that a fit knows of the table: its columns, its copies and its groups."""

    #: The user's rows, without any rules' columns.
    table: Any
    encoder: Any
    #: The distinct rows of the sample, their views and their shuffled folds.
    problem: Problem
    #: For each of the user's rows, a number for its group, and one for its stratum.
    groups: Array | None
    strata: Array
    #: With times, a fold of distinct rows for each period to forecast.
    forward_folds: list[Fold] | None

    def rank(self, low: RowSet, high: RowSet) -> Array:
        """A `HeldOutRanker`, by a linear model of the columns' normal scores."""
        distinct = self.problem.distinct
        scores = held_out_linear_scores(self._normal(), *distinct.gather([low, high]))
        return np.nan_to_num(distinct.scatter(scores))

    def screened(self, labels: AnyLabels, may_pool: bool = True) -> AnyLabels:
        """The labels, with what the columns show of how they were picked.

        With ``may_pool``, negatives that look picked by a score become unlabeled.
        """
        if not labels.are_classes or len(labels.sets) != 3 or labels.is_marked:
            return labels
        distinct, sample = self.problem.distinct, self.problem.distinct.sample
        is_case = labels.per_case().set_of_row[sample.rows] < 3
        of_distinct = read_labels(
            labels.row_codes[sample.rows[distinct.first]],
            np.bincount(distinct.places, sample.weights * is_case),
        )
        picked = screen_labels(self._normal(), of_distinct, _LEAST_REVIEW_CHANCE)
        if picked is None:
            return labels
        return picked.applied(labels, may_pool and labels.are_of_single_rows)

    def relabelled(self, labels: Labels, outcome: Any = None) -> Self:
        """The same rows and folds, for one of several outcomes."""
        supervision = labels.supervision()
        problem = self.problem.labelled(supervision.sets, supervision.terms)
        return replace(self, problem=replace(problem, outcome=outcome))

    def in_user_rows(self, folds: Sequence[Fold]) -> list[Fold]:
        """Folds of distinct rows as folds of the user's rows."""
        rows, places = self.problem.distinct.sample.rows, self.problem.distinct.places
        return [Fold(*(rows[np.isin(places, side)] for side in fold)) for fold in folds]

    def _normal(self) -> Features:
        self.problem.views.prepare(["normal"])
        return Features(self.problem.views.normal)


def build_dataset(
    table: Any,
    labels: Labels,
    groups: Any,
    settings: BlendSettings,
    votes: RuleVotes | None = None,
) -> Dataset:
    """The labels only say which rows to keep, and how to balance the folds."""
    table = table if votes is None else votes.table
    check_same_length("X", table.shape[0], labels.n_rows)
    supervision, numbers = labels.supervision(), number_groups(groups, labels.n_rows)
    strata = _strata(supervision, labels)
    at_most, units = settings.max_samples or labels.n_rows, supervision.units
    sample = draw_sample(strata, labels.weights, at_most, settings.random, units)
    rows = table if len(sample.rows) == labels.n_rows else take(table, sample.rows)

    settings.report(f"encoding {len(sample.rows):,} of {sample.n_rows:,} rows")
    encoder = fit_encoder(rows, sample.weights, settings)
    encoded = encode_in_blocks(encoder, rows)

    y = labels.for_splitter()
    cv = splits_of(
        settings.cv,
        table,
        strata if y is None else y,
        groups_for_splitter(groups, labels.n_rows),
        are_many(*(sample.mask[supervision.sets[k].rows].sum() for k in (0, -1))),
    )
    links = [link for link in (units, numbers) if link is not None]
    patterns = None if votes is None else votes.patterns
    problem = build_problem(
        encoded,
        sample,
        supervision,
        Folding(cv, strata, links, near_copies(rows), patterns),
        settings.random,
        rows if reads_raw(settings.members) else None,
        layout_of(encoder) if is_ours(encoder) else None,
    )
    directions = encoded_directions(
        settings.monotonic_cst, rows, encoder, encoded.shape[1]
    )
    problem = replace(problem, directions=directions)
    forward = _forward_folds(rows, problem, labels, links)

    if groups is not None and not problem.folds:
        warn(
            "No rows can be held out, because groups, with any bags that they share, "
            "join all of a class into one. Give finer groups."
        )
    judging = problem.folds if forward is None else forward
    if judging and not labels.no_auc_reason:
        _warn_of_memorising(rows, problem, judging[-1])
    return Dataset(table, encoder, problem, numbers, strata, forward)


def _strata(supervision: Supervision, labels: Labels) -> Array:
    strata = strata_of(supervision, labels.n_rows)
    if labels.periods is None:
        return strata
    with_periods = strata * (labels.periods.max() + 1) + labels.periods
    return np.unique(with_periods, return_inverse=True)[1]


def _forward_folds(
    rows: Any, problem: Problem, labels: Labels, links: list[Array]
) -> list[Fold] | None:
    """A period is scored by earlier periods' rows, less its own copies and groups."""
    if labels.periods is None:
        return None
    first, drawn = problem.distinct.first, problem.distinct.sample.rows
    groups = linked_units(links, may_give_up=False)[drawn] if links else None
    units = units_of(rows, labels.set_of_row[drawn], groups)
    return forward_folds(labels.periods[drawn][first], units[first])


def _warn_of_memorising(rows: Any, problem: Problem, fold: Fold) -> None:
    """``rows`` are the sample's, as the user gave them."""
    sides, first = np.zeros(problem.n_rows), problem.distinct.first
    sides[problem.whole.sets[0].rows], sides[problem.whole.sets[-1].rows] = -1, 1
    of_sample = np.zeros(rows.shape[0])
    of_sample[first] = sides
    if not warn_of_memorised_column(rows, of_sample, Fold(*(first[k] for k in fold))):
        warn_of_close_rows(problem.views, sides, fold)
