"""Training in rounds: fit, weigh down the rows that look mislabelled, fit again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data import RowSet
from ..protocols import Learner, Supervision, TrainingFit

_TOLERATED_FALL = 0.25  # in standard errors of the AUC; set by hand


@dataclass(frozen=True)
class Training:
    """The outcome of `train`."""

    model: TrainingFit
    n_rounds: int
    #: The last round on estimated weights; ``None`` if no such round was kept.
    reweighted: TrainingFit | None = None


def train(
    supervision: Supervision,
    learner: Learner[TrainingFit],
    max_rounds: int,
    report: Callable[[str], None] = lambda message: None,
) -> Training:
    """Fit the whole sets, and then go on for as long as the supervision asks."""
    first = learner.fit(learner.sets, supervision.terms)
    supervision.start(learner.sets, first)
    if rounds := _reweighted_rounds(supervision, learner, first, max_rounds, report):
        # Any round may have erred, so all are averaged, the later ones weighing more.
        model = learner.finish([first, *rounds], [1, *range(1, len(rounds) + 1)])
        return Training(model, len(rounds), rounds[-1])
    model, kept, n_rounds = learner.finish([first], [1]), learner.sets, 0
    while n_rounds < max_rounds and (trimmed := supervision.trim(learner.sets, model)):
        if n_rounds and learner.has_fixed_rows and all(map(_same, trimmed.sets, kept)):
            break
        kept, n_rounds = trimmed.sets, n_rounds + 1
        report(f"trimming round {n_rounds}")
        model = learner.finish([learner.fit(*trimmed)], [1])
    return Training(model, n_rounds)


def _reweighted_rounds(
    supervision: Supervision,
    learner: Learner[TrainingFit],
    first: TrainingFit,
    max_rounds: int,
    report: Callable[[str], None],
) -> list[TrainingFit]:
    """The rounds on estimated weights; none if one ranks held-out rows worse.

    A class made of clusters also looks mislabelled, but trimming it lowers that AUC.
    """
    units, outer = supervision.units, (learner.sets[0], learner.sets[-1])
    n_low, n_high = (
        rows.mass.sum() if units is None else len(np.unique(units[rows.rows]))
        for rows in outer
    )
    error = np.sqrt((1 / n_low + 1 / n_high) / 12)

    def judged(fit: TrainingFit) -> float:
        return supervision.judge(learner.sets, fit.held_out)

    fits, floor = [first], None
    while len(fits) <= max_rounds:
        comparison = supervision.reweight(learner.sets, fits[-1])
        if comparison is None:
            break
        report(f"trimming round {len(fits)}")
        floor = floor or judged(first) - _TOLERATED_FALL * error
        fits.append(learner.fit(*comparison))
        if judged(fits[-1]) < floor:
            return []
    return fits[1:]


def _same(first: RowSet, second: RowSet) -> bool:
    same_rows = np.array_equal(first.rows, second.rows)
    return same_rows and np.array_equal(first.mass, second.mass)
