"""Writing a file whole or not at all."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO


def _is_open_stream(path: str | os.PathLike[str]) -> bool:
    """Whether the path, or a link that it follows, names an open descriptor."""
    name = os.path.abspath(path)
    for _ in range(10):
        if re.match(r"/dev/(std|fd/)|/proc/[^/]+/fd/", name):
            return True
        if not os.path.islink(name):
            break
        name = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return False


def is_stored_file(path: str | os.PathLike[str]) -> bool:
    """Whether writing to it would replace what it holds."""
    return os.path.isfile(path) and not _is_open_stream(path)


def refuse_read_only(path: str | os.PathLike[str]) -> None:
    """Renaming another file over it would ignore that it is."""
    if os.path.isfile(path) and not (
        os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)
    ):
        raise ValueError(f"{os.fspath(path)} is read-only. Write to another file.")


@contextmanager
def replacing(
    path: str | os.PathLike[str], check: Callable[[], None] = lambda: None
) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` only if the block succeeds.

    ``check`` may still refuse that at the last moment.
    """
    if _is_open_stream(path) or (Path(path).exists() and not Path(path).is_file()):
        with open(path, "ab") as stream:  # a pipe, a device, or a redirected log
            yield stream
        return
    target = Path(path).resolve()
    refuse_read_only(path)
    draft = target.with_name(f".{target.name[:40]}.{token_hex(4)}.part")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        check()
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
