"""Copies of AutoAUC for several outcomes, which encode and fold a table only once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from .._base import seeded_generator
from .._core.data import RowSet, semi_supervised_terms
from .._core.types import Array
from .._core.weak import TrustedLabels
from .._engine import Problem
from .._labels import Outcomes, check_same_length
from .._members import JointForests, Outcome
from ..preprocessing._shared import VOTES, column_of, find_rules, value_key
from .auto import AutoAUC, Origins
from .folded import Given

_MOST_JOINT_ROWS = 10_000  # past this, forests are too slow to be worth sharing


def with_voted_classes(ranker: Any, X: Any, outcomes: Outcomes) -> Outcomes:
    """Add the classes that only rules name, so that y may have no label at all."""
    if type(ranker) is not AutoAUC or ranker.rules is None or not len(ranker.rules):
        return outcomes
    if not outcomes.are_classes:
        return outcomes
    X, known = ranker._as_table(X), set(_keys_of(outcomes))
    voted: dict[str, str] = {}
    for name, position in find_rules(X, ranker.rules).items():
        column = column_of(X, position, name)
        voted = dict(zip(column.keys[0], column.spellings[0], strict=True)) | voted
    new = {key: text for key, text in voted.items() if key and key not in known}
    if not new:
        return outcomes
    are_numbers = all(key.lstrip("-").isdecimal() for key in {*known, *new})
    added = map(int, new) if are_numbers else (text.strip() for text in new.values())
    earlier = outcomes.names.tolist()
    earlier = earlier if are_numbers else list(map(str, earlier))
    names = np.array(sorted([*earlier, *added]), dtype=int if are_numbers else object)
    codes = np.repeat(
        -1 * outcomes.codes.any(axis=1, keepdims=True), len(names), axis=1
    )
    codes[:, names.searchsorted(np.array(earlier, names.dtype))] = outcomes.codes
    return replace(outcomes, names=names, codes=codes)


def _keys_of(outcomes: Outcomes) -> list[str]:
    return [value_key(str(name)) for name in outcomes.names]


def _meanings(keys: list[str], values: Any) -> dict[str, int]:
    return {"": 0} | dict(zip(keys, map(int, values), strict=True))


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
