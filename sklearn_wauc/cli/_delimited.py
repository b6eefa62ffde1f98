"""CSV and TSV. Arrow reads regular stretches, and the csv module the rest."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._messages import quoted, say
from ._table import (
    HEADER_WITHIN,
    LONGEST_CELL,
    Chunk,
    Row,
    Table,
    as_text,
    column_names,
    find_header,
    gathered,
)

_STRETCH = 1 << 22  # characters
_LONGEST_LINE = 10_000_000
_SEPARATORS = ",;\t|"


def encoding_of(head: bytes, source: str) -> str:
    """What a byte-order mark says; else UTF-8; else Western Windows, with a note."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in head[:2] and head[:2] != b"\0\0":
        return "utf-16-le" if head[0] else "utf-16-be"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError as error:
        # Other scripts, or stretches of UTF-8, give runs of high bytes.
        if not re.search(rb"[\x80-\xff]{3}|[\xc2\xc3][\x80-\xbf]", head):
            sample = head[max(error.start - 10, 0) : error.start + 10]
            say(
                "note",
                f"{source} is not UTF-8, so it is read as Windows-1252. If "
                f"{quoted(sample.decode('cp1252', 'replace'))} looks wrong, pass "
                "--encoding.",
            )
            return "cp1252"
    return "utf-8"


class _Reader:
    def __init__(self, stream: TextIO, source: str) -> None:
        self.stream, self.source = stream, source
        self.separator, self.width = ",", 0
        self.line = 0  # the last one read

    def stretch(self) -> str:
        return self.stream.read(_STRETCH) + self.rest_of_line()

    def rest_of_line(self) -> str:
        text = self.stream.readline(_LONGEST_LINE)
        if len(text) == _LONGEST_LINE:
            raise ValueError(
                f"{self.source} has a line of over {_LONGEST_LINE:,} characters, which "
                "is the limit. Check that it is a table."
            )
        return text

    def rows(self, text: str) -> Iterator[Row]:
        """The rows that start in ``text``. The last may read on in the stream."""
        lines, first = io.StringIO(text).readlines(), self.line
        reader = csv.reader(
            chain(lines, iter(self.rest_of_line, "")),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=True,
        )
        while reader.line_num < len(lines):
            start = reader.line_num
            try:
                cells = next(reader)
            except csv.Error as error:
                cells = self._mended(lines[start], reader.line_num - start, error)
            line, self.line = first + start + 1, first + reader.line_num
            yield line, cells

    def _mended(self, line: str, n_lines: int, error: csv.Error) -> list[str]:
        """Text after a closing quote is harmless if all quotes close on the line."""
        if "expected after" in str(error) and n_lines == 1 and not line.count('"') % 2:
            return _loosely([line], self.separator)[0]
        raise ValueError(
            f"{self.source}, line {self.line + 1} has a quote that is never closed, or "
            f"a cell past the limit of {LONGEST_CELL:,} characters. Mend that line."
        )

    def chunks(self, text: str, least: int) -> Iterator[Chunk]:
        while text := text or self.stretch():
            if (chunk := self._regular(text)) is not None:
                yield chunk
            else:
                place = f"{self.source}, line"
                yield from gathered(self.rows(text), self.width, least, place)
            text = ""

    def _regular(self, text: str) -> Chunk | None:
        """The rows, if each line is one with a cell for every column."""
        if '"' in text and (text.count('"') % 2 or f'{self.separator} "' in text):
            return None
        names, data = list(map(str, range(self.width))), text.encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=names, block_size=len(data) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        n_lines = np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == 10) + 1
        if table.num_rows != n_lines:
            return None
        columns = [column.combine_chunks() for column in table.columns]
        lines = self.line + 1 + np.arange(n_lines)
        self.line += int(n_lines)
        empty = np.ones(n_lines, dtype=bool)
        for column in columns:
            empty &= np.asarray(pc.equal(as_text(column, ""), ""))
            if not empty.any():
                return Chunk(columns, lines)
        return Chunk([column.filter(~empty) for column in columns], lines[~empty])


def _loosely(lines: Sequence[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _layout(lines: list[str], wanted: Sequence[str]) -> tuple[str, list[str], int]:
    """The separator and header that show most wanted names, and the lines used."""
    options = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = [], []
        with suppress(csv.Error):
            for cells in reader:
                rows.append(cells)
                ends.append(reader.line_num)
        if rows:
            hits, row = find_header(rows, wanted)
            options.append(((hits, len(rows[row])), separator, rows[row], ends[row]))
    if not options:
        return ",", [lines[0][:100]], 1
    return max(options, key=lambda option: option[0])[1:]


def read_delimited(stream: TextIO, source: str, wanted: Sequence[str]) -> Table:
    """The table whose header is the line with the most of the wanted names."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    reader = _Reader(stream, source)
    text = reader.stretch().lstrip("\ufeff")
    if not text.strip():
        raise ValueError(f"{source} is empty. Export it again.")
    top = list(islice(io.StringIO(text), HEADER_WITHIN))
    reader.separator, header, reader.line = _layout(top, wanted)
    names = column_names(header, source)
    reader.width = len(names)
    least = max((k for k, cell in enumerate(header, 1) if cell.strip()), default=0)
    chunks = reader.chunks(text[sum(map(len, top[: reader.line])) :], least)
    return Table(source, names, chunks, "line", reader.separator == ";")
