"""CSV and TSV, which Arrow parses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .table import (
    HEADER_WITHIN,
    LONGEST_CELL,
    Chunk,
    Row,
    Table,
    column_names,
    empty_rows,
    find_header,
    gathered,
)

_LONGEST_ROW = 10_000_000  # characters
_SEPARATORS = ",;\t|"
_QUOTED = '"[^"]*+(?:""[^"]*+)*+"'


def _parsed(text: str, separator: str, width: int, on_misfit: Any = None) -> Any:
    names, data = list(map(str, range(width))), text.encode()
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            column_names=names, block_size=len(data) + 1, use_threads=False
        ),
        pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=on_misfit),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )


def _records(text: str, separator: str) -> tuple[list[tuple[str, Sequence[str]]], str]:
    """Each row's text and cells, however many, and a last row whose quote is open."""
    found: list[Any] = []

    def keep(row: Any) -> str:
        found.append(row)
        return "skip"

    # With a cell put before each line no row has just one, so all come to `keep`.
    lead = separator
    _parsed(lead + text.replace("\n", "\n" + lead) + "\n", separator, 1, keep)
    texts = [row.text[1:].replace("\n" + lead, "\n") for row in found[:-1]]
    by_width, cells = defaultdict(list), dict[int, Any]()
    for number, row in enumerate(found[:-1]):
        by_width[row.actual_columns].append(number)
    for width, numbers in by_width.items():
        alike = "".join(f"{lead}{texts[number]}\n" for number in numbers)
        columns = [c.to_pylist() for c in _parsed(alike, separator, width).columns[1:]]
        cells.update(zip(numbers, zip(*columns, strict=True), strict=True))
    done = sum(map(len, texts)) + len(texts)
    return [(row, cells[number]) for number, row in enumerate(texts)], text[done:]


def _tight(text: str, separator: str) -> str:
    """Without the spaces that people type between a separator and a quote."""
    if '"' not in text or f'{separator} "' not in text:
        return text
    return re.sub(f"(?m)(?<![^{separator}\n]) *({_QUOTED})", r"\1", text)


def _regular(text: str, separator: str, width: int, line: int) -> Chunk | None:
    """The rows, if each line is one with a cell for every column."""
    n_lines = text.count("\n")
    try:  # the further row shows that no quote is open
        table = _parsed(f"{text}-{separator * (width - 1)}", separator, width)
    except pa.ArrowInvalid:
        return None
    if table.num_rows != n_lines + 1:
        return None
    columns = [column.combine_chunks()[:-1] for column in table.columns]
    chunk = Chunk(columns, line + np.arange(n_lines))
    return None if width == 1 and empty_rows(chunk).any() else chunk


def _rows(
    records: list[Any], separator: str, width: int, line: int, source: str
) -> Iterator[Row]:
    quoted_cell = re.compile(f"(?<![^{separator}]){_QUOTED} *(?![^{separator}])")
    for text, cells in records:
        lines = text.split("\n")
        are_rows = len(lines) > 1 and (
            "\n" in quoted_cell.sub("", text)
            or (
                width > (1 if separator == "\t" else 3)
                and {each.count(separator) + 1 for each in lines} == {width}
            )
        )
        if are_rows and separator != "\t":
            raise ValueError(
                f"{source}, line {line} has a stray quote, which joins it to the rows "
                "after it. Remove the quote, or double it."
            )
        # Many programs write TSV with no quoting at all.
        rows = [each.split("\t") for each in lines] if are_rows else [cells]
        yield from enumerate(rows, line)
        line += len(lines)


def _chunks(
    texts: Iterator[str], separator: str, width: int, least: int, line: int, source: str
) -> Iterator[Chunk]:
    rest = ""
    for piece in texts:
        whole, end, rest = (rest + piece).rpartition("\n")
        text = _tight(whole + end, separator)
        if (chunk := _regular(text, separator, width, line)) is not None:
            yield chunk
            line += len(chunk.lines)
        elif text:
            records, unfinished = _records(text, separator)
            rows = _rows(records, separator, width, line, source)
            yield from gathered(rows, width, least, f"{source}, line")
            line += text.count("\n") - unfinished.count("\n")
            rest = unfinished + rest
        if len(rest) > _LONGEST_ROW:
            break
    if rest:
        raise ValueError(
            f"{source}, line {line} has a quote that is never closed, or is past the "
            f"limits of {LONGEST_CELL:,} characters in a cell and {_LONGEST_ROW:,} in "
            "a row. Mend that line."
        )


def _layout(top: str, wanted: Sequence[str]) -> tuple[str, Sequence[str], int]:
    """The separator and header that show most wanted names, and the lines used."""
    options = []
    for separator in _SEPARATORS:
        if records := _records(_tight(top, separator), separator)[0]:
            hits, row = find_header([cells for _, cells in records], wanted)
            end = sum(text.count("\n") + 1 for text, _ in records[: row + 1])
            header = records[row][1]
            options.append(((hits, len(header)), separator, header, end))
    return max(options, key=lambda o: o[0], default=(0, ",", [top[:100]], 1))[1:]


def read_delimited(
    texts: Iterator[str], source: str, wanted: Sequence[str], has_header: bool = True
) -> Table:
    """The table whose header is the line with the most of the wanted names."""
    text = next(texts, "").lstrip("\ufeff")
    if not text.strip():
        raise ValueError(f"{source} is empty. Export it again.")
    top = text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    separator, header, end = _layout("\n".join(top) + "\n", wanted)
    least = max((k for k, cell in enumerate(header, 1) if cell.strip()), default=0)
    if not has_header:
        header, end = [""] * len(header), 0
    names, start = column_names(header, source), sum(map(len, top[:end])) + end
    texts = chain([text[start:]], texts)
    chunks = _chunks(texts, separator, len(names), least, end + 1, source)
    return Table(source, names, chunks, "line", separator == ";", has_header=has_header)
