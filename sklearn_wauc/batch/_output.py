"""Writing results without overwriting an input file or a reviewer's verdicts."""

import errno
import gzip
import os
import re
import zlib
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from .._files import refuse_overwriting, writer_for
from .._utils.files import is_stored_file, refuse_read_only

_TICKET = re.compile(rb"(?i)(find|learn|measure)/\d+(-\d+)+/n\d+/k\d+/r\d+/")
_HEAD = 1 << 20  # bytes


def check_output(
    path: str | os.PathLike[str], *inputs: Any, is_worklist: bool = False
) -> None:
    """Raise an error if a file cannot be written, or if writing it would lose data.

    Call this before any long computation, so that a bad path fails early.

    Parameters
    ----------
    path : str or path-like
        The file to write; ``"-"`` is standard output. It must not be read-only, and
        must not hold a worklist's tickets.
    *inputs : str or path-like
        The input files. The output must not be one of them.
    is_worklist : bool, default=False
        Whether the output is a worklist. A worklist never replaces an existing file.
    """
    path = os.fspath(path)
    refuse_overwriting(path, *map(os.fspath, inputs))
    if path != "-" and is_stored_file(path):
        refuse_read_only(path)
        if is_worklist or _holds_tickets(path):
            raise ValueError(
                f"{path} exists, and may hold somebody's verdicts, which would be "
                "lost. Write to another file, or delete it first."
            )
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def write(tables: Any, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
    """Write scores or a worklist. A file is written completely or not at all.

    Parameters
    ----------
    tables : pyarrow.Table, or an iterable of them
        The result of :func:`score` or :func:`review`.
    path : str or path-like
        The file to write. Its extension sets the format: .tsv, .csv.gz, .tsv.gz,
        .parquet, .xlsx, or else CSV. ``"-"`` is standard output. A worklist never
        replaces an existing file.
    verbatim : bool, default=False
        Whether to write CSV and TSV text unchanged. By default, text that a spreadsheet
        would run as a formula gets a leading apostrophe.
    """
    is_worklist = isinstance(tables, pa.Table) and "ticket" in tables.column_names
    check = partial(check_output, path, is_worklist=is_worklist)
    writer = writer_for(os.fspath(path), verbatim, check)
    check()
    writer([tables] if isinstance(tables, pa.Table) else tables)


def _holds_tickets(path: str) -> bool:
    """Return whether the start of a file holds a worklist ticket.

    The search ignores the table's structure, so that it also recognises a worklist
    whose columns were renamed or deleted.
    """
    with open(path, "rb") as stream:
        heads = [stream.read(_HEAD)]
    with suppress(OSError, EOFError, BadZipFile, pa.ArrowException, zlib.error):
        if heads[0].startswith(b"PK"):
            with ZipFile(path) as archive:
                heads = [archive.open(name).read(_HEAD) for name in archive.namelist()]
        elif heads[0].startswith(b"\x1f\x8b"):
            with gzip.open(path) as unzipped:
                heads = [unzipped.read(_HEAD)]
        elif heads[0].startswith(b"PAR1"):
            with ParquetFile(path) as file:
                first = islice(file.iter_batches(100), 1)
                heads = [str(rows.to_pydict()).encode() for rows in first]
    return any(_TICKET.search(head.replace(b"\0", b"")) for head in heads)
