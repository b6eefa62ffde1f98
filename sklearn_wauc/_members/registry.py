"""From the ``members`` parameter to members."""

from typing import Any

from .._engine import Member
from .closed_form import Additive, Kernel, Linear, Wide
from .foreign import Foreign
from .trees import Boosted, Forest

#: Slowest first, so that threads finish together.
MEMBERS: dict[str, Member] = {
    member.name: member
    for member in (Boosted(), Kernel(), Forest(), Wide(), Additive(), Linear())
}


def members_of(given: Any, has_other_columns: bool) -> list[Member]:
    """``"auto"`` has ``"wide"`` only for columns that the others do not see."""
    if isinstance(given, str):
        given = [name for name in MEMBERS if name != "wide" or has_other_columns]
    return [_member_of(entry) for entry in given or [None]]


def _member_of(entry: Any) -> Member:
    if isinstance(entry, str) and entry in MEMBERS:
        return MEMBERS[entry]
    if isinstance(entry, Member):
        return entry
    if hasattr(entry, "decision_function") or hasattr(entry, "predict_proba"):
        return Foreign(entry)
    raise ValueError(
        f"members holds {entry!r}. Each must be one of {sorted(MEMBERS)}, or "
        "an estimator with decision_function or predict_proba."
    )
