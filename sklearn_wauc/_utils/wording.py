"""Messages that speak Python to Python users, and flags to the command line's."""

from collections.abc import Callable, Iterator
from contextvars import Context, ContextVar, copy_context
from functools import wraps
from typing import Any, TypeVar, cast

Job = TypeVar("Job", bound=Callable[..., Any])

_WANTS_FLAGS = ContextVar("wants_flags", default=False)


def either(in_python: str, with_flags: str) -> str:
    """The wording that suits whoever will read the message."""
    return with_flags if _WANTS_FLAGS.get() else in_python


def setting(name: str) -> str:
    """A parameter that has a flag of the same name: ``as_of=`` or ``--as-of``."""
    return either(f"{name}=", "--" + name.replace("_", "-"))


def how_to_audit() -> str:
    """The call that draws random rows to check."""
    return either("review.plan_review(..., goal='measure')", "'review --goal measure'")


def how_to_keep_a_leak() -> str:
    """What follows the evidence that a column gives the labels away."""
    names = either(
        "TableEncoder's numbers=, categories= or dates=", "--number, --text or --date"
    )
    return f" So it is left out. If it is known in time, name it in {names}."


def speaking_flags(job: Job) -> Job:
    """Messages name flags while this job runs, and while it yields its results."""

    @wraps(job)
    def run(*arguments: Any, **named: Any) -> Any:
        context = copy_context()
        context.run(_WANTS_FLAGS.set, True)
        result = context.run(job, *arguments, **named)
        return _within(context, result) if isinstance(result, Iterator) else result

    return cast(Job, run)


def _within(context: Context, results: Iterator[Any]) -> Iterator[Any]:
    while (result := context.run(next, results, None)) is not None:
        yield result
