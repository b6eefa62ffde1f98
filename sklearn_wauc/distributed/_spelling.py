"""Settling each column's spelling once, for all partitions."""

import copy
from typing import Any

from dask import delayed
from dask.graph_manipulation import clone

from .._base import encoder_of
from .._tables import (
    CHOICES,
    Spelling,
    TableEncoder,
    columns_for,
    schema_of,
    with_settings,
)


def with_one_spelling(estimator: Any, X: Any, parts: list[Any]) -> Any:
    """A delayed copy of the estimator, so that fitting again changes no score."""
    model, encoder = (
        delayed(copy.deepcopy(estimator), traverse=False),
        encoder_of(estimator),
    )
    if not isinstance(encoder, TableEncoder) or not _has_spelling(encoder, X):
        return model
    # A pass of its own, or every partition would wait in memory for the last vote.
    votes = [delayed(_votes)(model, part) for part in clone(parts)]
    return delayed(_settled)(model, votes)


def _has_spelling(encoder: TableEncoder, X: Any) -> bool:
    """Whether a column of numbers or dates comes as text."""
    if not hasattr(X, "columns"):
        return X.dtype.kind in "OUS"
    texts = [str(name) for name, dtype in X.dtypes.items() if dtype.kind in "OUS"]
    schema = schema_of(encoder)
    return any(
        schema.get(n, {}).get("kind") in CHOICES or n not in encoder.kinds_
        for n in texts
    )


def _spelling_of(model: Any) -> Spelling:
    encoder = encoder_of(model)
    return Spelling(with_settings(schema_of(encoder), encoder))


def _votes(model: Any, block: Any) -> Spelling:
    spelling = _spelling_of(model)
    spelling.notice(columns_for(encoder_of(model), block) if block.shape[0] else {})
    return spelling


def _settled(model: Any, by_part: list[Spelling]) -> Any:
    model, whole = copy.deepcopy(model), _spelling_of(model)
    for name, votes in whole.votes.items():
        whole.votes[name] = sum((part.votes[name] for part in by_part), votes)
    schema, settled = schema_of(encoder_of(model)), whole.settled()
    schema |= {name: settled[name] | {"is_given": True} for name in whole.votes}
    return model
