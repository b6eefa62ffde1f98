"""``batch.score``: scoring each row or bag of a table, one chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from .._auto import LACKS_VOTES
from .._base import shared_docs
from .._core.types import Array
from .._core.weak import top_rows
from .._evaluation import percentiles_of
from .._files import Chunk, FileOptions, Table, note, open_table
from .._utils.wording import speaking_flags
from ._events import EventLog
from ._label_columns import listed, read_bag_numbers
from ._model import AppliedModel
from ._output_columns import (
    Batch,
    as_written,
    carried,
    check_counts,
    reason_names,
    with_reasons,
)
from ._probability import probability_of
from ._reasons import Explainer
from ._value import amounts_in, by_value, column_of_stakes


@dataclass(frozen=True)
class _OutputOptions:
    """The arguments of `score` that say what to write."""

    top: int | None
    reasons: int | None
    bag: str | None
    probability: bool
    percentile: bool
    value: str | None
    unlabeled_prior: float | str | None
    id: list[str]
    keep: list[str]


@speaking_flags
@shared_docs
def score(
    model: Any,
    data: Any,
    *,
    top: int | None = None,
    reasons: int | None = None,
    bag: str | None = None,
    probability: bool = False,
    percentile: bool = False,
    value: str | None = None,
    unlabeled_prior: float | str | None = None,
    id: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    background: Any = None,
    events: EventLog | None = None,
    in_sample: bool = False,
    outcome: str | None = None,
    free_text: str | Sequence[str] = (),
    embedder: Any = None,
    options: FileOptions | None = None,
) -> Iterator[Any]:
    """Score a table, as ``sklearn-wauc score`` does.

    Parameters
    ----------
    $batch_model
    top : int, default=None
        Return only this many of the highest rows, highest first.
    reasons : int, default=None
        For each row, name this many columns that raised its score most.
    bag : str, default=None
        The column of bag ids. The output then has one row for each bag.
    probability : bool, default=False
        Whether to add the probability of being positive.
    percentile : bool, default=False
        Whether to add the score's percentile among the training rows, from 0 to 100.
    value : str, default=None
        The column of the money at stake. Rows are then ranked by probability times
        value, as in :func:`~sklearn_wauc.review.rank_by_value`, and the whole table is
        held in memory.
    unlabeled_prior : float or "auto", default=None
        The share of positives among the unlabeled training rows, for the probabilities,
        as in :meth:`AutoAUC.probability <sklearn_wauc.AutoAUC.probability>`.
    $batch_output
    $batch_events
    $batch_options

    Returns
    -------
    iterator of pyarrow.Table
        At least one table. The file is read lazily, so it may be larger than memory.
        Pass the tables to :func:`write`, or to ``pyarrow.concat_tables``.
    """
    if unlabeled_prior is not None and not (probability or value):
        raise ValueError("--unlabeled-prior is for --probability or --value. Give one.")
    check_counts(top=top, reasons=reasons)
    applied, options = (
        AppliedModel(model, outcome, free_text, embedder, in_sample),
        options or FileOptions(),
    )
    data = applied.table_in(
        data, events, options, [*listed(id), *listed(keep), *listed(value or ())]
    )
    top = top or (len(data) if applied.of_events else None)
    wanted = _OutputOptions(
        top,
        reasons,
        bag,
        probability,
        percentile,
        value,
        unlabeled_prior,
        [*listed(id)],
        [*listed(keep), *listed(value or ())],
    )
    for name in "top", "reasons", "probability", "percentile", "value", "bag":
        if getattr(wanted, name):
            applied.require_one_score(f"--{name}")
    if bag and (percentile or value):
        raise ValueError("--percentile and --value are for rows. Leave out --bag.")
    if classes := applied.named_classes:
        note(f"high scores mean {classes[1]!r}, and low ones {classes[0]!r}.")
    explainer = Explainer(applied, background, options)
    if reasons:
        explainer.require_background()
    return _tables(applied, data, wanted, explainer, options)


def _tables(
    applied: AppliedModel,
    data: Any,
    wanted: _OutputOptions,
    explainer: Explainer,
    options: FileOptions,
) -> Iterator[Any]:
    names = applied.features + (wanted.id or applied.ids) + wanted.keep
    names += [wanted.bag] if wanted.bag else []

    def is_by_position(header: Sequence[str]) -> bool:
        return not (wanted.bag or applied.ids_in(header, wanted.id))

    with open_table(data, options, names, is_by_position, applied.headers) as table:
        batches: Iterable[Batch] = (
            [_of_bags(applied, table, wanted, options)]
            if wanted.bag
            else _of_rows(applied, table, wanted, options)
        )
        if wanted.value:
            batches = [_by_value(applied, batches, wanted, options)]
        elif wanted.top is not None:
            batches = _best(batches, wanted.top)
        for batch in batches:
            yield with_reasons(batch, explainer, wanted.reasons)


def _of_rows(
    applied: AppliedModel, table: Table, wanted: _OutputOptions, options: FileOptions
) -> Iterator[Batch]:
    """Yield a batch for each chunk, or one empty batch if the table has no rows."""
    ids, start = applied.ids_in(table.names, wanted.id), 0
    names = list(dict.fromkeys(ids + wanted.keep))
    chance = wanted.probability and probability_of(applied, wanted.unlabeled_prior)
    if chance and not all(map(table.has, applied.rules)):
        raise ValueError(LACKS_VOTES)
    of_classes = [f"score_{name}" for name in applied.classes]
    added = (
        ["row"] * (bool(wanted.top or wanted.value) and not ids)
        + (of_classes or ["score"])
        + ["probability"] * bool(chance)
        + ["percentile"] * wanted.percentile
    )

    def batch(chunk: Chunk, X: Any, scores: Array) -> Batch:
        output = carried(table, chunk, names, added + reason_names(wanted.reasons))
        new = {"row": start + 1 + np.arange(len(scores)), "score": scores}
        if of_classes:
            new |= zip(of_classes, scores.reshape(-1, len(of_classes)).T, strict=True)
        if chance:
            new["probability"] = chance(scores) if len(scores) else scores
        if wanted.percentile:
            new["percentile"] = percentiles_of(
                applied.ranker, scores, applied.outcome
            ).round(2)
        output = pa.table(output | {name: new[name] for name in added})
        if not wanted.reasons:
            return output, output.select([]), output.select([])
        return output, X, as_written(table, chunk, X.column_names)

    for chunk, X, scores in applied.scored(table, options):
        yield batch(chunk, X, scores)
        start += len(scores)
    if not start:
        blank = Chunk([pa.array([], pa.string())] * len(table.names), np.zeros(0))
        yield batch(blank, pa.table({}), np.zeros(0))


def _of_bags(
    applied: AppliedModel, table: Table, wanted: _OutputOptions, options: FileOptions
) -> Batch:
    """Return a batch with one row for each bag.

    The ids, kept columns and reasons come from the bag's highest-scoring row.
    """
    assert wanted.bag is not None
    chance = wanted.probability and probability_of(
        applied, wanted.unlabeled_prior, True
    )
    rows = table.whole()  # a bag's rows may lie anywhere in the file
    bags = read_bag_numbers(table, rows, wanted.bag)
    X, row_scores = applied.scored_whole(table, rows, options)
    deciding, scores = (
        top_rows(row_scores, bags),
        applied.bag_scores(X, bags, row_scores),
    )
    new = {"rows": np.bincount(bags), "deciding_row": deciding + 1, "score": scores}
    if chance:
        new["probability"] = chance(scores)
    asked = [wanted.bag, *applied.ids_in(table.names, wanted.id), *wanted.keep]
    names = list(dict(zip(table.find(asked), asked, strict=True)).values())
    chosen = rows.take(deciding)
    output = carried(table, chosen, names, [*new, *reason_names(wanted.reasons)])
    cells = as_written(table, chosen, X.column_names)
    return pa.table(output | new), X.take(deciding), cells


def _by_value(
    applied: AppliedModel,
    batches: Iterable[Batch],
    wanted: _OutputOptions,
    options: FileOptions,
) -> Batch:
    """Merge the batches, sort by expected loss, highest first, and apply ``top``."""
    output, *others = (pa.concat_tables(parts) for parts in zip(*batches, strict=True))
    if not len(output):
        return output, others[0], others[1]
    assert wanted.value is not None
    amounts = amounts_in(output[wanted.value], wanted.value, applied, options)
    found = by_value(
        applied, np.asarray(output["score"]), amounts, wanted.unlabeled_prior
    )
    output = output.append_column(*column_of_stakes(found))
    order = np.argsort(-found.priority)[: wanted.top]
    X, cells = (part.take(order) if part.num_columns else part for part in others)
    return output.take(order), X, cells


def _best(batches: Iterable[Batch], count: int) -> Iterator[Batch]:
    """Yield one batch of the ``count`` highest rows. Ties keep their input order."""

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
