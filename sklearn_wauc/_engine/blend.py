"""Cross-fit the members of a blend, and weight them by their out-of-fold scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import add
from typing import Any, TypeAlias

import numpy as np

from .._core.data import (
    DENSE_VIEWS,
    HasCaches,
    QuantileMap,
    QuantileReader,
    RowSet,
    Runner,
    Scale,
    Terms,
    Views,
    as_counts,
    in_turn,
    join,
    openmp_threads,
    run_tasks,
    serial_blas,
)
from .._core.protocols import Fit, Learner, Supervision, TrainingFit
from .._core.types import Array, Matrix
from .._core.weak import best_by_auc, blend_weights
from .._utils.warn import warn
from .member import Member
from .problem import Problem

# With more rows, fitting several members at once would take too much memory.
_MANY_ROWS = 20_000
# A member with a smaller ensemble weight is not worth its size and scoring time.
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class WeightedFit:
    """A fitted member, which adds ``weight * (score - centre) / spread`` to a blend."""

    fit: Fit
    centre: float
    spread: float
    weight: float

    def score(self, views: Views) -> Array:
        return self.weight * ((self.fit.score(views) - self.centre) / self.spread)


#: A fitted member and its out-of-fold scores.
CrossFit: TypeAlias = tuple[WeightedFit, Array]


@dataclass(frozen=True)
class Blend(HasCaches, Fit):
    """A fitted ensemble: the quantile map of the columns, and the weighted members."""

    quantiles: QuantileMap
    parts: list[WeightedFit]

    def views(self, encoded: Matrix, raw: Any = None) -> Views:
        """Return the views of new rows, using the quantiles of the training rows."""
        return Views(encoded, self.quantiles, raw, self._reader)

    @cached_property
    def _reader(self) -> QuantileReader:
        return QuantileReader(self.quantiles)

    def score(self, views: Views) -> Array:
        return np.sum([part.score(views) for part in self.parts], axis=0)

    def check(self, width: int) -> None:
        columns = self.quantiles["columns"]
        for part in self.parts:
            part.fit.check(len(columns) + len(self.quantiles["gaps"]))


@dataclass(frozen=True)
class BlendRound(TrainingFit):
    """A blend together with its training data, as one round of training returns it.

    ``scores`` and ``held_out`` have an entry for each of the user's rows, which is 0
    for rows outside the sample.
    """

    problem: Problem
    blend: Blend
    #: Each member's name (or fitted estimator, if the user supplied it) and ensemble
    #: weight. Members with weight zero are listed too.
    members: list[Any]
    weights: Array
    #: Out-of-fold scores of the distinct rows, for each member and for the blend. Each
    #: fold is blended with weights chosen on the other folds. A row that is in no test
    #: fold has NaN.
    by_member: Array
    blended: Array

    @cached_property
    def scores(self) -> Array:
        scores = self.blend.score(self.problem.views)
        return np.nan_to_num(self.problem.distinct.scatter(scores))

    @cached_property
    def held_out(self) -> Array:
        scores = self.problem.distinct.scatter(self.blended)
        is_unknown = np.isnan(scores)
        return np.where(is_unknown, self.scores, scores) if is_unknown.any() else scores

    def score(self, views: Views) -> Array:
        return self.blend.score(views)


class Blender(Learner[BlendRound]):
    """The learner that fits a blend, for any kind of supervision.

    The sets of the supervision, and those passed to ``fit``, index the user's rows.
    """

    def __init__(
        self,
        problem: Problem,
        supervision: Supervision,
        members: Sequence[Member],
        seed: int,
        max_fpr: float = 1.0,
        n_jobs: int | None = None,
        report: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._problem, self.members, self._seed = problem, members, seed
        self._max_fpr, self._n_jobs, self._report = max_fpr, n_jobs, report
        self.reads = tuple({view for member in members for view in member.reads})
        in_sample = problem.distinct.sample.mask
        self.sets = as_counts([rows[in_sample[rows.rows]] for rows in supervision.sets])

    def fit(self, sets: list[RowSet], terms: Terms) -> BlendRound:
        problem = self._problem.labelled(sets, terms)
        self._warn_of_lost_weights(problem)
        for member in self.members if problem.directions is not None else ():
            if not member.keeps_directions:
                raise ValueError(
                    f"The member {member.name} cannot keep to monotonic_cst. Leave it "
                    "out of members."
                )
        with serial_blas(), openmp_threads(self._n_jobs):
            parts, by_member = zip(*self._cross_fit_members(problem), strict=True)
            fewest = min(problem.whole.sets[k].mass.sum() for k in (0, -1))
            needed = np.array([member.labels_needed for member in self.members])
            favour = fewest / (fewest + needed) * [m.favour for m in self.members]
            weights, blended = self._weigh(problem, np.array(by_member), favour)
        kept = [
            replace(part, weight=float(weight))
            for part, weight in zip(parts, weights, strict=True)
            if weight
        ]
        blend = Blend(problem.views.quantiles, kept)
        members = [
            getattr(part.fit, "estimator", member.name)
            for member, part in zip(self.members, parts, strict=True)
        ]
        return BlendRound(
            problem, blend, members, weights, np.array(by_member), blended
        )

    def _weigh(
        self, problem: Problem, by_member: Array, favour: Array
    ) -> tuple[Array, Array]:
        return weigh(problem, by_member, favour, self._max_fpr)

    def finish(self, fits: Sequence[Any], weights: Sequence[float]) -> BlendRound:
        """Keep only the last round: an average is larger, and ranked worse on bags."""
        return fits[-1]

    def mix(self, main: BlendRound, hedge: BlendRound, share: float) -> BlendRound:
        """Return ``(1 - share) * main + share * hedge``, each at unit variance."""
        rounds, everyone = (main, hedge), join(hedge.problem.whole.sets)
        scales = [
            Scale.of(fit.blend.score(fit.problem.views), everyone) for fit in rounds
        ]
        shares = np.array([1 - share, share])
        factors = shares / [scale.spread for scale in scales]
        parts = [
            replace(part, weight=float(factor * part.weight))
            for factor, fit in zip(factors, rounds, strict=True)
            for part in fit.blend.parts
        ]
        return replace(
            main,
            blend=replace(main.blend, parts=parts),
            weights=shares @ [fit.weights for fit in rounds],
            by_member=np.tensordot(factors, [fit.by_member for fit in rounds], 1),
            blended=factors @ [fit.blended for fit in rounds],
        )

    def _warn_of_lost_weights(self, problem: Problem) -> None:
        spans = (np.ptp(rows.copy_weights) for rows in problem.whole.sets if rows)
        if any(span > 1e-6 for span in spans):
            for member in self.members:
                if not member.takes_weights:
                    warn(
                        f"The member {member.name} cannot take weights, so it only "
                        "repeats the heavier rows, and never weighs a row down. Choose "
                        "one whose fit takes sample_weight."
                    )

    def _cross_fit_members(self, problem: Problem) -> list[CrossFit]:
        """Cross-fit all members. Threads run members, or folds if rows are many."""

        def threaded(work: Callable[[int], Any], count: int) -> list[Any]:
            tasks = range(count)
            return (
                run_tasks(lambda k: [work(k)], tasks, self._n_jobs, add)
                if count
                else []
            )

        is_large = problem.is_large or problem.n_rows > _MANY_ROWS
        over_members, over_folds = (
            (in_turn, threaded) if is_large else (threaded, in_turn)
        )

        def work(k: int) -> CrossFit:
            return self._standardised(self.members[k], problem, over_folds)

        # Members that need no dense view run first, before those views take up memory.
        early = {
            k: work(k)
            for k, member in enumerate(self.members)
            if is_large and {*member.reads}.isdisjoint(DENSE_VIEWS)
        }
        problem.views.prepare([view for view in DENSE_VIEWS if view in self.reads])
        return over_members(lambda k: early.get(k) or work(k), len(self.members))

    def _standardised(self, member: Member, problem: Problem, run: Runner) -> CrossFit:
        """Cross-fit a member, and scale it so its out-of-fold scores are z-scores."""
        (fit, scale), held_out = member.cross_fit(problem, self._seed, run)
        self._report(f"fitted {member.name}")
        if not np.isfinite(held_out[problem.tested]).all():
            raise ValueError(
                f"The member {member.name} gave scores that are not numbers. Change "
                "its parameters, or leave it out of members."
            )
        tested = join(problem.part(problem.tested).sets)
        extra = Scale.of(held_out, tested) if tested else Scale(0.0, 1.0)
        centre = scale.centre + scale.spread * extra.centre
        part = WeightedFit(fit, centre, scale.spread * extra.spread, 1.0)
        return part, extra.standardise(held_out)


def weigh(
    problem: Problem,
    by_member: Array,
    favour: Array,
    max_fpr: float = 1.0,
    sharpness: float = 1.0,
) -> tuple[Array, Array]:
    """Return the ensemble weights and the blend's out-of-fold scores.

    The scores of each fold are blended with weights chosen on the other folds only, so
    that choosing the weights does not inflate the reported AUC. ``favour`` holds the
    members' prior weights; see `blend_weights`.
    """
    tested, scores = problem.tested, np.nan_to_num(by_member)

    def weights_by(rows: Array) -> Array:
        labels = problem.part(rows)
        weights = blend_weights(scores, *labels, favour, max_fpr, sharpness)
        if max_fpr == 1 and problem.is_large:
            return best_by_auc(scores, *labels, weights)
        return weights

    by_fold = [
        weights_by(np.setdiff1d(tested, fold.test, assume_unique=True))
        @ scores[:, fold.test]
        for fold in problem.folds
    ]
    weights = weights_by(tested)
    weights[weights < min(_LEAST_WEIGHT, weights.max() / 10)] = 0
    return weights / weights.sum(), problem.held_out(by_fold)
