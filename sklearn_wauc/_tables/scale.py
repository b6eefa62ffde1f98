"""Refusing a batch in other units, such as cents for euros, where it proves that."""

from collections.abc import Mapping

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .faults import Faults
from .reader import ReadTable
from .schema import NUMBER, Schema
from .units import SECONDS

# Set by hand.
FEWEST_ROWS, _FEWEST_VALUES, _PROBED = 30, 3, 2000
_OTHER_SIZE, _APART_SIZE = 8, 2  # ratios of medians; the second if no values overlap
_ALIKE = 0.15  # the distance between two distributions of one shape, beyond noise
_DAY_IN_PARTS = 20_000  # well under its seconds
_FAR_BEYOND = 30  # times the largest value of training


def check_lost_signs(table: ReadTable, schema: Schema, faults: Faults) -> None:
    """Even a row or two can show that 12% has become 12, or a duration Excel's days."""
    for name, known in schema.items():
        is_duration, largest = known.get("unit") == SECONDS, known.get("largest", 0)
        if not (known.get("is_percent") or is_duration):
            continue
        if not len(sizes := _sizes(table.values[name])):
            continue
        if (
            is_duration
            and sizes[-1] < min(largest / _DAY_IN_PARTS, 100)
            and (sizes % 1).any()
        ):
            found = (
                f"Column {name!r} held durations in fitting, and now seems to hold days"
            )
            faults.refuse(found, "units", "It is scored as it is")
        if not is_duration and np.median(sizes) > max(3 * largest, 1):
            found = (
                f"Column {name!r} held percentages in fitting, and is now about "
                f"{np.median(sizes):.3g}, as if it had lost its % sign"
            )
            faults.refuse(found, "units", "It is scored as it is")


def check_scales(
    values: Mapping[str, Array],
    schema: Schema,
    profile: dict[str, dict],
    faults: Faults,
) -> None:
    for name, known in schema.items():
        if known["kind"] != NUMBER or "quantiles" not in profile.get(name, ()):
            continue
        now, before = _sizes(values[name]), _sizes(profile[name]["quantiles"])
        if len(now) >= FEWEST_ROWS and len(np.unique(before)) >= _FEWEST_VALUES:
            noise = np.sqrt(1 / len(now) + 1 / profile[name]["numbers"])
            if ratio := _factor(now, before, noise):
                found = (
                    f"Column {name!r} is about {ratio:.3g} times its size in fitting, "
                    "as if it were in other units"
                )
                faults.refuse(found, "units", "It is scored as it is")


def _sizes(values: Array) -> Array:
    """Zeros stay zeros in any unit."""
    sizes = np.abs(thin(np.asarray(values), at_most=_PROBED).astype(float))
    return np.sort(sizes[sizes > 0])


def _factor(now: Array, before: Array, noise: float) -> float | None:
    """By which all values changed, unless they could be just some of the old kind."""
    ratio = float(np.median(now) / np.median(before))
    is_apart = not ((before[0] <= now) & (now <= before[-1])).any()
    if max(ratio, 1 / ratio) < (_APART_SIZE if is_apart else _OTHER_SIZE):
        return None
    # The top of a power law looks like all of it, so only a round factor tells.
    is_power_law = ratio > 1 and _misfit(before[len(before) // 2 :], before) < _ALIKE
    if is_power_law and (
        ratio < 70 or abs(np.log10(ratio) - round(np.log10(ratio))) > 0.1
    ):
        return None
    shared = before[(now[0] <= before) & (before <= now[-1])]
    allowed = min(_ALIKE + noise + 1 / np.sqrt(len(shared) or 1), 0.7)
    is_part = len(shared) and distance(now, shared) < allowed
    is_beyond = np.median(now) > _FAR_BEYOND * before[-1]
    return (
        ratio
        if is_beyond or (not is_part and _misfit(now, before) < _ALIKE + noise)
        else None
    )


def _misfit(now: Array, before: Array) -> float:
    """The distance of two sorted samples, under the best of a few factors."""
    levels, tried = (np.arange(len(before)) + 0.5) / len(before), np.arange(0.1, 1, 0.2)
    ratios = (
        now[(tried * len(now)).astype(int)] / before[(tried * len(before)).astype(int)]
    )
    # With a little slack, so that tied values still meet.
    below, above = (
        now.searchsorted(np.outer(ratios * f, before)) for f in (0.99, 1.01)
    )
    return float(
        np.maximum(below / len(now) - levels, levels - above / len(now)).max(1).min()
    )


def distance(first: Array, second: Array) -> float:
    """Kolmogorov's distance of two sorted samples. Single precision hides rounding."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    shares = [
        sample.searchsorted(np.r_[first, second], "right") / len(sample)
        for sample in (first, second)
    ]
    return float(np.abs(shares[0] - shares[1]).max())
