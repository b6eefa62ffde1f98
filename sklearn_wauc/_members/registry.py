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
    for member in (Boosted(), Kernel(), Forest(), Wide(), Additive(), Linear())
}


def members_of(
    given: Any, has_other_columns: bool, is_large: bool = False
) -> list[Member]:
    """``"auto"`` has ``"wide"`` only for columns that the others do not see.

    On a large table ``"boosted"`` is scikit-learn's booster. There the forest took most
    of the time for 0.0006 AUC, on the four design tables, so ``"auto"`` leaves it out.
    """
    if isinstance(given, str):
        absent = {"wide"} if not has_other_columns else set()
        absent |= {"forest"} if is_large else set()
        given = [name for name in MEMBERS if name not in absent]
    members = [_member_of(entry) for entry in given or [None]]
    return [
        HistogramBoosted() if is_large and member is MEMBERS["boosted"] else member
        for member in members
    ]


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
