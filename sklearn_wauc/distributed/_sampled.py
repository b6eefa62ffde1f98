"""AutoAUC on a sample of a Dask collection, with every row of the rare sets."""

import sys
from functools import partial
from typing import Any

import numpy as np

from .._auto import MOST_SAMPLE_MULTIPLE, PER_ROW_ATTRIBUTES
from .._core.data import stack_rows
from .._engine import are_many
from .._estimators.auto import AutoAUC
from .._labels import as_array
from .._utils.sklearn_private import take
from .._utils.warn import warn
from ._chunks import ChunkLabels, Chunks
from ._reading import CONFIRMED, REFUTED, Reader


def fit_on_a_sample(model: AutoAUC, chunks: Chunks) -> None:
    """One pass counts the sets, and another gathers the sample."""
    counts = chunks.summarise(_counts)
    room, shares = _room(model, counts), {}
    for k, label in enumerate(sorted(counts, key=counts.__getitem__)):
        shares[label] = min(room / (len(counts) - k) / counts[label], 1.0)
        room -= round(shares[label] * counts[label])
    seed = model.random_state if isinstance(model.random_state, int) else 0
    parts = chunks.summarise(partial(_sample, shares, seed)).get("rows", [])
    if not parts:
        raise ValueError("There is nothing to rank: X is empty, or no row has weight.")
    frames, *columns = zip(*parts, strict=True)
    y, weights, reviewed = map(np.concatenate, columns)
    if hasattr(frames[0], "iloc"):
        X = sys.modules["pandas"].concat(frames, ignore_index=True)
    else:
        X = stack_rows(list(frames))
    is_thinned = min(shares.values()) < 1
    if is_thinned:
        # Weights above 1 mean copies, and would inflate the sample size.
        weights = weights / (2 * weights.max())
    model.fit(X, y, weights, reviewed=reviewed if reviewed.any() else None)
    for name in PER_ROW_ATTRIBUTES:
        delattr(model, name)
    if is_thinned:
        warn(
            "AutoAUC was fitted on a weighted sample of "
            f"{model.n_samples_boosted_:,} rows, "
            "which has every row of the rare sets. Raise max_samples for more."
        )


def _room(model: AutoAUC, counts: dict[Any, int]) -> int:
    """A booster may go on to more rows than the model's own sample has."""
    has_booster = isinstance(model.members, str) or "histogram" in model.members
    n_rare = min([*counts.values(), model.max_samples // 2])
    may_regrow = has_booster and are_many(n_rare, model.max_samples - n_rare)
    return model.max_samples * (MOST_SAMPLE_MULTIPLE if may_regrow else 1)


def _sets(labels: ChunkLabels) -> dict[Any, Any]:
    """Each row under one label: a reviewed row under its verdict alone."""
    found = Reader().by_label(labels)
    for key in {REFUTED, CONFIRMED} & {*found}:
        found[0] = found[0][~np.isin(found[0].rows, found[key].rows)]
    return {label: rows for label, rows in found.items() if rows}


def _counts(number: int, X: Any, labels: ChunkLabels) -> dict[Any, int]:
    return {label: len(rows) for label, rows in _sets(labels).items()}


def _sample(
    shares: dict[Any, float], seed: int, number: int, X: Any, labels: ChunkLabels
) -> dict:
    weights, reviewed = np.zeros((2, X.shape[0]))
    draws = np.random.default_rng([seed, number]).random(len(weights))
    for label, rows in _sets(labels).items():
        weights[rows.rows] = (
            rows.mass / shares[label] * (draws[rows.rows] < shares[label])
        )
        if label in (REFUTED, CONFIRMED):
            reviewed[rows.rows] = as_array(labels.reviewed)[rows.rows]
    kept = np.flatnonzero(weights)
    part = take(X, kept), as_array(labels.y)[kept], weights[kept], reviewed[kept]
    return {"rows": [part] if len(kept) else []}
