"""Checking a training file for groups of related rows and for label leakage.

This runs before any estimator is fitted, because only here are the id columns
available, and only here is it known which columns the user named explicitly.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from .._auto import ids_of_groups, labels_of_all, leaks_to_leave_out
from .._folds import find_entities
from .._labels import (
    Labels,
    number_groups,
    read_labels,
    read_labels_on_bags,
    read_labels_on_sets,
    read_marked_labels,
    read_outcomes,
    refuse_unlike_classes,
)
from .._tables import DROPPED, IDENTIFIER, name_key, telling_sizes
from ._label_columns import LabelColumns, read_keys
from ._training_data import ColumnRoles, TrainingData


def screened(
    read: TrainingData,
    target: LabelColumns,
    roles: ColumnRoles,
    directed: Sequence[str],
) -> TrainingData:
    """Return the training data with detected groups, and without leaking columns.

    Columns that only identify a group are dropped too. ``directed`` names the columns
    with a monotonic constraint, which are kept, like all whose type the user gave.
    """
    if (labels := _labels_of(read, target)) is None:
        return read
    X, with_ids, findings = read.X, _with_ids(read, target), telling_sizes(labels)
    groups = number_groups(read.marks.get("groups"), labels.n_rows)
    if "groups" not in read.marks and (found := find_entities(with_ids, labels)):
        groups, findings = found.groups, findings + found.findings
        # Add the id column to X, not as a feature, so that the estimator detects the
        # same groups.
        for name in {f["column"] for f in found.findings} - {*X.column_names}:
            X = X.append_column(name, with_ids[name])
    given = [
        *roles.number,
        *roles.text,
        *roles.date,
        *roles.free_text,
        roles.time,
        *directed,
    ]
    keys = {name_key(name) for name in given if name}
    named = [name for name in read.X.column_names if name_key(name) in keys]
    leaks = leaks_to_leave_out(read.X, labels, groups, (), named)
    kinds = {
        n: kind
        for kind, of in read.columns.items()
        for n in of
        if n in read.X.column_names
    }
    ids = [n for n in ids_of_groups(read.X, kinds, labels, groups) if n not in named]
    names = list(dict.fromkeys([*(str(leak["column"]) for leak in leaks), *ids]))
    shown = {each["column"] for each in findings}  # the estimator finds groups by these
    columns = {
        kind: [n for n in of if n not in names] for kind, of in read.columns.items()
    }
    columns[IDENTIFIER] += ids
    columns[DROPPED] += [name for name in names if name not in ids]
    return replace(
        read,
        X=X.drop_columns([n for n in names if n not in shown]),
        groups=groups,
        columns=columns,
        findings=findings + leaks,
    )


def _labels_of(read: TrainingData, target: LabelColumns) -> Labels | None:
    """Return the labels for the checks, or ``None`` if they are all of one kind."""
    if target.each:
        refuse_unlike_classes(read.y)
        each = [read_labels(codes) for codes in read_outcomes(read.y).codes.T]
        each = [labels for labels in each if len(labels.sets) > 1]
        return labels_of_all(each, np.zeros(len(read.y), int)) if each else None
    if target.set:
        return read_labels_on_sets(read.y, None, None)
    labels = read_labels_on_bags(read.y)
    if len(labels.sets) < 2:
        return None
    return (
        labels
        if target.bag
        else read_marked_labels(read.y, None, read.marks.get("reviewed"))
    )


def _with_ids(read: TrainingData, target: LabelColumns) -> pa.Table:
    table = read.X
    for name in [*read.ids, *read.columns[IDENTIFIER]]:
        if name != target.bag and all(part.has(name) for part, _ in read.parts):
            keys = np.concatenate([read_keys(*part, name) for part in read.parts])
            table = table.append_column(name, pa.array(keys, pa.string()))
    return table
