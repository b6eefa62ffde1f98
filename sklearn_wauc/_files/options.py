"""How to read a file, where its own contents do not tell."""

import codecs
from dataclasses import dataclass

from .._tables import check_zone


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read a file. They are needed only if a message asks for one.

    Parameters
    ----------
    encoding : str, default=None
        Of a text file, such as ``"cp1250"``.
    decimal : {"point", "comma"}, default=None
        The numbers' decimal mark.
    sheet : str, default=None
        The sheet of a workbook.
    no_header : bool, default=False
        Whether the first row is data. The columns are then "column 1" and so on.
    day_first : bool, default=None
        Whether 03/04/2020 is in April.
    time_zone : str, default=None
        The zone of times that name none, where others do.
    any_units : bool, default=False
        Whether to score a table whose numbers seem to be in other units.
    """

    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    no_header: bool = False
    day_first: bool | None = None
    time_zone: str | None = None
    any_units: bool = False

    def __post_init__(self) -> None:
        check_zone(self.time_zone)
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                f"--encoding {self.encoding} is unknown. Use a name such as utf-8 or "
                "cp1252."
            ) from None
        if self.decimal not in (None, "point", "comma"):
            raise ValueError(
                f"decimal must be 'point' or 'comma'; got {self.decimal!r}."
            )
