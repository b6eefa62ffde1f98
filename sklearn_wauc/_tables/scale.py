"""Refusing a batch in other units, such as cents for euros, where it proves that."""

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .faults import Faults
from .reader import ReadTable
from .schema import NUMBER, Schema

# Set by hand.
FEWEST_ROWS, _FEWEST_VALUES, _PROBED = 30, 10, 2000
_OTHER_SIZE, _APART_SIZE = 8, 2  # ratios of medians; the second if no values overlap
_ALIKE = 0.15  # the distance between two distributions of one shape, beyond noise
_FAR_BEYOND = 30  # times the largest value of training


def check_percentages(table: ReadTable, schema: Schema, faults: Faults) -> None:
    """Even one row can show that 12% has become 12."""
    for name, known in schema.items():
        sizes = _sizes(table.values[name]) if known.get("is_percent") else np.zeros(0)
        if len(sizes) and (usual := np.median(sizes)) > max(3 * known["largest"], 1):
            found = (
                f"Column {name!r} held percentages in fitting, and is now about "
                f"{usual:.3g}, as if it had lost its % sign"
            )
            faults.refuse(found, "units", "It is scored as it is")


def check_scales(
    table: ReadTable, schema: Schema, profile: dict[str, dict], faults: Faults
) -> None:
    for name, known in schema.items():
        if known["kind"] != NUMBER or "quantiles" not in profile.get(name, ()):
            continue
        now, before = _sizes(table.values[name]), _sizes(profile[name]["quantiles"])
        if len(now) >= FEWEST_ROWS and len(np.unique(before)) > _FEWEST_VALUES:
            ratio = float(np.median(now) / np.median(before))
            if _is_rescaled(now, before, ratio, profile[name]["numbers"]):
                found = (
                    f"Column {name!r} is about {ratio:.3g} times its size in fitting, "
                    "as if it were in other units"
                )
                faults.refuse(found, "units", "It is scored as it is")


def _sizes(values: Array) -> Array:
    """Zeros stay zeros in any unit."""
    sizes = np.abs(thin(np.asarray(values), at_most=_PROBED).astype(float))
    return np.sort(sizes[sizes > 0])


def _is_rescaled(now: Array, before: Array, ratio: float, n_before: int) -> bool:
    """Whether all values changed by one factor, and are not just some of the old."""
    if np.median(now) > _FAR_BEYOND * before[-1]:
        return True
    shared = before[(now[0] <= before) & (before <= now[-1])]
    is_apart = not ((before[0] <= now) & (now <= before[-1])).any()
    if max(ratio, 1 / ratio) < (_APART_SIZE if is_apart else _OTHER_SIZE):
        return False
    noise = np.sqrt(1 / len(now) + 1 / n_before)
    is_part = len(shared) and distance(now, shared) < min(
        _ALIKE + noise + 1 / np.sqrt(len(shared)), 0.7
    )
    # With a little slack, so that tied values still meet.
    below, above = (np.searchsorted(now, before * ratio * f) for f in (0.99, 1.01))
    levels = (np.arange(len(before)) + 0.5) / len(before)
    misfit = np.maximum(below / len(now) - levels, levels - above / len(now)).max()
    return not is_part and misfit < _ALIKE + noise


def distance(first: Array, second: Array) -> float:
    """Kolmogorov's distance of two sorted samples. Single precision hides rounding."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    shares = [
        sample.searchsorted(np.r_[first, second], "right") / len(sample)
        for sample in (first, second)
    ]
    return float(np.abs(shares[0] - shares[1]).max())
