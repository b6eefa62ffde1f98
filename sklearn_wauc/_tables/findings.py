"""The record in which a check tells of something."""

from typing import TypedDict


class Finding(TypedDict):
    kind: str
    column: str | None
    value: float
    message: str


def finding(kind: str, column: str | None, value: float, message: str) -> Finding:
    return {"kind": kind, "column": column, "value": float(value), "message": message}
