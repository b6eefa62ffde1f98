"""Fitting members side by side, and weighing them by their held-out scores."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import add
from typing import Any

import numpy as np

from .._core.data import join, run_tasks, serial_blas
from .._core.types import Array
from .._core.weak import blend_weights
from .base import Member, Model, standardiser
from .problem import Problem

_MANY_ROWS = 20_000
_LEAST_WEIGHT = 0.02  # a member with less is not worth its size and time


@dataclass(frozen=True)
class Blended:
    """The members' models and weights, and each member's held-out scores."""

    models: list[Model]
    weights: Array
    by_member: Array
    #: Of the blend, with weights that each fold's labels had no say in.
    held_out: Array


def fit_blend(
    problem: Problem,
    members: list[tuple[str, Member]],
    max_fpr: float,
    seed: int,
    n_jobs: int | None,
    report: Callable[[str], None],
) -> Blended:
    """Threads go over the members of a small problem, and the folds of a large one."""

    def serial(work: Callable[[int], Any], count: int) -> list[Any]:
        return list(map(work, range(count)))

    def threaded(work: Callable[[int], Any], count: int) -> list[Any]:
        return run_tasks(lambda k: [work(k)], range(count), n_jobs, add)

    is_large = len(problem.kinds) > _MANY_ROWS
    outer, inner = (serial, threaded) if is_large else (threaded, serial)
    tested = problem.part(problem.is_tested)

    fewest = min(problem.sets[0].mass.sum(), problem.sets[-1].mass.sum())
    favour = np.array([fewest / (fewest + own.labels_needed) for _, own in members])

    def fit(k: int) -> tuple[Model, Array]:
        name, member = members[k]
        model, scores = member.cross_fit(problem, seed, inner)
        report(f"fitted {name}")
        own = standardiser(scores, join(tested.sets if problem.folds else problem.sets))
        centre, scale = model.get("centre", 0.0), model.get("scale", 1.0)
        model["centre"], model["scale"] = (
            centre + scale * own["centre"],
            scale * own["scale"],
        )
        return model | {"member": name}, (scores - own["centre"]) / own["scale"]

    with serial_blas():
        # What needs no views goes first, while their memory is still free.
        early = {
            k: fit(k)
            for k, (_, member) in enumerate(members)
            if is_large and not member.needs_views
        }
        problem.views.prepare()
        fits = outer(lambda k: early.get(k) or fit(k), len(members))
        models, by_member = zip(*fits, strict=True)
        scores = np.array(by_member)
        by_fold = [
            blend_weights(
                scores, *problem.part(problem.is_tested & ~test), favour, max_fpr
            )
            @ scores[:, test]
            for _, test in problem.folds
        ]
        weights = blend_weights(scores, *tested, favour, max_fpr)
    weights[weights < min(_LEAST_WEIGHT, weights.max() / 10)] = 0
    return Blended(
        list(models), weights / weights.sum(), scores, problem.held_out(by_fold)
    )
