"""``sklearn-wauc score --bag``: a line for each bag."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..._core.weak import top_rows
from .._files.table import Table
from .._fitting.targets import read_bag_numbers
from .model import SavedModel
from .probability import probability_of
from .reasons import Explainer
from .score_columns import Batch, as_written, carried, reason_names


def scored_bags(
    saved: SavedModel, table: Table, options: Namespace, explainer: Explainer
) -> Batch:
    """Ids, kept columns and reasons are those of each bag's deciding row."""
    chance = options.probability and probability_of(
        saved, options.unlabeled_prior, True
    )
    rows = table.whole()  # a bag's rows may lie anywhere in the file
    bags = read_bag_numbers(table, rows, options.bag)
    ((_, X, row_scores),) = saved.scored(replace(table, chunks=iter([rows])), options)
    deciding, scores = top_rows(row_scores, bags), saved.bag_scores(X, bags)
    new = {"rows": np.bincount(bags), "deciding_row": deciding + 1, "score": scores}
    if chance:
        new["probability"] = chance(X, scores, bags)
    wanted = [options.bag, *saved.ids_in(table.names, options.id), *options.keep]
    names = list(dict(zip(table.find(wanted), wanted, strict=True)).values())
    chosen = rows.take(deciding)
    output = carried(table, chosen, names, [*new, *reason_names(options.reasons)])
    explainer.notice(X)
    cells = as_written(table, chosen, saved.features)
    return pa.table(output | new), X.take(deciding), cells
