"""Reading ``flagged``: rows that an earlier rule made more likely to be labelled."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.data import RowSet, join, with_importance
from .._core.types import Array
from .._utils.wording import setting
from .checks import check_same_length, refuse_lazy
from .values import as_array, factorize, show_values

if TYPE_CHECKING:
    from .record import Labels

_MOST_CHANNELS = 50
_LEAST_NEGATIVES = 5  # a channel with fewer also uses its unlabeled rows as negatives


def channels_of(flagged: Any, n_rows: int) -> Array:
    """Return the number of the channel that flagged each row, or 0 if none did."""
    refuse_lazy(flagged, "flagged")
    values = as_array(flagged)
    if values.ndim != 1:
        raise ValueError(
            "flagged must hold True or False, or the name of a channel, for every row. "
            "For a column of your table, pass table[name]."
        )
    check_same_length("flagged", len(values), n_rows)
    names, places = factorize(values)
    if len(names) > _MOST_CHANNELS:
        raise ValueError(
            f"{setting('flagged')} has {len(names):,} different values, "
            f"{show_values(names)}. It should mark the rows that a rule singled "
            f"out, or name up to {_MOST_CHANNELS} sources of alerts. It cannot "
            "take the rule's scores."
        )
    numbers = np.array([k if name else 0 for k, name in enumerate(names, 1)])
    return numbers[places]


def with_flags(labeled: Labels, flagged: Any) -> Labels:
    """Return the labels with each row's channel, which is 0 for an unflagged row."""
    if flagged is None:
        return labeled
    channels = channels_of(flagged, labeled.n_rows)
    if not np.ptp(channels):
        return labeled
    labeled = replace(labeled, channels=channels)
    if not any(low and high for low, high in sides_by_channel(labeled)):
        raise ValueError(
            f"{setting('flagged')} only repeats the labels, so it can correct "
            "nothing. Flag every row that the rule singled out, and not just "
            "the positives."
        )
    return labeled


def sides_by_channel(labeled: Labels) -> list[tuple[RowSet, RowSet]]:
    """Return the (low, high) rows to compare within each channel.

    They come from the outer sets. If a channel has too few negatives, its unlabeled
    rows join the low side.
    """
    channels, sides = labeled.channels, []
    assert channels is not None
    for channel in np.unique(channels):
        low, *middle, high = (
            with_importance(rows[channels[rows.rows] == channel], 1)
            for rows in labeled.sets
        )
        if middle and low.mass.sum() < _LEAST_NEGATIVES:
            low = join([low, *middle])
        sides.append((low, high))
    return sides
