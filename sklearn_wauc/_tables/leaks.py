"""Columns that copy the labels, as those filled in after the outcome do."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_curve

from .._core.curves import auc
from .._core.data import RowSet, deal_folds, thin
from .._core.types import Array
from .._core.weak import pool
from .._labels import Labels, has_bags
from .._utils.findings import Finding, finding
from .columns import Column
from .frames import column_of, names_of, rows_of
from .numbers import POINT

# All set by hand. A copy alone reaches this AUC, with under half the others' errors.
_LEAST_AUC, _SURE_AUC, _ERROR_RATIO = 0.85, 0.95, 2.0
# Or it is filled in for so many of one class, and for hardly any other row.
# That must be more than the others find with twice as many mistakes.
_LEAST_FILLED, _MOST_STRAY, _MORE_FOUND = 0.45, 0.005, 0.15
_APART = 1.8  # each class's distance from the cut, in its own spreads
_FEWEST_CASES, _MOST_CASES, _MOST_COLUMNS = 10, 1500, 1000
_FEW_VALUES, _MOST_LEAKS, _LEAST_OTHERS = 10, 5, 3
_TELLING_SIZE = 0.7  # an AUC


class _Cases(NamedTuple):
    """Some rows, each row's case (itself or its bag), and the cases' side and half."""

    rows: Array
    of_row: Array
    is_high: Array
    half: Array

    @property
    def sides(self) -> list[RowSet]:
        return [RowSet(np.flatnonzero(self.is_high == side)) for side in (True, False)]

    def pooled(self, values: Array) -> list[Array]:
        """A value for each case: of a bag, its highest and its lowest."""
        ends = [sign * pool(sign * values, self.of_row, "max") for sign in (1, -1)]
        return ends[: 1 + (len(self.rows) > len(self.is_high))]


class _Suspect(NamedTuple):
    auc: float
    name: str
    #: Whether its gaps, or one value, do that; and if one class is hardly filled
    #: in, the share of the other that is.
    is_plain: bool
    filled: float


def find_leaks(
    X: Any,
    labels: Labels,
    groups: Array | None = None,
    unused: Collection[str] = (),
    named: Collection[str] = (),
) -> list[Finding]:
    """Columns whose values or gaps tell the labels far beyond what the others can.

    The ``named`` columns are above suspicion, and the ``unused`` ones count for
    nothing.
    """
    names = names_of(X) or [f"x{k}" for k in range(X.shape[1])]
    found: dict[str | None, Finding] = {}
    for sides in labels.contrasts() if len(names) <= _MOST_COLUMNS else ():
        # Rows that are on both sides tell neither.
        contrast = [a[~np.isin(a.rows, b.rows)] for a, b in (sides, sides[::-1])]
        if min(map(len, contrast)) < _FEWEST_CASES:
            continue
        cases = _cases(contrast, labels, groups)
        table = rows_of(X, cases.rows)
        columns = {
            name: _as_numbers(column)
            for k, name in enumerate(names)
            if name not in unused
            and (column := column_of(table, k, name)).vectors is None
        }
        suspects = [_suspect(n, *columns[n], cases) for n in columns if n not in named]
        for leak in _beyond_the_others([*filter(None, suspects)], columns, cases):
            message = (
                f"Column {leak.name!r} alone gives the label away (AUC "
                f"{leak.auc:.3f}), "
                "far beyond the other columns, as one filled in after the outcome does."
            )
            found[leak.name] = finding("leak", leak.name, leak.auc, message)
    return list(found.values())


def _cases(contrast: list[RowSet], labels: Labels, groups: Array | None) -> _Cases:
    low, high = (thin(rows.rows, at_most=_MOST_CASES) for rows in contrast)
    leaders, every = np.r_[low, high], labels.units(np.arange(labels.n_rows))
    number = np.full(every.max() + 1, -1)
    number[every[leaders]] = np.arange(len(leaders))
    rows = np.flatnonzero(number[every] >= 0)
    is_high = np.arange(len(leaders)) >= len(low)
    half = deal_folds(leaders if groups is None else groups[leaders], is_high, 2)
    return _Cases(rows, number[every[rows]], is_high, half)


def _as_numbers(column: Column) -> tuple[Array, bool]:
    """Its numbers or else its categories' codes, with NaN for gaps; and which it is."""
    if column.values is not None:
        return np.clip(column.values.astype(float), -1e300, 1e300), True
    values, is_word, _ = column.numbers(POINT)
    if not is_word.any():
        return values, True
    keys, places = column.keys
    codes = np.unique(keys, return_inverse=True)[1][places]
    return np.where(column.is_missing, np.nan, codes), False


def _suspect(
    name: str, values: Array, are_numbers: bool, cases: _Cases
) -> _Suspect | None:
    is_gap, is_high = np.isnan(values), cases.is_high
    distinct, cells, counts = np.unique(values, return_inverse=True, return_counts=True)
    is_usual = cells == np.argmax(counts * ~np.isnan(distinct))
    plain = [is_gap, is_usual, is_gap | is_usual]
    by_value = []
    if not are_numbers or len(distinct) <= _FEW_VALUES:
        by_value = [_rates(cells, cases) > is_high[cases.of_row].mean()]
    by_plain, best = (_as_copy(marks, cases) for marks in (plain, by_value))
    for each in cases.pooled(np.nan_to_num(values)) if not by_value else ():
        lead = auc(each, *cases.sides) - 0.5
        if 0.5 + abs(lead) > _LEAST_AUC and _lie_apart(np.sign(lead) * each, is_high):
            best = max(best, 0.5 + abs(lead))
    # A value that only low rows have is often an honest cause. A filled gap seldom is.
    rates = np.r_[
        _shares_marked(plain, cases), _shares_marked([is_gap], cases)[:, ::-1]
    ]
    filled = rates[rates[:, 1] <= _MOST_STRAY, 0].max(initial=0)
    if max(by_plain, best) < _LEAST_AUC and filled < _LEAST_FILLED:
        return None
    strength = max(by_plain, best, 0.5 + filled / 2)
    return _Suspect(strength, name, by_plain > best - 0.02, filled)


def _shares_marked(marks: list[Array], cases: _Cases) -> Array:
    """For each mark and its opposite, its shares of the high and of the low cases."""
    pooled = [each for mark in marks for each in cases.pooled(1.0 * mark)]
    shares = [[m[cases.is_high].mean(), m[~cases.is_high].mean()] for m in pooled]
    return np.r_[shares, 1 - np.array(shares)].reshape(-1, 2)


def _as_copy(marks: list[Array], cases: _Cases) -> float:
    """The best AUC of a mark that seldom errs, or only one way, unlike a test."""
    hits, strays = _shares_marked(marks, cases).T
    aucs = 0.5 + (hits - strays) / 2
    is_copy = (aucs >= _SURE_AUC) | (np.minimum(1 - hits, strays) <= 2 * _MOST_STRAY)
    return float(aucs[is_copy].max(initial=0.5))


def _rates(cells: Array, cases: _Cases) -> Array:
    """For each row, the share of high rows with its value in the other half."""
    is_high, half = cases.is_high[cases.of_row], cases.half[cases.of_row]
    rates, size = np.zeros(len(cells)), cells.max() + 1
    for k in 0, 1:
        other = half != k
        hits = np.bincount(cells[other], is_high[other], size) + is_high.mean()
        counts = np.bincount(cells[other], minlength=size) + 1
        rates[~other] = (hits / counts)[cells[~other]]
    return rates


def _lie_apart(values: Array, is_high: Array) -> bool:
    """Whether few rows lie near the best cut. A cause of the label has many there."""
    order = np.argsort(values)
    place = np.argmax(np.cumsum(1 - 2 * is_high[order])[:-1])
    cut = values[order[place : place + 2]].mean()
    for distances in values[is_high] - cut, cut - values[~is_high]:
        near, middle = np.quantile(distances, [0.16, 0.5])
        if middle <= _APART * (middle - near):
            return False
    return True


def _beyond_the_others(
    suspects: list[_Suspect], columns: dict[str, tuple[Array, bool]], cases: _Cases
) -> list[_Suspect]:
    """The most suspects, strongest first, that each beat a forest of all the rest."""
    suspects = sorted(suspects, reverse=True)[: min(_MOST_LEAKS, len(columns) - 1)]
    fewest = min(map(len, cases.sides))
    while suspects:
        names = {suspect.name for suspect in suspects}
        others = [values for name, (values, _) in columns.items() if name not in names]
        scores = _forest_scores(others, cases)
        error = 1 - max(auc(scores, *cases.sides), 0.5)
        noise = np.sqrt(error * (1 - error) / fewest / 2)
        # Where the rest tell nothing, a column that tells all is more likely the cause.
        is_telling = error + 2 * noise < 0.5 and len(others) >= _LEAST_OTHERS
        fpr, tpr, _ = roc_curve(cases.is_high, scores)
        found = np.interp(2 * _MOST_STRAY, fpr, tpr) + 1 / np.sqrt(fewest)
        cleared = np.interp(2 * _MOST_STRAY, 1 - tpr[::-1], 1 - fpr[::-1])
        found = max(found, cleared)
        kept = [
            each
            for each in suspects
            if each.filled >= max(_LEAST_FILLED, found + _MORE_FOUND)
            or (
                each.auc >= _LEAST_AUC
                and (each.is_plain or is_telling)
                and error - 2 * noise > _ERROR_RATIO * (1 - each.auc + 0.5 / fewest)
            )
        ]
        if len(kept) == len(suspects):
            break
        suspects = kept
    return suspects


def _forest_scores(columns: list[Array], cases: _Cases) -> Array:
    """Each half of the cases is scored by trees of the other. Gaps rank highest."""
    ranks = (np.unique(values, return_inverse=True)[1] for values in columns)
    X = np.transpose([each for values in ranks for each in cases.pooled(1.0 * values)])
    scores = np.zeros(len(X))
    for k in 0, 1:
        is_known = cases.half != k
        if np.ptp(1 * cases.is_high[is_known]) if is_known.any() else False:
            forest = ExtraTreesClassifier(
                40, min_samples_leaf=2, max_features=0.3, random_state=0
            )
            forest.fit(X[is_known], cases.is_high[is_known])
            if not is_known.all():
                scores[~is_known] = forest.predict_proba(X[~is_known])[:, 1]
    return scores


def telling_sizes(labels: Labels) -> list[Finding]:
    """A bag's size is no column, yet any model of bags can lean on it."""
    if not has_bags(labels):
        return []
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
    return [finding("bag sizes", None, 0.5 + lead, message)]
