"""The parameters that the Auto estimators share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._base import AUTO, COUNT, report_progress, seeded_generator
from .._tables import EMBEDDERS, TableEncoder
from .._utils.sklearn_private import HasMethods

BLEND_CONSTRAINTS: dict[str, list[Any]] = {
    "members": [AUTO, list, tuple],
    "encoder": [AUTO, HasMethods(["fit", "transform"]), None],
    "embedder": EMBEDDERS,
    "cv": [AUTO, "cv_object"],
    "max_samples": [COUNT],
    "monotonic_cst": [Mapping, "array-like", None],
}


@dataclass(frozen=True)
class BlendSettings:
    """An estimator's parameters, with defaults for those that it does not have."""

    #: This generator draws the sample, the folds and the members' seeds, in that order.
    random: np.random.Generator
    report: Callable[[str], None]
    cv: Any
    n_jobs: int | None
    members: Any = "auto"
    encoder: Any = None
    embedder: Any = None
    monotonic_cst: Any = None
    max_fpr: float = 1.0
    max_samples: int | None = None

    @classmethod
    def of(cls, estimator: Any) -> Self:
        given, names = estimator.get_params(deep=False), [f.name for f in fields(cls)]
        return cls(
            seeded_generator(estimator.random_state),
            partial(report_progress, estimator),
            **{name: given[name] for name in names if name in given},
        )

    @property
    def deals_folds(self) -> bool:
        """Whether we assign the rows to folds, as ``cv`` has no splitter or splits."""
        return self.cv is None or isinstance(self.cv, str | Integral)

    def draw_seed(self) -> int:
        return int(self.random.integers(2**30))


def set_blend_params(self: Any, **params: Any) -> Any:
    """Set the parameters of this estimator.

    On a fitted model, ``embedder`` is also passed to the fitted encoder. Use this to
    say where the same embedding model is now, for example after its folder has moved.

    Parameters
    ----------
    **params : dict
        As for any scikit-learn estimator.

    Returns
    -------
    self
        The estimator.
    """
    if "embedder" in params and isinstance(vars(self).get("encoder_"), TableEncoder):
        self.encoder_.set_params(embedder=params["embedder"])
    return BaseEstimator.set_params(self, **params)
