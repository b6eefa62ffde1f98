"""Fit a blend on a dataset and its labels, and compute its out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, Self, cast

import numpy as np

from .._base import midpoint_intercept
from .._core.data import Fold, openmp_threads, serial_blas, typical_means
from .._core.protocols import Comparison, Supervision
from .._core.types import Array
from .._core.weak import train
from .._engine import Blend, Blender, BlendRound, Problem, Sample
from .._evaluation import Evaluation, HeldOut, evaluate
from .._labels import Labels, positives_over_the_rest
from .._members import members_of
from .._tables import rows_of
from .dataset import Dataset
from .drift import find_drift
from .encoding import blend_scores, encode, read_whole
from .novelty import with_novelty
from .regrowth import Regrowth
from .row_labels import LabelsFromRules, labels_that_judge_rules
from .rules import RuleModel, RuleVotes, remark_on_votes
from .settings import BlendSettings

# The histogram booster replaces the kernel member once the lowest and highest sets
# reach these sizes: in total, and in the smaller of the two. Neither value was tuned.
_MANY_LABELS, _MANY_RARE_LABELS = 500, 50


@dataclass(frozen=True)
class FittedBlend:
    """A fitted blend with its scores of the user's rows. It does not keep the views."""

    encoder: Any
    blend: Blend
    #: Each member's name or fitted estimator, ensemble weight and out-of-fold AUC.
    members: list[Any]
    weights: Array
    member_aucs: Array
    held_out: HeldOut
    #: The rows that the members were fitted on, and the numbers of folds and rounds.
    sample: Sample
    n_splits: int
    n_rounds: int
    rules: RuleModel | None
    #: `finish_on_all_rows` needs these three: the table, a mask of the rows that are in
    #: the sample or share a group with it, and any plan to refit the booster.
    table: Any
    is_seen: Array
    regrowth: Regrowth | None
    #: The labels for evaluation, with times if drift was found along a date column, and
    #: the forecast's folds, which index the distinct rows.
    labels: Labels
    forward_folds: Sequence[Fold]
    intercept: float = 0.0

    def shifted(self, shift: float) -> Self:
        """Return the model with ``shift`` added to every score."""
        held_out = self.held_out.shifted(shift)
        return replace(self, held_out=held_out, intercept=self.intercept + shift)


def fit_blend(
    dataset: Dataset,
    labels: Labels,
    settings: BlendSettings,
    votes: RuleVotes | None = None,
) -> FittedBlend:
    """Cross-fit the members and choose their weights.

    If the labels have times, or a date column shows drift, this also computes a
    forecast: each period is scored by a blend fitted on earlier periods.
    """
    supervision = labels.supervision(
        dataset.rank, is_text=dataset.problem.has_only_text
    )
    problem = replace(dataset.problem, outer_codes=supervision.outer_codes)
    scatter, sample = problem.distinct.scatter, problem.distinct.sample

    is_large = problem.is_large and labels.are_of_single_rows
    is_thinned = (settings.max_samples or np.inf) < sample.n_rows
    if is_large and is_thinned and not supervision.hedge_share:
        problem = replace(problem, skips_final_fit=True)
    fitted, rules, n_rounds = _learn(problem, labels, supervision, votes, settings, 1)

    def forecast(folds: list[Fold]) -> HeldOut:
        settings.report("forecasting each period")
        # Run no reweighting round, which would leak later labels into earlier folds.
        # Only out-of-fold scores are needed, so ``skips_final_fit`` skips the booster's
        # final fit.
        in_time, own = replace(problem, folds=folds, skips_final_fit=True), settings
        if is_large and isinstance(settings.members, str) and votes is None:
            own = replace(own, members=[*compress(fitted.members, fitted.weights)])
        forward = _learn(in_time, labels, supervision, votes, own, 0).fitted
        return HeldOut(scatter(forward.blended), forward.problem.folds)

    scores, forward, judged = scatter(fitted.blended), None, labels
    if labels.periods is not None and not labels.no_auc_reason:
        folds, findings = dataset.forward_folds(labels)
        forward, judged = forecast(folds), labels.noting(*findings)
    elif drift := find_drift(dataset, labels, scores, forecast, settings):
        judged, forward = drift
    folds = fitted.problem.folds if forward is None else list(forward.folds)
    regrowth = Regrowth.plan(
        fitted, supervision, dataset.strata, labels.weights, settings.random
    )
    # On a large problem, in-sample scores are slow to compute and add nothing to the
    # out-of-fold scores.
    final = scores if is_large else np.where(sample.mask, fitted.scores, np.nan)
    is_seen = sample.mask
    if dataset.groups is not None:
        is_seen = np.isin(dataset.groups, dataset.groups[is_seen])
    return FittedBlend(
        dataset.encoder,
        fitted.blend,
        fitted.members,
        fitted.weights,
        np.array([labels.auc_of_rows(scatter(scores)) for scores in fitted.by_member]),
        HeldOut(scores, dataset.in_user_rows(folds), forward and forward.scores, final),
        sample,
        len(fitted.problem.folds),
        n_rounds,
        rules,
        dataset.table,
        is_seen,
        regrowth,
        judged,
        folds if forward else [],
    )


def finish_on_all_rows(
    fitted: FittedBlend, labels: Labels, settings: BlendSettings
) -> FittedBlend:
    """Score the rows outside the sample, refit the booster, and set the intercept.

    This is a separate step so that the dataset's views, which are the largest arrays of
    a fit, can be freed first.
    """
    settings.report("scoring the training rows")
    encoder, blend, final = fitted.encoder, fitted.blend, fitted.held_out.final
    assert final is not None
    if len(rest := np.flatnonzero(np.isnan(final))):
        final, options = final.copy(), (settings.members, settings.n_jobs, rest)
        final[rest] = blend_scores(encoder, [blend], fitted.table, *options)[:, 0]
    if fitted.rules is not None:
        final = final + fitted.rules.vote_scores
    # For rows that no member saw, the model's own scores are already held out.
    scores = np.where(fitted.is_seen, fitted.held_out.scores, final)
    # The refit trains on those rows, so it must come after they are scored.
    if fitted.regrowth is not None:
        settings.report(f"boosting again on {len(fitted.regrowth.rows):,} rows")
        table = read_whole(encoder, fitted.table)
        with serial_blas(), openmp_threads(settings.n_jobs):
            blend = fitted.regrowth.apply(
                blend, lambda rows: encode(encoder, rows_of(table, rows))
            )
    held_out = fitted.held_out._replace(scores=scores, final=final)
    intercept = midpoint_intercept(typical_means(final, labels.outer))[0]
    return replace(fitted, blend=blend, held_out=held_out).shifted(intercept)


def evaluate_blend(fitted: FittedBlend) -> Evaluation:
    """Run `evaluate`, adding a remark if the scores include rules' votes."""
    labels, rules = fitted.labels, fitted.rules
    remark = "" if rules is None else remark_on_votes(rules, labels)
    return evaluate(labels, fitted.held_out, remark)


class _Learnt(NamedTuple):
    fitted: BlendRound
    rules: RuleModel | None
    n_rounds: int


def _learn(
    problem: Problem,
    labels: Labels,
    supervision: Supervision,
    votes: RuleVotes | None,
    settings: BlendSettings,
    max_rounds: int,
) -> _Learnt:
    """Fit a blend on the labels and on any rules' votes, in the problem's folds."""
    if isinstance(labels, LabelsFromRules):
        assert votes is not None
        return _Learnt(*votes.fit(problem, settings), 0)
    sizes = [len(problem.whole.sets[side]) for side in (0, -1)]
    has_many = sum(sizes) >= _MANY_LABELS and min(sizes) >= _MANY_RARE_LABELS
    learner = Blender(
        problem,
        supervision,
        members_of(settings.members, problem, has_many and labels.are_of_single_rows),
        seed := settings.draw_seed(),
        settings.max_fpr,
        settings.n_jobs,
        settings.report,
    )
    training = train(supervision, learner, max_rounds, settings.report)
    fitted = cast(BlendRound, training.model)
    if supervision.hedge_share:
        hedge = learner.fit(*positives_over_the_rest(labels))
        fitted = learner.mix(fitted, hedge, supervision.hedge_share)
    if votes is None and isinstance(settings.members, str):
        fitted = with_novelty(fitted, labels, seed)
    if votes is None:
        return _Learnt(fitted, None, training.n_rounds)
    judges = labels_that_judge_rules(
        labels, Comparison(supervision.sets, supervision.terms)
    )
    return _Learnt(*votes.fit(problem, settings, fitted, judges), training.n_rounds)
