"""The columns that ``score`` and ``review`` write."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import pyarrow as pa

from .._files import Chunk, Table, as_text, is_text
from ._reasons import Explainer

#: Three Arrow tables of the same rows: the columns to write, the parsed features, and
#: the features' original cells.
Batch = tuple[Any, Any, Any]


def carried(
    table: Table, chunk: Chunk, names: list[str], added: Iterable[str]
) -> dict[str, Any]:
    """Return the input columns to copy to the output, refusing names in ``added``."""
    for name in set(names) & set(added):
        raise ValueError(
            f"A column to write is named {name!r}, as a new column is. Rename it, or "
            "choose others with --id and --keep."
        )
    columns = (chunk.columns[position] for position in table.find(names))
    return {
        n: as_text(c, n) if is_text(c) else c
        for n, c in zip(names, columns, strict=True)
    }


def as_written(table: Table, chunk: Chunk, names: list[str]) -> Any:
    """Return the features' original cells, which the reasons quote."""
    return pa.table([chunk.columns[k] for k in table.find(names)], names=names)


def check_counts(**counts: Any) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, Integral) and int(count) > 0):
            raise ValueError(f"{name} must be a whole number from 1; got {count!r}.")


def reason_names(count: int | None) -> list[str]:
    return [f"reason_{k + 1}" for k in range(count or 0)]


def with_reasons(batch: Batch, explainer: Explainer, count: int | None) -> Any:
    """Return the batch's output table, with ``count`` columns of reasons appended."""
    output, X, cells = batch
    if not count:
        return output
    texts = {n: as_text(cells[n].combine_chunks(), n) for n in cells.column_names}
    for name, column in explainer.reasons(X, texts, count).items():
        output = output.append_column(name, column)
    return output
