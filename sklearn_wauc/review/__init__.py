"""Choosing rows to check by hand, and measuring a ranking from the verdicts."""

from ._audit import Audit, audit
from ._plan import ReviewPlan, plan_review
from ._reviewers import Agreement, agreement, split_review
from ._value import ValueRanking, rank_by_value

__all__ = [
    "Agreement",
    "Audit",
    "ReviewPlan",
    "ValueRanking",
    "agreement",
    "audit",
    "plan_review",
    "rank_by_value",
    "split_review",
]
