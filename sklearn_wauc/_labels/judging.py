"""Choosing the rows that an AUC compares: those labelled by the same process."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from .._core.curves import auc, row_aucs
from .._core.data import RowSet, join, with_importance
from .._core.types import Array
from .._utils.wording import how_to_audit
from .codes import NEGATIVE, POSITIVE, SET_NAMES, UNLABELED
from .flagged import sides_by_channel
from .reviewed import drawn_verdicts

if TYPE_CHECKING:
    from .record import Labels

_BASES = {
    "verdicts": "It compares positives with negatives among the rows that were drawn "
    "at random and checked, together with any earlier labels. Each checked row is "
    "weighted by the number of rows that it stands for.",
    "channels": "It compares flagged rows only with flagged ones, and unflagged rows "
    "with unflagged ones. It is too high if the known positives stand out in some "
    "other way too, and too low if many unlabeled rows are positive.",
    "picked": "It compares the labelled rows, which a rule seems to have picked, and "
    "says little about the other rows.",
    (
        NEGATIVE,
        POSITIVE,
    ): "The AUC compares only the labelled rows, and holds for rows like them.",
    (UNLABELED, POSITIVE): "It compares the known positives with all other rows. It is "
    "too high if they were found by a rule or are the obvious ones. Otherwise it is a "
    "little low, because some of the other rows are positive too.",
    (NEGATIVE, UNLABELED): "It compares all other rows with the known negatives. It is "
    "too high if those are the obvious ones. Otherwise it is too low, because some of "
    "the other rows are negative too.",
}
_AFTER_A_REVIEW = (
    " Positives that a review found at the top of a list are easy to rank, so they "
    "raise the figure too."
)
_UNMARKED_FINDS = (
    " Some positives seem to come from an unmarked review of the top of a list, which "
    "makes the AUC too high. So the AUC that fitting gives is the mean of two: one "
    "with the top of the list, and one without."
)


@dataclass(frozen=True)
class ComparedRows:
    """The two sets that an AUC compares, any strata, and a description for users."""

    low: RowSet
    high: RowSet
    #: What is compared, such as "positive against unlabeled rows".
    what: str
    #: The explanation for users of how the AUC is measured and what could bias it.
    basis: str
    strata: Array | None = None
    #: Whether the sets come from a random review. They are then pure, so the true AUC
    #: needs no prior.
    is_audited: bool = False
    #: The rows' groups, as in `Labels`, and whether the scores are out-of-fold scores.
    groups: Array | None = None
    is_cross_fitted: bool = False

    #: Whether `auc` is the plain AUC of ``high`` over ``low``, to which DeLong's
    #: variance applies.
    is_of_two_sets: ClassVar[bool] = True

    def part(self, mask: Array) -> Self:
        low, high = (rows[mask[rows.rows]] for rows in (self.low, self.high))
        return replace(self, low=low, high=high)

    def sides(self) -> list[RowSet]:
        """Return the (high, low) rows, without the strata that lack either side.

        The low rows are reweighted so that each stratum's weight is that of its high
        rows.
        """
        if self.strata is None:
            return [self.high, self.low]
        count = self.strata.max() + 1
        high, low = (
            np.bincount(self.strata[s.rows], s.mass, count)
            for s in (self.high, self.low)
        )
        kept = self.part((high * low > 0)[self.strata])
        strata = self.strata[kept.low.rows]
        return [
            with_importance(kept.high, 1),
            with_importance(kept.low, high[strata] / low[strata]),
        ]

    def row_aucs(self, scores: Array) -> tuple[Array, Array]:
        """Return each row's AUC against the other side of its stratum, per side."""
        high, low = self.sides()
        if self.strata is None:
            return row_aucs(scores, high, low)
        found = np.zeros(len(high)), np.zeros(len(low))
        for stratum in np.unique(self.strata[high.rows]):
            is_high, is_low = (self.strata[s.rows] == stratum for s in (high, low))
            found[0][is_high], found[1][is_low] = row_aucs(
                scores, high[is_high], low[is_low]
            )
        return found

    def auc(self, scores: Array) -> float:
        """Return the AUC, ignoring NaN scores. It is NaN if either side is empty."""
        tested = self.part(~np.isnan(scores)) if np.isnan(scores).any() else self
        high, low = tested.sides()
        if not (high and low):
            return float("nan")
        if self.strata is None:
            return auc(scores, high, low)
        return float(high.shares @ tested.row_aucs(scores)[0])


def compared_rows(labeled: Labels) -> ComparedRows:
    """Choose the rows to compare.

    Randomly drawn verdicts are used if there are enough, together with the earlier
    labels. Otherwise the outer sets are compared, within channels if there are any.
    """
    low, high = labeled.outer
    codes = labeled.codes[0], labeled.codes[-1]
    what = f"{SET_NAMES[codes[1]]} against {SET_NAMES[codes[0]]} rows"
    if drawn := drawn_verdicts(labeled):
        earlier = dict(zip(labeled.codes, labeled.sets, strict=True))
        for side, code in enumerate((NEGATIVE, POSITIVE)):
            if code in earlier:
                is_other = ~np.isin(earlier[code].rows, drawn[side].rows)
                drawn[side] += with_importance(earlier[code][is_other], 1)
        return ComparedRows(
            drawn[0],
            drawn[1],
            "positive against negative rows",
            _BASES["verdicts"],
            None,
            True,
        )
    audit = f" To know for sure, check random rows from {how_to_audit()}."
    if labeled.channels is not None:
        sides = [pair for pair in sides_by_channel(labeled) if all(pair)]
        if sides:
            lows, highs = map(join, zip(*sides, strict=True))
            basis = _BASES["channels"] + audit
            return ComparedRows(lows, highs, what, basis, labeled.channels)
    kind = "picked" if labeled.pooled_share else codes
    basis = _BASES[kind] + audit * (kind != (NEGATIVE, POSITIVE))
    if labeled.verdicts and labeled.verdicts[1] and UNLABELED in codes:
        basis += _AFTER_A_REVIEW
    if labeled.has_unmarked_finds:
        basis += _UNMARKED_FINDS
    return ComparedRows(low, high, what, basis)
