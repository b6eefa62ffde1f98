"""``fit --candidates``: the training rows, ranked by their held-out scores."""

from typing import Any

import numpy as np
import pyarrow as pa

from .._labels import SET_NAMES, UNLABELED
from ..inspection import rank_intervals
from ._label_columns import LabelColumns
from ._model import AppliedModel
from ._output_columns import carried, check_counts
from ._training_data import TrainingData


def candidates_of(
    model: Any,
    read: TrainingData,
    target: LabelColumns,
    n_resamples: int | None,
    top: int,
) -> Any:
    check_counts(top=top, n_resamples=n_resamples)
    if target.bag or target.set or target.each:
        raise ValueError(
            "--candidates is for one outcome with labels on rows. Use 'score'."
        )
    scores = AppliedModel(model, in_sample=False).held_out_scores(read.with_votes)
    if scores is None:
        raise ValueError("--candidates needs held-out scores. Leave --folds 1 out.")
    names, order = read.ids or read.likely_ids, np.argsort(-scores, kind="stable")
    is_new = read.y[order] == UNLABELED
    added = {
        "rank": np.arange(1, len(order) + 1),
        "candidate": pa.array(np.cumsum(is_new), mask=~is_new),
        "known": [
            "" if code == UNLABELED else SET_NAMES[code] for code in read.y[order]
        ],
        "score": scores[order],
    } | ({} if names else {"row": order + 1})
    if n_resamples:
        marks: Any = read.marks | (
            {} if read.groups is None else {"groups": read.groups}
        )
        found = rank_intervals(
            model, read.with_votes, read.y, n_resamples=n_resamples, **marks
        )
        added |= {"rank_low": found.low[order], "rank_high": found.high[order]}
        added[f"chance_top_{top}"] = found.chance_in_top(top)[order]
    ids = [pa.table(carried(*part, names, added)) for part in read.parts]
    shown = pa.concat_tables(ids, promote_options="permissive")
    return pa.table({name: shown[name].take(order) for name in names} | added)
