"""A user's own estimator as a member."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from .._base import params_for, ranking_scores, takes_codes
from .._core.data import join
from .._core.protocols import Comparison
from .base import Member, Model, Scorer, two_classes
from .problem import Problem


class Foreign(Member):
    """Our rankers get the codes, and a classifier 1 for high rows and 0 for low.

    Those of :mod:`sklearn.semi_supervised` also get the other rows, as -1.
    """

    def __init__(self, estimator: Any = None, codes: Any = None) -> None:
        self._estimator, self._codes = estimator, codes

    def fit(self, problem: Problem, part: Comparison, seed: int, final: bool) -> Model:
        estimator = clone(self._estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        everyone = join(part.sets)
        rows, y = everyone[np.unique(everyone.rows, return_index=True)[1]], self._codes
        if not takes_codes(estimator):
            known, is_high = two_classes(part)
            y = np.full(len(problem.kinds), -1)
            y[known.rows] = is_high
            if not type(estimator).__module__.startswith("sklearn.semi_supervised"):
                rows = known
        numbers, params = rows.rows, params_for(estimator, {"sample_weight": rows.mass})
        last = estimator.steps[-1][0] if hasattr(estimator, "steps") else ""
        if (rows.mass == 1).all():
            params = {}
        elif not any(name.startswith(last) for name in params):
            params = {}
            numbers = numbers.repeat(np.maximum(rows.mass.round(), 1).astype(int))
        with config_context(enable_metadata_routing=False):
            estimator.fit(problem.views.X[numbers], y[numbers], **params)
        return {"estimator": estimator}

    def scorer(self, model: Model) -> Scorer:
        return lambda views: ranking_scores(model["estimator"], views.X)
