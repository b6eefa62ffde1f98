"""Choosing rows to check by hand, and measuring a ranking from the verdicts."""

from ._audit import Audit, audit
from ._plan import ReviewPlan, plan_review

__all__ = ["Audit", "ReviewPlan", "audit", "plan_review"]
