"""Learn from the votes of labelling rules, with or without labels.

The score mixes up to three parts: a blend trained on the labels, a blend trained to
predict the votes from the other columns (the *rules' model*), and the votes themselves.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._core.data import RowSet, Scale, Size, join
from .._core.protocols import Comparison
from .._core.types import Array
from .._core.weak import RuleSlopes, VotedRows, VoteMatrix, tally
from .._engine import Blender, BlendRound, Problem, weigh
from .._labels import Labels, check_weights, show_values
from .._members import members_for_rules
from .._tables import (
    VOTES,
    find_rules,
    names_of,
    read_votes,
    refuse_snorkels_coding,
    with_columns,
)
from .._utils.warn import warn
from .rule_columns import RuleColumns
from .settings import BlendSettings

# These constants were each the best of a few values tried on fourteen tuning tasks.
# A member of the rules' model is weighted by its mean score gap to this power.
_AGREEMENT_POWER = 3
#: The prior weight of the votes relative to the rules' model, when that model predicts
#: them with an AUC of 0.5 and of 1. Votes that the other columns cannot predict carry
#: extra information, so they get more weight.
_FAVOUR_OF_VOTES = 6.0, 0.5
#: With this many labels in the minority class, the labels' model has the same prior
#: weight as the rules' model.
_LABELS_LIKE_RULES = 20
# This number applies instead if the labels are verdicts on rows that the rules picked.
_FINDS_LIKE_RULES = 60
# This multiplies the labels' log likelihood in `weigh`. Unlike a member, a rule can be
# plainly wrong, so the labels should override the prior weights sooner.
_SHARPNESS = 3.0


class RuleModel(NamedTuple):
    """The rules' contribution to a fitted blend, and their training statistics."""

    votes: "RuleVotes"
    columns: RuleColumns
    #: What the votes add to each training row's score.
    vote_scores: Array
    #: The out-of-fold AUC of the rules' model, for high against low vote totals.
    agreement: float
    #: The out-of-fold scores of the user's rows, before the votes are added.
    without_votes: Array
    #: The ensemble weight of the votes plus the rules' model. The labels' model has the
    #: rest.
    share: float


class RuleVotes:
    """A training table, split into the rules' votes and the other columns."""

    def __init__(
        self,
        X: Any,
        rules: Sequence[str | int],
        meanings: Mapping[str, int],
        weights: Array | None,
    ) -> None:
        positions, no_points = find_rules(X, rules), np.zeros(0)
        self._columns = RuleColumns(
            positions, X.shape[1], bool(names_of(X)), dict(meanings), *[no_points] * 2
        )
        self.table = with_columns(X, self._columns.others)
        self.votes = read_votes(X, positions, meanings)
        if meanings == VOTES:
            refuse_snorkels_coding(X, positions)
        self.weights = weights
        self.mass = np.ones(X.shape[0]) if weights is None else weights
        self.everyone = RowSet(np.arange(X.shape[0]), weights)[self.mass > 0]
        self.mass = self.mass * Size.of(self.everyone).rows_per_weight
        self._matrix = VoteMatrix(self.votes, self.mass)

    @property
    def patterns(self) -> Array:
        """An id for each row, shared by the rows on which every rule votes the same."""
        return np.unique(self.votes, axis=0, return_inverse=True)[1].ravel()

    def check(self) -> None:
        """Warn about rules whose vote is the same on every row."""
        names = np.array(list(self._columns.positions))
        if len(idle := names[~self._matrix.varies]):
            warn(
                f"The rules {show_values(idle)} vote alike on every row, so are unused."
            )

    def supervision(self, labels: Comparison | None = None) -> VotedRows | None:
        """Return the rows split by vote total, or None if all totals are equal."""
        totals = tally(self.votes, self._points(labels))
        varies = self.everyone.deviation(totals) > 1e-9
        return VotedRows(totals, self.everyone) if varies else None

    def fit(
        self,
        problem: Problem,
        settings: BlendSettings,
        labelled: BlendRound | None = None,
        labels: Comparison | None = None,
    ) -> tuple[BlendRound, RuleModel]:
        """Fit the rules' model, and mix it with the labels' model and the votes.

        ``labelled`` is the labels' model, if there is one. ``labels``, if given, are
        used to weight the three parts. The returned out-of-fold scores include the
        votes, but the returned blend does not: `RuleColumns.score` adds them for new
        rows.
        """
        supervision, seed = self.supervision(labels), settings.draw_seed()
        scatter = problem.distinct.scatter
        if supervision is None:
            assert labelled is not None
            points = np.zeros((2, self.votes.shape[1]))
            columns = replace(self._columns, points=points, means=points[0])
            no_votes = np.zeros(len(self.votes))
            unchanged = scatter(labelled.blended)
            return labelled, RuleModel(self, columns, no_votes, np.nan, unchanged, 0.0)
        members = members_for_rules(settings.members, problem)
        learner = _RuleBlender(
            problem,
            supervision,
            members,
            seed,
            n_jobs=settings.n_jobs,
            report=settings.report,
        )
        ruled = learner.fit(supervision.sets, supervision.terms)
        held_out = scatter(ruled.blended)
        points = self._points(labels, self._matrix.effects_on(held_out))
        scale = Scale.of(tally(self.votes, points), self.everyone)
        votes = scale.standardise(tally(self.votes, points))
        judge = None if labels is None else problem.labelled(*labels)
        model, trust = _standardised(ruled), 0.0
        if labelled is not None:
            trust = _n_rarer(labelled.problem) / _FINDS_LIKE_RULES
            trust = trust if judge is None else _n_rarer(judge) / _LABELS_LIKE_RULES
            model = _standardised(_mixed(_standardised(labelled), model, trust, judge))
        of_distinct = votes[problem.distinct.sample.rows][problem.distinct.first]
        agreement = _agreement(supervision, held_out)
        favour = np.interp(np.nan_to_num(agreement), (0.5, 1), _FAVOUR_OF_VOTES)
        fitted = _with_votes(model, of_distinct, [1 + trust, float(favour)], judge)
        points *= fitted.weights[-1] / scale.spread
        shares = [self.everyone.mean(self.votes == vote) for vote in (1, -1)]
        means = points[0] * shares[0] - points[1] * shares[1]
        return fitted, RuleModel(
            self,
            replace(self._columns, points=points, means=means),
            fitted.weights[-1] * votes,
            agreement,
            scatter(model.blended),
            1.0 if labelled is None else float(fitted.weights[-2:].sum()),
        )

    def _points(self, labels: Comparison | None, *doubts: RuleSlopes) -> Array:
        """Return each rule's points, by its agreement with other rules and any labels.

        ``doubts`` measure agreement with the rules' model. That model was trained on
        the rules, so it may lower a rule's weight but never raise it.
        """
        witnesses = []
        if labels is not None:
            sides = np.full(len(self.votes), np.nan)
            sides[labels.sets[0].rows], sides[labels.sets[-1].rows] = 0, 1
            witnesses.append(self._matrix.effects_on(sides))
        weights = self._matrix.weights(*witnesses)
        if doubts:
            weights = np.minimum(weights, self._matrix.weights(*witnesses, *doubts))
        return self._matrix.points(weights)


def read_rule_votes(
    table: Any, rules: Any, sample_weight: Any, meanings: Mapping[str, int] = VOTES
) -> RuleVotes | None:
    """Read the rules' votes from a table, or return None if there are no ``rules``."""
    if rules is None or not len(rules):
        return None
    votes = RuleVotes(
        table, rules, meanings, check_weights(sample_weight, table.shape[0])
    )
    # With several classes, most rules never vote on a given class, so do not warn.
    if meanings is VOTES:
        votes.check()
    return votes


def remark_on_votes(rules: RuleModel, labels: Labels) -> str:
    """Return the sentences for ``held_out_basis_`` that give the AUC without votes."""
    return (
        " The score includes the rules' votes. For a table without the "
        "rules' columns, the AUC in shuffled folds is "
        f"{labels.auc_of_rows(rules.without_votes):.3f}."
    )


class _RuleBlender(Blender):
    """The blender of the rules' model, which weights each member separately.

    Weights that maximise agreement with the votes would only reproduce the rules.
    Instead a member gets ``favour * gap ** 3``, where gap is its mean score on rows
    with high vote totals minus that on the others. This only removes members that
    cannot predict the votes.
    """

    def _weigh(
        self, problem: Problem, by_member: Array, favour: Array
    ) -> tuple[Array, Array]:
        low, high = problem.part(problem.tested).sets
        weights = favour
        if low and high:
            gaps = np.maximum([high.mean(s) - low.mean(s) for s in by_member], 1e-3)
            weights = favour * gaps**_AGREEMENT_POWER
        weights = weights * (weights > weights.max() / 50)
        return weights / weights.sum(), weights @ by_member / weights.sum()


def _agreement(supervision: VotedRows, held_out: Array) -> float:
    sets = [rows[~np.isnan(held_out[rows.rows])] for rows in supervision.sets]
    return supervision.judge(sets, held_out) if all(sets) else float("nan")


def _n_rarer(problem: Problem) -> float:
    return min(problem.whole.sets[side].mass.sum() for side in (0, -1))


def _scaled(fitted: BlendRound, factor: float) -> BlendRound:
    parts = [replace(p, weight=float(factor * p.weight)) for p in fitted.blend.parts]
    blend = replace(fitted.blend, parts=parts if factor else [])
    return replace(fitted, blend=blend, blended=factor * fitted.blended)


def _standardised(fitted: BlendRound) -> BlendRound:
    """Rescale a blend so that its out-of-fold scores have unit variance."""
    problem = fitted.problem
    tested = join(problem.part(problem.tested).sets)
    return _scaled(fitted, 1 / Scale.of(fitted.blended, tested).spread if tested else 1)


def _weights(scores: list[Array], favour: list[float], judge: Problem | None) -> Any:
    """Return weights for ``scores``, and the out-of-fold scores of their mix.

    The weights are learnt from the labels in ``judge``. Without any, they are
    proportional to ``favour``.
    """
    shares = np.divide(favour, sum(favour))
    if judge is None or not judge.folds:
        return shares, shares @ scores
    return weigh(judge, np.array(scores), shares, sharpness=_SHARPNESS)


def _mixed(
    labelled: BlendRound, ruled: BlendRound, trust: float, judge: Problem | None
) -> BlendRound:
    """Mix the labels' model and the rules' model; the prior odds are ``trust``."""
    weights, blended = _weights([labelled.blended, ruled.blended], [trust, 1], judge)
    first, second = _scaled(labelled, weights[0]), _scaled(ruled, weights[1])
    return replace(
        labelled,
        blend=replace(first.blend, parts=first.blend.parts + second.blend.parts),
        members=[*labelled.members, "rules"],
        weights=np.r_[weights[0] * labelled.weights, weights[1]],
        by_member=np.vstack([labelled.by_member, ruled.blended]),
        blended=blended,
    )


def _with_votes(
    model: BlendRound, votes: Array, favour: list[float], judge: Problem | None
) -> BlendRound:
    """Add the votes as the last member.

    The model keeps a weight of about 0.02 or more, to rank rows on which no rule votes.
    """
    weights, blended = _weights([model.blended, votes], favour, judge)
    weights = np.maximum(weights, [0.02, 0])
    weights /= weights.sum()
    return replace(
        _scaled(model, weights[0]),
        members=[*model.members, "votes"],
        weights=np.r_[weights[0] * model.weights, weights[1]],
        by_member=np.vstack([model.by_member, votes]),
        blended=blended,
    )
