"""Finding a table's label column, even if the model does not know its name.

A model that was fitted in Python saw only an array y.
"""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from .._files import Chunk, Table, note
from .._labels import last_step, show_values
from .._tables import name_key, value_key
from ._label_columns import (
    LabelColumns,
    check_label_columns,
    named_columns,
    of_class,
    overruled,
    read_keys,
)
from ._model import AppliedModel


def label_columns_in(
    applied: AppliedModel, given: LabelColumns | None, table: Table, rows: Chunk
) -> LabelColumns:
    """Return the label columns: as given, as stored in the model, or as detected.

    A column is detected if its values have the same shares as the training labels.
    """
    if given is not None and given != LabelColumns():
        target = overruled(applied.target, given)
        if target.label and not target.positive and applied.outcome is not None:
            target = of_class(target, str(applied.model.classes_[applied.outcome]))
        check_label_columns(target)
        if target.each:
            raise ValueError("A worklist is for one class. Name it with --positive.")
        applied.require_same_positive(target)
        table.find(named_columns(target))
        return target
    ranker = applied.ranker
    if applied.outcome is not None:
        ranker = last_step(ranker.estimators_[applied.outcome])
    is_of_rows = not (
        hasattr(ranker, "sets_") or hasattr(ranker, "bag_decision_function")
    )
    target = applied.target
    if not is_of_rows or (
        applied.notes and (not target.label or table.has(target.label))
    ):
        return target
    candidates = _candidates(applied, table, rows)
    shares = getattr(ranker, "_ranked_", {}).get("shares", [])
    for name, of_values in candidates.items() if shares else ():
        if found := _as_in_training(name, of_values, shares):
            note(
                f"column {name!r} holds the labels of training, with "
                f"{found.positive[0]!r} as positive."
            )
            return found
    if applied.notes:  # only a column with the known label values can be the labels
        words = {*map(value_key, [*target.positive, *target.negative])}
        candidates = {k: v for k, v in candidates.items() if words & {*v}}
    if candidates:
        raise ValueError(
            f"{applied.name} does not know which column holds labels, so it could list "
            f"rows that have one. If that is among {show_values(candidates)}, pass "
            "--label COLUMN --positive VALUE. If the table has none, pass --no-label."
        )
    note(f"{table.source} has no column of labels, so every row may be listed.")
    return target


def _candidates(
    applied: AppliedModel, table: Table, rows: Chunk
) -> dict[str, dict[str, float]]:
    """Return the columns that could hold labels, with the share of each value.

    They are the columns that the model does not use and that have at most half as many
    distinct values as rows.
    """
    used, found = {*map(name_key, applied.model_columns + applied.ids)}, {}
    for name, column in zip(table.names, rows.columns, strict=True):
        if name_key(name) in used or pa.types.is_nested(column.type):
            continue
        counts = Counter(read_keys(table, rows, name))
        if len(counts) <= len(rows.lines) / 2 and any(counts):
            found[name] = {
                key: count / len(rows.lines) for key, count in counts.items()
            }
    return found


def _as_in_training(
    name: str, of_values: dict[str, float], shares: Sequence[float]
) -> LabelColumns | None:
    """Infer each value's meaning by matching its share with those of training.

    ``shares`` are the shares of negative, unlabeled and positive training rows. Return
    None unless exactly one assignment matches.
    """

    def with_share(share: float) -> list[str]:
        return [key for key, own in of_values.items() if abs(own - share) < 1e-12]

    negative, unlabeled, positive = shares
    positives = [key for key in with_share(positive) if key]
    others = [key for key in of_values if key and key not in positives]
    if len(positives) != 1:
        return None
    if not negative:
        # Any other value was coded as 0, which could mean negative or unlabeled.
        return None if others else LabelColumns(name, positive=positives)
    blanks = [key for key in with_share(unlabeled) if key not in positives]
    if len(blanks) != bool(unlabeled) or ("" in of_values and "" not in blanks):
        return None
    negatives = [key for key in others if key not in blanks]
    return LabelColumns(
        name, positive=positives, negative=negatives, unlabeled=[*filter(None, blanks)]
    )
