"""Noticing that a table differs from the training table in a way that matters."""

from typing import Any

import numpy as np

from .._core.types import Array
from .._utils.findings import Finding, finding
from .encoder import TableEncoder, read_for, schema_of
from .scale import distance
from .summary import measure_column, profile_of, table_summary

# The least changes that earn a note, beyond sampling noise. All were set by hand.
_FAR = 0.25  # the distance between two distribution functions
_OTHER_UNITS = 2.2  # the ratio of two medians that suggests a change of units
_MORE_UNKNOWN = 0.02  # the rise in the share of unseen categories
_NEW_CODE = 0.02  # the share of one value that training hardly reached
_FEW_VALUES = 20  # with no more, other units also give one common value
_MORE_GAPS, _SURELY_MORE_GAPS = 0.1, 0.9  # in that of gaps; the second despite noise


def drift_of(encoder: TableEncoder, X: Any, earlier: Any = None) -> list[Finding]:
    """How X differs from the encoder's training table, or from ``earlier``."""
    profile = table_summary(encoder).get("profile", {})
    if earlier is not None:
        profile = profile_of(
            read_for(encoder, earlier, embeds=False, checks_units=False), encoder
        )
    table, found = read_for(encoder, X, embeds=False, checks_units=False), []
    for name in schema_of(encoder):
        now, then = measure_column(table, name, encoder), profile.get(name, {})
        noise = np.sqrt(1 / table.shape[0] + 1 / then.get("rows", np.inf))
        usual = then.get("rare", 0) + _MORE_UNKNOWN + noise if then else 0
        changes = [_change(now, then, noise)] if then else []
        if (unknown := now.get("unknown", 0)) > usual:
            words = f"has a category that training lacks in {unknown:.0%} of the rows"
            changes.append(("unseen categories", unknown, words))
        found += [
            finding(kind, name, value, f"Column {name!r} {words}.")
            for kind, value, words in filter(None, changes)
        ]
    return found


def _change(
    now: dict[str, Any], then: dict[str, Any], noise: float
) -> tuple[str, float, str] | None:
    """The kind of a change, its size, and the words for it."""
    against = "in {:.0%} of the rows, against {:.0%} in training".format
    if now["gaps"] - then["gaps"] > min(_MORE_GAPS + 2 * noise, _SURELY_MORE_GAPS):
        return "gaps", now["gaps"], f"is empty {against(now['gaps'], then['gaps'])}"
    numbers = now.get("numbers", np.zeros(0))
    if not len(numbers) or "zeros" not in then:
        return None
    zeros, noise = np.mean(numbers == 0), np.sqrt(1 / len(numbers) + 1 / then["rows"])
    if abs(zeros - then["zeros"]) > _FAR + 2 * noise:
        return "zeros", zeros, f"is 0 {against(zeros, then['zeros'])}"
    numbers = np.sort(numbers[numbers != 0])
    before = np.array(then.get("quantiles", []))
    if not (len(numbers) and len(before)):
        return None
    noise = np.sqrt(1 / len(numbers) + 1 / then["numbers"])
    code = _new_code(numbers, before, len(now["numbers"]))
    is_far = distance(numbers, before) >= _FAR + 2 * noise
    if not is_far or (code and code[1] > _FAR and len(np.unique(before)) > _FEW_VALUES):
        return code
    ratio = np.median(np.abs(numbers)) / np.median(np.abs(before))
    if not 1 / _OTHER_UNITS < ratio < _OTHER_UNITS:
        words = f"is about {ratio:.3g} times its size in training, as if in other units"
        return "units", ratio, words
    medians = f"{np.median(numbers):.4g}, against {np.median(before):.4g}"
    return "shift", ratio, f"has shifted far: its median is {medians} in training"


def _new_code(
    numbers: Array, before: Array, n_rows: int
) -> tuple[str, float, str] | None:
    """One common value beyond those of training, such as -999 for a gap."""
    rounded, (least, most) = (
        numbers.astype(np.float32),
        before[[0, -1]].astype(np.float32),
    )
    beyond = numbers[(rounded < least) | (rounded > most)]
    values, counts = np.unique(beyond, return_counts=True)
    if counts.max(initial=0) < _NEW_CODE * n_rows + 2 * np.sqrt(_NEW_CODE * n_rows) + 2:
        return None
    share, value = counts.max() / n_rows, values[counts.argmax()]
    words = f"is {value:g} in {share:.0%} of the rows, beyond its range in training"
    return "new code", share, f"{words}. If that means a gap, leave it blank"
