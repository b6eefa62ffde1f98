"""Messages and progress, which go to standard error."""

import sys
from typing import Any


def say(kind: str, message: object) -> None:
    """Print one line."""
    print(f"sklearn-wauc: {kind}:", *str(message).splitlines(), file=sys.stderr)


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
