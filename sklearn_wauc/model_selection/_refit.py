"""Choosing among candidates whose scores are noisy."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np


def one_standard_error(
    cv_results: Mapping[str, Any],
    *,
    parameter: str | None = None,
    metric: str = "score",
) -> int:
    """Pick the most regularised candidate within one standard error of the best.

    Pass it as ``refit=`` to ``GridSearchCV``; set options by ``functools.partial``.
    With a few dozen labels, the best score is largely luck.

    Parameters
    ----------
    cv_results : dict
        A search's ``cv_results_``.
    parameter : str, default=None
        The penalty's name in the grid; by default the one called ``alpha`` or ``C``.
        Greater is stronger, except for ``C``. A value that is not a number, such as
        ``"auto"``, counts as the weakest.
    metric : str, default="score"
        The scorer's name, if the search has several.

    Returns
    -------
    int
        The candidate's index.
    """
    if f"mean_test_{metric}" in cv_results and f"std_test_{metric}" not in cv_results:
        raise ValueError(
            "These results have no folds, so no standard error. Pass a search's; "
            "SAMULTCV already prefers the strongest of nearly tied penalties."
        )
    names = {name for params in cv_results["params"] for name in params}
    found = {
        n
        for n in names
        if n == parameter or (not parameter and n.split("__")[-1] in ("alpha", "C"))
    }
    if len(found) != 1 or f"mean_test_{metric}" not in cv_results:
        raise ValueError(
            f"one_standard_error needs one penalty among {sorted(names)} and a scorer "
            f"named {metric!r}. Name them with functools.partial(one_standard_error, "
            "parameter=..., metric=...)."
        )
    name = found.pop()
    sign = -1 if name.split("__")[-1] == "C" else 1
    values = (params.get(name) for params in cv_results["params"])
    strength = [sign * float(v) if isinstance(v, Real) else -np.inf for v in values]
    means = np.asarray(cv_results[f"mean_test_{metric}"])
    best = np.nanargmax(means)
    n_splits = sum(
        key.startswith("split") and key.endswith(f"_test_{metric}")
        for key in cv_results
    )
    error = cv_results[f"std_test_{metric}"][best] / np.sqrt(max(n_splits - 1, 1))
    return int(
        np.lexsort([means, np.array(strength), means >= means[best] - error])[-1]
    )
