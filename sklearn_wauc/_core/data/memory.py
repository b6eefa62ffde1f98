"""Block sizes, and refusing work that cannot fit before it is allocated."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

#: The widest system that is formed and factorised; beyond it solvers iterate.
DIRECT_LIMIT = 2048
#: The most doubles that are kept only to save time (256 MB).
CACHE_FLOATS = 2**25

_CONTAINER_LIMITS = (
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
)
_ASSUMED_BYTES = 2**35  # where the system does not say, as on Windows
_ALWAYS_FITS = 2**26


def block_length(n_columns: int) -> int:
    """Rows in a block: cache-sized if narrow, long enough for BLAS if wide."""
    n_columns = max(n_columns, 1)
    return max(2**17 // n_columns, min(1024, 2**22 // n_columns), 1)


def slices(length: int, step: int) -> Iterator[slice]:
    """Cover ``range(length)`` with consecutive slices of at most ``step``."""
    return (slice(i, min(i + step, length)) for i in range(0, length, step))


def total_memory() -> int:
    """Bytes of memory of this machine or container."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            limits.append(int(Path(path).read_text()))
    return min(limits, default=_ASSUMED_BYTES)


def require_memory(n_floats: float, what: str, advice: str) -> None:
    """Raise ``MemoryError`` if ``n_floats`` doubles exceed the machine's memory."""
    needed = 8 * n_floats
    if needed > _ALWAYS_FITS and needed > (total := total_memory()):
        raise MemoryError(
            f"{what} needs about {needed / 1e9:,.1f} GB, but this machine has "
            f"{total / 1e9:,.1f} GB. {advice}"
        )
