"""Writing scores in the format that the file's name asks for."""

import gzip
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .._utils.files import replacing
from ._messages import quoted, say
from ._table import as_text, is_text

_SHEET_ROWS, _SHEET_CELL = 1_048_576, 32_767
# After +, - and @ only a call or a link can act, so -7 and @name stay as they are.
_FORMULA = r"^(=|[-+@].*[(!|])"


def refuse_overwriting(output: str, *inputs: str) -> None:
    files = filter(os.path.isfile, inputs)
    if os.path.isfile(output) and any(os.path.samefile(output, f) for f in files):
        raise ValueError(f"{output} is also an input. Write to another file.")


def writer_for(path: str, verbatim: bool) -> Callable[[Iterable[Any]], None]:
    """A function that writes Arrow tables, of which there is at least one."""
    zipped = path.lower().endswith(".gz")
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    if suffix in (".xls", ".ods", ".json", ".jsonl", ".zip", ".xz", ".bz2", ".zst"):
        raise ValueError(
            f"Cannot write {suffix} files. End --out in .csv, .tsv, .csv.gz, .tsv.gz, "
            ".parquet or .xlsx."
        )
    separator = "\t" if suffix in (".tsv", ".tab") else ","
    formats: dict[str, Any] = {".parquet": _parquet, ".pq": _parquet, ".xlsx": _sheet}
    fill = formats.get(suffix, partial(_text, separator=separator, verbatim=verbatim))

    def write(batches: Iterable[Any]) -> None:
        with ExitStack() as stack:
            stream: Any = sys.stdout.buffer
            if path != "-":
                stream = stack.enter_context(replacing(path))
            if zipped:
                stream = stack.enter_context(gzip.GzipFile("", "wb", 1, stream, 0))
            fill(batches, stream)

    return write


def _text(batches: Iterable[Any], stream: Any, separator: str, verbatim: bool) -> None:
    """Arrow's own writer would put quotes round every id."""
    guarded = 0
    for number, batch in enumerate(batches):
        header = pa.table([[name] for name in batch.column_names], batch.column_names)
        for part in [batch] if number else [header, batch]:
            cells = []
            for name, column in zip(part.column_names, part.columns, strict=True):
                text = as_text(column, name).combine_chunks().cast(pa.string())
                if name != "score":
                    risky = pc.match_substring_regex(text, _FORMULA)
                    if risky.true_count and not verbatim:
                        guarded += risky.true_count
                        text = pc.if_else(risky, _joined("'", text), text)
                    text = _in_quotes(text, separator)
                cells += [text, separator]
            if len(part):
                lines = _joined(*cells[:-1], "\n")
                size = pc.sum(pc.binary_length(lines)).as_py()
                stream.write(lines.buffers()[2][:size])
    if guarded:
        say(
            "note",
            f"an apostrophe was put before {guarded:,} ids that a spreadsheet would "
            "run as formulas. --verbatim, .xlsx and .parquet leave them as they are.",
        )


def _joined(*parts: Any) -> Any:
    return pc.binary_join_element_wise(*parts, "")


def _in_quotes(text: Any, separator: str) -> Any:
    needy = pc.match_substring_regex(text, f'["\r\n{separator}]')
    if not needy.true_count:
        return text
    doubled = pc.replace_substring(text, '"', '""')
    return pc.if_else(needy, _joined('"', doubled, '"'), text)


def _parquet(batches: Iterable[Any], stream: Any) -> None:
    from pyarrow.parquet import ParquetWriter

    rest = iter(batches)
    first = next(rest)
    with ParquetWriter(stream, first.schema) as writer:
        for batch in chain([first], rest):
            writer.write_table(batch)


def _sheet(batches: Iterable[Any], stream: Any) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    kept, n_rows = [], 1
    for batch in batches:
        kept.append(batch)
        if (n_rows := n_rows + len(batch)) > _SHEET_ROWS:
            raise ValueError(
                f"A sheet holds at most {_SHEET_ROWS:,} rows. Use --top, or write .csv "
                "or .parquet."
            )
    table = pa.concat_tables(kept)
    ids = [
        [name, *(c if is_text(c) else as_text(c, name)).to_pylist()]
        for name, c in zip(table.column_names[:-1], table.columns, strict=False)
    ]
    for text in chain(*ids):
        if len(text) > _SHEET_CELL or re.search("[\0-\x08\x0b\x0c\x0e-\x1f]", text):
            raise ValueError(
                f"A sheet cannot hold the id {quoted(text)}: it is too long or has "
                "control characters. Write .csv or .parquet."
            )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("scores")

    def as_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # never a formula
        return cell

    for *texts, score in zip(*ids, ["score", *table["score"].to_pylist()], strict=True):
        sheet.append([*map(as_cell, texts), score])
    book.save(stream)
