"""Opening the trees of forests and of LightGBM, which up to format 4 were dicts."""

from dataclasses import is_dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from .._members import ForestFit, PairTreesFit, StoredTrees


def upgrade_trees(held: Any) -> None:
    """Convert, in place, every fit within these records and lists."""
    if isinstance(held, ForestFit | PairTreesFit):
        if isinstance((fields := vars(held))["trees"], dict):
            fields["trees"] = _converted(fields)
    elif isinstance(held, list | tuple):
        for each in held:
            upgrade_trees(each)
    elif is_dataclass(held) and not hasattr(held, "get_params"):
        upgrade_trees(list(vars(held).values()))


def _converted(fields: dict[str, Any]) -> StoredTrees:
    """A right child was so many nodes further on, and LightGBM's cuts were ranks."""
    names = "starts", "columns", "values", "jumps", "gaps_left"
    starts, columns, values, jumps, gaps = map(fields["trees"].get, names)
    if "cuts" in fields:
        is_split, values = columns >= 0, values.astype(float)
        places = fields.pop("starts")[columns[is_split]] + values[is_split].astype(int)
        values[is_split] = fields.pop("cuts")[places]
    return StoredTrees.of(
        [
            (columns[a:b], values[a:b], jumps[a:b] + np.arange(b - a), gaps[a:b])
            for a, b in pairwise(starts)
        ]
    )
