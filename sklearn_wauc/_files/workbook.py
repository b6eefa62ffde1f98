"""Reading a sheet of an xlsx workbook as text."""

import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from io import BytesIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from .._labels import show_values
from .._tables import duration_text, folded
from .table import (
    HEADER_WITHIN,
    MOST_COLUMNS,
    Row,
    Table,
    TypedNumber,
    column_names,
    find_header,
    gathered,
)

_CONTROL = re.compile(r"_x(00[01][\dA-F])_")  # as a workbook spells such a character
_CALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')
_MERGED = re.compile(rb"mergeCell ")
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")


def _book(data: bytes, saved_values: bool, read_only: bool = True) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other features unused here
        book = load_workbook(BytesIO(data), read_only=read_only, data_only=saved_values)
    for sheet in book.worksheets if read_only else ():
        sheet.reset_dimensions()  # some programs write too small a size
    return book


def _has(data: bytes, part: str, pattern: re.Pattern[bytes]) -> bool:
    """A look at the raw XML, which saves a slow second reading of most workbooks."""
    with ZipFile(BytesIO(data)) as archive:
        return any(
            pattern.search(archive.read(n)) for n in archive.namelist() if part in n
        )


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, timedelta):
        return duration_text(value)
    if isinstance(value, float):
        return TypedNumber(value)
    text = "" if value is None else str(value)
    return (
        _CONTROL.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
    )


def _uncalculated(data: bytes, sheet: Any, source: str) -> dict[int, str]:
    """The columns of formulas whose writer saved 0 and left them to a spreadsheet."""
    if not (_has(data, "workbook.xml", _CALCULATE) and _has(data, "sheets/", _FORMULA)):
        return {}
    first, worked_out = dict[int, str](), set[int]()
    saved = _book(data, True)[sheet.title].iter_rows()
    for cells, results in zip(sheet.iter_rows(), saved, strict=True):
        for position, cell in enumerate(cells):
            if cell.data_type == "f":
                first.setdefault(position, cell.coordinate)
                worked_out |= {position} if results[position].value != 0 else set()
    return {k: _no_result(source, at) for k, at in first.items() if k not in worked_out}


def _no_result(source: str, coordinate: str) -> str:
    return (
        f"{source}, cell {coordinate} is a formula with no saved result. Open the "
        "workbook in a spreadsheet and save it."
    )


def _rows(data: bytes, sheet: Any, source: str) -> Iterator[Row]:
    saved = None  # the sheet's second reading, begun at its first formula
    last = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        formulas = [k for k, cell in enumerate(cells) if cell.data_type == "f"]
        if formulas:
            saved = saved or enumerate(_book(data, True)[sheet.title].iter_rows(), 1)
            results = next(row for at, row in saved if at == number)
            for k in formulas:
                if results[k].value is None and results[k].data_type == "n":
                    raise ValueError(_no_result(source, cells[k].coordinate))
            cells = results
        texts = [_text(cell) for cell in cells]
        if "".join(texts).strip():  # empty rows count only between others
            yield from ((k, [""] * MOST_COLUMNS) for k in range(last + 1, number))
            yield number, texts
            last = number


def _unmerged(rows: Iterator[Row], data: bytes, title: str) -> Iterator[Row]:
    """A merged cell's value stands in each row that it covers."""
    waiting, covering = dict[int, list[Any]](), list[Any]()
    if _has(data, "sheets/", _MERGED):
        for area in _book(data, True, read_only=False)[title].merged_cells.ranges:
            waiting.setdefault(area.min_row, []).append(area)
    for number, texts in rows:
        begun = waiting.get(number, ())
        covering = [each for each in covering if each[0].max_row >= number]
        covering += [
            (a, texts[a.min_col - 1]) for a in begun if a.min_col <= len(texts)
        ]
        is_remark = sum(map(bool, texts)) < 2
        for area, text in covering:
            end = area.min_col if is_remark else area.max_col
            texts = [*texts, *[""] * (end - len(texts))]
            texts[area.min_col - 1 : end] = [text] * (end - area.min_col + 1)
        yield number, texts


def read_workbook(
    data: bytes, source: str, wanted: Sequence[str], title: str | None, has_header: bool
) -> Table:
    """The named sheet, or the one whose header has the most of the wanted names."""
    sheets = _book(data, False).worksheets
    titles = [sheet.title for sheet in sheets]
    options = []
    for sheet in sheets:
        if title is not None and folded(sheet.title) != folded(title):
            continue
        rows = islice(sheet.iter_rows(), HEADER_WITHIN)
        top = [[_text(cell) for cell in cells] for cells in rows]
        if any(map(any, top)):
            options.append((*find_header(top, wanted), sheet, max(map(len, top))))
    if not options:
        raise ValueError(
            f"{source} has no table{f' in a sheet named {title!r}' if title else ''}. "
            f"Its sheets are {show_values(titles)}."
        )
    most = max(option[0] for option in options)
    best = [option for option in options if option[0] == most]
    if most and len(best) > 1:
        raise ValueError(
            f"{source} has such a table in each of the sheets "
            f"{show_values(option[2].title for option in best)}. Pick one with --sheet."
        )
    _, start, sheet, width = best[0]
    body = islice(_rows(data, sheet, source), start * has_header, None)
    header = list(next(body)[1]) if has_header else []
    names = column_names(header + [""] * (width - len(header)), source)
    chunks = gathered(
        _unmerged(body, data, sheet.title), len(names), 0, f"{source}, row"
    )
    spoilt = _uncalculated(data, sheet, source)
    return Table(source, names, chunks, has_header=has_header, spoilt=spoilt)
