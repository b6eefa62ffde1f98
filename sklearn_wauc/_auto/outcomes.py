"""Prepare several outcomes of one table: the rules' votes and a shared dataset."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from .._core.data import RowSet, semi_supervised_terms
from .._core.protocols import Supervision
from .._core.types import Array
from .._core.weak import TrustedLabels
from .._engine import strata_of
from .._labels import NEGATIVE, POSITIVE, Labels, Outcomes, read_outcomes, show_values
from .._members import JointForests, Outcome
from .._tables import NO_VOTES, column_of, find_rules, value_key
from .._utils.warn import warn
from .dataset import Dataset, build_dataset
from .encoding import table_of
from .row_labels import LabelsFromRules
from .rules import RuleVotes, read_rule_votes
from .settings import BlendSettings

# The checks for leaks and entities use at most this many outcomes.
_MOST_CHECKED = 3
# With more rows, the multi-output forests are too slow to be worthwhile.
_MOST_JOINT_ROWS = 10_000


def outcomes_with_votes(X: Any, y: Any, rules: Any) -> Outcomes:
    """Read the outcomes from y, and add any classes that only the rules vote for.

    With rules, y may therefore be None or have no label.
    """
    if rules is None or not len(rules):
        return read_outcomes(y)
    X = table_of(X)
    outcomes = read_outcomes(np.full(X.shape[0], None) if y is None else y)
    if not outcomes.are_classes:
        return outcomes
    added = _further_classes(X, rules, outcomes)
    if len(outcomes.names) + len(added) < 2:
        raise ValueError(
            "The rules and y name fewer than two classes. Each vote must be the name "
            "of a class; for votes of +1 and -1, use AutoAUC alone."
        )
    if not added:
        return outcomes
    earlier = outcomes.names.tolist()
    if earlier:
        warn(
            f"The rules vote for {show_values(added)}, which no label has, so each is "
            "taken for another class. If one is a slip, correct it or leave it blank."
        )
    if not all(isinstance(name, Real) for name in earlier + added):
        earlier, added = list(map(str, earlier)), list(map(str, added))
    names = sorted(earlier + added)
    codes = np.repeat(
        -1 * outcomes.codes.any(axis=1, keepdims=True), len(names), axis=1
    )
    codes[:, [names.index(name) for name in earlier]] = outcomes.codes
    dtype = object if isinstance(names[0], str) else None
    return replace(outcomes, names=np.array(names, dtype), codes=codes)


def _further_classes(X: Any, rules: Any, outcomes: Outcomes) -> list[Any]:
    """Return the classes that the rules vote for and y lacks.

    Words such as "abstain" are not classes. Nor is 0, unless all classes are integers.
    """
    voted: dict[str, str] = {}
    for name, position in find_rules(X, rules).items():
        column = column_of(X, position, name)
        voted = dict(zip(column.keys[0], column.spellings[0], strict=True)) | voted
    known = _keys_of(outcomes)
    new = [key for key in voted if key and key not in known]
    if all(re.fullmatch(r"0|-?[1-9]\d*", key) for key in known + new):
        return list(map(int, new))
    return [voted[key].strip() for key in new if key not in NO_VOTES]


def _keys_of(outcomes: Outcomes) -> list[str]:
    return [value_key(str(name)) for name in outcomes.names]


def _meanings(keys: list[str], values: Any) -> dict[str, int]:
    return NO_VOTES | dict(zip(keys, map(int, values), strict=True))


def outcome_votes(
    table: Any, rules: Any, sample_weight: Any, outcomes: Outcomes, number: int | None
) -> RuleVotes | None:
    """Return the votes for (+1) and against (-1) the outcome with this ``number``.

    If ``number`` is None, a vote for outcome k is coded as ``k + 1`` instead.
    """
    keys, numbers = _keys_of(outcomes), np.arange(len(outcomes.names))
    # A vote for another outcome counts against this one only if the outcomes are
    # mutually exclusive classes.
    against = -1 if outcomes.are_classes else 0
    codes = numbers + 1 if number is None else np.where(numbers == number, 1, against)
    return read_rule_votes(table, rules, sample_weight, _meanings(keys, codes))


@dataclass(frozen=True)
class _LabelsOfAllOutcomes(Labels):
    """Stand-in labels for building the shared dataset. Nothing is trained on them.

    Two rows are in different strata if any outcome labels them differently.
    """

    strata: Array
    each: Sequence[Labels]

    def contrasts(self) -> list[list[RowSet]]:
        """Return (low, high) sets for the outcomes with the most minority labels."""
        every = [sides for labels in self.each for sides in labels.contrasts()]
        return sorted(every, key=lambda sides: -min(map(len, sides)))[:_MOST_CHECKED]

    def per_case(self) -> Labels:
        return self.each[0]

    def supervision(self, *_: Any, **__: Any) -> Supervision:
        return TrustedLabels(self.sets, semi_supervised_terms(2), self.strata)


def labels_of_all(each: Sequence[Labels], strata: Array) -> Labels:
    """Return the labels used to screen and split a table with several outcomes."""
    timed = next((labels for labels in each if labels.times is not None), each[0])
    return _LabelsOfAllOutcomes(
        np.array([NEGATIVE, POSITIVE]),
        [RowSet(np.arange(len(strata)))] * 2,
        len(strata),
        strata,
        each,
        weights=timed.weights,
        times=timed.times,
        periods=timed.periods,
        is_timeless=timed.is_timeless,
        no_auc_reason="Each outcome has its own.",
    )


def shared_datasets(
    table: Any,
    each: Sequence[Labels],
    groups: Any,
    settings: BlendSettings,
    votes: RuleVotes | None,
) -> list[Dataset]:
    """Return a dataset for each outcome. The table is encoded and split only once."""
    n_rows, seed = each[0].n_rows, deepcopy(settings.random).integers(2**30).item()
    codes = np.transpose(
        [
            np.zeros(n_rows, int) if isinstance(k, LabelsFromRules) else k.row_codes
            for k in each
        ]
    )
    strata = [
        strata_of(labels.supervision(), n_rows) if labels.is_marked else column
        for labels, column in zip(each, codes.T, strict=True)
    ]
    alike = np.unique(np.transpose(strata), axis=0, return_inverse=True)[1].ravel()
    together = labels_of_all(each, alike)
    dataset = build_dataset(table, together, groups, settings, votes)
    forests = JointForests(dataset.problem, codes, seed)
    # Multi-output trees support neither monotonic constraints nor the corrections for
    # ``reviewed`` and ``flagged``.
    is_joint = (
        len(each) > 1
        and forests.n_rows <= _MOST_JOINT_ROWS
        and dataset.problem.directions is None
        and not any(labels.is_marked for labels in each)
    )
    return [
        dataset.relabelled(labels, Outcome(forests, place) if is_joint else None)
        for place, labels in enumerate(each)
    ]
