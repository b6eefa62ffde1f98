"""The label rules for a stream, whose sets may appear one at a time."""

from typing import Any

import numpy as np

from ._core.types import Array
from ._labels import are_codes, check_binary, distinct_labels, show_values


def _union(first: Array, second: Array) -> Array:
    return (
        distinct_labels(first.tolist() + second.tolist())[0] if len(first) else second
    )


def declared_labels(classes: Any, earlier: Array | None) -> Array | None:
    """The labels that ``partial_fit`` was told to expect, if it ever was."""
    if classes is None:
        return earlier
    declared = distinct_labels(classes)[0]
    check_binary(declared)
    if len(declared) < 2:
        raise ValueError(
            f"classes={show_values(declared)} must list every label that the stream "
            "will hold, so at least two. It may also be left out."
        )
    if are_codes(declared) and declared[-1] - declared[0] == 2:
        # Unlabeled is no class, so classes=[-1, 1] admits it.
        declared = np.array([-1, 0, 1], dtype=declared.dtype)
    if earlier is not None and declared.tolist() != earlier.tolist():
        raise ValueError(
            f"classes={show_values(declared)} differs from the earlier "
            f"{show_values(earlier)}. Pass the same classes, or none."
        )
    return declared


def extend_labels(seen: Array, new: Array, declared: Array | None) -> Array:
    """All labels so far, rising; together they must still follow the label rules."""
    labels = seen if set(new.tolist()) <= set(seen.tolist()) else _union(seen, new)
    if declared is not None and not set(labels.tolist()) <= set(declared.tolist()):
        raise ValueError(
            f"The stream holds the labels {show_values(labels)}, but classes is "
            f"{show_values(declared)}. List every label in classes, or leave it out."
        )
    check_binary(labels)
    return labels
