"""What a member of the blend is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.data import RowSet, Views, join
from .._core.protocols import Comparison
from .._core.types import Array
from .problem import Problem

#: A fitted member, as plain data: its "member" name, and its arrays.
Model = dict[str, Any]
Scorer = Callable[[Views], Array]
#: ``run(work, count)`` returns ``[work(0), work(1), ...]``, perhaps using threads.
Runner = Callable[[Callable[[int], Any], int], list[Any]]


class Member:
    """A kind of model. By default it is fitted on each fold, and then on all rows."""

    #: With this many rows in the smaller class, it starts with half a member's weight.
    labels_needed = 0
    #: Whether it reads the dense views, and not only the encoded rows.
    needs_views = True

    def fit(self, problem: Problem, part: Comparison, seed: int, final: bool) -> Model:
        """A model of some rows. Only the ``final`` one is kept."""
        raise NotImplementedError

    def scorer(self, model: Model) -> Scorer:
        """The function that scores rows with a model."""
        raise NotImplementedError

    def check(self, model: Model, width: int) -> None:
        """Refuse a stored model whose use could read outside an array."""

    def cross_fit(
        self, problem: Problem, seed: int, run: Runner
    ) -> tuple[Model, Array]:
        """The model, and the rows' held-out scores on the same scale."""
        everyone = join(problem.sets)

        def work(k: int) -> tuple[Model, Array]:
            part = problem.part(problem.folds[k - 1][0]) if k else problem.whole
            model = self.fit(problem, part, seed + k, final=k == 0)
            scores = self.scorer(model)(problem.views)
            # Each fit has its own scale.
            model |= standardiser(scores, everyone)
            return model, (scores - model["centre"]) / model["scale"]

        (model, _), *by_fold = run(work, len(problem.folds) + 1)
        pairs = zip(by_fold, problem.folds, strict=True)
        return model, problem.held_out([own[test] for (_, own), (_, test) in pairs])


def standardiser(scores: Array, rows: RowSet) -> Model:
    """The "centre" and "scale" of some rows' scores. Rounding error is no spread."""
    centre, scale = float(rows.mean(scores)), rows.deviation(scores)
    return {"centre": centre, "scale": scale if scale > 1e-9 * abs(centre) else 1.0}


def two_classes(part: Comparison) -> tuple[RowSet, Array]:
    """The rows of the main terms, and whether each should rank high."""
    sets, terms = part
    main = [(a, b) for _, a, b in terms.main]
    both = join([sets[a] for a, _ in main] + [sets[b] for _, b in main])
    rows, first = np.unique(both.rows, return_index=True)
    return RowSet(rows, both.mass[first]), first < sum(len(sets[a]) for a, _ in main)
