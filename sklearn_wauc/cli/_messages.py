"""Notes, warnings and errors, which go to standard error."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

#: The notes and warnings of this run, which a report repeats.
SAID: ContextVar[list[str]] = ContextVar("said")


def say(kind: str, message: object) -> None:
    """Print a message as one line, unless this run has already printed it."""
    line = " ".join(str(message).splitlines())
    if line not in (said := SAID.get([])) and sys.stderr is not None:
        print(f"sklearn-wauc: {kind}: {line}", file=sys.stderr)
        said.append(line)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say("note", record.getMessage())


@contextmanager
def printing_messages() -> Iterator[None]:
    """Turn the library's warnings and logged notes into one line each."""
    logger, handler = logging.getLogger("sklearn_wauc"), _Notes()
    context = copy_context()  # so that threads add to the same list
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = lambda text, *_, **__: context.copy().run(
            say, "warning", text
        )
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
