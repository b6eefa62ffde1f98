"""Validating the labels of a stream, whose classes may appear one at a time."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core.types import Array
from .codes import are_codes, check_binary, classes_of, distinct_labels
from .record import Labels
from .values import show_values


@dataclass(frozen=True)
class StreamLabels:
    """The sorted labels seen so far, and those declared with ``classes=``."""

    seen: Array = field(default_factory=lambda: np.zeros(0))
    declared: Array | None = None

    @property
    def classes(self) -> Array:
        early = self.declared is not None and len(self.seen) < 2
        return classes_of(np.asarray(self.declared) if early else self.seen)

    def declares(self, classes: Any) -> bool:
        """Whether ``classes`` is absent, or repeats what was declared before."""
        if classes is None or self.declared is None:
            return classes is None
        given = np.asarray(classes).tolist()
        return given in (self.declared.tolist(), classes_of(self.declared).tolist())

    def extend(self, chunk: Labels, classes: Any) -> "StreamLabels":
        """Add a chunk's labels, and check that all labels so far are valid together."""
        declared = self.declared if self.declares(classes) else self._declare(classes)
        seen, new = self.seen, chunk.values.tolist()
        if not len(seen):
            seen = chunk.values if new else chunk.require_two().values
        elif not set(new) <= set(seen.tolist()):
            seen = distinct_labels(seen.tolist() + new)[0]
        if declared is not None and not set(seen.tolist()) <= set(declared.tolist()):
            raise ValueError(
                f"The stream holds the labels {show_values(seen)}, but classes is "
                f"{show_values(declared)}. List every label in classes, or omit it."
            )
        check_binary(seen)
        return StreamLabels(seen, declared)

    def _declare(self, classes: Any) -> Array:
        declared = distinct_labels(classes)[0]
        check_binary(declared)
        if len(declared) < 2:
            raise ValueError(
                f"classes={show_values(declared)} must list every label that the "
                "stream will hold, so at least two. It may also be left out."
            )
        if are_codes(declared) and declared[-1] - declared[0] == 2:
            # Unlabeled is not a class, so classes=[-1, 1] also allows the label 0.
            declared = np.array([-1, 0, 1], dtype=declared.dtype)
        if self.declared is not None and declared.tolist() != self.declared.tolist():
            raise ValueError(
                f"classes={show_values(declared)} differs from the earlier "
                f"{show_values(self.declared)}. Pass the same classes, or none."
            )
        return declared
