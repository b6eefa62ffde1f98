"""What a model keeps of its labels, so that its figure is not quoted for others."""

from typing import Any
from zlib import crc32

import numpy as np

from .codes import read_labels


def _checksum(y: Any) -> int:
    return 0 if y is None else crc32(read_labels(y).row_codes.astype(np.int8).tobytes())


def note_labels(ranker: Any, y: Any, **marks: Any) -> None:
    names = [name for name, mark in marks.items() if mark is not None]
    ranker._labels_noted_ = {"checksum": _checksum(y), "marks": names}


def was_fitted_on(ranker: Any, y: Any) -> bool:
    return getattr(ranker, "_labels_noted_", {}).get("checksum") == _checksum(y)


def marks_left_out(ranker: Any, **marks: Any) -> list[str]:
    """The names of those that are None here, though ``fit`` was given them."""
    given = getattr(ranker, "_labels_noted_", {}).get("marks", [])
    return [name for name in given if marks[name] is None]
