"""Labels on bags: their training objective, and the evaluation of bag scores."""

from dataclasses import dataclass, replace
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from .._core.data import RowSet, semi_supervised_terms
from .._core.types import Array
from .._core.weak import WitnessedBags, balanced, pool
from .bags import Bags, read_bags
from .checks import check_scores, check_weights
from .corrections import SUPERVISED_WEIGHT
from .judging import ComparedRows
from .origins import relative_chances
from .periods import Times
from .record import Labels
from .rows import group_by_label


@dataclass(frozen=True)
class LabelsOnBags(Labels):
    """Labels of rows that come in bags. In evaluation, a row has its bag's score."""

    bags: Bags

    are_of_single_rows = False

    def units(self, rows: Array) -> Array:
        return self.bags.bag_of_row[rows]

    def supervision(self, *_: Any, **__: Any) -> WitnessedBags:
        sets, bag_of_row = self.sets, self.bags.bag_of_row
        if self.given_times is not None:
            chances = relative_chances(self, *self.per_case().outer)
            sets = [sets[0].scaled(chances[sets[0].rows]), *sets[1:]]
        supervision = WitnessedBags(
            sets,
            semi_supervised_terms(len(sets), SUPERVISED_WEIGHT),
            bag_of_row,
            shares_in_bags(self.weights, bag_of_row),
            (self.codes[0], self.codes[-1]),
        )
        if self.bags.ids is None:
            supervision.units = None
        return supervision

    def compared(self) -> ComparedRows:
        found = self.per_case().compared()
        if self.bags.ids is None:
            return found
        what, basis = (
            text.replace("rows", "bags") for text in (found.what, found.basis)
        )
        return replace(found, what=what, basis=basis)

    def auc_of_rows(self, scores: Array) -> float:
        """Return the bags' AUC under max or mean pooling, whichever is higher."""
        tested = [rows[~np.isnan(scores[rows.rows])] for rows in self.sets]
        return self.supervision().judge(tested, np.nan_to_num(scores))

    def per_case(self) -> Labels:
        """Keep only the first row of each bag, as a bag's rows are not independent."""
        sets = self.sets
        if self.bags.ids is not None:
            firsts = (np.unique(self.units(s.rows), return_index=True)[1] for s in sets)
            sets = [RowSet(s.rows[k]) for s, k in zip(sets, firsts, strict=True)]
        shared: dict[str, Any] = {
            "pooled_share": self.pooled_share,
            "groups": self.groups,
        }
        return Labels(self.values, sets, self.n_rows, **shared)

    def for_splitter(self) -> Array | None:
        if self.bags.ids is None:
            return None
        return np.c_[self.bags.label_of_bag[self.bags.bag_of_row], self.bags.bag_of_row]

    def case_times(self, times: Times) -> Times:
        """Give each row its bag's latest time, as only a complete bag can be scored."""
        bag_of_row = self.bags.bag_of_row
        return times._replace(values=pool(times.values, bag_of_row, "max")[bag_of_row])

    def case_scores(self, scores: Array) -> Array:
        return self.pooled(scores, "mean")

    def pooled(self, scores: Array, pooling: str) -> Array:
        """Give each row its bag's score, or NaN if a weighted row in the bag is NaN."""
        bag_of_row, is_unknown = self.bags.bag_of_row, np.isnan(scores)
        pooled = pool(
            np.where(is_unknown, 0, scores), bag_of_row, pooling, self.weights
        )
        pooled[pool(is_unknown, bag_of_row, "max", self.weights) > 0] = np.nan
        return pooled[bag_of_row]


def read_labels_on_bags(
    y: Any,
    sample_weight: Any = None,
    is_balanced: bool = True,
    keeps_sizes: bool = True,
) -> LabelsOnBags:
    """Parse a y of [bag label, bag id].

    If ``is_balanced``, all bags get the same total weight. If ``keeps_sizes``, the
    sample weights are normalised by `shares_in_bags`, so they no longer count as copies
    of a row.
    """
    bags = read_bags(y)
    weights = check_weights(sample_weight, len(bags.bag_of_row))
    if bags.ids is not None and weights is not None and keeps_sizes:
        weights = shares_in_bags(weights, bags.bag_of_row)
    plain = group_by_label(bags.labels, bags.label_of_bag[bags.bag_of_row], weights)
    sets = plain.sets
    if bags.ids is not None and is_balanced:
        sets = balanced(sets, bags.bag_of_row)
    return LabelsOnBags(plain.values, sets, plain.n_rows, bags, weights=weights)


def shares_in_bags(weights: Array | None, bag_of_row: Array) -> Array:
    """Rescale the weights to sum, in each bag, to its number of weighted rows.

    Rows have no weights at prediction time. If weights changed a bag's size, class
    weights would leak the label through that size.
    """
    if weights is None:
        return np.ones(len(bag_of_row))
    sizes, totals = (
        np.bincount(bag_of_row, v)[bag_of_row] for v in (weights > 0, weights)
    )
    return (weights * sizes / np.where(totals, totals, 1)).round(6)


def by_bag(
    bags: Bags, columns: list[ArrayLike], pooling: str, sample_weight: ArrayLike | None
) -> tuple[Labels, list[Array]]:
    """Return the labels of the bags, and each column of scores pooled by bag.

    If y has no ids, each row is a bag.
    """
    n_rows = len(bags.bag_of_row)
    weights = check_weights(sample_weight, n_rows)
    pooled = [
        pool(check_scores(s, n_rows), bags.bag_of_row, pooling, weights)
        for s in columns
    ]
    if weights is not None and bags.ids is not None:
        weights = np.bincount(bags.bag_of_row, weights) > 0
    return group_by_label(bags.labels, bags.label_of_bag, weights).require_two(), pooled


def has_bags(labels: Labels) -> TypeGuard[LabelsOnBags]:
    """Return whether y had bag ids. Without them, each row is a bag of its own."""
    return isinstance(labels, LabelsOnBags) and labels.bags.ids is not None
