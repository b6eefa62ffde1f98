"""``--report``: where the page goes, and what the command line knows beyond Python."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..inspection._shared import Page, rendered
from ._files.table import Chunk, Table
from ._files.writing import refuse_overwriting
from ._fitting.targets import has_column
from ._messages import SAID


class ReportFile:
    """False if no page was asked for. The name is checked before any work is done."""

    def __init__(self, path: str | None, *inputs: str) -> None:
        self._path = path or ""
        if path is not None:
            if Path(path).suffix.lower() not in (".html", ".htm"):
                raise ValueError("--report needs a name that ends in .html.")
            if not Path(path).parent.is_dir():
                raise ValueError(f"The folder of --report {path} does not exist.")
            refuse_overwriting(path, *inputs)

    def __bool__(self) -> bool:
        return bool(self._path)

    def write(self, page: Page, read: Sequence[str]) -> None:
        rendered(replace(page, read=read, warnings=SAID.get([]))).save(self._path)


def row_names(parts: Sequence[tuple[Table, Chunk]], ids: list[str]) -> dict[str, Any]:
    """For `Facts`: each row by its file if there are several, its line and its ids."""
    heads = ["File"] * (len(parts) > 1) + [parts[0][0].unit.capitalize(), *ids]

    def name_row(row: int) -> list[str]:
        for table, rows in parts:
            if row < len(rows.lines):
                cells = [
                    str(rows.columns[table.find([name])[0]][row])
                    if has_column(table, name)
                    else ""
                    for name in ids
                ]
                return [table.source] * (len(parts) > 1) + [
                    str(rows.lines[row]),
                    *cells,
                ]
            row -= len(rows.lines)
        raise IndexError(row)

    return {"row_heads": heads, "name_row": name_row}
