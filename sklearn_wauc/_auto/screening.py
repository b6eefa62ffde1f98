"""Check a training table for entities and leaks, and fit an encoder without the leaks.

An *entity*, such as a customer, has several rows, which must stay in one fold.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._core.types import Array
from .._engine import Sample
from .._folds import find_entities
from .._labels import Labels, number_groups
from .._tables import (
    CATEGORY,
    DATE,
    TableEncoder,
    column_of,
    columns_named_in,
    dates_in,
    find_leaks,
    names_of,
    schema_of,
    telling_sizes,
)
from .._utils.findings import Finding, finding
from .._utils.wording import how_to_keep_a_leak, setting
from .encoding import fit_encoder, is_ours, reads_raw
from .settings import BlendSettings

# A column is a group id if it covers at least `_FEWEST_IDS` groups, and its values and
# those groups each number at least `_OWN_SHARE` of the distinct (value, group) pairs.
# Neither value was tuned.
_FEWEST_IDS, _OWN_SHARE = 4, 0.8


class Screened(NamedTuple):
    encoder: Any
    #: Each row's group id, as given by the user or as detected.
    groups: Array | None
    findings: list[Finding]


def screen_table(
    table: Any, labels: Labels, groups: Any, sample: Sample, settings: BlendSettings
) -> Screened:
    """Fit the encoder, leaving out the columns that leak labels or identify groups.

    Groups are detected only if the user gave neither ``groups`` nor a splitter or
    splits.
    """
    encoder = fit_encoder(table, sample, settings)
    numbers, findings = number_groups(groups, labels.n_rows), telling_sizes(labels)
    may_seek = groups is None and settings.deals_folds
    if may_seek and (found := find_entities(table, labels, sample.rows)):
        numbers, findings = found.groups, findings + found.findings
    is_auto = isinstance(settings.encoder, str) and not sparse.issparse(table)
    if not (is_auto or is_ours(encoder)) or reads_raw(settings.members):
        return Screened(encoder, numbers, findings)
    unused = [] if encoder is None else {*encoder.kinds_} - {*schema_of(encoder)}
    named = [] if encoder is None else columns_named_in(encoder)
    if isinstance(settings.monotonic_cst, Mapping):
        named += list(settings.monotonic_cst)
    elif settings.monotonic_cst is not None:
        names = names_of(table) or [f"x{k}" for k in range(table.shape[1])]
        named += list(compress(names, np.ravel(settings.monotonic_cst)))
    leaks = leaks_to_leave_out(table, labels, numbers, unused, named)
    kinds = (
        {} if encoder is None else {n: encoder.kinds_[n] for n in schema_of(encoder)}
    )
    leaks += _copies_of_known_at(table, encoder, kinds, labels, leaks)
    ids = [n for n in ids_of_groups(table, kinds, labels, numbers) if n not in named]
    if names := [*(str(leak["column"]) for leak in leaks), *ids]:
        without = TableEncoder() if encoder is None else clone(encoder)
        without.set_params(
            drop=[*(() if without.drop is None else without.drop), *names]
        )
        encoder = fit_encoder(table, sample, replace(settings, encoder=without))
    return Screened(encoder, numbers, findings + leaks)


def _copies_of_known_at(
    table: Any,
    encoder: Any,
    kinds: Mapping[str, str],
    labels: Labels,
    leaks: list[Finding],
) -> list[Finding]:
    """Return a leak finding for each date column that repeats ``known_at``.

    The date on which an outcome became known is not available at prediction time.
    """
    if labels.known_at is None or labels.times is None:
        return []
    high, found = labels.sets[-1].rows, []
    high = high[labels.known_at[high] > labels.times.values[high]]
    left_out = {leak["column"] for leak in leaks}
    for name, kind in kinds.items():
        if kind == DATE and len(high) and name not in left_out:
            values = dates_in(encoder, table, name).values
            if np.mean(values[high] == labels.known_at[high]) > 0.5:
                message = (
                    f"Column {name!r} holds the same dates as {setting('known_at')}, "
                    "which are not known in time. So it is left out."
                )
                found.append(finding("leak", name, 1.0, message))
    return found


def ids_of_groups(
    table: Any, kinds: Mapping[str, str], labels: Labels, groups: Array | None
) -> list[str]:
    """Return the categorical columns that merely identify the groups or the bags."""
    groups = labels.units(np.arange(labels.n_rows)) if groups is None else groups
    found: list[str] = []
    if len(np.unique(groups)) == len(groups):
        return found
    for position, name in enumerate(names_of(table) or ()):
        if kinds.get(name) == CATEGORY:
            column = column_of(table, position, name)
            values, owners = (
                np.unique(each[~column.is_missing], return_inverse=True)[1]
                for each in (column.codes, groups)
            )
            n_values, n_owners = (each.max(initial=0) + 1 for each in (values, owners))
            # The match need not be exact: a few groups may share an id, or spell theirs
            # in several ways.
            n_pairs = len(np.unique(values * n_owners + owners))
            if n_owners >= _FEWEST_IDS and n_pairs * _OWN_SHARE <= min(
                n_values, n_owners
            ):
                found.append(name)
    return found[: len(kinds) - 1]


def leaks_to_leave_out(
    table: Any, labels: Labels, groups: Array | None, unused: Any, named: Any
) -> list[Finding]:
    """Run `find_leaks`, and add to each message how to keep the column anyway."""
    return [
        finding(
            leak["kind"],
            leak["column"],
            leak["value"],
            leak["message"] + how_to_keep_a_leak(),
        )
        for leak in find_leaks(table, labels, groups, unused, named)
    ]
