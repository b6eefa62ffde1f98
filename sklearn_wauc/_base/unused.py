"""Errors that say why an estimator cannot take an argument that others take."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

_NO_CORRECTION = (
    "it takes its labels for a random sample, and cannot correct for how they were "
    "picked. Use AutoAUC, WSAUC, BoostedAUC or CalibratedRanker"
)
#: By the argument's name. A class adds to these in its ``_cannot_take``.
_REASONS = {
    "reviewed": _NO_CORRECTION,
    "flagged": _NO_CORRECTION,
    "time": "it makes no forecast. Use AutoAUC, AutoBagAUC or AutoSetAUC",
    "known_at": "it makes no forecast that waits for outcomes. Use AutoAUC",
    "groups": "it makes no folds in which to keep them together. Give them to the "
    "search, or to cross_val_decision",
    "rules": "only a blend of rows learns from rules' votes. Use AutoAUC",
    "monotonic_cst": "only a blend keeps to a column's direction. Use AutoAUC, "
    "AutoBagAUC or AutoSetAUC",
}
_FLAGS = {
    "reviewed": " (--reviewed or --verdicts)",
    "flagged": " (--flagged)",
    "time": " (--time)",
    "known_at": " (--known-at)",
    "rules": " (--rule)",
    "monotonic_cst": " (--increasing or --decreasing)",
}


def _reasons(estimator: Any) -> dict[str, str]:
    return _REASONS | getattr(estimator, "_cannot_take", {})


def cannot_take(estimator: Any, name: str, like: type | None = None) -> ValueError:
    """The error for an argument without meaning for it, or for the class ``like``."""
    like = like or type(estimator)
    reason = (
        _reasons(like).get(name) if like.__module__.startswith("sklearn_wauc") else None
    )
    return ValueError(
        f"{type(estimator).__name__} cannot take {name}{_FLAGS.get(name, '')}: "
        f"{reason or 'its fit has no such argument. Leave it out, or use AutoAUC'}."
    )


def explaining_unused(method: Callable[..., Any]) -> Callable[..., Any]:
    """The method, with `cannot_take` in place of Python's own TypeError."""
    parameters = signature(method).parameters
    if any(each.kind == each.VAR_KEYWORD for each in parameters.values()):
        return method

    @wraps(method)
    def checked(self: Any, *arguments: Any, **named: Any) -> Any:
        for name in named.keys() - parameters.keys():
            if name in _reasons(self) and named.pop(name) is not None:
                raise cannot_take(self, name)
        return method(self, *arguments, **named)

    return checked
