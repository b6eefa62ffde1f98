"""A member is a learner that the blend can cross-fit."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from .._core.data import Fold, RowSet, Runner, Scale, Terms, Views, cross_fit, join
from .._core.protocols import Comparison, Fit, Learner
from .._core.types import Array
from .problem import Problem


class ScaledFit(NamedTuple):
    """A fit, and the scale that turns its scores into those of its held-out rows."""

    fit: Fit
    scale: Scale = Scale(0.0, 1.0)


class Member(Learner[Fit]):
    """A kind of model. Subclasses say what it ``reads``, and implement ``fit``.

    ``fit`` is called on a copy that has been `given` its rows. In a fold some of the
    sets may be empty, and then are in no term. Its fit scores `Views`.
    """

    #: With this many rows in the smaller class, it starts with half a member's weight.
    labels_needed = 0
    #: Its weight beside the others', before the labels have had their say.
    favour = 1.0
    #: Whether it can weigh a row by its importance, and not only repeat it.
    takes_weights = True
    #: Whether its scores follow the problem's ``directions``.
    keeps_directions = False

    sets: list[RowSet] = []
    problem: Problem
    seed: int
    #: Whether the fit is the one that is kept, and not a fold's.
    is_final: bool
    #: The fold that it is fitted for, if it is one of the problem's.
    fold: Fold | None = None

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def views(self) -> Views:
        """All the training rows, which the sets number."""
        return self.problem.views

    def given(self, problem: Problem, seed: int, is_final: bool = False) -> Self:
        """A copy that learns from these rows."""
        learner = copy(self)
        learner.problem, learner.sets = problem, problem.whole.sets
        learner.seed, learner.is_final = seed, is_final
        return learner

    def fit(self, sets: list[RowSet], terms: Terms) -> Fit:
        raise NotImplementedError

    def fit_and_score(self, part: Comparison) -> tuple[Fit, Array]:
        """A fit to some of the training rows, and its scores of them all."""
        fit = self.fit(*part)
        return fit, fit.score(self.views)

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        """The fit to keep, and held-out scores. By default it is a fit to all rows."""
        everyone = join(problem.whole.sets)

        def fit_and_score(k: int, rows: Array) -> Array:
            learner = self.given(problem, seed + 1 + k)
            learner.fold = problem.folds[k]
            return learner.fit_and_score(problem.part(problem.folds[k].train))[1][rows]

        held_out = cross_fit(
            fit_and_score,
            problem.folds,
            [everyone] * len(problem.folds),
            problem.n_rows,
            may_have_strays=False,
            run=run,
        )
        fit, scores = self.given(problem, seed, True).fit_and_score(problem.whole)
        return ScaledFit(fit, Scale.of(scores, everyone)), held_out


def two_classes(sets: list[RowSet], terms: Terms) -> tuple[RowSet, Array]:
    """For a classifier: the rows of the main terms, and whether each should rank high.

    A set goes to the side that it is mostly on. So does a row that is in several sets.
    """
    pull = terms.main.pull
    used = [*np.flatnonzero(pull > 0), *np.flatnonzero(pull < 0)]
    both = join([sets[k] for k in used])
    pulls = np.concatenate([pull[k] * sets[k].shares for k in used])
    by_strength = np.argsort(-abs(pulls), kind="stable")
    rows, first = np.unique(both.rows[by_strength], return_index=True)
    strongest = by_strength[first]
    return RowSet(rows, both.mass[strongest]), pulls[strongest] > 0
