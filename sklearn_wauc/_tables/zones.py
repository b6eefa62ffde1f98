"""Reading times with a zone and times without one alike."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from .._core.types import Array
from .columns import Column, Parsed
from .dates import in_zone
from .faults import Faults
from .schema import ColumnFormat

_DAY, _STEP = 86_400, 900  # clocks change only at a quarter of an hour
_SUMMER_TIME = 3600
_YEARS_1900_TO_2200 = -2.2e9, 7.2e9


def check_zone(name: str | None) -> None:
    try:
        ZoneInfo(name or "UTC")
    except (KeyError, ValueError, OSError):
        raise ValueError(
            f"The time zone {name!r} is unknown. Give one such as Europe/Zurich or UTC."
        ) from None


def zones_of(found: Parsed, known: ColumnFormat) -> ColumnFormat:
    """Whether a training column has zones, and whether its rows are from several."""
    offsets = np.zeros(0) if found.offsets is None else found.offsets
    offsets = offsets[~np.isnan(offsets)]
    has_clock = bool(np.nan_to_num(found.values % _DAY).any())
    is_zoned = bool(len(offsets) or (known.get("time_zone") and has_clock))
    return {
        "is_zoned": is_zoned if is_zoned or has_clock else None,
        "is_local": bool(len(offsets) and np.ptp(offsets) > _SUMMER_TIME),
    }


def as_in_fitting(
    column: Column, found: Parsed, known: ColumnFormat, faults: Faults
) -> Parsed:
    """The times in UTC if fitting had zones, and else by the clock."""
    if (is_zoned := known.get("is_zoned")) is None:
        return found
    values = found.values.copy()
    offsets = np.full(len(values), np.nan) if found.offsets is None else found.offsets
    differs = np.isfinite(values) & (np.isnan(offsets) == is_zoned)
    if not known.get("time_zone"):
        ours, theirs = ("no", "have one") if is_zoned else ("a", "have none")
        why = f"which has {ours} time zone, though the times of fitting {theirs}"
        return found._replace(
            values=faults.without(column, values, differs, why, "zone")
        )
    shifts = _offsets(values[differs], ZoneInfo(known["time_zone"]), is_zoned)
    values[differs] += -shifts if is_zoned else shifts
    offsets = offsets.copy()
    offsets[differs] = shifts
    return Parsed(values, found.unread, offsets)


def _offsets(seconds: Array, zone: ZoneInfo, are_clocks: bool) -> Array:
    steps, places = np.unique(
        seconds.clip(*_YEARS_1900_TO_2200) // _STEP * _STEP, return_inverse=True
    )
    start = datetime.fromtimestamp(0, ZoneInfo("UTC"))

    def offset(step: float) -> float:
        if are_clocks:
            return in_zone(step, zone).offset
        ahead = (start + timedelta(0, step)).astimezone(zone).utcoffset()
        return (ahead or timedelta()).total_seconds()

    return np.array(list(map(offset, steps.tolist())))[places]
