"""Messages and progress, which go to standard error."""

import sys
from contextvars import ContextVar
from typing import Any

#: The notes and warnings of this run, which a report repeats.
SAID: ContextVar[list[str]] = ContextVar("said")
_IS_SILENT = ContextVar("is_silent", default=False)


def silence() -> None:
    """Say nothing more in this context."""
    _IS_SILENT.set(True)


def say(kind: str, message: object) -> None:
    """Print one line, unless this run already has."""
    if _IS_SILENT.get():
        return
    line = " ".join(str(message).splitlines())
    if line not in (said := SAID.get([])) and sys.stderr is not None:
        print(f"sklearn-wauc: {kind}: {line}", file=sys.stderr)
        said.append(line)


def say_found(kind: str, message: str) -> None:
    """A sentence from Python, which here follows a colon."""
    say(kind, message[0].lower() + message[1:])


def quoted(value: object) -> str:
    """A cell as it is shown in a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def progress(what: str, unit: str, total: int | None = None) -> Any:
    """A bar that shows only on a terminal, and only for work that takes a while."""
    from tqdm import tqdm

    return tqdm(
        desc=what,
        unit=f" {unit}",
        total=total,
        unit_scale=total is None,
        disable=None,
        delay=1,
        leave=False,
    )
