"""Columns that alone give the label away, as those filled in after it do."""

from typing import Any

import numpy as np

from .._core.curves import auc
from .._core.data import RowSet, thin
from .._core.types import Array
from .._labels import Labels, LabelsOnBags, has_bags
from .encoder import read_for, schema_of
from .findings import Finding, finding
from .frames import rows_of

_LEAK_AUC = 0.98  # a column that reaches it alone earns a warning; set by hand
_FEWEST_ROWS, _MOST_ROWS = 10, 10_000  # of each set
_BINS = 20
_TELLING_SIZE = 0.7  # an AUC; set by hand


def leaks_in(encoder: Any, X: Any, codes: Array) -> list[Finding]:
    """Each column ranks by its values, or by their rates of positives in other rows."""
    sets = [np.flatnonzero(codes == code) for code in (codes.min(), codes.max())]
    if min(map(len, sets)) < _FEWEST_ROWS or codes.min() == codes.max():
        return []
    low, high = (thin(rows, at_most=_MOST_ROWS) for rows in sets)
    is_high = np.r_[0 * low, 1 + 0 * high]
    sides = [RowSet(np.flatnonzero(is_high == side)) for side in (1, 0)]
    table = read_for(encoder, rows_of(X, np.r_[low, high]), embeds=False)
    half, leaks = np.arange(len(is_high)) % 2, []
    for name in schema_of(encoder):
        found = []
        if name in table.columns:
            cells = np.unique(table.columns[name].codes, return_inverse=True)[1]
        elif table.values[name].ndim > 1:
            continue
        else:
            values = np.nan_to_num(table.values[name].astype(float), nan=-np.inf)
            found.append(abs(auc(values, *sides) - 0.5) + 0.5)
            cuts = np.sort(values)[:: max(len(values) // _BINS, 1)]
            cells = cuts.searchsorted(values) + cuts.searchsorted(values, "right")
        rates = np.zeros(len(cells))
        for k in 0, 1:
            size, other = cells.max() + 1, half != k
            hits = np.bincount(cells[other], is_high[other], size) + is_high.mean()
            rates[~other] = (hits / (np.bincount(cells[other], minlength=size) + 1))[
                cells[~other]
            ]
        if (best := max([*found, auc(rates, *sides)])) >= _LEAK_AUC:
            message = (
                f"Column {name!r} alone gives the label away (AUC {best:.3f}). If it "
                "is known only after the outcome, leave it out (--drop)."
            )
            leaks.append(finding("leak", name, best, message))
    return leaks


def leaks_of_labels(encoder: Any, X: Any, labels: Labels) -> list[Finding]:
    """`leaks_in` the columns, and for bags in their sizes too."""
    found = leaks_in(encoder, X, labels.row_codes)
    return found + _telling_sizes(labels) if has_bags(labels) else found


def _telling_sizes(labels: LabelsOnBags) -> list[Finding]:
    """A bag's size is no column, yet a model of bags can lean on it."""
    sizes = np.bincount(labels.bags.bag_of_row)[labels.bags.bag_of_row]
    low, high = labels.per_case().outer
    lead = abs(auc(sizes, high, low) - 0.5)
    noise = np.sqrt((1 / len(low) + 1 / len(high)) / 12)
    if lead <= max(_TELLING_SIZE - 0.5, 3 * noise):
        return []
    message = (
        f"The number of rows alone ranks the bags (AUC {0.5 + lead:.3f}). If a bag "
        "grew or stopped because of its outcome, the printed AUC is too high: keep "
        "only the rows from before that."
    )
    return [finding("leak", None, 0.5 + lead, message)]
