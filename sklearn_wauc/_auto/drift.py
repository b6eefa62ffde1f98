"""Detect drift along a date column when the user gave no ``time``.

Under drift, shuffled folds overestimate the AUC on future rows. A *forecast*, in which
earlier rows predict later ones, is then reported instead.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.data import Fold, in_turn, serial_blas, weighted_quantiles
from .._core.types import Array
from .._evaluation import HeldOut, figure_of
from .._labels import Labels
from .._members import MEMBERS
from .._tables import along
from .._utils.findings import finding
from .._utils.wording import either, setting
from .dataset import Dataset
from .settings import BlendSettings

# Drift is reported if the forecast's AUC is lower by `_LEAST_FALL` and by `_CLEAR_Z`
# standard errors. The forecast is run only if a cheap estimate of that fall exceeds
# `_WORTH_A_FORECAST_Z` standard errors, or if the labels' autocorrelation has a z-score
# above `_RUNS_Z`. None of these values was tuned.
_LEAST_FALL, _CLEAR_Z, _WORTH_A_FORECAST_Z = 0.01, 2.5, 2.0
_RUNS_Z = 3.0
# The cheap estimate cuts the later half of the rows into this many time slices.
_SLICES = 12


class Drift(NamedTuple):
    """The labels with the column's dates as times, and the forecast along them.

    The forecast's folds index the distinct rows.
    """

    labels: Labels
    forecast: HeldOut


def find_drift(
    dataset: Dataset,
    labels: Labels,
    scores: Array,
    forecast: Callable[[list[Fold]], HeldOut],
    settings: BlendSettings,
) -> Drift | None:
    """Return the forecast along a date column, if its AUC is clearly lower.

    ``scores`` are from shuffled folds. A forecast is expensive, so it is run for one
    column at most, and only if `_runs` or `_rough_forecast` suggests drift.
    """
    if labels.no_auc_reason or not dataset.dates or not dataset.problem.folds:
        return None
    shuffled = figure_of(labels, labels.case_scores(scores))[0]
    noise, tried = max((shuffled.high - shuffled.low) / 4, 1e-6), []
    for name, times in dataset.dates.items():
        timed = along(labels, times, settings.cv)
        folds, findings = dataset.forward_folds(timed)
        timed = timed.noting(*findings)
        has_runs, fall = _runs(timed) > _RUNS_Z, 0.0
        if not has_runs or len(dataset.dates) > 1:
            rough = _rough_forecast(dataset, timed, scores, folds)
            fall = np.nan_to_num(shuffled.estimate - rough)
        tried.append((has_runs, fall, name, timed, folds))
    has_runs, fall, name, timed, folds = max(tried, key=lambda each: each[:2])
    if not (has_runs or fall > _WORTH_A_FORECAST_Z * noise):
        return None
    forward = forecast(folds)
    figure = figure_of(timed, timed.case_scores(forward.scores), True)[0].estimate
    fall = shuffled.estimate - figure
    # Autocorrelated labels already prove drift, so the fall need not be significant.
    if not fall > max(0 if has_runs else _CLEAR_Z * noise, _LEAST_FALL):
        return None
    message = (
        f"When earlier rows predict later ones, by column {name!r}, the AUC "
        f"is {fall:.3f} lower than in shuffled folds. So the printed AUC is "
        "that forecast. If this column says when each row arose, give it "
        f"as {setting('time')}, and the model allows for it too. If not, "
        f"pass {either('time=False', '--no-time')}."
    )
    return Drift(timed.noting(finding("drift", name, fall, message)), forward)


def _runs(labels: Labels) -> float:
    """Return ``r * sqrt(n)``, the z-score of the labels' lag-1 autocorrelation r."""
    assert labels.times is not None
    low, high = labels.per_case().two_sides
    rows, is_high = (low + high).rows, np.arange(len(low) + len(high)) >= len(low)
    ties = np.random.default_rng(0).random(len(rows))
    centred = (is_high - is_high.mean())[np.lexsort([ties, labels.times.values[rows]])]
    return float(centred[1:] @ centred[:-1] / (centred @ centred) * np.sqrt(len(rows)))


def _rough_forecast(
    dataset: Dataset, labels: Labels, scores: Array, folds: list[Fold]
) -> float:
    """Estimate the forecast's AUC without refitting the blend.

    The estimate is the AUC of ``scores`` within short time slices, minus the AUC that a
    linear model loses when forward folds replace shuffled ones.
    """
    assert labels.times is not None
    assert labels.periods is not None
    compared, times = labels.compared().part(labels.periods > 0), labels.times.values
    both = compared.low + compared.high
    if not (compared.low and compared.high):
        return np.nan
    levels = np.arange(1, _SLICES) / _SLICES
    strata = weighted_quantiles(times[both.rows], both.mass, levels).searchsorted(times)
    if compared.strata is not None:
        strata = strata + _SLICES * compared.strata
    within = replace(compared, strata=strata)
    supervision = labels.supervision()

    def linear_auc(folds: list[Fold]) -> float:
        problem = replace(dataset.problem, folds=folds)
        problem = problem.labelled(supervision.sets, supervision.terms)
        problem.views.prepare(["normal"])
        with serial_blas():
            held_out = MEMBERS["linear"].cross_fit(problem, 0, in_turn)[1]
        return within.auc(labels.case_scores(problem.distinct.scatter(held_out)))

    loss = linear_auc(dataset.problem.folds) - linear_auc(folds)
    return within.auc(labels.case_scores(scores)) - loss
