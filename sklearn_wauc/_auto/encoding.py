"""Encode a raw table as numbers, and score it with fitted blends."""

from collections.abc import Sequence
from operator import add
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import check_array

from .._base import as_features, check_finite, params_for
from .._core.data import run_tasks, slices, stack_rows
from .._core.types import Array, Matrix
from .._engine import Blend, Sample
from .._members import members_of
from .._tables import TableEncoder, as_table, encode_few, names_of, read_for, rows_of
from .._utils.sklearn_private import take
from .settings import BlendSettings

ROWS_AT_ONCE = 16_384


def table_of(X: Any, fitted_names: Sequence[str] = ()) -> Any:
    """Return X as a data frame, a 2-d array or a CSR matrix."""
    if sparse.issparse(X):
        return check_array(X, "csr", ensure_all_finite=False)
    return as_table(X, fitted_names)


def is_ours(encoder: Any) -> bool:
    """Return whether this is exactly a `TableEncoder`, whose output layout is known.

    A subclass does not count, because it may change the columns.
    """
    return type(encoder) is TableEncoder


def fit_encoder(rows: Any, sample: Sample, settings: BlendSettings) -> Any:
    """Return an encoder fitted on the sampled rows, or None if none is needed."""
    encoder = None
    if not isinstance(settings.encoder, str):
        encoder = None if settings.encoder is None else clone(settings.encoder)
    elif hasattr(rows, "columns") or rows.dtype.kind not in "biuf":
        encoder = TableEncoder()
    if settings.embedder is not None:
        if encoder is None or not is_ours(encoder):
            raise ValueError(
                "embedder= needs a table with text, and TableEncoder as the "
                "encoder. Pass the raw table, and leave encoder at its default."
            )
        encoder.set_params(embedder=settings.embedder)
    if encoder is None:
        return None
    weights = sample.weights
    if len(sample.rows) < sample.n_rows and is_ours(encoder):
        # Pass all rows, with zero weight outside the sample: TableEncoder needs them
        # all to recognise a column that merely numbers the rows.
        weights = np.bincount(sample.rows, weights, sample.n_rows)
    elif len(sample.rows) < sample.n_rows:
        rows = take(rows, sample.rows)
    params = params_for(
        encoder, {"sample_weight": None if (weights == 1).all() else weights}
    )
    with config_context(enable_metadata_routing=False, transform_output="default"):
        # No y: an encoder that learnt the labels would leak them into the folds.
        encoder.fit(rows, **params)
    return encoder


def read_whole(encoder: Any, table: Any) -> Any:
    """Parse the whole table at once, so that no value depends on block boundaries."""
    return read_for(encoder, table) if is_ours(encoder) else table


def encode(encoder: Any, rows: Any, may_be_dense: bool = False) -> Matrix:
    """Encode rows of a table, or of `read_whole`'s result. Missing values stay NaN.

    ``may_be_dense`` allows a faster path for a few rows, which returns a dense array.
    """
    if (
        may_be_dense
        and is_ours(encoder)
        and (few := encode_few(encoder, rows)) is not None
    ):
        return few
    if encoder is not None:
        with config_context(transform_output="default"):
            rows = encoder.transform(rows)
    features = as_features(rows, 1)
    named = SimpleNamespace(
        feature_names_in_=names_of(rows) if encoder is None else None
    )
    check_finite(named, features, allow_nan=True)
    return features.source


def encode_in_blocks(encoder: Any, rows: Any) -> Matrix:
    """Do as `encode` does, one block of rows at a time to save memory."""
    if encoder is None or rows.shape[0] <= ROWS_AT_ONCE:
        return encode(encoder, rows)
    table, blocks = read_whole(encoder, rows), slices(rows.shape[0], ROWS_AT_ONCE)
    return stack_rows([encode(encoder, rows_of(table, block)) for block in blocks])


def blend_scores(
    encoder: Any,
    blends: list[Blend],
    table: Any,
    members: Any,
    n_jobs: int | None,
    only: Array | None = None,
) -> Array:
    """Return a column of scores per blend, for all rows or for the rows in ``only``."""
    whole, n_rows = read_whole(encoder, table), table.shape[0]
    blocks: list[Any] = list(
        slices(n_rows if only is None else len(only), ROWS_AT_ONCE)
    )
    is_one_block = len(blocks) == 1 and only is None
    blocks = blocks if only is None else [only[block] for block in blocks]
    # A user's estimator must get the same matrix type that it was fitted on.
    may_be_dense = isinstance(members, str)

    def work(rows: Any) -> list[Array]:
        read, raw = (t if is_one_block else rows_of(t, rows) for t in (whole, table))
        views = blends[0].views(encode(encoder, read, may_be_dense), raw)
        return [np.transpose([blend.score(views) for blend in blends])]

    return np.concatenate(run_tasks(work, blocks, n_jobs, add))


def reads_raw(members: Any) -> bool:
    """Return whether any member reads the columns as given, before encoding."""
    return any("raw" in member.reads for member in members_of(members))
