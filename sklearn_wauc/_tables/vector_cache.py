"""The vectors that have been worked out, under digests of their texts.

They are kept in memory, and those of a named model also on disk, so that the next round
of review or the next command need not embed the same texts again.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np

from .._core.types import Array
from .._utils.warn import warn

_MOST_IN_MEMORY, _MOST_ON_DISK = 250_000, 1_000_000
_IN_MEMORY: dict[bytes, Array] = {}


def _digest(key: str, text: str) -> bytes:
    return blake2b((key + text).encode(errors="surrogatepass"), digest_size=16).digest()


def _folder() -> Path | None:
    if (chosen := os.environ.get("SKLEARN_WAUC_CACHE")) is not None:
        return Path(chosen) if chosen else None
    return Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sklearn_wauc"
    )


@contextmanager
def _database(folder: Path) -> Iterator[sqlite3.Connection]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "vectors.sqlite", 30)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (digest UNIQUE, vector)")
        yield database


def _warn_of(folder: Path, error: Exception) -> None:
    warn(
        f"Embeddings cannot be kept in {folder} ({error}). Set SKLEARN_WAUC_CACHE to "
        "another folder, or to nothing."
    )


def recall(key: str, texts: Sequence[str], may_be_stored: bool) -> dict[str, Array]:
    """The known vectors of these texts. ``key`` stands for the embedder."""
    digests = {text: _digest(key, text) for text in texts}
    found = {t: v for t, d in digests.items() if (v := _IN_MEMORY.get(d)) is not None}
    if not may_be_stored or len(found) == len(digests) or not (folder := _folder()):
        return found
    try:
        with _database(folder) as database:
            for text in digests.keys() - found.keys():
                query = "SELECT vector FROM vectors WHERE digest = ?"
                for (stored,) in database.execute(query, [digests[text]]):
                    found[text] = np.frombuffer(stored, "<f4")
    except (OSError, sqlite3.Error) as error:
        _warn_of(folder, error)
    return found


def remember(key: str, vectors: Mapping[str, Array], may_store: bool) -> None:
    """Past the limits, memory is emptied and the disk loses its oldest."""
    new = {_digest(key, text): vector for text, vector in vectors.items()}
    if len(_IN_MEMORY) > _MOST_IN_MEMORY:
        _IN_MEMORY.clear()
    _IN_MEMORY.update(new)
    if not may_store or not (folder := _folder()):
        return
    try:
        with _database(folder) as database:
            rows = [(digest, v.astype("<f4").tobytes()) for digest, v in new.items()]
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            database.execute(
                "DELETE FROM vectors "
                "WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                [_MOST_ON_DISK],
            )
    except (OSError, sqlite3.Error) as error:
        _warn_of(folder, error)
