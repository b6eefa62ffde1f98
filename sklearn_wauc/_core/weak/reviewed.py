"""Labels from a review, which a score picked: only rows drawn alike are compared."""

import numpy as np

from ..data import RowSet
from ..protocols import Comparison, Supervision, TrainingFit
from ..types import Array


def with_verdicts(
    earlier: Comparison, refuted: RowSet, confirmed: RowSet
) -> Comparison:
    """Add the term that ranks confirmed rows over refuted ones.

    Terms weigh by their sets' sizes, and this one by half of that, since its rows lie
    in a narrow band of scores. The outer sets stay outermost.
    """
    sets, terms = earlier

    def size(first: RowSet, second: RowSet) -> float:
        return 1 / (1 / first.mass.sum() + 1 / second.mass.sum())

    share = 1 / (1 + 2 * size(sets[0], sets[-1]) / size(refuted, confirmed))

    def widened(weights: Array) -> Array:
        for axis in 0, 1:
            weights = np.insert(weights, [len(sets) - 1] * 2, 0, axis=axis)
        weights *= 1 - share
        weights[-2, -3] = share
        return weights

    return Comparison(
        [*sets[:-1], refuted, confirmed, sets[-1]], terms.changed(widened)
    )


class ReviewedLabels(Supervision):
    """Verdicts, beside a supervision in which the reviewed rows are unlabeled."""

    def __init__(
        self, earlier: Supervision, refuted: RowSet, confirmed: RowSet
    ) -> None:
        self.earlier = earlier
        whole = Comparison(earlier.sets, earlier.terms)
        self.sets, self.terms = with_verdicts(whole, refuted, confirmed)

    @staticmethod
    def earlier_sets(sets: list[RowSet]) -> list[RowSet]:
        """The sets without the two of verdicts."""
        return [*sets[:-3], sets[-1]]

    def judge(self, sets: list[RowSet], scores: Array) -> float:
        return self.earlier.judge(self.earlier_sets(sets), scores)

    def start(self, sets: list[RowSet], first: TrainingFit) -> None:
        self.earlier.start(self.earlier_sets(sets), first)

    def reweight(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        found = self.earlier.reweight(self.earlier_sets(sets), fit)
        return found and with_verdicts(found, sets[-3], sets[-2])

    def trim(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        found = self.earlier.trim(self.earlier_sets(sets), fit)
        return found and with_verdicts(found, sets[-3], sets[-2])
