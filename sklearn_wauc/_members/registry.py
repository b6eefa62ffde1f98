"""Turn the ``members`` parameter into a list of members."""

from typing import Any

from .._engine import Member, Problem
from .closed_form import Additive, Kernel, Linear, Smooth, Wide
from .foreign import Foreign
from .histogram import HistogramBoosted
from .joint import JointForest, JointKernel
from .novelty import Novelty
from .text import Ngrams, Vectors, members_for_text
from .trees import Boosted, Forest

#: The built-in members, listed slowest first so that threads finish together.
MEMBERS: dict[str, Member] = {
    member.name: member
    for member in (
        HistogramBoosted(),
        Boosted(),
        Kernel(),
        Forest(),
        Vectors(),
        Ngrams(),
        Wide(),
        Additive(),
        Linear(),
        Novelty(),
    )
}


# In a table of only text, the model of text lengths has this untuned prior weight.
_FAVOUR_OF_LENGTH = 0.1
# Next to the joint members, these took two thirds of the time and added 0.001 AUC.
_REPLACED_BY_JOINT = "forest", "kernel", "boosted", "linear"
# When learning from rules, the kernel and wide members have this prior weight. It is
# enough for them to take over where the linear model fails.
_FAVOUR_OF_FLEXIBLE = 0.12


def members_of(
    given: Any, problem: Problem | None = None, has_many_labels: bool = False
) -> list[Member]:
    """Return the members for ``given``, which is a list or ``"auto"``.

    ``"auto"`` includes a member only if the problem has columns for it. The kernel
    member helps only with few labels, and the histogram booster only with many. On
    large tables the other tree members take half of the time and add little.
    """
    if not isinstance(given, str):
        return [_member_of(entry) for entry in given or [None]]
    is_large = problem is not None and problem.is_large
    is_wanted = {
        "wide": problem is not None and problem.has_other_columns,
        # `with_novelty` adds it later, with a weight of its own.
        "novelty": False,
        "ngrams": False,
        "vectors": False,
        "forest": not is_large,
        "boosted": not is_large,
        "kernel": not (is_large or has_many_labels),
        "histogram": is_large or has_many_labels,
    }
    members = [m for name, m in MEMBERS.items() if is_wanted.get(name, True)]
    if has_many_labels:
        forest = Forest()
        forest.skips_directed = True
        members = [forest if m.name == "forest" else m for m in members]
    if problem is not None and problem.outcome is not None:
        members = [m for m in members if m.name not in _REPLACED_BY_JOINT]
        members = [JointForest(), JointKernel(), *members]
    if problem is None or not len(problem.layout.apart):
        return members
    if problem.has_only_text:
        members = [Additive()] * bool(len(problem.layout.lengths))
        for of_length in members:
            of_length.favour = _FAVOUR_OF_LENGTH
    return members_for_text(problem) + members


def members_for_rules(given: Any, problem: Problem) -> list[Member]:
    """Return the members that learn from rules' votes.

    ``"auto"`` uses only smooth models, because trees would just reproduce the rules.
    """
    if not isinstance(given, str):
        return members_of(given)
    flexible: list[Member] = [Kernel(), *[Wide()] * problem.has_other_columns]
    for member in flexible:
        member.favour = _FAVOUR_OF_FLEXIBLE
    if not len(problem.layout.apart):
        return [*flexible, Smooth()]
    others = [] if problem.has_only_text else [*flexible, Smooth()]
    return members_for_text(problem) + others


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
