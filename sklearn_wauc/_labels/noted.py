"""A checksum of the training labels, so a model's AUC is not reported for others."""

from typing import Any
from zlib import crc32

import numpy as np

from .rows import read_labels


def _checksum(y: Any) -> int:
    return 0 if y is None else crc32(read_labels(y).row_codes.astype(np.int8).tobytes())


def note_labels(ranker: Any, y: Any, **marks: Any) -> None:
    names = [name for name, mark in marks.items() if mark is not None]
    ranker._labels_noted_ = {"checksum": _checksum(y), "marks": names}


def was_fitted_on(ranker: Any, y: Any) -> bool:
    return getattr(ranker, "_labels_noted_", {}).get("checksum") == _checksum(y)


def refuse_lost_marks(ranker: Any, **marks: Any) -> None:
    """Refuse an argument such as ``reviewed`` that ``fit`` got but is None here."""
    for name in getattr(ranker, "_labels_noted_", {}).get("marks", []):
        if marks[name] is None:
            raise ValueError(
                f"The model was fitted with {name}=, and the figures would be wrong "
                "without it. Pass it here too."
            )


def refuse_other_labels(ranker: Any, y: Any, **marks: Any) -> None:
    """Refuse labels that differ from those recorded in ``fit``, or a missing mark."""
    if hasattr(ranker, "_labels_noted_") and not was_fitted_on(ranker, y):
        raise ValueError(
            "These are not the labels that the model was fitted on. Pass its training "
            "rows in their order; for new rows, use auc_interval."
        )
    refuse_lost_marks(ranker, **marks)
