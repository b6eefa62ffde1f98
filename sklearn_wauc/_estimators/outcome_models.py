"""Copies of AutoAUC for several outcomes, which encode and fold a table only once."""

import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import seeded_generator
from .._core.data import RowSet, semi_supervised_terms
from .._core.types import Array
from .._core.weak import TrustedLabels
from .._engine import Problem
from .._labels import Outcomes, check_same_length, read_outcomes, show_values
from .._members import JointForests, Outcome
from .._tables import NO_VOTES, VOTES, column_of, find_rules, value_key
from .._utils.warn import warn
from .auto import AutoAUC, Origins
from .folded import Given

_MOST_JOINT_ROWS = 10_000  # past this, forests are too slow to be worth sharing


def outcomes_with_votes(ranker: Any, X: Any, y: Any) -> Outcomes:
    """With the classes that only rules name, so that y may have no label at all."""
    if type(ranker) is not AutoAUC or ranker.rules is None or not len(ranker.rules):
        return read_outcomes(y)
    X = ranker._as_table(X)
    outcomes = read_outcomes(np.full(X.shape[0], None) if y is None else y)
    if not outcomes.are_classes:
        return outcomes
    added = _further_classes(X, ranker.rules, outcomes)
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
    """A word for no vote is none, and nor is 0, unless all the classes are numbers."""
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


def fit_outcomes(
    ranker: AutoAUC, given: Given, outcomes: Outcomes, wanted: Array, origins: Origins
) -> list[AutoAUC]:
    """A fitted copy of the ranker for each outcome in the mask ``wanted``."""
    keys, codes = _keys_of(outcomes), outcomes.codes[:, wanted]
    lead, numbers = clone(ranker), np.arange(len(keys))
    has_rules = ranker.rules is not None and len(ranker.rules)
    problem = _shared_problem(
        lead, given, codes, _meanings(keys, numbers + 1) if has_rules else VOTES
    )
    seed = int(seeded_generator(ranker.random_state).integers(2**30))
    forests = JointForests(problem, codes, seed)
    is_joint = codes.shape[1] > 1 and forests.n_rows <= _MOST_JOINT_ROWS
    is_joint &= (
        problem.directions is None
    )  # which a tree of several outputs cannot keep
    # A vote for another class is one against this class. Outcomes need not be rivals.
    against = -1 if outcomes.are_classes else 0
    models = []
    for place, number in enumerate(numbers[wanted]):
        model = clone(ranker)
        model.encoder_, model.n_samples_fit_ = lead.encoder_, lead.n_samples_fit_
        own = replace(problem, outcome=Outcome(forests, place) if is_joint else None)
        meanings = _meanings(keys, np.where(numbers == number, 1, against))
        model._fit_table(
            given._replace(problem=own), codes[:, place], origins, meanings
        )
        models.append(model)
    return models


def _shared_problem(
    lead: AutoAUC, given: Given, codes: Array, meanings: Mapping[str, int]
) -> Problem:
    with lead._transaction():
        given = lead._polled(given._replace(is_judged_by_cv=False), meanings)[0]
        check_same_length("X", given.X.shape[0], len(codes))
        strata = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
        sets = [RowSet(np.arange(len(codes)))] * 2
        in_no_order = TrustedLabels(sets, semi_supervised_terms(2), strata)
        return lead._problem(given, in_no_order, seeded_generator(lead.random_state))


def outcome_scores(models: list[AutoAUC], X: Any) -> Array:
    """A column of scores for each model. The table is encoded once."""
    X = models[0]._as_table(X)
    blends = [model._blend_ for model in models]
    scores = models[0]._scores_of(blends, models[0]._table(X, reset=False))
    for column, model in zip(scores.T, models, strict=True):
        column += model.intercept_[0]
        if model._rule_columns_ is not None:
            column += model._rule_columns_.score(X)
    return scores
