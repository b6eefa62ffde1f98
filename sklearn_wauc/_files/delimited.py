"""CSV and TSV. Arrow reads regular stretches, and the csv module the rest."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from .messages import note, quoted
from .table import (
    FORMATS,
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
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SEPARATORS = ",;\t|"


def _likeliest(head: bytes) -> Any:
    """What charset-normalizer makes of a file's first bytes, or ``None``."""
    options: dict[str, Any] = {"threshold": 10, "preemptive_behaviour": False}
    readings = from_bytes(head, cp_isolation=_ENCODINGS, **options)
    # A table is no prose, so valid UTF-8 counts however odd it looks.
    ranked = sorted(
        readings,
        key=lambda reading: (
            "\0" in str(reading)[:2],
            not reading.bom,
            reading.encoding != "utf_8",
            reading.chaos,
        ),
    )
    return ranked[0] if ranked else None


def unicode_encoding_of(head: bytes) -> str | None:
    """The encoding, if the bytes can only be meant as Unicode."""
    found = _likeliest(head)
    is_sure = found and (
        found.bom or (found.encoding == "utf_8" and not head.isascii())
    )
    return found.encoding if is_sure else None


def encoding_of(head: bytes, source: str, other: str | None = None) -> str:
    """The encoding of a file for which none was given; ``other`` if none fits."""
    found = _likeliest(head)
    if found is None or (found.encoding == "cp1252" and found.chaos > 0.2):
        if b"\0" in head:
            raise ValueError(f"{source} is a binary file, and no text. {FORMATS}")
        if other is None:
            raise UnicodeError
        return other
    if found.encoding == "cp1252":
        sample = re.search(r".{0,10}[^\0-\x7f].{0,10}|$", str(found))
        note(
            f"{source} is not UTF-8, so it is read as Windows-1252. If "
            f"{quoted(sample and sample[0])} looks wrong, pass --encoding.",
        )
    return found.encoding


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
            spanned = lines[start : reader.line_num]
            if len(spanned) > 1 and self._are_whole_rows(spanned):
                if self.separator != "\t":
                    raise ValueError(
                        f"{self.source}, line {line} has a stray quote, which joins it "
                        "to the rows after it. Remove the quote, or double it."
                    )
                # Many programs write TSV with no quoting at all.
                for number, row_text in enumerate(spanned, line):
                    yield number, row_text.rstrip("\n").split("\t")
            else:
                yield line, cells

    def _are_whole_rows(self, lines: list[str]) -> bool:
        is_conclusive = self.separator == "\t" or self.width > 3
        counts = {line.count(self.separator) + 1 for line in lines}
        return is_conclusive and self.width > 1 and counts == {self.width}

    def _mended(self, line: str, n_lines: int, error: csv.Error) -> list[str]:
        """Text after a closing quote is harmless if all quotes close on the line."""
        if "expected after" in str(error) and n_lines == 1 and not line.count('"') % 2:
            return _parse_leniently([line], self.separator)[0]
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
        self.line -= int(n_lines)
        return None  # Arrow cannot tell a blank line from a row of missing values


def _parse_leniently(lines: Sequence[str], separator: str) -> list[list[str]]:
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


def read_delimited(
    stream: TextIO, source: str, wanted: Sequence[str], has_header: bool = True
) -> Table:
    """The table whose header is the line with the most of the wanted names."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    reader = _Reader(stream, source)
    text = reader.stretch().lstrip("\ufeff")
    if not text.strip():
        raise ValueError(f"{source} is empty. Export it again.")
    top = list(islice(io.StringIO(text), HEADER_WITHIN))
    reader.separator, header, reader.line = _layout(top, wanted)
    least = max((k for k, cell in enumerate(header, 1) if cell.strip()), default=0)
    if not has_header:
        header, reader.line = [""] * len(header), 0
    names = column_names(header, source)
    reader.width = len(names)
    chunks = reader.chunks(text[sum(map(len, top[: reader.line])) :], least)
    semicolons = reader.separator == ";"
    return Table(source, names, chunks, "line", semicolons, has_header=has_header)
