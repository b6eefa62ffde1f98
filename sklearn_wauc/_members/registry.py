"""From the ``members`` parameter to members."""

from typing import Any

from .._engine import Member
from .closed_form import Additive, Kernel, Linear, Wide
from .foreign import Foreign
from .histogram import HistogramBoosted
from .trees import Boosted, Forest

#: Slowest first, so that threads finish together.
MEMBERS: dict[str, Member] = {
    member.name: member
    for member in (
        HistogramBoosted(),
        Boosted(),
        Kernel(),
        Forest(),
        Wide(),
        Additive(),
        Linear(),
    )
}


def members_of(
    given: Any,
    has_other_columns: bool,
    is_large: bool = False,
    has_many_labels: bool = False,
) -> list[Member]:
    """``"auto"`` has ``"wide"`` only for columns that the others do not see.

    On the design tables, the histogram booster cost 0.002 AUC with 200 labels and added
    0.001 with thousands. On large ones the other trees took most of the time, for less.
    """
    if isinstance(given, str):
        absent = {"wide"} if not has_other_columns else set()
        absent |= {"forest", "boosted"} if is_large else set()
        absent |= set() if is_large or has_many_labels else {"histogram"}
        given = [name for name in MEMBERS if name not in absent]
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
