"""Parameters and attributes that estimators share: limits and text, written once."""

from inspect import cleandoc
from numbers import Integral, Real
from string import Template
from typing import Any, TypeVar

from ._sklearn import Interval, StrOptions

AUTO = StrOptions({"auto"})
SHARE = Interval(Real, 0, 1, closed="both")
POSITIVE_NUMBER = Interval(Real, 0, None, closed="neither")
COUNT = Interval(Integral, 1, None, closed="left")

CONSTRAINTS: dict[str, list[Any]] = {
    "alpha": [AUTO, Interval(Real, 0, None, closed="left")],
    "supervised_weight": [SHARE],
    "max_iter": [COUNT],
    "tol": [POSITIVE_NUMBER],
    "n_jobs": [None, COUNT, Interval(Integral, None, -1, closed="right")],
    "verbose": ["verbose"],
}

_TEXT = {
    "supervised_weight": """
        supervised_weight : float in [0, 1], default=0.9
            The weight of ranking positives over negatives. The rest goes to ranking
            positives over unlabeled rows and those over negatives. It has no effect
            unless all three sets are present.""",
    "iteration": """
        max_iter : int, default=1000
            The most steps of an iterative solver. Closed forms take one.
        tol : float, default=1e-4
            An iterative solver stops once its gradient has shrunk by this factor.""",
    "n_jobs": """
        n_jobs : int, default=None
            Threads over blocks of rows. ``None`` takes as many as BLAS may use, and
            -1 all processors. The model does not depend on it.""",
    "verbose": """
        verbose : int, default=0
            If positive, print progress.""",
    "attributes": """
        coef_ : ndarray of shape (1, n_features)
            The weights of the features.
        intercept_ : ndarray of shape (1,)
            Puts zero midway between the highest and lowest sets' mean scores.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest set.
        n_iter_ : int
            The steps that the solver took.
        n_features_in_ : int
            The number of columns seen in fitting.
        feature_names_in_ : ndarray of shape (n_features_in_,)
            Their names, if X had text names.""",
}

Documented = TypeVar("Documented")


def shared_docs(item: Documented) -> Documented:
    """Replace each ``$name`` line of a docstring with the shared text."""
    if item.__doc__:
        text = {name: cleandoc(lines) for name, lines in _TEXT.items()}
        item.__doc__ = Template(cleandoc(item.__doc__)).substitute(text)
    return item
