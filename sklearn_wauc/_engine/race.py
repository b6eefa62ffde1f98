"""Trying members on a sample, to spare the full fit of those that add nothing."""

from collections.abc import Sequence

import numpy as np

from .._core.curves import auc_of_terms
from .._core.data import Scale, join, thin
from .._core.types import Array
from .._core.weak import best_by_auc
from .member import Member
from .problem import Problem

# All set by hand. The rows are for each set, to train on and to test on.
_MOST_ROWS, _LEAST_ROWS, _SHARE_OF_ROWS = 10_000, 3000, 1 / 12
_LEAST_GAIN = 0.0005  # as a share of the pairs that the blend gets wrong
_A_FEW_PAIRS = 1e-5  # of all pairs, which noise can win by breaking ties


def race(
    problem: Problem, runners: Sequence[Member], rivals: Sequence[Array], seed: int
) -> list[bool]:
    """Whether each runner adds to a blend with ``rivals``, which are held-out scores.

    Those of little gain leave in turn, so of two that are alike the later one stays.
    """
    most = int(np.clip(_SHARE_OF_ROWS * problem.n_rows, _LEAST_ROWS, _MOST_ROWS))
    train, test = (
        np.unique(join([thin(s, at_most=count) for s in problem.part(rows).sets]).rows)
        for rows, count in zip(problem.folds[-1], (most, _MOST_ROWS), strict=True)
    )
    rows = np.r_[train, test]
    trial = problem.of_rows(rows)
    learnt, judged = map(trial.part, np.split(np.arange(len(rows)), [len(train)]))
    if not judged.terms.main.weights.any():
        return [True] * len(runners)
    trial.views.prepare(list({view for member in runners for view in member.reads}))
    fits = (member.given(trial, seed).fit(*learnt) for member in runners)
    raw = [*(fit.score(trial.views) for fit in fits), *(held[rows] for held in rivals)]
    tested = join(judged.sets)
    scores = np.nan_to_num([Scale.of(s, tested).standardise(s) for s in raw])

    def error_of(stays: Array) -> float:
        even = np.full(stays.sum(), 1 / stays.sum())
        blended = best_by_auc(scores[stays], *judged, even) @ scores[stays]
        return 1 - auc_of_terms(blended, judged.sets, judged.terms.main)

    stays = np.ones(len(scores), dtype=bool)
    tolerated = (1 + _LEAST_GAIN) * error_of(stays) + _A_FEW_PAIRS
    for k in range(len(runners)):
        stays[k] = False
        stays[k] = error_of(stays) > tolerated
    return stays[: len(runners)].tolist()
