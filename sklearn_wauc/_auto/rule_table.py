"""Report each rule's coverage, conflicts, weight and precision."""

from typing import Any

import numpy as np
from scipy.stats import binomtest

from .._core.data import RowSet, join
from .._core.types import Array
from .._labels import NEGATIVE, POSITIVE, Labels, weighed_verdicts
from .row_labels import LabelsFromRules
from .rules import RuleModel


def rule_table(rules: RuleModel, labeled: Labels) -> list[dict[str, Any]]:
    """Return a record for each rule, as documented for the attribute ``rules_``."""
    columns, votes, everyone = rules.columns, rules.votes.votes, rules.votes.everyone
    is_up, is_down = votes > 0, votes < 0
    is_opposed = is_up & is_down.any(axis=1, keepdims=True)
    is_opposed |= is_down & is_up.any(axis=1, keepdims=True)
    ups, downs, conflicts = map(everyone.mean, (is_up, is_down, is_opposed))
    points = columns.points[0] * ups + columns.points[1] * downs
    weights = points / np.maximum(ups + downs, 1e-300)
    weights *= rules.share / (weights.sum() or 1)
    sides = None if isinstance(labeled, LabelsFromRules) else _true_sides(labeled)
    return [
        {
            "rule": name,
            "coverage": float(ups[k] + downs[k]),
            "conflicts": float(conflicts[k]),
            "weight": float(weights[k]),
            **_precision(votes[:, k], sides),
        }
        for k, name in enumerate(columns.positions)
    ]


def _true_sides(labeled: Labels) -> list[RowSet] | None:
    """Return negatives and positives that were sampled alike, or None.

    Precision measured on known positives alone would be too high.
    """
    sets = dict(zip(labeled.codes, labeled.sets, strict=True))
    if NEGATIVE in sets and POSITIVE in sets:
        return [sets[NEGATIVE], sets[POSITIVE]]
    return None if labeled.looks_picked else weighed_verdicts(labeled)


def _precision(votes: Array, sides: list[RowSet] | None) -> dict[str, Any]:
    """Return a rule's weighted precision, with a Wilson interval.

    The interval uses the effective sample size, ``sum(w) ** 2 / sum(w ** 2)``.
    """
    low, high = sides or [RowSet(np.zeros(0, dtype=int))] * 2
    both = join([low, high])
    is_voted = votes[both.rows] != 0
    if not is_voted.any():
        return {"n_labels": 0} | dict.fromkeys(("precision", "low", "high"), np.nan)
    is_right = votes[both.rows] == np.repeat([-1, 1], [len(low), len(high)])
    voted = both[is_voted]
    precision = float(voted.shares @ is_right[is_voted])
    count = max(round(1 / np.sum(voted.shares**2)), 1)
    ends = binomtest(round(precision * count), count).proportion_ci(method="wilson")
    return {
        "n_labels": len(voted),
        "precision": precision,
        "low": float(min(ends.low, precision)),
        "high": float(max(ends.high, precision)),
    }
