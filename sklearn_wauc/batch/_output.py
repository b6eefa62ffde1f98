"""Writing results, without losing an input or anyone's verdicts."""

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
    """Refuse a file that cannot be written, or only with a loss, before any work.

    Parameters
    ----------
    path : str or path-like
        The file to write; ``"-"`` is standard output. It must not be read-only, or
        hold tickets.
    *inputs : str or path-like
        The files that are read, which it must not be either.
    is_worklist : bool, default=False
        Whether a worklist is to be written, which replaces no file at all.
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
    """Write scores or a worklist, whole or not at all.

    Parameters
    ----------
    tables : pyarrow.Table, or an iterable of them
        From :func:`score` or :func:`review`.
    path : str or path-like
        Its ending picks the format: .tsv, .csv.gz, .tsv.gz, .parquet, .xlsx, or else
        CSV. ``"-"`` is standard output. A worklist replaces no file.
    verbatim : bool, default=False
        In CSV and TSV, whether to leave text that looks like a formula as it is.
        Otherwise it gets a leading apostrophe.
    """
    is_worklist = isinstance(tables, pa.Table) and "ticket" in tables.column_names
    check = partial(check_output, path, is_worklist=is_worklist)
    writer = writer_for(os.fspath(path), verbatim, check)
    check()
    writer([tables] if isinstance(tables, pa.Table) else tables)


def _holds_tickets(path: str) -> bool:
    """In any column, and whatever else is left of the worklist."""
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
