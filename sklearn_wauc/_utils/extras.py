"""Importing what only an extra provides."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, job: str) -> Iterator[None]:
    """Name the extra to install if the block's imports fail."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise ImportError(
            f"{job} needs {package}. Install the extra {extra!r}: "
            f'pip install ".[{extra}]" in a clone of sklearn_wauc.'
        ) from error
