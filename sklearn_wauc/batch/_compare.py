"""``evaluate --against``: comparing a model with other models and with columns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from .._core.types import Array
from .._evaluation import Comparison, interval_or_nan
from .._files import Chunk, FileOptions, Table, column_at, note
from .._labels import Labels
from .._reports import (
    column_as_scores,
    comparison_of,
    doubt_of_new_rows,
    last_time_learnt,
)
from .._tables import Column
from ._model import AppliedModel
from ._value import amounts_in, note_odd_amounts


@dataclass(frozen=True)
class Rivals:
    """The models and columns to compare a model with, and the comparison's options."""

    models: dict[str, AppliedModel]
    columns: list[str]
    by: str | None
    time: str | None
    value: str | None
    top: int | None

    @property
    def names(self) -> list[str]:
        """The columns that the comparison needs, besides the models' features."""
        return [*self.columns, *filter(None, [self.by, self.time, self.value])]

    def __bool__(self) -> bool:
        return bool(self.models or self.names or self.top)


def rivals_of(
    against: Sequence[Any], outcome: str | None, in_sample: bool
) -> tuple[dict[str, AppliedModel], list[str]]:
    """Split the values of ``--against`` into loaded models and column names.

    A string means a model if it names an existing file or ends in ``.wauc``.
    """
    models, columns = {}, []
    for place, each in enumerate(against, 2):
        if isinstance(each, str) and not (
            os.path.isfile(each) or each.endswith(".wauc")
        ):
            columns.append(each)
            continue
        name = os.fspath(each) if isinstance(each, str | PathLike) else f"model {place}"
        models[name] = AppliedModel(each, outcome, in_sample=in_sample)
        models[name].require_one_score("--against")
    return models, columns


def compared(
    applied: AppliedModel,
    scores: Array,
    rivals: Rivals,
    part: tuple[Table, Chunk],
    labels: Labels,
    options: FileOptions,
) -> Comparison:
    table, rows = part

    def column(name: str) -> Column:
        return column_at(rows, table.find([name])[0], name)

    def numbers(name: str) -> Column:
        return Column(
            name,
            amounts_in(rows.columns[table.find([name])[0]], name, applied, options),
        )

    every = {applied.name: scores}
    for name, other in rivals.models.items():
        other.require_same_positive(applied.target)
        own = (
            numbers(name).values
            if other.of_events
            else other.scored_whole(table, rows, options)[1]
        )
        every[name + " (again)" * (name in every)] = own
        doubt = doubt_of_new_rows(
            other.ranker, interval_or_nan(labels.compared(), own).low
        )
        if doubt and not other.is_training:
            note(f"for {name}, {doubt}")
    every |= (
        column_as_scores(numbers(name), labels, name == rivals.value)
        for name in rivals.columns
    )
    models = {
        n: (m.ranker, m.outcome)
        for n, m in ({applied.name: applied} | rivals.models).items()
    }
    by, time = (
        None if name is None else column(name) for name in (rivals.by, rivals.time)
    )
    value = None if rivals.value is None else numbers(rivals.value)
    if value is not None:
        note_odd_amounts(value.values)
    in_time = [
        m.ranker
        for m in (applied, *rivals.models.values())
        if not (m.is_training or m.of_events) and m.notes.get("time") == rivals.time
    ]
    until, settings = last_time_learnt(in_time), applied.reading(options)
    cut_offs = column(applied.of_events.time).keys[1] if applied.of_events else None
    return comparison_of(
        every, models, labels, by, time, value, rivals.top, until, settings, cut_offs
    )
