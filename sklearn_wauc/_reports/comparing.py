"""From the arguments of a comparison to its scores, parts and stakes."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .._core.types import Array
from .._evaluation import (
    Comparison,
    compare_scores,
    interval_or_nan,
    periods_in,
    risk_of,
    stakes_of,
    subgroups_of,
)
from .._labels import Labels, Times
from .._tables import (
    DATE,
    POINT,
    Column,
    TableEncoder,
    read_amounts,
    read_times,
    time_format_of,
)


def column_as_scores(
    column: Column, labels: Labels, is_money: bool = False
) -> tuple[str, Array]:
    """Its name and its numbers, turned round if the low ones are clearly riskier."""
    values = read_amounts(None, column, len(column))
    if is_money:
        return column.name, stakes_of(values)
    if np.isnan(values).all():
        raise ValueError(f"Column {column.name!r} has no number to rank by.")
    values = np.where(np.isnan(values), np.nanmedian(values), values)
    is_reversed = interval_or_nan(labels.compared(), values).high < 0.5
    return (
        (f"{column.name} (low first)", -values)
        if is_reversed
        else (column.name, values)
    )


def comparison_of(
    scores: Mapping[str, Array],
    models: Mapping[str, tuple[Any, int | None]],
    labels: Labels,
    by: Column | None,
    time: Column | None,
    value: Column | None,
    top: int | None,
    known_until: float = -np.inf,
    settings: TableEncoder | None = None,
    cut_offs: Array | None = None,
) -> Comparison:
    """``models`` has the ranker and outcome behind those scores that are a model's.

    Rows up to the time ``known_until`` are not judged.
    """
    judged = np.ones(labels.n_rows, bool)
    periods, subgroups, stakes, priorities = {}, {}, None, {}
    if time is not None:
        known = time_format_of(time, settings := settings or TableEncoder())
        times = Times(read_times(time, known, settings), known["kind"] == DATE)
        periods, judged = periods_in(times), times.values > known_until
        if not judged.any():
            raise ValueError(
                f"A model learnt from rows up to {times.shown(known_until)}, and no "
                "row here is later, so it would look too good. Compare on later rows."
            )
    if by is not None:
        (keys, places), (numbers, is_word, _) = by.keys, by.numbers(POINT)
        written = {
            key: text.strip()
            for key, text in zip(keys[::-1], by.spellings[0][::-1], strict=True)
        }
        names = np.array([key and written[key] for key in keys])[places]
        subgroups = subgroups_of(
            names, None if is_word.any() else numbers.astype(float)
        )
    if value is not None:
        stakes = stakes_of(read_amounts(None, value, labels.n_rows))
        for name, (ranker, outcome) in models.items():
            with suppress(ValueError):  # it has no probabilities
                priorities[name] = (
                    risk_of(ranker, None, outcome)[0](scores[name]) * stakes
                )
    return compare_scores(
        scores, labels, judged, top, periods, subgroups, stakes, priorities, cut_offs
    )


def last_time_learnt(rankers: Iterable[Any]) -> float:
    """Of the rows that any of them learnt from, where it was given their times."""
    owners = (getattr(ranker, "estimator_", ranker) for ranker in rankers)
    return max((getattr(o, "_last_time_", -np.inf) for o in owners), default=-np.inf)
