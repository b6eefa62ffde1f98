"""Recognising the training table itself, in any order and format, by one digest."""

import warnings
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, TypedDict
from zlib import crc32

import numpy as np

from .._core.data import hash_rows
from .._core.types import Array
from .encoder import TableEncoder, read_for
from .frames import column_of
from .votes import present_rules


class TrainingTable(TypedDict):
    digest: str
    #: The columns of rules' votes, which the digest covers too.
    rules: list[str]
    #: The rows' held-out scores, in the order of the rows' keys, which are not kept.
    scores: Array
    #: Likewise, the score of each row's bag; for a model of rows, the same again.
    of_bags: Array


def remember_table(
    encoder: Any,
    table: Any,
    held_out: Array,
    of_bags: Array | None = None,
    rules: Sequence[str] = (),
) -> TrainingTable | None:
    """``None`` unless the model reads named columns, as the commands need."""
    if not isinstance(encoder, TableEncoder) or not hasattr(
        encoder, "feature_names_in_"
    ):
        return None
    digest, order = _digest(encoder, table, rules)
    scores = held_out[order]
    return {
        "digest": digest,
        "rules": list(rules),
        "scores": scores,
        "of_bags": scores if of_bags is None else of_bags[order],
    }


def held_out_scores_of(known: TrainingTable, encoder: Any, table: Any) -> Array | None:
    """Each row's held-out score if this is the whole training table, else ``None``."""
    if table.shape[0] != len(known["scores"]):
        return None
    digest, order = _digest(encoder, table, known["rules"])
    return known["scores"][np.argsort(order)] if digest == known["digest"] else None


def _digest(
    encoder: TableEncoder, table: Any, rules: Sequence[str]
) -> tuple[str, Array]:
    """The digest of the values as they are read, and the order of the rows' keys."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # said already
        read = read_for(encoder, table, embeds=False, checks_units=False)
    keys = np.zeros(read.shape[0], np.uint64)
    votes = {
        name: column_of(table, k, name)
        for name, k in present_rules(table, rules).items()
    }
    columns = read.columns | votes
    for name in sorted({*columns, *read.values}):
        if name in read.values:
            # In single precision, a file's rounding of the last digits does not matter.
            values = np.nan_to_num(read.values[name], nan=np.pi).clip(-1e38, 1e38)
            cells = np.c_[values.astype(np.float32)]
        else:
            texts, places = columns[name].keys
            sums = [crc32(text.encode(errors="replace")) for text in texts]
            cells = np.c_[np.array(sums, dtype=float)[places]]
        keys = keys * np.uint64(31) + hash_rows(cells)
    order = np.argsort(keys, kind="stable")
    return sha256(keys[order].astype("<u8").tobytes()).hexdigest(), order
