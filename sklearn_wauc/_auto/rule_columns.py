"""The rules' part of a fitted model: their columns, and the points for each vote."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.types import Array
from .._core.weak import tally
from .._labels import show_values
from .._tables import names_of, present_rules, read_votes
from .._utils.warn import warn

LACKS_VOTES = (
    "The probabilities were learnt from scores with all the rules' votes, and can be "
    "far off without them. Add the rules' columns."
)


@dataclass(frozen=True)
class RuleColumns:
    """The rule columns of a training table that had ``width`` columns in all."""

    positions: dict[str, int]
    width: int
    is_named: bool
    #: The vote (+1, -1 or 0) that each cell value stands for.
    meanings: dict[str, int]
    #: ``points[0]`` is what each rule's +1 adds to the score, and ``points[1]`` is what
    #: its -1 subtracts. ``means`` is each rule's mean contribution in training.
    points: Array
    means: Array

    @property
    def others(self) -> list[int]:
        """The positions of the columns that are not rules."""
        return sorted({*range(self.width)} - {*self.positions.values()})

    def present_in(self, X: Any) -> dict[str, int]:
        """Return the rules that a new table has, with their positions in it."""
        if self.is_named and names_of(X):
            return present_rules(X, list(self.positions))
        return self.positions if X.shape[1] == self.width else {}

    def score(self, X: Any) -> Array:
        """Return the votes' contribution to the score, centred on its training mean.

        A rule that X lacks adds zero, which is the same as imputing its mean.
        """
        if not (present := self.present_in(X)):
            return np.zeros(X.shape[0])
        if absent := [name for name in self.positions if name not in present]:
            warn(
                f"The table has some of the rules, but not {show_values(absent)}, so "
                "it is scored without their votes."
            )
        kept = [k for k, name in enumerate(self.positions) if name in present]
        votes = read_votes(X, present, self.meanings)
        return tally(votes, self.points[:, kept]) - self.means[kept].sum()
