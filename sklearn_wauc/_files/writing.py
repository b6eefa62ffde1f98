"""Writing scores in the format that the file's name asks for."""

import gzip
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .._utils.files import replacing
from .messages import note, quoted
from .table import as_text, is_numeric, is_text

_SHEET_ROWS, _SHEET_CELL = 1_048_576, 32_767
# After @ only a call or a link can act, so @name stays as it is, as does a number.
_FORMULA = r"^([=\t\r]|[-+].|@.*[(!|])"
# A spreadsheet may split a line at another mark than ours, and then ignores our quotes.
_INNER_FORMULA = (
    r'([;,\t\r\n|] *"*)'
    r"(=|[-+@][^;\t\r\n]*?[(!|]|[-+](?:\$?[A-Z]{1,3}\$?\d|[\d.]+[-+*/^]))"
)
_NUMBER = r"^[-+](\d[\d,.]*|[.,]\d+)([eE][-+]?\d+)?$"
# The columns that we compute, which a workbook gets as numbers.
_COMPUTED = re.compile(
    r"(score|probability|percentile|rank|chance_top)(_.+)?"
    r"|rows?|deciding_row|candidate|expected_loss|priority|reviewer"
)
VERDICTS = "positive", "negative"


def refuse_overwriting(output: str, *inputs: str) -> None:
    """Also where a name is "-", and the shell has redirected a file."""
    written = _file_behind(output, sys.stdout)
    for name in inputs:
        read = _file_behind(name, sys.stdin)
        if written and read and os.path.samestat(written, read):
            shown = "Standard output" if output == "-" else output
            raise ValueError(f"{shown} is also an input. Write to another file.")


def _file_behind(name: str, standard: Any) -> os.stat_result | None:
    with suppress(OSError, ValueError, AttributeError):
        found = os.fstat(standard.fileno()) if name == "-" else os.stat(name)
        return found if stat.S_ISREG(found.st_mode) else None
    return None


def writer_for(
    path: str, verbatim: bool, check: Callable[[], None]
) -> Callable[[Iterable[Any]], None]:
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
            stream: Any = (
                sys.stdout.buffer
                if path == "-"
                else stack.enter_context(replacing(path, check))
            )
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
                text = as_text(column.combine_chunks(), name).cast(pa.string())
                if not (_COMPUTED.fullmatch(name) and is_numeric(column)):
                    risky = pc.match_substring_regex(text, _FORMULA)
                    if risky.true_count:
                        risky = pc.and_not(
                            risky, pc.match_substring_regex(text, _NUMBER)
                        )
                    if risky.true_count and not verbatim:
                        guarded += risky.true_count
                        text = pc.if_else(risky, _joined("'", text), text)
                    hidden = pc.match_substring_regex(text, _INNER_FORMULA)
                    if hidden.true_count and not verbatim:
                        guarded += pc.and_not(hidden, risky).true_count
                        for _ in range(2):  # matches cannot overlap
                            text = pc.replace_substring_regex(
                                text, _INNER_FORMULA, r"\1'\2"
                            )
                    text = _in_quotes(text, separator)
                cells += [text, separator]
            if len(part):
                lines = _joined(*cells[:-1], "\n")
                size = pc.sum(pc.binary_length(lines)).as_py()
                stream.write(lines.buffers()[2][:size])
    if guarded:
        note(
            f"an apostrophe was put into {guarded:,} cells that a spreadsheet would "
            "run as formulas. --verbatim, .xlsx and .parquet leave them as they are.",
        )


def _joined(*parts: Any) -> Any:
    return pc.binary_join_element_wise(*parts, "")


def _in_quotes(text: Any, separator: str) -> Any:
    needs_quotes = pc.match_substring_regex(text, f'["\r\n{separator}]')
    if not needs_quotes.true_count:
        return text
    doubled = pc.replace_substring(text, '"', '""')
    return pc.if_else(needs_quotes, _joined('"', doubled, '"'), text)


def _parquet(batches: Iterable[Any], stream: Any) -> None:
    from pyarrow.parquet import ParquetWriter

    rest = iter(batches)
    first = next(rest)
    with ParquetWriter(stream, first.schema) as writer:
        for batch in chain([first], rest):
            writer.write_table(batch)


def _sheet(batches: Iterable[Any], stream: Any) -> None:
    from xlsxwriter import Workbook

    kept, n_rows = [], 1
    for batch in batches:
        kept.append(batch)
        if (n_rows := n_rows + len(batch)) > _SHEET_ROWS:
            raise ValueError(
                f"A sheet holds at most {_SHEET_ROWS:,} rows. Use --top, or write .csv "
                "or .parquet."
            )
    table = pa.concat_tables(kept)
    # In memory, so that a full disk fails in our one write and nowhere else.
    book = Workbook(buffer := BytesIO(), {"in_memory": True})
    sheet = book.add_worksheet("scores")
    for k, (name, column) in enumerate(
        zip(table.column_names, table.columns, strict=True)
    ):
        column = column.combine_chunks()
        sheet.write_string(
            0, k, _fit_for_a_sheet(name), book.add_format({"bold": True})
        )
        if _COMPUTED.fullmatch(name) and is_numeric(column):
            numbers = pc.if_else(pc.is_finite(column), column, None)
            sheet.write_column(1, k, numbers.to_pylist())
            continue
        texts = (column if is_text(column) else as_text(column, name)).to_pylist()
        for row, text in enumerate(texts, 1):
            if text:
                sheet.write_string(row, k, _fit_for_a_sheet(text))  # never a formula
        width = max(map(len, [name, *texts[:200]]))
        sheet.set_column(k, k, 12 if name == "ticket" else min(max(width + 2, 10), 45))
        if name == "verdict":
            choices = {
                "validate": "list",
                "source": list(VERDICTS),
                "show_error": False,
            }
            sheet.data_validation(1, k, len(table), k, choices)
    sheet.freeze_panes(1, 0)
    book.close()
    stream.write(buffer.getvalue())


def _fit_for_a_sheet(text: str) -> str:
    if len(text) > _SHEET_CELL:
        raise ValueError(
            f"A sheet cannot hold {quoted(text)}: a cell has at most {_SHEET_CELL:,} "
            "characters. Write .csv or .parquet."
        )
    return text
