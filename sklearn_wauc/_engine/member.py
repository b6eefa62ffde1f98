"""The base class of a blend's members: learners that can be cross-fitted."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from .._core.data import Fold, RowSet, Runner, Scale, Terms, Views, cross_fit, join
from .._core.protocols import Comparison, Fit, Learner
from .._core.types import Array
from .problem import Problem


class ScaledFit(NamedTuple):
    """A fit, and the scale that makes its scores comparable to out-of-fold scores."""

    fit: Fit
    scale: Scale = Scale(0.0, 1.0)


class Member(Learner[Fit]):
    """A base learner. Subclasses implement ``fit`` and list their views in ``reads``.

    ``fit`` is called on the copy that `given` returns, and returns a model that scores
    `Views`. In a fold some sets may be empty; no term refers to those.
    """

    #: With n rows in the smaller class, the prior weight ``favour`` is multiplied by
    #: ``n / (n + labels_needed)``.
    labels_needed = 0
    #: The member's prior weight in the ensemble, relative to the other members.
    favour = 1.0
    #: Whether it accepts sample weights. If not, heavy rows are repeated instead.
    takes_weights = True
    #: Whether it obeys the monotonic constraints in ``problem.directions``.
    keeps_directions = False

    sets: list[RowSet] = []
    problem: Problem
    seed: int
    #: Whether this is the final fit on all rows, as opposed to a fold's fit.
    is_final: bool
    #: The fold of ``problem.folds`` that is being fitted, if any.
    fold: Fold | None = None

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def views(self) -> Views:
        """The views of all distinct rows, which the sets index."""
        return self.problem.views

    def given(self, problem: Problem, seed: int, is_final: bool = False) -> Self:
        """Return a copy of the member that is bound to this problem and seed."""
        learner = copy(self)
        learner.problem, learner.sets = problem, problem.whole.sets
        learner.seed, learner.is_final = seed, is_final
        return learner

    def fit(self, sets: list[RowSet], terms: Terms) -> Fit:
        raise NotImplementedError

    def fit_and_score(self, part: Comparison) -> tuple[Fit, Array]:
        """Fit on the rows in ``part``; return the fit and its scores of all rows."""
        fit = self.fit(*part)
        return fit, fit.score(self.views)

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[ScaledFit, Array]:
        """Return the final fit and the out-of-fold scores.

        By default the final fit is a refit on all rows.
        """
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
    """Return the rows of the main terms and their binary targets, for a classifier.

    A set has the target True if its terms rank it higher more than lower
    (``pull > 0``). A row that is in several sets follows the one in which its weight,
    ``abs(pull) * share``, is largest.
    """
    pull = terms.main.pull
    used = [*np.flatnonzero(pull > 0), *np.flatnonzero(pull < 0)]
    both = join([sets[k] for k in used])
    pulls = np.concatenate([pull[k] * sets[k].shares for k in used])
    by_strength = np.argsort(-abs(pulls), kind="stable")
    rows, first = np.unique(both.rows[by_strength], return_index=True)
    strongest = by_strength[first]
    return RowSet(rows, both.mass[strongest]), pulls[strongest] > 0
