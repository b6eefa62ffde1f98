"""How parameters are declared, and the values allowed for the shared ones."""

from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, TypeVar, dataclass_transform

from .._core.losses import LOSSES, Loss
from .._utils.sklearn_private import Interval, StrOptions
from .unused import explaining_unused

AUTO = StrOptions({"auto"})
SHARE = Interval(Real, 0, 1, closed="both")
TRIM = Interval(Real, 0, 1, closed="left")
POSITIVE_NUMBER = Interval(Real, 0, None, closed="neither")
COUNT = Interval(Integral, 1, None, closed="left")

CONSTRAINTS: dict[str, list[Any]] = {
    "alpha": [AUTO, Interval(Real, 0, None, closed="left")],
    "supervised_weight": [SHARE],
    "kernel": [
        StrOptions({"linear", "rbf", "laplacian", "poly", "precomputed"}),
        callable,
    ],
    "gamma": [StrOptions({"scale", "auto"}), POSITIVE_NUMBER],
    "degree": [COUNT],
    "coef0": [Interval(Real, None, None, closed="neither")],
    "n_components": [AUTO, COUNT, None],
    "loss": [StrOptions({"auto", *LOSSES}), Loss],
    "penalty": [StrOptions({"adaptive", "l2"})],
    "damp_outliers": [AUTO, "boolean"],
    "half_life": [None, POSITIVE_NUMBER],
    "step_size": [POSITIVE_NUMBER],
    "max_rounds": [COUNT],
    "pooling": [StrOptions({"max", "mean"})],
    "balance_bags": ["boolean"],
    "max_fpr": [Interval(Real, 0, 1, closed="right")],
    "min_tpr": [TRIM],
    "weighting": [StrOptions({"hard", "poly", "exp"})],
    "sharpness": [AUTO, POSITIVE_NUMBER],
    "epsilon": [Interval(Real, 0, None, closed="left")],
    "learning_rate": [AUTO, POSITIVE_NUMBER],
    "batch_size": [AUTO, COUNT],
    "order": ["array-like", None],
    "early_stopping": ["boolean"],
    "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
    "n_iter_no_change": [COUNT],
    "cv": ["cv_object"],
    "random_state": ["random_state"],
    "max_iter": [COUNT],
    "tol": [POSITIVE_NUMBER],
    "n_jobs": [None, COUNT, Interval(Integral, None, -1, closed="right")],
    "verbose": ["verbose"],
}


Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def with_parameters(cls: Class) -> Class:
    """Write scikit-learn's plain ``__init__`` from the class's annotated defaults.

    The parameters of a base that is decorated too follow the class's own. The
    defaults also stand in where a model was saved before a parameter existed.
    """
    inherited = getattr(cls, "_declared_parameters", {})
    declared = {k: v for k, v in cls.__annotations__.items() if k not in inherited}
    cls.__annotations__ = declared | inherited
    setattr(cls, "_declared_parameters", cls.__annotations__)  # noqa: B010
    dataclass(kw_only=True, repr=False, eq=False, match_args=False)(cls)
    setattr(cls, "__init__", explaining_unused(vars(cls)["__init__"]))  # noqa: B010
    # Dask would rebuild a dataclass from its fields, and so lose the fitted model.
    delattr(cls, "__dataclass_fields__")
    return cls
