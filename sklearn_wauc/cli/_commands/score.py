"""``sklearn-wauc score``"""

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..._core.types import Array
from .._files.reading import open_table
from .._files.table import Chunk, Table
from .._files.writing import refuse_overwriting, writer_for
from .._fitting.targets import has_column
from .._messages import say
from .._scoring.model import SavedModel
from .._scoring.probability import probability_of
from .._scoring.reasons import Explainer
from .._scoring.score_bags import scored_bags
from .._scoring.score_columns import (
    Batch,
    as_written,
    carried,
    reason_names,
    with_reasons,
)
from .._worklists.worklist import refuse_losing_verdicts


def run(options: Namespace) -> None:
    write = writer_for(options.out, options.verbatim)
    refuse_overwriting(options.out, options.data, options.model)
    refuse_losing_verdicts(options.out)
    if options.unlabeled_prior is not None and not options.probability:
        raise ValueError("--unlabeled-prior is for --probability. Give both.")
    saved = SavedModel.open(options)
    for flag in "top", "reasons", "probability", "bag":
        if getattr(options, flag):
            saved.require_one_score(f"--{flag}")
    wanted = saved.features + (options.id or saved.ids) + options.keep
    wanted += [options.bag] if options.bag else []

    def is_by_position(names: Sequence[str]) -> bool:
        return not (options.bag or saved.ids_in(names, options.id))

    with open_table(options, wanted, is_by_position, saved.headers) as table:
        explainer = Explainer(saved)
        batches: Iterable[Batch] = (
            [scored_bags(saved, table, options, explainer)]
            if options.bag
            else _batches(saved, table, options, explainer)
        )
        if options.top is not None:
            batches = _best(batches, options.top)
        write(with_reasons(batch, explainer, options.reasons) for batch in batches)


def _batches(
    saved: SavedModel, table: Table, options: Namespace, explainer: Explainer
) -> Iterator[Batch]:
    """One for each chunk, and one even if there are no rows."""
    ids, start = saved.ids_in(table.names, options.id), 0
    names = list(dict.fromkeys(ids + options.keep))
    chance = options.probability and probability_of(saved, options.unlabeled_prior)
    if chance and not all(has_column(table, name) for name in saved.rules):
        say(
            "warning",
            "the probabilities were learnt from scores with all the rules' votes, and "
            "can be far off without them. Add the rules' columns.",
        )
    of_classes = [f"score_{name}" for name in saved.classes]
    added = (
        ["row"] * (options.top is not None and not ids)
        + (of_classes or ["score"])
        + ["probability"] * bool(chance)
    )

    def batch(chunk: Chunk, X: Any, scores: Array) -> Batch:
        output = carried(table, chunk, names, added + reason_names(options.reasons))
        new = {"row": start + 1 + np.arange(len(scores)), "score": scores}
        if of_classes:
            new |= zip(of_classes, scores.reshape(-1, len(of_classes)).T, strict=True)
        if chance:
            new["probability"] = chance(X, scores, None) if len(scores) else scores
        output = pa.table(output | {name: new[name] for name in added})
        if not options.reasons:
            return output, output.select([]), output.select([])
        explainer.notice(X)
        return output, X, as_written(table, chunk, X.column_names)

    for chunk, X, scores in saved.scored(table, options):
        yield batch(chunk, X, scores)
        start += len(scores)
    if not start:
        blank = Chunk([pa.array([], pa.string())] * len(table.names), np.zeros(0))
        yield batch(blank, pa.table({}), np.zeros(0))


def _best(batches: Iterable[Batch], count: int) -> Iterator[Batch]:
    """The highest scores. The sort is stable, so ties keep their input order."""

    def top(kept: list[Batch]) -> Any:
        joined = [pa.concat_tables(parts) for parts in zip(*kept, strict=True)]
        order = np.argsort(-np.asarray(joined[0]["score"]), kind="stable")[:count]
        return tuple(part.take(order) if part.num_columns else part for part in joined)

    kept = []
    for batch in batches:
        kept.append(batch)
        if sum(len(output) for output, *_ in kept) > 2 * count:
            kept = [top(kept)]
    yield top(kept)
