"""`fit_blend`: from a dataset and its labels to a model and its held-out scores."""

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

# From so many rows to compare, and of the rarer kind, the histogram booster takes the
# kernel's place. Set by hand.
_MANY_LABELS, _MANY_RARE_LABELS = 500, 50


@dataclass(frozen=True)
class FittedBlend:
    """A model. Its scores are of the user's rows, and it holds none of their views."""

    encoder: Any
    blend: Blend
    #: Each member's name or fitted estimator, its weight, and its held-out AUC.
    members: list[Any]
    weights: Array
    member_aucs: Array
    held_out: HeldOut
    #: The rows that the members were fitted on, and in how many folds and rounds.
    sample: Sample
    n_splits: int
    n_rounds: int
    rules: RuleModel | None
    #: The rest is for `finish_on_all_rows`: the table, the rows that a model has seen
    #: or seen the group of, and any plan to grow the booster on more rows.
    table: Any
    is_seen: Array
    regrowth: Regrowth | None
    #: The labels to judge it by, with any date along which it drifts; and the distinct
    #: rows' folds of a forecast.
    labels: Labels
    forward_folds: Sequence[Fold]
    intercept: float = 0.0

    def shifted(self, shift: float) -> Self:
        """The model with this much added to every score."""
        held_out = self.held_out.shifted(shift)
        return replace(self, held_out=held_out, intercept=self.intercept + shift)


def fit_blend(
    dataset: Dataset,
    labels: Labels,
    settings: BlendSettings,
    votes: RuleVotes | None = None,
) -> FittedBlend:
    """Fit the members in folds and weigh them. Forecast, if time matters."""
    supervision = labels.supervision(
        dataset.rank, is_text=dataset.problem.has_only_text
    )
    problem = replace(dataset.problem, outer_codes=supervision.outer_codes)
    scatter, sample = problem.distinct.scatter, problem.distinct.sample

    is_large = problem.is_large and labels.are_of_single_rows
    is_thinned = (settings.max_samples or np.inf) < sample.n_rows
    if is_large and is_thinned and not supervision.hedge_share:
        problem = replace(problem, will_regrow=True)
    fitted, rules, n_rounds = _learn(problem, labels, supervision, votes, settings, 1)

    def forecast(folds: list[Fold]) -> HeldOut:
        settings.report("forecasting each period")
        # No round reweights the rows, as later labels would have a say in that. Only
        # the folds count here, so the booster needs no last fit.
        in_time, own = replace(problem, folds=folds, will_regrow=True), settings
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
    # With so many rows, scoring them all again would be slow, and would tell no more.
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
    """Score the rows outside the sample, place zero, and let the booster see more rows.

    This needs none of the dataset's views, which are a fit's largest arrays.
    """
    settings.report("scoring the training rows")
    encoder, blend, final = fitted.encoder, fitted.blend, fitted.held_out.final
    assert final is not None
    if len(rest := np.flatnonzero(np.isnan(final))):
        final, options = final.copy(), (settings.members, settings.n_jobs, rest)
        final[rest] = blend_scores(encoder, [blend], fitted.table, *options)[:, 0]
    if fitted.rules is not None:
        final = final + fitted.rules.vote_scores
    # The rows that no member saw were held out already.
    scores = np.where(fitted.is_seen, fitted.held_out.scores, final)
    if fitted.regrowth is not None:  # last, as it learns from those rows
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
    """`evaluate`, with the remark that the table's rules call for."""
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
    """The blend of the labels and of any rules, in the problem's folds."""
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
