"""``sklearn-wauc score``"""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ..preprocessing._shared import name_key
from ._model import SavedModel
from ._reading import open_table
from ._table import Table, as_text, is_text
from ._writing import refuse_overwriting, writer_for


def run(options: Namespace) -> None:
    write = writer_for(options.out, options.verbatim)
    refuse_overwriting(options.out, options.data, options.model)
    saved = SavedModel(options.model)
    with open_table(options, saved.features + (options.id or saved.ids)) as table:
        present = set(map(name_key, table.names))
        likely = [name for name in saved.likely_ids if name_key(name) in present]
        ids = list(dict.fromkeys(options.id or saved.ids + likely))
        if "score" in ids:
            raise ValueError(
                "An id column is named 'score', as the new column is. Rename it, or "
                "choose others with --id."
            )
        batches = _batches(saved, table, ids, options)
        write(batches if options.top is None else _best(batches, options.top))


def _batches(
    saved: SavedModel, table: Table, ids: list[str], options: Namespace
) -> Iterator[Any]:
    """Arrow tables of ids and scores; one even if there are no rows."""
    positions, start = table.find(ids), 0
    numbered = options.top is not None and not ids
    names = [*ids, *["row"] * numbered, "score"]
    for chunk, scores in saved.scored(table, options.decimal):
        columns = [chunk.columns[position] for position in positions]
        columns = [as_text(c, "") if is_text(c) else c for c in columns]
        rows = start + 1 + np.arange(len(scores))
        yield pa.table([*columns, *[rows] * numbered, scores], names=names)
        start += len(scores)
    if not start:
        blank = [pa.array([], pa.string())] * (len(names) - 1)
        yield pa.table([*blank, np.zeros(0)], names=names)


def _best(batches: Iterable[Any], count: int) -> Iterator[Any]:
    """The highest scores. The sort is stable, so ties keep their input order."""

    def top(tables: list[Any]) -> Any:
        joined = pa.concat_tables(tables)
        order = np.argsort(-np.asarray(joined["score"]), kind="stable")
        return joined.take(order[:count])

    kept = []
    for batch in batches:
        kept.append(batch)
        if sum(map(len, kept)) > 2 * count:
            kept = [top(kept)]
    yield top(kept)
