"""Finding the rows of one customer or one case, which give each other's labels away."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .._core.curves import auc
from .._core.data import RowSet, linked_units, thin
from .._core.types import Array
from .._labels import Labels
from .._tables import Column, is_id_name, names_an_owner
from .._utils.findings import Finding, finding
from .._utils.sklearn_private import take
from .._utils.wording import either
from .copies import (
    MOST_COLUMNS,
    cell_keys,
    chance_of_a_match,
    columns_of_table,
    equal_rows,
    units_of,
)
from .similar_texts import holds_sentences, similar_texts


class Bar(NamedTuple):
    """What makes rows a group: so many groups, whose labels alone reach this AUC.

    Each class must be spread over a third as many.
    """

    n_groups: int
    auc: float


# A category also tells the label, but its values come again in new rows. So the less
# a column looks like a customer's, the more it must tell. All were set by hand.
_OWNER_ID, _OWNER = Bar(4, 0.53), Bar(8, 0.53)
_WITH_ATTRIBUTES, _ANY_COLUMN = Bar(8, 0.72), Bar(20, 0.88)
_TEXTS, _TWINS = Bar(8, 0.55), Bar(8, 0.85)  # among all rows, and those with a twin
_LEAST_Z, _MOST_TWINS = 4.0, 5
_OVER_NEIGHBOURS = 0.15  # in AUC: what equal numbers tell beyond the next ones
_MOST_PAIRED, _MOST_JUDGED, _OVER_CHANCE = 5, 3000, 1.5


class Entities(NamedTuple):
    """A number for each row, which is equal for the rows of one entity."""

    groups: Array
    findings: list[Finding]


class _Candidate(NamedTuple):
    bar: Bar
    positions: tuple[int, ...]
    told: float


def grouping_finding(kind: str, column: str | None, told: float, rows: str) -> Finding:
    message = (
        f"{rows} tend to have the same label: knowing the others predicts a "
        f"row's label with an AUC of {told:.2f}. So they stay in one fold "
        "of the cross-validation, and the printed AUC is for new ones. To "
        "overrule this, pass "
        + either(
            "groups= or groups=False.",
            "--group COLUMN or --no-group.",
        )
    )
    return finding(kind, column, told, message)


def find_entities(X: Any, labels: Labels, rows: Array | None = None) -> Entities | None:
    """By the column that best shows them, and by texts that nearly repeat.

    Only the ``rows`` are searched, but all of X's are numbered.
    """
    contrasts = labels.contrasts()
    if not contrasts or np.prod(np.shape(X)[1:]) > MOST_COLUMNS:
        return None
    rows = np.arange(labels.n_rows) if rows is None else rows
    table = X if len(rows) == labels.n_rows else take(X, rows)
    if not (columns := columns_of_table(table)):
        return None
    copies = units_of(table, labels.set_of_row[rows])
    every_sides = [_sides(sides, labels.n_rows, rows, copies) for sides in contrasts]
    links, findings = [], []
    is_text = list(map(holds_sentences, columns))
    for column in (c for c, text in zip(columns, is_text, strict=True) if text):
        similar = similar_texts(column)
        is_twin = np.bincount(similar)[similar] > 1
        told, of_twins = max(
            (_told(similar, sides, _TEXTS), _told(similar, sides * is_twin, _TWINS))
            for sides in every_sides
        )
        if told and of_twins:
            links.append(labels.n_rows + np.arange(labels.n_rows))
            links[-1][rows] = similar
            what = f"Rows with nearly the same text in column {column.name!r}"
            findings.append(grouping_finding("near copies", column.name, told, what))
    others = {k: column for k, column in enumerate(columns) if not is_text[k]}
    found = [each for sides in every_sides for each in _candidates(others, sides)]
    if found:
        best = max(
            found, key=lambda each: (each.bar.auc < _WITH_ATTRIBUTES.auc, each.told)
        )
        names = [columns[k].name for k in best.positions]
        links.append(_groups_of(columns_of_table(X, best.positions) or []))
        what = f"Rows with the same {' and '.join(map(repr, names))}"
        findings.append(grouping_finding("groups", names[0], best.told, what))
    return Entities(linked_units(links), findings) if links else None


def _sides(contrast: list[RowSet], n_rows: int, rows: Array, copies: Array) -> Array:
    """+1 for high rows and -1 for low ones. Copies share a fold, so count once."""
    sides = np.zeros(n_rows, dtype=int)
    sides[contrast[0].rows], sides[contrast[1].rows] = -1, 1
    sides = sides[rows]
    is_first = np.zeros(len(rows), dtype=bool)
    is_first[np.unique(3 * copies + sides, return_index=True)[1]] = True
    return sides * is_first


def _groups_of(columns: list[Column]) -> Array:
    """Rows with equal cells. A gap, or a filler that many rows have, is no entity."""
    keys = sum(cell_keys(column, k) for k, column in enumerate(columns))
    one = (
        columns[0].codes if len(columns) == 1 else keys
    )  # which keeps numbers in order
    _, groups, sizes = np.unique(one, return_inverse=True, return_counts=True)
    is_blank = sizes[groups] > max(len(groups) / 4, 3 * np.median(sizes))
    for column in columns:
        is_blank |= (
            column.is_missing if column.values is None else np.isnan(column.values)
        )
    return np.where(is_blank, -1 - np.arange(len(groups)), groups)


def _candidates(columns: dict[int, Column], sides: Array) -> Iterator[_Candidate]:
    rows = np.flatnonzero(sides)
    groups = {k: _groups_of([column])[rows] for k, column in columns.items()}
    sides, chances = sides[rows], {k: chance_of_a_match(g) for k, g in groups.items()}
    repeated = sorted(filter(chances.get, chances), key=chances.__getitem__)
    for k in repeated:
        column, bar = columns[k], _ANY_COLUMN
        is_id, is_varied = is_id_name(column.name), groups[k].max() > len(rows) / 4
        if names_an_owner(column.name) or (is_id and is_varied):
            bar = _OWNER_ID if is_id else _OWNER
        elif not _told(groups[k], sides, _WITH_ATTRIBUTES):
            continue
        elif is_id or _count_attributes(k, groups, chances) >= 2:
            bar = _WITH_ATTRIBUTES
        is_ordered = column.values is not None and not is_id and bar != _OWNER
        if told := _told(groups[k], sides, bar, is_ordered):
            yield _Candidate(bar, (k,), told)
    # A customer with no id shows in values that go together more than chance explains.
    for a, b in combinations(repeated[:_MOST_PAIRED], 2):
        both = _groups_of([columns[a], columns[b]])[rows]
        chance = chance_of_a_match(both)
        go_together = _OVER_CHANCE * chances[a] * chances[b] < chance < 0.9 * chances[a]
        if go_together and (told := _told(both, sides, _ANY_COLUMN)):
            alone = max(_told_by_the_rest(groups[k], both, sides > 0) for k in (a, b))
            if told > alone + _OVER_NEIGHBOURS:
                yield _Candidate(_ANY_COLUMN, (a, b), told)


def _told_by_the_rest(groups: Array, parts: Array, is_high: Array) -> float:
    """The AUC of the labels in the other parts of a row's group, where it has any."""
    groups, parts = (np.unique(v, return_inverse=True)[1] for v in (groups, parts))
    highs, counts = (
        np.bincount(groups, v)[groups] - np.bincount(parts, v)[parts]
        for v in (is_high, np.ones(len(groups)))
    )
    pair = [
        RowSet(np.flatnonzero((counts > 0) & (is_high == s))) for s in (True, False)
    ]
    return auc(highs / np.maximum(counts, 1), *pair) if all(pair) else 0.5


def _count_attributes(
    k: int, groups: dict[int, Array], chances: dict[int, float]
) -> int:
    """The other columns that vary, but hardly among the rows of one group of k."""
    order = np.argsort(groups[k], kind="stable")
    is_same = np.diff(groups[k][order]) == 0
    return sum(
        np.mean(np.diff(other[order])[is_same] == 0) > 0.9
        for j, other in groups.items()
        if j != k and chances[j] < 0.6
    )


def _told(groups: Array, sides: Array, bar: Bar, is_ordered: bool = False) -> float:
    """The AUC of each row's mean label among the rest of its group; 0 below the bar.

    If the groups' numbers are ordered, that must be far more than the next ones tell.
    """
    is_used = (groups >= 0) & (sides != 0)
    groups, is_high = groups[is_used], sides[is_used] > 0
    pair = [
        RowSet(thin(np.flatnonzero(is_high == side), at_most=_MOST_JUDGED))
        for side in (True, False)
    ]
    if not all(pair):
        return 0.0
    groups = np.unique(groups, return_inverse=True)[1]
    counts, highs = np.bincount(groups), np.bincount(groups, is_high)
    fewest = min(side.sum() ** 2 / (side @ side) for side in (highs, counts - highs))
    if len(counts) < bar.n_groups or fewest < bar.n_groups / 3 or counts.max() < 2:
        return 0.0
    told = auc((highs[groups] - is_high + is_high.mean()) / counts[groups], *pair)
    # Rows with a blank are told nothing, and rows that are alone add no noise.
    covered = np.sqrt(np.prod([is_used[sides == side].mean() for side in (-1, 1)]))
    noise = np.sqrt(
        sum(1 / len(rows) for rows in pair) * np.mean(counts[groups] > 1) / 12
    )
    if (told - 0.5) * covered < bar.auc - 0.5 or told - 0.5 < _LEAST_Z * noise:
        return 0.0
    if is_ordered:
        beside = (np.convolve(v, [1, 0, 1], "same") for v in (highs, counts))
        if told < auc(np.divide(*beside)[groups], *pair) + _OVER_NEIGHBOURS:
            return 0.0
    return told


def copies_and_twins(X: Any) -> Array:
    """One number for the rows that are near copies, or have nearly the same text."""
    texts = filter(holds_sentences, columns_of_table(X) or ())
    keys = np.unique(equal_rows(X)[0], return_inverse=True)[1]
    links = [units_of(X, np.zeros(X.shape[0], int)), *map(similar_texts, texts)]
    # Rows that are equal but for their ids, unless that is just a common kind of row.
    is_kind = np.bincount(keys)[keys] > _MOST_TWINS
    return linked_units(
        [*links, np.where(is_kind, len(keys) + np.arange(len(keys)), keys)]
    )
