"""Wrap a user's estimator as a member."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from .._base import params_for, ranking_scores, takes_codes
from .._core.data import RowSet, Terms, Views, join
from .._core.protocols import Fit
from .._core.types import Array
from .._engine import Member, two_classes


@dataclass(frozen=True)
class ForeignFit(Fit):
    estimator: Any

    def score(self, views: Views) -> Array:
        return ranking_scores(self.estimator, views.encoded)


class Foreign(Member):
    """A user's estimator, which is given labels in the encoding that it expects.

    This package's rankers get the codes -1, 0 and 1. A classifier gets 1 for rows that
    should rank high and 0 for rows that should rank low. An estimator from
    :mod:`sklearn.semi_supervised` also gets the remaining rows, labelled -1.
    """

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator
        last_step = estimator.steps[-1][0] if hasattr(estimator, "steps") else ""
        taken = params_for(estimator, {"sample_weight": 1})
        self.takes_weights = any(name.startswith(last_step) for name in taken)

    @property
    def name(self) -> str:
        return type(self._estimator).__name__

    def fit(self, sets: list[RowSet], terms: Terms) -> ForeignFit:
        estimator = clone(self._estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))
        rows, y = self._labels(sets, terms)
        numbers, params = rows.rows, {}
        if not self.takes_weights:
            numbers = numbers.repeat(np.maximum(rows.mass.round(), 1).astype(int))
        elif (rows.mass != 1).any():
            params = params_for(estimator, {"sample_weight": rows.mass})
        with config_context(enable_metadata_routing=False):
            estimator.fit(self.views.encoded[numbers], y[numbers], **params)
        return ForeignFit(estimator)

    def _labels(self, sets: list[RowSet], terms: Terms) -> tuple[RowSet, Array]:
        """Return the rows to fit on, and y for all rows in the estimator's encoding."""
        everyone = join(sets)
        everyone = everyone[np.unique(everyone.rows, return_index=True)[1]]
        if takes_codes(self._estimator):
            y = np.zeros(self.problem.n_rows, dtype=int)
            y[sets[0].rows], y[sets[-1].rows] = self.problem.outer_codes
            return everyone, y
        known, is_high = two_classes(sets, terms)
        y = np.full(self.problem.n_rows, -1)
        y[known.rows] = is_high
        module = type(self._estimator).__module__
        return everyone if module.startswith("sklearn.semi_supervised") else known, y
