"""Opening blends of model format 2, and pickles of its time, whose fits were dicts."""

from typing import Any

from .._core.data import QuantileMap
from .._core.protocols import Fit
from .._engine import Blend, WeightedFit
from .._members import (
    AdditiveFit,
    BoostedFit,
    ForeignFit,
    ForestFit,
    KernelFit,
    LinearFit,
    WideFit,
)

_FITS = {
    "linear": LinearFit,
    "additive": AdditiveFit,
    "kernel": KernelFit,
    "wide": WideFit,
    "forest": ForestFit,
    "boosted": BoostedFit,
}


def blend_of_format_2(quantiles: QuantileMap, models: list[dict[str, Any]]) -> Blend:
    """Besides the four keys read here, a dict's keys were the fields of its fit."""
    parts = []
    for model in map(dict, models):
        name, *scaling = map(model.pop, ("member", "centre", "scale", "weight"))
        fit: Fit = (ForeignFit if "estimator" in model else _FITS[name])(**model)
        parts.append(WeightedFit(fit, *scaling))
    return Blend(quantiles, parts)
