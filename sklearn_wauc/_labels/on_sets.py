"""Ordered unlabeled sets: their training objective, and the evaluation of scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core.data import RowSet, join, split_rows
from .._core.types import Array
from .._core.weak import ContrastedSets, ordered_auc
from .checks import check_share
from .judging import ComparedRows
from .record import Labels
from .sets import order_of, read_sets, require_few_sets
from .values import show_values

_BASIS = (
    "It compares the rows of sets with more positives against those of "
    "sets with fewer. Every set holds both classes, so this is nearer "
    "to 0.5 than the true AUC is: far nearer if the sets' shares of "
    "positives are close."
)


@dataclass(frozen=True)
class LabelsOnSets(Labels):
    """Sets of unlabeled rows, in increasing order of their share of positives."""

    #: The share of positives in each set, if known.
    rates: Array | None = None

    are_classes = are_of_single_rows = False

    @property
    def known_shares(self) -> list[float | None]:
        return [None] * len(self.sets) if self.rates is None else self.rates.tolist()

    @property
    def two_sides(self) -> list[RowSet]:
        """The sets merged into a lower and an upper half of about equal weight."""
        sizes = np.cumsum([rows.mass.sum() for rows in self.sets])
        n_low = 1 + int(np.abs(sizes[:-1] - sizes[-1] / 2).argmin())
        return [join(self.sets[:n_low]), join(self.sets[n_low:])]

    def supervision(self, *_: Any, **__: Any) -> ContrastedSets:
        return ContrastedSets(self.sets, self.rates, self.n_rows)

    def compared(self) -> "ComparedSets":
        low, high = self.two_sides
        what = "higher sets against lower ones"
        return ComparedSets(
            low, high, what, _BASIS, groups=self.groups, set_of_row=self.set_of_row
        )


@dataclass(frozen=True)
class ComparedSets(ComparedRows):
    """Ordered sets, whose AUC is the mean over all splits into lower and higher sets.

    This is the measure of ``set_auc_score``.
    """

    set_of_row: Array = field(kw_only=True)

    is_of_two_sets = False

    def auc(self, scores: Array) -> float:
        rows = self.low + self.high
        rows = rows[~np.isnan(scores[rows.rows])]
        sets = list(split_rows(self.set_of_row[rows.rows], rows.weights).values())
        if len(sets) < 2:
            return float("nan")
        return ordered_auc(scores[rows.rows], sets, "cuts")


def read_labels_on_sets(
    y: Any, order: Any, rates: Any, sample_weight: Any = None
) -> LabelsOnSets:
    """Call `read_sets`, and add the sets' shares of positives if they are known."""
    read = read_sets(y, order_of(order, rates), sample_weight)
    require_few_sets(len(read.sets))
    shares = _rates_of(read.values, rates)
    return LabelsOnSets(
        read.values, read.sets, read.n_rows, shares, weights=read.weights
    )


def _rates_of(ids: Array, rates: Any) -> Array | None:
    if isinstance(rates, Mapping):
        if missing := [name for name in ids.tolist() if name not in rates]:
            raise ValueError(
                f"rates lacks the sets {show_values(missing)}. Give every set's share "
                "of positives."
            )
        shares = np.array([check_share(rates[name], "rates") for name in ids.tolist()])
        if (np.diff(shares) < 0).any() or shares[0] == shares[-1]:
            raise ValueError(
                f"The rates of {show_values(ids)} are {show_values(shares)}, which do "
                "not rise. Give shares that differ, and leave out order."
            )
        return shares
    are_rates = (
        rates is not None
        and ids.dtype.kind == "f"
        and (np.diff(np.r_[0, ids, 1]) >= 0).all()
        and (ids % 1).any()
    )
    return ids.astype(float) if are_rates else None
