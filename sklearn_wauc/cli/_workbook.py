"""Reading a sheet of an xlsx workbook as text."""

import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from typing import Any

from .._labels import show_values
from ..preprocessing._shared import folded
from ._table import (
    HEADER_WITHIN,
    MOST_COLUMNS,
    Row,
    Table,
    column_names,
    find_header,
    gathered,
)


def _book(data: bytes, saved_values: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other features unused here
        book = load_workbook(BytesIO(data), read_only=True, data_only=saved_values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write too small a size
    return book


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)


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
                    raise ValueError(
                        f"{source}, cell {cells[k].coordinate} is a formula with no "
                        "saved result. Open the workbook in a spreadsheet and save it."
                    )
            cells = results
        texts = [_text(cell) for cell in cells]
        if "".join(texts).strip():  # empty rows count only between others
            yield from ((k, [""] * MOST_COLUMNS) for k in range(last + 1, number))
            yield number, texts
            last = number


def read_workbook(
    data: bytes, source: str, wanted: Sequence[str], title: str | None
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
    body = islice(_rows(data, sheet, source), start, None)
    header = list(next(body)[1])
    names = column_names(header + [""] * (width - len(header)), source)
    return Table(source, names, gathered(body, len(names), 0, f"{source}, row"))
