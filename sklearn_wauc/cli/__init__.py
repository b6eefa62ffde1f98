"""The ``sklearn-wauc`` program. Every command but ``demo`` needs the ``cli`` extra."""

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from ._arguments import parser
from ._messages import SAID, printing_messages, say

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, by default the one in ``sys.argv``; return its exit status."""
    options = parser().parse_args(argv)
    SAID.set([])
    if sys.stdout is None:  # the shell closed it, so make writes raise OSError
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _unwinding_on_signals(), printing_messages():
            # Imported late, so that help is instant and the demo needs no extra.
            module = "._demo" if options.command == "demo" else "._commands"
            getattr(import_module(module, __name__), options.command)(options)
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
    except KeyboardInterrupt:
        say("error", "interrupted.")
        return 130
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        place = "standard output: " if error.errno == errno.EBADF else place
        say("error", f"{place}{error.strerror or error}.")
        _drop_output()
        return 1
    except (ValueError, ImportError, MemoryError) as error:
        say("error", str(error) or "out of memory. Use fewer rows or columns.")
        return 1
    return 0


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into SystemExit, so that partial files are cleaned up."""
    if threading.current_thread() is not threading.main_thread():
        yield  # only the main thread may handle signals
        return
    numbers = [getattr(signal, n) for n in ("SIGTERM", "SIGHUP") if hasattr(signal, n)]
    before = {number: signal.getsignal(number) for number in numbers}
    try:
        for number, handler in before.items():
            if handler != signal.SIG_IGN:  # nohup ignores SIGHUP; keep that
                signal.signal(number, lambda number, _: sys.exit(128 + number))
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _drop_output() -> None:
    """Discard unwritable output, so that Python's flush at exit does not fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
