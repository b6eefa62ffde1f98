"""Columns whose cells are vectors, such as ready embeddings."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from .._core.types import Array

#: Shorter vectors, such as a place's coordinates, are as good as ordinary columns.
SHORTEST_EMBEDDING = 9


def is_vector(cell: Any) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def stacked(cells: Sequence[Any], name: str) -> Array:
    """A row for each cell, in single precision. One with no vector is all NaN."""
    rows = [k for k, cell in enumerate(cells) if is_vector(cell) and len(cell)]
    with suppress(ValueError, TypeError):
        found = np.array([cells[k] for k in rows])
        if found.dtype == object and found.ndim == 2:
            found = found.astype(float)  # which makes None a gap
        if not rows or (found.ndim == 2 and found.dtype.kind in "biuf"):
            vectors = np.full((len(cells), found.shape[-1]), np.nan, np.float32)
            vectors[rows] = found
            return vectors
    raise TypeError(
        f"Column {name!r} holds lists, but not of numbers or not all of one length. "
        "Each cell of the argument must be a string, a date, a number or a vector. "
        "Convert or drop the column."
    )


def parse_vector(text: str) -> list[Any] | None:
    """From "[0.1, 0.2]" in any brackets, also as NumPy prints it; or else ``None``."""
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        numbers = re.sub(r"np\.\w+\(|[,)]", " ", text[1:-1])
        with suppress(ValueError):
            return list(map(float, numbers.split()))
    return None


def refuse_cut_short(text: str, name: str) -> None:
    if "..." in text and parse_vector(text.replace("...", "", 1)):
        raise ValueError(
            f"Column {name!r} holds vectors that were cut short with '...' as they "
            "were written. Save the table as Parquet, or write each vector as a list."
        )


def vector_text(vector: Array) -> str:
    return "" if np.isnan(vector).all() else json.dumps(vector.tolist())
