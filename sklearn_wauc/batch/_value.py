"""``--value``: the money at stake in each row."""

from typing import Any

import numpy as np
import pyarrow as pa

from .._core.types import Array
from .._evaluation import stakes_of
from .._files import FileOptions, note
from .._tables import (
    NUMBER,
    Faults,
    checked_cells,
    from_series,
    learn_schema,
    with_settings,
)
from ..review import ValueRanking, rank_by_value
from ._model import AppliedModel


def amounts_in(
    cells: Any, name: str, applied: AppliedModel, options: FileOptions
) -> Array:
    """Parse a column of amounts, in the format of training if it is also a feature."""
    column, known = from_series(cells, name), applied.schema.get(name, {})
    schema = with_settings(
        {name: known if known.get("kind") == NUMBER else {"kind": NUMBER}}, options
    )
    faults = Faults(
        in_file=lambda _, row: (
            f"In row {row + 1}, --value {name!r} holds {column.cell(row)}"
        )
    )
    return checked_cells(
        column, learn_schema({name: column}, schema, faults)[name], faults
    ).values.astype(float)


def by_value(
    applied: AppliedModel, scores: Array, amounts: Array, prior: Any = None
) -> ValueRanking:
    """Call `rank_by_value`, and log notes on the assumptions that it made."""
    if applied.is_of_bags:
        raise ValueError(
            "--value needs probabilities of rows, and this is a model of bags."
        )
    found = rank_by_value(
        applied.ranker,
        None,
        amounts,
        unlabeled_prior=prior,
        scores=scores,
        outcome=applied.outcome,
    )
    note_odd_amounts(amounts)
    if found.expected_loss is None:
        note(
            "the share of positives is unknown, so the probabilities are right only "
            "up to a factor. The rows are ranked, but no expected loss is written. For "
            "that, pass --unlabeled-prior, or fit with verdicts from "
            "'review --goal measure'."
        )
    return found


def note_odd_amounts(amounts: Array) -> None:
    if count := np.isnan(amounts).sum():
        note(f"{count:,} rows have no value, and count as the median of the others.")
    if count := np.sum((stakes_of(amounts) == 0) & (abs(amounts) > 0)):
        note(f"{count:,} values are refunds or the like by their sign, and count as 0.")


def column_of_stakes(found: ValueRanking, rows: Any = slice(None)) -> tuple[str, Any]:
    if found.expected_loss is None:
        return "priority", pa.array(found.priority[rows])
    return "expected_loss", pa.array(found.expected_loss[rows])
