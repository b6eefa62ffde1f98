"""Writing results, without losing an input or anyone's verdicts."""

import errno
import os
from pathlib import Path
from typing import Any

import pyarrow as pa

from .._files import refuse_overwriting, writer_for
from ._worklist import refuse_losing_verdicts


def check_output(path: str | os.PathLike[str], *inputs: Any) -> None:
    """Refuse a file that cannot be written, or only with a loss, before any work.

    Parameters
    ----------
    path : str or path-like
        The file to write; ``"-"`` is standard output. It must not be a worklist that
        holds a verdict.
    *inputs : str or path-like
        The files that are read, which it must not be either.
    """
    path = os.fspath(path)
    refuse_overwriting(path, *map(os.fspath, inputs))
    refuse_losing_verdicts(path)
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
        CSV. ``"-"`` is standard output.
    verbatim : bool, default=False
        In CSV and TSV, whether to leave text that looks like a formula as it is.
        Otherwise it gets a leading apostrophe.
    """
    writer = writer_for(os.fspath(path), verbatim)
    check_output(path)
    writer([tables] if isinstance(tables, pa.Table) else tables)
