"""Refusing pandas objects whose rows would be paired wrongly."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def refuse_misaligned(**columns: Any) -> None:
    """Rows are paired by position, so one index must not come in two orders."""
    indexes = [(name, v.index) for name, v in columns.items() if hasattr(v, "iloc")]
    for place, (first, ours) in enumerate(indexes):
        for second, theirs in indexes[place + 1 :]:
            if len(ours) != len(theirs) or ours.equals(theirs):
                continue
            if ours.isin(theirs).all() and theirs.isin(ours).all():
                raise ValueError(
                    f"{first} and {second} have the same index in different orders. To "
                    f"pair their rows by index, pass {second}.loc[{first}.index]; to "
                    f"pair them by position, {second}.to_numpy()."
                )


def pairs_rows(function: Function) -> Function:
    """The function, which first has `refuse_misaligned` check its arguments."""
    names = list(signature(function).parameters)

    @wraps(function)
    def checked(*arguments: Any, **named: Any) -> Any:
        refuse_misaligned(**dict(zip(names, arguments, strict=False)) | named)
        return function(*arguments, **named)

    return cast(Function, checked)
