"""The record of something that a check found, and of what was done about it."""

from typing import TypedDict


class Finding(TypedDict):
    kind: str
    column: str | None
    value: float
    message: str


def finding(kind: str, column: str | None, value: float, message: str) -> Finding:
    return {"kind": kind, "column": column, "value": float(value), "message": message}
