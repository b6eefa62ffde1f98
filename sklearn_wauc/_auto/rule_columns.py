"""What a model keeps of its rules: where their votes are, and what each is worth."""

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
    """The rules' columns in a training table of this ``width``."""

    positions: dict[str, int]
    width: int
    is_named: bool
    #: The vote that each value of a cell stands for.
    meanings: dict[str, int]
    #: For `tally`, and each rule's mean part of that in the training rows.
    points: Array
    means: Array

    @property
    def others(self) -> list[int]:
        """The positions of the columns that are no rules."""
        return sorted({*range(self.width)} - {*self.positions.values()})

    def present_in(self, X: Any) -> dict[str, int]:
        """The rules that a new table has, and their positions in it."""
        if self.is_named and names_of(X):
            return present_rules(X, list(self.positions))
        return self.positions if X.shape[1] == self.width else {}

    def score(self, X: Any) -> Array:
        """What the votes add. A rule that X lacks counts as it did on average."""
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
