"""What an encoder keeps of its training table, to notice drift and to give reasons.

A number in it is the mean of several rows' values, and a category is one that several
rows share, so that it holds no single row's cell.
"""

import json
from typing import Any

import numpy as np

from .._core.types import Array
from .columns import Column
from .parts import CategoryIndex
from .reader import ReadTable
from .schema import CATEGORY, DATE, MIXED, NUMBER, VECTOR

_LEVELS = np.linspace(0.005, 0.995, 100)
_TYPICAL_ROWS = 12
_SHARED_BY = 5  # rows
_MOST_ROWS = 5000


def summarise_table(table: ReadTable, encoder: Any, weights: Array) -> str:
    """The summary as JSON, which a model file holds in far less room than its lists."""
    count = min(len(weights), _MOST_ROWS)
    if count < len(weights) or np.ptp(weights):
        # By their weights, since a sample may hold more than its share of rare rows.
        places = np.sort(np.random.default_rng(0).random(count)) * weights.sum()
        table = table[weights.cumsum().searchsorted(places)]
    found = {
        "profile": profile_of(table, encoder),
        "background": _typical_rows(table, encoder),
    }
    return json.dumps(found)


def table_summary(encoder: Any) -> dict[str, Any]:
    """Its "profile" and "background"; neither if it is no encoder that kept them."""
    return json.loads(getattr(encoder, "_summary_", "{}"))


def measure_column(table: ReadTable, name: str, encoder: Any) -> dict[str, Any]:
    """A column's shares of gaps and of unknown categories, and its numbers."""
    kind = encoder.kinds_[name]
    if kind == VECTOR:
        return {"gaps": float(np.isnan(table.values[name]).all(axis=1).mean())}
    if kind in (NUMBER, MIXED, DATE):
        values = np.asarray(table.values[name], dtype=float)
        numbers = values[~np.isnan(values)] if kind != DATE else np.zeros(0)
        return {"gaps": float(np.isnan(values).mean()), "numbers": numbers}
    column = table.columns[name]
    gaps = column.is_missing
    found = {"gaps": float(gaps.mean())}
    if kind == CATEGORY:
        codes = CategoryIndex(encoder.categories_[name]).codes(column)
        # Categories seen only once or twice show how often new ones will turn up.
        rare = (codes < 0) | (np.bincount(codes + 1)[codes + 1] <= 2)
        found |= {
            "unknown": float(np.mean((codes < 0) & ~gaps)),
            "rare": float(rare.mean()),
        }
    return found


def profile_of(table: ReadTable, encoder: Any) -> dict[str, Any]:
    """For each column, what another table is compared with."""
    profile = {}
    for name in table.columns.keys() | table.values.keys():
        summary = measure_column(table, name, encoder)
        sizes = size_profile(summary.pop("numbers", np.zeros(0)))
        profile[name] = summary | sizes | {"rows": table.shape[0]}
    return dict(sorted(profile.items()))


def size_profile(values: Array) -> dict[str, Any]:
    """Zeros stay zeros in any unit and would hide a change, so they count apart."""
    values = values[~np.isnan(values)]
    numbers = values[values != 0]
    found: dict[str, Any] = {"numbers": len(numbers)}
    if len(values):
        found["zeros"] = float(np.mean(values == 0))
    if len(numbers) >= _SHARED_BY:
        found["quantiles"] = _smooth_quantiles(numbers, _LEVELS)
    return found


def _smooth_quantiles(numbers: Array, levels: Array) -> list[float]:
    """Means of neighbouring values, and so exact only for one that many rows share."""
    width = min(_SHARED_BY, len(numbers))
    starts = np.clip(levels * len(numbers) - width / 2, 0, len(numbers) - width)
    windows = np.sort(numbers)[starts.round().astype(int)[:, None] + np.arange(width)]
    return [float(f"{mean:.9g}") for mean in (windows / width).sum(axis=1)]


def _typical_rows(table: ReadTable, encoder: Any) -> dict[str, list[str]]:
    """Made-up rows, as text. Each column is drawn on its own, but dates together."""
    random, found = np.random.default_rng(0), {}
    dated = random.integers(table.shape[0], size=(_TYPICAL_ROWS, _SHARED_BY))
    for name, kind in encoder.kinds_.items():
        levels = (random.permutation(_TYPICAL_ROWS) + 0.5) / _TYPICAL_ROWS
        if kind == NUMBER:
            found[name] = _typical_numbers(table.values[name].astype(float), levels)
        elif kind == DATE:
            zone = "Z" if encoder._schema_[name].get("is_zoned") else ""
            found[name] = [_mean_date(v, zone) for v in table.values[name][dated]]
        elif kind in (CATEGORY, MIXED):
            found[name] = _typical_categories(table.columns[name], levels)
    return found


def _typical_numbers(values: Array, levels: Array) -> list[str]:
    """The highest levels stand for the gaps."""
    numbers = values[~np.isnan(values)]
    if len(numbers) < min(_SHARED_BY, len(values)):
        return [""] * len(levels)
    levels = levels * len(values) / max(len(numbers), 1)
    typical = iter(
        _smooth_quantiles(numbers, levels[levels < 1]) if len(numbers) else []
    )
    return [
        repr(next(typical)) if level < 1 and len(numbers) else "" for level in levels
    ]


def _mean_date(seconds: Array, zone: str) -> str:
    if np.isnan(seconds[0]):
        return ""
    return str(np.datetime64(round(np.nanmean(seconds)), "s")) + zone


def _typical_categories(column: Column, levels: Array) -> list[str]:
    """A rare one becomes a gap."""
    keys, places = column.keys
    distinct, numbers = np.unique(np.array(keys, dtype=object), return_inverse=True)
    sizes = np.bincount(numbers[places], minlength=len(distinct))
    chosen = sizes.cumsum().searchsorted(levels * len(places))
    return [distinct[k] if sizes[k] >= _SHARED_BY else "" for k in chosen]
