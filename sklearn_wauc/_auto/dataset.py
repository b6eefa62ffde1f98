"""Prepare a training table: sample, encode, deduplicate and split it into folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._core.data import Features, Fold, RowSet, linked_units
from .._core.protocols import Supervision
from .._core.types import Array, Matrix
from .._engine import (
    Folding,
    Problem,
    Sample,
    are_many,
    build_problem,
    draw_sample,
    hash_of_rows,
    splits_of,
    strata_of,
)
from .._folds import (
    Entities,
    evidence_of,
    find_close_rows,
    forward_folds,
    linked_groups,
    near_copies,
    stretches_of_time,
    units_of,
)
from .._labels import (
    AnyLabels,
    Labels,
    PickedLabels,
    Times,
    check_same_length,
    groups_for_splitter,
    held_out_linear_scores,
    looks_picked,
    read_labels,
    screen_labels,
    without_open_rows,
)
from .._tables import event_dates, layout_of
from .._utils.findings import Finding, finding
from .._utils.sklearn_private import take
from .._utils.warn import warn
from .directions import encoded_directions
from .encoding import encode_in_blocks, is_ours, reads_raw
from .open_dates import backdated
from .rules import RuleVotes
from .screening import screen_table
from .settings import BlendSettings

# Labels that were selected by a score may come from a review or from a rule. This is
# the probability from which a review is assumed. It is 0.5 because either mistake costs
# a blend about the same, as its hedge (positives against all other rows) is a separate
# model.
_LEAST_REVIEW_CHANCE = 0.5
# Forward folds keep detected groups apart only if that leaves more than this share of
# their training rows. The value was not tuned.
_LEAST_KEPT = 0.1


@dataclass(frozen=True)
class Dataset:
    """A prepared training table, with its encoder, duplicates, groups and folds."""

    #: The user's table, without the columns that hold rules' votes.
    table: Any
    encoder: Any
    #: The distinct rows of the sample, their views and their shuffled folds.
    problem: Problem
    #: The group id and the stratum of each of the user's rows.
    groups: Array | None
    strata: Array
    #: Whether the user passed no ``groups``, so that any groups were detected.
    may_find_groups: bool
    #: If the user gave no ``time``, the date columns that could serve as one.
    dates: dict[str, Times]
    #: `screened` copies these two to the labels: an id shared by the rows that count as
    #: one observation in confidence intervals, and the findings about the table.
    evidence: Array | None
    findings: list[Finding]

    def rank(self, low: RowSet, high: RowSet) -> Array:
        """Return out-of-fold linear scores of ``high`` against ``low``.

        This is a `HeldOutRanker`. The model is fitted on the columns' normal scores.
        """
        distinct = self.problem.distinct
        scores = held_out_linear_scores(self._normal(), *distinct.gather([low, high]))
        return np.nan_to_num(distinct.scatter(scores))

    def screened(self, labels: AnyLabels, may_pool: bool = True) -> AnyLabels:
        """Return the labels, updated with what the table reveals about them.

        This adds the groups and findings, removes recent rows whose outcome is still
        unknown, and tests whether the labelled rows were selected by a score. With
        ``may_pool``, negatives that look selected in that way become unlabeled.
        """
        labels = replace(labels, groups=self.evidence).noting(*self.findings)
        closed = _closed(labels, self.dates)
        if closed is not labels:
            # A review may pick mostly early rows, which makes the later ones look open.
            picked = self._picked(labels, looks_picked)
            if picked and picked.is_evident and picked.pooled_share == 1:
                return picked.applied(labels, may_pool)
        picked = self._picked(closed, screen_labels)
        return closed if picked is None else picked.applied(closed, may_pool)

    def _picked(
        self, labels: Labels, check: Callable[..., PickedLabels | None]
    ) -> PickedLabels | None:
        if (
            not labels.are_classes
            or len(labels.sets) != 3
            or labels.channels is not None
        ):
            return None
        distinct, sample = self.problem.distinct, self.problem.distinct.sample
        is_case = labels.per_case().set_of_row[sample.rows] < 3
        of_distinct = read_labels(
            labels.row_codes[sample.rows[distinct.first]],
            np.bincount(distinct.places, sample.weights * is_case),
        )
        return check(self._normal(), of_distinct, _LEAST_REVIEW_CHANCE)

    def relabelled(self, labels: Labels, outcome: Any = None) -> Self:
        """Return the same rows and folds with the labels of one of several outcomes."""
        supervision = labels.supervision()
        problem = self.problem.labelled(supervision.sets, supervision.terms)
        return replace(self, problem=replace(problem, outcome=outcome))

    def forward_folds(self, labels: Labels) -> tuple[list[Fold], list[Finding]]:
        """Return folds that test each period on earlier ones, and any findings.

        Duplicates and groups of the test rows are left out of training. Groups that
        were detected rather than given stay in if nearly all of them recur, because too
        few training rows would remain.
        """
        folds = _forward_folds(self, labels, self.groups)
        if self.groups is None or not self.may_find_groups:
            return folds, []
        loose = _forward_folds(self, labels, None)
        kept, every = (sum(len(fold.train) for fold in each) for each in (folds, loose))
        if kept > _LEAST_KEPT * every:
            return folds, []
        message = (
            "Nearly all groups come back in later periods. So the forecast "
            "holds for groups that the model has seen, and not for new ones."
        )
        return loose, [
            finding("returning groups", None, 1 - kept / max(every, 1), message)
        ]

    def in_user_rows(self, folds: Sequence[Fold]) -> list[Fold]:
        """Convert folds of distinct rows to folds of the user's rows."""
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
    """Sample, encode and split a table.

    The labels guide the sampling, the folds and the checks for leaks and groups. The
    encoder is fitted without them.
    """
    table = table if votes is None else votes.table
    check_same_length("X", table.shape[0], labels.n_rows)
    supervision = labels.supervision()
    strata = _strata(supervision, labels)
    at_most, units = settings.max_samples or labels.n_rows, supervision.units
    sample = draw_sample(strata, labels.weights, at_most, settings.random, units)
    rows = table if len(sample.rows) == labels.n_rows else take(table, sample.rows)

    settings.report(f"encoding {len(sample.rows):,} of {sample.n_rows:,} rows")
    encoder, numbers, findings = screen_table(table, labels, groups, sample, settings)
    encoded, near = encode_in_blocks(encoder, rows), near_copies(rows)
    may_forecast = settings.deals_folds and not labels.is_timeless
    dates = event_dates(encoder, table) if may_forecast and labels.times is None else {}
    if labels.verdicts:
        encoded = backdated(encoded, sample.rows, _closed(labels, dates))

    y = labels.for_splitter()
    cv = splits_of(
        settings.cv,
        table,
        strata if y is None else y,
        groups_for_splitter(groups, labels.n_rows),
        are_many(*(sample.mask[supervision.sets[k].rows].sum() for k in (0, -1))),
    )

    if labels.known_at is not None and numbers is None and isinstance(cv, int):
        cv = stretches_of_time(labels, cv) or cv

    def folded(numbers: Array | None) -> Problem:
        links = [link for link in (units, numbers) if link is not None]
        return build_problem(
            encoded,
            sample,
            supervision,
            Folding(cv, strata, links, near, None if votes is None else votes.patterns),
            settings.random,
            rows if reads_raw(settings.members) else None,
            layout_of(encoder) if is_ours(encoder) else None,
        )

    problem = folded(numbers)
    if (
        groups is None
        and settings.deals_folds
        and (close := _close_rows(problem, labels))
    ):
        numbers = linked_units([k for k in (close.groups, numbers) if k is not None])
        problem, findings = folded(numbers), findings + close.findings
    directions = encoded_directions(
        settings.monotonic_cst, rows, encoder, encoded.shape[1]
    )
    problem = replace(problem, directions=directions)
    if numbers is not None and not problem.folds:
        warn(
            "No rows can be held out, because all rows of one class are in one "
            "group, or in groups that share bags. Give finer groups."
        )
    return Dataset(
        table,
        encoder,
        problem,
        numbers,
        strata,
        groups is None,
        dates,
        _evidence(encoded, near, sample, labels, numbers),
        findings,
    )


def _closed(labels: AnyLabels, dates: dict[str, Times]) -> AnyLabels:
    """Remove the rows that are too recent, by any date column, to have an outcome."""
    for name, times in dates.items():
        labels = without_open_rows(labels, labels.case_times(times), name)
    return labels


def _strata(supervision: Supervision, labels: Labels) -> Array:
    strata = strata_of(supervision, labels.n_rows)
    if labels.periods is None:
        return strata
    with_periods = strata * (labels.periods.max() + 1) + labels.periods
    return np.unique(with_periods, return_inverse=True)[1]


def _forward_folds(
    dataset: Dataset, labels: Labels, groups: Array | None
) -> list[Fold]:
    assert labels.periods is not None
    table, distinct = dataset.table, dataset.problem.distinct
    drawn, links = distinct.sample.rows, linked_groups(labels, groups)
    rows = table if len(drawn) == labels.n_rows else take(table, drawn)
    units = units_of(
        rows, labels.set_of_row[drawn], None if links is None else links[drawn]
    )
    rows = drawn[distinct.first]
    folds = forward_folds(labels.periods[rows], units[distinct.first])
    # Verdicts on rows whose outcome is still open would come from the future.
    if labels.open_rows is not None:
        is_open = np.isin(rows, labels.open_rows)
        folds = [Fold(train[~is_open[train]], test) for train, test in folds]
    if labels.known_at is None or labels.times is None:
        return folds
    times, known_at = labels.times.values[rows], labels.known_at[rows]
    return [
        Fold(train[known_at[train] <= times[test].min(initial=np.inf)], test)
        for train, test in folds
    ]


def _close_rows(problem: Problem, labels: Labels) -> Entities | None:
    """Run `find_close_rows`, and return its groups for the user's rows."""
    if not problem.folds or not (contrasts := labels.contrasts()):
        return None
    distinct, sides = problem.distinct, np.zeros(problem.n_rows)
    for side, rows in zip((-1, 1), distinct.gather(contrasts[0]), strict=True):
        sides[rows.rows] = side
    if (found := find_close_rows(problem.views, sides, problem.folds[-1])) is None:
        return None
    groups = distinct.scatter(found.groups)
    alone = -1 - np.arange(len(groups))
    return found._replace(groups=np.where(np.isnan(groups), alone, groups))


def _evidence(
    encoded: Matrix,
    near: Array | None,
    sample: Sample,
    labels: Labels,
    groups: Array | None,
) -> Array | None:
    """Return an id shared by the rows that count as one observation, or None.

    Duplicates are known only within the sample, and groups for all rows.
    """
    hashes, copies = hash_of_rows(encoded), -1 - np.arange(labels.n_rows)
    copies[sample.rows] = linked_units([hashes] if near is None else [near, hashes])
    return evidence_of(labels, copies, groups)
