"""The vectors that have been worked out, under digests of their texts.

They are kept in memory. A vector tells much of its text, so they go to disk only if
the user names a folder in ``SKLEARN_WAUC_CACHE``.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from hashlib import blake2b
from typing import Any

import numpy as np

from .._core.types import Array
from .._utils.extras import needs_extra

_MOST_IN_MEMORY = 250_000
_IN_MEMORY: dict[bytes, Array] = {}


def _digest(key: str, text: str) -> bytes:
    return blake2b((key + text).encode(errors="surrogatepass"), digest_size=16).digest()


def _disk(is_wanted: bool) -> Any:
    """A mapping to open with ``with``; an empty one unless a folder is named."""
    if not (is_wanted and (folder := os.environ.get("SKLEARN_WAUC_CACHE"))):
        return nullcontext({})
    with needs_extra("text", "SKLEARN_WAUC_CACHE"):
        from diskcache import Cache

    os.makedirs(folder, mode=0o700, exist_ok=True)
    return Cache(folder)


def recall(key: str, texts: Sequence[str], may_be_stored: bool) -> dict[str, Array]:
    """The known vectors of these texts. ``key`` stands for the embedder."""
    digests = {text: _digest(key, text) for text in texts}
    found = {t: v for t, d in digests.items() if (v := _IN_MEMORY.get(d)) is not None}
    with _disk(may_be_stored and len(found) < len(digests)) as disk:
        stored = {t: disk.get(digests[t]) for t in digests.keys() - found.keys()}
    return found | {t: np.frombuffer(v, "<f4") for t, v in stored.items() if v}


def remember(key: str, vectors: Mapping[str, Array], may_store: bool) -> None:
    """Past its limit, the memory is emptied."""
    new = {_digest(key, text): vector for text, vector in vectors.items()}
    if len(_IN_MEMORY) > _MOST_IN_MEMORY:
        _IN_MEMORY.clear()
    _IN_MEMORY.update(new)
    with _disk(may_store) as disk:
        for digest, vector in new.items():
            disk[digest] = vector.astype("<f4").tobytes()
